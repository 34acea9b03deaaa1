//! `joust regress` on two versions of a package.

use serde_json::{Value, json};

use super::{FARE, desk_with};
use crate::support::assert_has;

#[test]
fn a_change_of_behaviour_is_shown_apart_from_the_api_and_from_comments() {
    let desk = desk_with(&format!("{FARE}def gone():\n    return 1\n"), Some(&FARE.replace('<', "<=")));
    desk.write("fixed/shop/tax.py", "def tax():\n    return 1\n");
    desk.write("buggy/shop/tax.py", "def tax():\n    'Explained.'\n    return 1  # Still.\n");
    let tests = "from shop import fare\nclass TestFare:\n    def test_edge(self):\n        assert fare.fare(12) == 10\n\
                 def test_child():\n    assert fare.fare(3) == 5\ndef test_gone():\n    assert fare.gone() == 1\n";
    desk.tool("tool", "", "cp test_it.py temp/testcases").write("tool/test_it.py", tests);
    let output =
        desk.command("regress fixed buggy --language python --tools tool --budget 10 --json").output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["api"], json!([{"class": "shop.fare", "member": "gone", "removed": true}]));
    let [tested] = &report["tested"].as_array().unwrap()[..] else { panic!("{report}") };
    let [difference] = &tested["differences"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&difference["test"], &difference["methods"][0]], ["test_it.py#TestFare::test_edge", "fare"]);
    assert_eq!(difference["source"], "def test_edge(self):\n    assert fare.fare(12) == 10");
    assert_eq!(tested["unlinked"].as_object().unwrap().len(), 1, "{report}");

    assert_has(&desk.joust("regress fixed fixed --language python"), "There is no changed module");
    let said = desk.fails(2, "regress fixed buggy --language python --tools guided");
    assert_has(&said, "choose pynguin, ghostwriter or a wrapper's folder");
}
