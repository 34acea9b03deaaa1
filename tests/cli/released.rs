//! Results folders that released versions wrote. Nothing under `fixtures/released` is ever edited.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Desk, FIXTURES, assert_has, items, score};

const MIXED: &str = "2 trials under version 1, 2 trials under version 2";

/// A round of two runs in format 1, of which the second has been generated and not assessed.
pub fn format_1() -> Desk {
    let desk = Desk::new();
    Command::new("cp").arg("-r").arg(format!("{FIXTURES}/released/format-1/.")).arg(desk.path("")).assert().success();
    desk
}

#[test]
fn format_1_scores_reports_and_matches_its_checksums() {
    let desk = format_1();
    let board = desk.json("score out --missing drop");
    assert_eq!(score(&board, "whole"), 11.0);
    assert!((score(&board, "catcher") - (2.0 / 6.0 + 2.0 / 4.0 + 4.0 * 3.0 / 8.0 + 4.0)).abs() < 1e-6, "{board}");
    desk.joust("report out --out report.html");
    assert_has(&desk.read("report.html"), "OpenTest");
    let verified = desk.json("verify out --sample 0");
    assert_eq!(verified["verified"], true);
    assert_eq!(verified["digest"], "27fb1de779813dad52c55a98aa8aa252f2435e486a61a0f3c2fb14520cbb36f9");
}

#[test]
fn format_1_resumes_and_never_mixes_rules_silently() {
    let desk = format_1();
    let said = desk.fails(0, "run round.yaml --out out");
    assert_has(&said, "2 trial(s) were measured under another version of the measuring rules");
    assert_has(&said, MIXED);
    assert_has(&desk.json("score out")["warnings"].to_string(), MIXED);

    desk.joust("redo out --outdated");
    assert!(!desk.fails(0, "assess out").contains("measuring rules"));
    assert_eq!(score(&desk.json("score out"), "whole"), 11.0);
    assert_eq!(desk.json("verify out --all")["verified"], true);
}

#[test]
fn verify_tells_a_corrected_rule_from_a_changed_file() {
    let desk = format_1();
    let differences = || {
        let output = desk.command("verify out --all --json").assert().code(1).get_output().stdout.clone();
        items(&serde_json::from_slice::<serde_json::Value>(&output).unwrap()["differences"]).to_vec()
    };
    let found = differences();
    assert_eq!(found.len(), 2, "{found:?}");
    for difference in &found {
        assert_eq!(difference["place"], "trials/catcher/Till/10s/1");
        assert_has(difference["corrected_rule"].as_str().unwrap(), "never through a missing member");
    }
    desk.write("out/trials/whole/Till/10s/1/tool.log", "changed");
    assert_eq!(differences().iter().filter(|difference| difference["corrected_rule"].is_null()).count(), 1);
}
