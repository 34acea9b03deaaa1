//! Salvage and blind samples of pytest suites.

use std::fs;

use super::{WHOLE, fare_desk, measure, record, round};
use crate::support::{assert_has, items, score};

#[test]
fn an_answer_is_salvaged_in_a_round_and_raters_see_its_stable_tests() {
    let desk = fare_desk();
    let answer = format!(
        "\u{feff}Here you are:\n```python\nfrom shop.fare import fare, price\n# Written by Chatty.\n{}\
         def test_price():\n    assert price() == 1\ndef test_typo():\n    assert fare(1 == 5\n\
         def test_wrong():\n    assert fare(1) == 6\n```\nEnjoy!",
        WHOLE.split_once('\n').unwrap().1
    );
    desk.write("chatty/answer.md", answer);
    round(&desk, 10, "{name: chatty, builtin: replay, path: chatty}", "salvage: true");
    assert!(score(&desk.json("run round.yaml --out out"), "chatty") > 9.0);
    let assessed = &record(&desk, "chatty", 10)["assessment"];
    let (salvage, tests) = (&assessed["salvage"], &assessed["tests"]);
    assert_eq!(["decoded", "unfenced", "dropped_methods", "dropped_other"].map(|key| &salvage[key]), [0, 1, 2, 1]);
    assert_eq!([&salvage["before"]["tests"]["total"], &tests["total"], &tests["broken"]], [0, 2, 1]);

    desk.joust("metrics sample out --out sample");
    let drawn: Vec<_> = fs::read_dir(desk.path("sample/tests")).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(drawn.len() == 1 && drawn[0].extension().unwrap() == "py", "{drawn:?}");
    let expected = format!("# Written by tool.\n{}", WHOLE.split_once('\n').unwrap().1);
    assert_eq!(fs::read_to_string(&drawn[0]).unwrap(), expected);
}

#[test]
fn salvage_leaves_a_sound_suite_alone_and_takes_no_files_last_test() {
    let desk = fare_desk();
    desk.write("tests/test_a.py", WHOLE).write("tests/test_b.py", "import nowhere\ndef test_b():\n    nowhere.go()\n");
    let salvaged = desk.json("measure --subject s.yaml --tests tests --limits limits.yaml --salvage");
    let steps = items(&salvaged["details"]["salvage"]["steps"]);
    assert_eq!(Vec::from_iter(steps.iter().map(|it| [&it["file"], &it["action"]])), [["test_b.py", "gave_up"]]);
    assert_eq!(salvaged["tests"], measure(&desk)["tests"]);

    desk.write("answers/1.md", format!("```python\n{WHOLE}```"));
    assert_has(&desk.fails(0, "measure --subject s.yaml --tests answers"), "which only salvage reads");
}

#[test]
fn a_file_that_skips_itself_hides_no_other() {
    let desk = fare_desk();
    desk.write("tests/test_a.py", "import pytest\npytest.importorskip('nowhere')\ndef test_a(): pass\n");
    let measured = measure(desk.write("tests/test_b.py", WHOLE));
    assert_eq!([&measured["tests"]["total"], &measured["tests"]["broken"], &measured["lines"]["covered"]], [1, 0, 4]);
}
