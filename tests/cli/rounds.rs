//! Whole rounds: the dialogue's outcomes, the results folder, resuming and scoring.

use std::fs;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Desk, assert_has, score};

#[test]
fn each_way_of_ending_gets_its_outcome_and_its_score() {
    let desk = Desk::new();
    desk.tool("prompt", "echo chatter", "win; (sleep 5; rm temp/testcases/*) &")
        .tool("crashes", "", "win; exit 3")
        .tool("hangs", "", "win; sleep 600")
        .tool("mute", "win; sleep 600", "")
        .tool("garbled", "echo CLASSPATH; echo a.jar", "win")
        .tool("links", "", "mv temp/testcases temp/real; cp TillTest.java temp/real; ln -s real temp/testcases");
    let tools = ["prompt", "crashes", "hangs", "mute", "garbled", "links"];
    let board = desk.round(3, &tools, "limits: {preparation: 5}").json("run round.yaml --out out");
    assert_eq!(tools.map(|tool| score(&board, tool)), [11.0, 11.0, 5.5, 0.0, 0.0, 0.0]);
    let generation = |tool, key: &str| desk.record(tool)["generation"][key].clone();
    assert_eq!(
        tools.map(|tool| generation(tool, "outcome")),
        ["ready", "ended", "killed", "unprepared", "unprepared", "ready"]
    );
    assert_eq!(generation("hangs", "generation_ms"), 6000);
    assert_has(
        &generation("crashes", "problem").to_string(),
        "expected READY, but got the end of the output; the tool exited with code 3",
    );
    assert_has(
        &generation("garbled", "problem").to_string(),
        "after CLASSPATH: expected the number of class path entries",
    );
    assert_has(&desk.read(&format!("{}/tool.log", desk.trial("prompt"))), "[stdout] chatter");
    assert_eq!(desk.json("score out/transcript.csv")["tools"], board["tools"]);
}

#[test]
fn a_round_is_assessed_elsewhere_from_its_folder_alone() {
    let desk = Desk::new();
    let replay = r#"public class Replay { @org.junit.Test public void a() { org.junit.Assert.assertTrue(Aid.has("trace") && Aid.has("kept") && !Aid.has("gone")); } }"#;
    desk.write("t/Replay.java", replay).write("t/kept", "").write("t/gone", "");
    desk.write(
        "t/Aid.java",
        "public class Aid { public static boolean has(String n) { return new java.io.File(n).exists(); } }",
    );
    let prepare = "javac Aid.java; mkdir lib; jar cf lib/aid.jar Aid.class; rm Aid.class; printf 'CLASSPATH\\n1\\n%s\\n' ~/lib/aid.jar";
    desk.tool(
        "t",
        prepare,
        "win; cp Replay.java temp/testcases; touch trace; rm gone; chmod 0 temp/testcases/* temp ~",
    );
    desk.round(60, &["t"], "").joust("generate round.yaml --out out");
    assert_has(&desk.joust("score out"), "INCOMPLETE: 1 trial is unfinished.");
    fs::remove_dir_all(desk.path("t")).unwrap();
    fs::rename(desk.path("out"), desk.path("moved")).unwrap();
    let output = desk.command("assess moved --json").env("JOUST_CACHE", desk.path("new-cache")).assert().success();
    assert_eq!(score(&serde_json::from_slice(&output.get_output().stdout).unwrap(), "t"), 11.0);
}

#[test]
fn running_again_does_only_what_is_left() {
    let desk = Desk::new();
    desk.tool("a", "", "win").tool("b", "", "").round(60, &["a", "b"], "");
    let first = desk.joust("run round.yaml --out out");
    let record = desk.record("a");
    fs::remove_dir_all(desk.path(&desk.trial("b"))).unwrap();
    assert_eq!(desk.joust("run round.yaml --out out"), first);
    assert_eq!(desk.record("a"), record);
    insta::assert_snapshot!(first);
}

#[test]
fn the_results_of_another_round_are_refused_and_kept() {
    let desk = Desk::new();
    desk.tool("a", "", "win").round(60, &["a"], "").joust("generate round.yaml --out out");
    let (plan, record) = (desk.read("out/plan.json"), desk.record("a"));
    desk.tool("a", "", "true").round(30, &["a"], "");
    assert_has(
        &desk.fails(2, "run round.yaml --out out"),
        "tool a has changed (files); budget 60 s is gone; budget 30 s is new",
    );
    assert_eq!((desk.read("out/plan.json"), desk.record("a")), (plan.clone(), record));
    desk.write("out/plan.json", plan.replace("\"format\": 1", "\"format\": 99"));
    assert_has(&desk.fails(2, "score out"), "is in format 99");
}

#[test]
fn a_failure_of_the_harness_is_unfinished_and_never_a_zero() {
    let desk = Desk::new();
    desk.tool("a", "", "win").round(60, &["a"], "").joust("generate round.yaml --out out");
    let test = format!("{}/suite/TillTest.java", desk.trial("a"));
    let original = desk.read(&test);
    assert_has(&desk.write(&test, "").fails(3, "assess out"), "is not as the tool left it");
    assert_has(&desk.read("out/transcript.csv"), "\na,Till,shop.Till,1,?,?,");
    assert_eq!(score(&desk.write(&test, original).json("assess out"), "a"), 11.0);
}

#[test]
fn a_dry_run_prints_the_trials_and_the_hours() {
    let desk = Desk::new();
    desk.write("full.yaml", include_str!("../../examples/full.yaml"));
    let estimate = desk.joust("run full.yaml --dry-run --jobs 1 --out out");
    assert_has(&estimate, "864 trials: 3 tool(s) x 12 subject(s) x 4 budget(s) x 6 run(s)\n54.00 hours of budget");
    assert_has(&estimate, "0.48 to 6.00 hours of assessment");
    assert!(!desk.path("out").exists());
}

#[test]
fn the_example_of_each_year_has_its_classes_budgets_and_runs() {
    let desk = Desk::new();
    let examples =
        [(include_str!("../../examples/sbst2022.yaml"), 65), (include_str!("../../examples/sbft2024.yaml"), 58)];
    for (example, classes) in examples {
        let estimate = desk.write("round.yaml", example).joust("run round.yaml --dry-run");
        assert_has(&estimate, &format!("2 tool(s) x {classes} subject(s) x 2 budget(s) x 10 run(s)"));
    }
}

#[test]
fn the_short_round_runs_from_an_empty_folder() {
    let desk = Desk::new();
    desk.joust("init");
    assert_has(&desk.fails(2, "init"), "cannot write round.yaml");
    let board = desk.json("run round.yaml --out out");
    assert!(board["complete"] == true && score(&board, "random") > 6.0 && score(&board, "guided") > 6.0, "{board}");
    desk.write("rules.yaml", "name: lines-only\nbranches: 0\nmutants: 0\nfault: 0");
    assert!(score(&desk.json("score out --rules rules.yaml"), "guided") <= 3.0);
}

#[test]
fn files_saved_on_windows_and_in_other_letter_case_give_the_same_round() {
    let desk = Desk::new();
    let windows = |text: &str| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    let zone = r#"@Test public void a() { S.one(); assertEquals("Asia/Tokyo", TimeZone.getDefault().getID()); }"#;
    desk.subject("public static int one() { return 1; }").class("T", zone).tool(
        "tools/one",
        "",
        "cp T.java temp/testcases",
    );
    desk.write("tools/one/T.java", desk.read("tests/T.java"))
        .write("in/s.yaml", windows("id: S\nclass: shop.S\nfixed: {sources: ..\\src}\ntimezone: ASIA/TOKYO"))
        .write(
            "round.yaml",
            windows(
                "rules: SBST2017\nbudgets: [20S]\nruns: \"1\"\ntools: [{path: tools\\one}]\nsubjects: [in\\s.yaml]",
            ),
        );
    let board = desk.json("run round.yaml --out out");
    assert_eq!((&board["rules"]["name"], score(&board, "one")), (&"sbst2017".into(), 0.5));
}
