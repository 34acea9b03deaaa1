//! `joust score` on transcripts: what-if, explanations and merging.

use scoring::{Measures, Share, Trial};
use serde_json::json;

use crate::support::{Desk, assert_has, items, score};

pub const HOSTILE: &str = "=<b>\\a|_%&[x]\x1b";

/// Each tool's percentage of lines on the subjects and B-1. Only `killer` kills mutants: a tenth of them.
pub fn transcript(tools: &[(&str, [u64; 3])]) -> String {
    let mut trials = Vec::new();
    for (tool, lines) in tools {
        for (subject, lines) in ["A-1", "A-2", "B-1"].into_iter().zip(lines) {
            let mut m = Measures::default();
            (m.tests, m.classes, m.lines) = (1, 1, Share::of(*lines, 100));
            m.mutants_killed = Share::of(u64::from(*tool == "killer"), 10);
            trials.push(Trial {
                bug: None,
                tool: (*tool).into(),
                subject: subject.into(),
                class: "C".into(),
                budget: 60,
                run: 1,
                measures: Some(m),
            });
        }
    }
    let mut bytes = Vec::new();
    scoring::transcript::write(&trials, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn duel() -> Desk {
    let desk = Desk::new();
    desk.write("t.csv", transcript(&[("killer", [10, 10, 100]), ("liner", [60, 60, 20])]));
    desk
}

#[test]
fn other_weights_and_selections_show_what_moves() {
    let desk = duel();
    assert!(desk.json("score t.csv")["what_if"].is_null());
    for (flags, killer, liner) in [("--set mutants=0", 1.2, 1.4), ("--subjects a-*", 1.0, 1.2)] {
        let board = desk.json(&format!("score t.csv {flags}"));
        assert!((score(&board, "killer") - killer).abs() + (score(&board, "liner") - liner).abs() < 1e-9, "{board}");
        let first = &board["what_if"]["moves"][0];
        assert_eq!(
            [&first["name"], &first["before"]["place"], &first["after"]["place"]],
            [&json!("liner"), &json!(2), &json!(1)]
        );
    }
    assert_eq!(items(&desk.json("score t.csv --tools liner --budgets 1m")["tools"]).len(), 1);
    insta::assert_snapshot!(desk.joust("score t.csv --set mutants=1"));
}

#[test]
fn a_mistyped_choice_is_refused() {
    let desk = duel();
    assert_has(&desk.fails(2, "score t.csv --tools liner,kiler"), "no trial has \"kiler\"; choose from killer, liner");
    assert_has(&desk.fails(2, "score t.csv --set mutant=1"), "--set mutant=1: unknown field `mutant`, expected one of");
    assert_has(&desk.fails(2, "score t.csv --set mutants=-1"), "\"-1\" is not a weight");
    assert_has(&desk.fails(2, "score t.csv --tool liner"), "to choose among tools, use --tools");
}

#[test]
fn one_trial_is_explained_line_by_line() {
    insta::assert_snapshot!(duel().joust("score t.csv --explain --tools killer --subjects B-1"));
}

#[test]
fn transcripts_merge_and_take_the_names_of_their_tools() {
    let desk = duel();
    for (tool, lines) in [("killer", [10, 10, 100]), ("liner", [60, 60, 20])] {
        let text = transcript(&[(tool, lines)]);
        let bare: Vec<&str> = text.lines().map(|line| line.split_once(',').unwrap().1).collect();
        desk.write(&format!("{tool}.csv"), bare.join("\r\n"));
    }
    assert_eq!(desk.json("score liner.csv killer.csv --tool liner --tool killer"), desk.json("score t.csv"));
    assert_has(&desk.fails(2, "score liner.csv"), "liner.csv: line 1: the header has no tool column");
    assert_has(
        &desk.fails(2, "score t.csv liner.csv --tool Liner"),
        "the tool \"Liner\" is written \"liner\" in t.csv",
    );
    assert_has(&desk.json("score t.csv t.csv")["warnings"].to_string(), "6 duplicate rows");
}

#[test]
fn no_name_brings_an_escape_code_to_the_terminal() {
    let desk = Desk::new();
    desk.write("t.csv", transcript(&[(HOSTILE, [1, 2, 3]), ("plain", [3, 2, 2])]));
    for flags in ["t.csv", "--explain", "--json", "--tools nobody", "--set lines=2"] {
        let output = desk.command(&format!("score t.csv {flags}")).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("=<b>") && !text.contains('\x1b'), "{text}");
    }
}
