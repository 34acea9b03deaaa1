//! Further metrics: commands, blind samples and ratings.

use std::net::TcpListener;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::exports::columns;
use crate::support::{ADDS, Desk, assert_has, score};

/// `whole` has two tests and 11 points. `wordy` has one that works, and one that fails. `idle` has none.
fn results() -> Desk {
    let desk = Desk::new();
    desk.class("Some", &format!("// Written by Wordy.\n{ADDS}\n@Test public void wrong() {{ fail(); }}"))
        .tool("whole", "", "win")
        .tool("wordy", "", "cp tests/* temp/testcases")
        .tool("idle", "", "")
        .round(20, &["whole", "wordy", "idle"], "");
    std::fs::rename(desk.path("tests"), desk.path("wordy/tests")).unwrap();
    desk.joust("run round.yaml --out out");
    desk
}

/// What joust says of a metric that is a script.
fn run_script(desk: &Desk, options: &str, script: &str, code: i32) -> String {
    let mut command = desk.command(&format!("metrics run out {options} -- bash -c"));
    String::from_utf8(command.arg(script).assert().code(code).get_output().stderr.clone()).unwrap()
}

#[test]
fn a_command_reads_each_suite_in_the_sandbox() {
    let desk = results();
    let records = || ["whole", "wordy"].map(|tool| desk.record(tool));
    let before = records();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let connects = format!("(echo > /dev/tcp/127.0.0.1/{})", listener.local_addr().unwrap().port());
    let script = format!(
        "echo asserts $(cat $JOUST_SUITE/*.java | grep -c 'assert[A-Za-z]*('); echo source $(ls $JOUST_SOURCES/shop | wc -l)
         {connects}; echo offline $?; touch $JOUST_SUITE/x; echo read only $?"
    );
    run_script(&desk, "--name m", &script, 0);
    desk.joust("export out --out e");
    assert_eq!(
        columns(&desk, "e/tools.csv", "tool metric_m_asserts metric_m_source metric_m_offline metric_m_read_only"),
        ["idle NA NA NA NA", "whole 3 1 1 1", "wordy 1 1 1 1"]
    );
    assert_eq!(records(), before);

    assert_has(&run_script(&desk, "--name m", "echo 1", 2), "give --replace");
    assert_has(&run_script(&desk, "--name m --replace", "echo oops >&2; exit 3", 1), "oops");
    assert_has(&run_script(&desk, "--name slow --timeout 1", "sleep 60", 1), "raise --timeout");
    Command::new("cp").args(["-r", "out", "other"]).current_dir(desk.path("")).assert().success();
    desk.joust("metrics run other --name m --replace -- echo 1");
    assert_has(&desk.fails(2, "score out other"), "other has another command for the metric m");
    desk.write("rules.yaml", "metrics: {m_asserts: {weight: 2, worst: 0, best: 4}}");
    assert_eq!(score(&desk.json("score out --rules rules.yaml"), "whole"), 12.5);
    assert_eq!(score(&desk.json("score out"), "whole"), 11.0);

    assert_eq!(desk.json("verify out --sample 0")["verified"], true);
    desk.write("out/metrics.json", desk.read("out/metrics.json").replace("3.0", "4.0"));
    desk.fails(1, "verify out --sample 0");
    assert_has(&desk.json("score out")["warnings"].to_string(), "metrics.json in out is not as joust wrote it");

    std::fs::remove_file(desk.path("out/metrics.json")).unwrap();
    desk.fails(1, "verify out --sample 0");
    assert_has(&desk.json("score out")["warnings"].to_string(), "metrics.json in out is missing");
    desk.write("r.csv", "tool,rater,smells\nwhole,a linter,0\n").joust("metrics import out r.csv");
    desk.joust("verify out --sample 0");
    assert_has(&desk.read("out/plan.json"), "metrics.json is missing");
}

#[test]
fn raters_see_a_blind_sample_and_their_sheets_come_back() {
    let desk = results();
    assert_has(&desk.fails(0, "metrics sample out --out a --tests 2"), "wordy has only 1 of the 2 tests");
    Command::new("cp").args(["-r", "out", "unrated"]).current_dir(desk.path("")).assert().success();
    desk.joust("metrics sample out --out b --tests 2 --seed 2");
    assert_eq!(desk.read("a/sheet.csv"), desk.read("b/sheet.csv"));
    let ids = columns(&desk, "a/sheet.csv", "id");
    let sources: Vec<String> = ids.iter().map(|id| desk.read(&format!("a/tests/{id}.java"))).collect();
    let all = (sources.concat() + &desk.read("a/sheet.csv")).to_lowercase();
    assert!(ids.len() == 3 && ["wordy", "whole", "wrong"].iter().all(|word| !all.contains(word)), "{all}");

    let sheet = |of_wordy: &str, of_whole: &str| {
        let row = |(id, source): (&String, &String)| {
            format!("{id};{};\r\n", if source.contains("adds") { of_wordy } else { of_whole })
        };
        desk.write(
            "filled.csv",
            format!("\u{feff}id;Readability;comment\r\n{}", ids.iter().zip(&sources).map(row).collect::<String>()),
        );
    };
    sheet("6", "1");
    assert_has(&desk.fails(2, "metrics import out filled.csv --rater first"), "the scale is 1 to 5");
    sheet("4,5", "2");
    assert_has(&desk.fails(2, "metrics import out filled.csv"), "who or what gave this rating");
    desk.joust("metrics import out filled.csv --rater first");
    sheet("", "4");
    desk.joust("metrics import out filled.csv --rater some-model");

    desk.write("rules.yaml", "metrics: {readability: {weight: 1, worst: 1, best: 5}}");
    let board = desk.json("score out --rules rules.yaml");
    assert_eq!([score(&board, "whole"), score(&board, "idle")], [11.5, 0.0]);
    let mean = |index: usize| format!("{} {}", board["metrics"][index]["mean"], board["metrics"][index]["given_by"]);
    assert_eq!([mean(0), mean(1)], [r#"3.0 ["first","some-model"]"#, r#"4.5 ["first"]"#]);
    desk.joust("report out --out r.md");
    assert_has(&desk.read("r.md"), "| readability | whole | 3.000 | 1 | 2 | first; some-model |");

    desk.joust("export out unrated --out e --tools whole --only-tables");
    assert_eq!(columns(&desk, "e/trials.csv", "metric_readability"), ["3", "NA"]);
    desk.joust("metrics sample out --out c --scale 0..10");
    desk.write("filled.csv", desk.read("c/sheet.csv").replace(",,\n", ",9,\n"));
    assert_has(&desk.fails(2, "metrics import out filled.csv --rater first"), "already rated from 1 to 5");

    // A rating is of one suite, and does not pass to the next attempt's.
    desk.write("wordy/tests/Some.java", desk.read("wordy/tests/Some.java").replace("5", "6"));
    desk.joust("run round.yaml --out out --update");
    assert_has(&desk.json("score out")["warnings"].to_string(), "1 value of a metric is left out");
}

#[test]
fn a_transcripts_tools_can_be_rated() {
    let desk = Desk::new();
    desk.write("t.csv", crate::score::transcript(&[("a", [10, 10, 10]), ("b", [20, 20, 20])]));
    desk.write("r.csv", "tool,rater,smells\na,a linter,0\nb,a linter,6\n");
    desk.write("rules.yaml", "metrics: {smells: {weight: 1, worst: 6, best: 0}}");
    let board = desk.json("score t.csv --ratings r.csv --rules rules.yaml --set metrics.smells.weight=0.5");
    assert!((score(&board, "a") - 1.8).abs() + (score(&board, "b") - 0.6).abs() < 1e-9, "{board}");
    // One rating of a tool is one observation, and ratings of its subjects are one each.
    assert_eq!(
        (&board["statistics"]["pairs"][0]["p"], &board["metric_pairs"]),
        (&1.0.into(), &serde_json::Value::Null)
    );
    let subjects = columns(&desk, "t.csv", "benchmark");
    let rows = subjects[..3].iter().map(|subject| format!("a,{subject},a linter,0\nb,{subject},a linter,6\n"));
    desk.write("each.csv", format!("tool,subject,rater,smells\n{}", rows.collect::<String>()));
    let pair = &desk.json("score t.csv --ratings each.csv")["metric_pairs"][0];
    assert_eq!([&pair["subjects"], &pair["difference"], &pair["p"]], [3.0, -6.0, 0.25]);
    desk.write("again.csv", "tool,rater,smells\na,a linter,2\n");
    let board = desk.json("score t.csv --ratings r.csv --ratings again.csv");
    assert_eq!(board["metrics"][0]["mean"], 2.0);
    assert_has(&board["warnings"].to_string(), "1 rating replaces");
    desk.write("r.csv", "tool,rater,smells\nA,a linter,0\n");
    assert_has(&desk.fails(2, "score t.csv --ratings r.csv"), "r.csv: line 2: no trial has this tool");
}
