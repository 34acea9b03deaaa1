//! Results folders that released versions wrote. Nothing under `fixtures/released` is ever edited.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Desk, FIXTURES, assert_has, items, score};

const MIXED: &str = "2 trials under version 1, 2 trials under version 4";

/// A round of two runs in format 1, of which the second has been generated and not assessed.
pub fn format_1() -> Desk {
    copy_of("format-1")
}

/// A finished round in format 1, under version 2 of the rules, with a model, salvage, a metric and ratings.
pub fn format_1_with_a_model() -> Desk {
    copy_of("format-1-model")
}

fn copy_of(fixture: &str) -> Desk {
    let desk = Desk::new();
    Command::new("cp").arg("-r").arg(format!("{FIXTURES}/released/{fixture}/.")).arg(desk.path("")).assert().success();
    desk
}

#[test]
fn format_1_opens_in_python() {
    // The folder is without its `inputs`, since those hold pytest and cosmic-ray.
    let desk = copy_of("format-1-python");
    assert_eq!(score(&desk.json("score out"), "whole"), 11.0);
    desk.joust("report out --out report.html");
    assert_has(&desk.read("report.html"), "Python 3.11");
    desk.joust("export out --out tables");
    assert_has(&desk.read("tables/trials.csv"), "whole,Fare,shop.fare,10,1,measured,11,");
    assert_has(&desk.joust("combine out"), "whole");
}

#[test]
fn format_1_opens_with_its_model_its_salvage_and_its_metrics() {
    let desk = format_1_with_a_model();
    let board = desk.json("score out");
    assert_eq!([score(&board, "asker"), score(&board, "answers")], [11.0, 4.0 / 6.0 + 1.0]);
    assert_eq!([&board["models"][0]["input_tokens"], &board["models"][0]["cost"]], [20.0, 40.0]);
    assert_eq!([&board["salvage"][1]["score_before"], &board["salvage"][1]["dropped_methods"]], [0.0, 1.0]);
    let means: Vec<_> = items(&board["metrics"]).iter().map(|it| it["mean"].as_f64().unwrap()).collect();
    assert_eq!(means, [1.0, 1.0, 2.0, 4.0]);
    assert!(items(&board["warnings"]).is_empty(), "{board}");
    assert_has(&desk.joust("status out"), "They cost 40.00");

    desk.joust("report out --out report.html");
    ["hello", "dropped the method", "readability"].iter().for_each(|it| assert_has(&desk.read("report.html"), it));
    desk.joust("export out --out tables --tools *");
    assert_has(&desk.read("tables/trials.csv"), ",2,20,10,40,");
    assert_has(&desk.read("tables/formats/asker/Till/10s/1/mutations.xml"), "KILLED");

    let verified = desk.json("verify out --all");
    assert_eq!((&verified["verified"], items(&verified["assessed_again"]).len()), (&true.into(), 2));
    assert_eq!(verified["digest"], "92a7580c9cc53dc9953be8dc05371d7ab5a57cd97fc1119d56e118c2849f73ba");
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

#[test]
fn a_corrected_price_reaches_every_table_and_embeddings_have_their_own() {
    let desk = format_1_with_a_model();
    desk.write("round.yaml", desk.read("round.yaml").replace("output: 2000000", "output: 0, embedding: 100000"));
    desk.joust("run round.yaml --out out --replay-models out");
    desk.joust("export out --out tables");
    // Each of the two requests had 10 tokens in, and one was for embeddings.
    assert_eq!(desk.json("score out")["models"][0]["cost"], 11.0);
    assert_eq!(crate::exports::columns(&desk, "tables/trials.csv", "cost"), ["NA", "11"]);
    assert_eq!(desk.json("status out")["spending"]["cost"], 11.0);
}
