//! Adding to a round, changing it, redoing trials, and doing it in shards.

use std::fs;

use serde_json::Value;

use crate::support::{Desk, assert_has, items, score};

/// Tools that write no test are the quickest to assess.
fn round(tools: &[&str], runs: u32) -> Desk {
    let desk = Desk::new();
    desk.tool("a", "", "").tool("b", "", "");
    plan(&desk, tools, runs);
    desk
}

fn plan(desk: &Desk, tools: &[&str], runs: u32) {
    desk.round(20, tools, "").write("round.yaml", desk.read("round.yaml").replace("runs: 1", &format!("runs: {runs}")));
}

/// How many trials a run generates.
fn generates(desk: &Desk, arguments: &str) -> usize {
    desk.fails(0, arguments).lines().filter(|line| line.starts_with("generating ")).count()
}

fn started(desk: &Desk, folder: &str) -> Value {
    serde_json::from_str::<Value>(&desk.read(&format!("{folder}/record.json"))).unwrap()["generation"]["started"].take()
}

#[test]
fn additions_do_only_the_new_work_and_changes_never_mix() {
    let (desk, run) = (round(&["a"], 1), "run round.yaml --out out");
    assert_eq!(generates(&desk, run), 1);
    plan(&desk, &["b", "a"], 2);
    assert_eq!(generates(&desk, run), 3);
    desk.write("round.yaml", desk.read("round.yaml").replace("[20]", "[20, 30]"));
    assert_eq!(generates(&desk, run), 4);

    let (kept, stale) = (started(&desk, "out/trials/a/Till/20s/1"), started(&desk, "out/trials/b/Till/20s/1"));
    desk.tool("b", "", "echo 'class Wrong { @org.junit.Test void a() {' >temp/testcases/Wrong.java");
    assert_has(
        &desk.fails(2, run),
        "tool b has changed (files). That makes 4 trial(s) stale, such as b on Till at 20 s, run 1",
    );
    assert_eq!(generates(&desk, &format!("{run} --update")), 4);
    assert_eq!(score(&desk.json("score out"), "b"), -4.0);
    assert_eq!(
        [started(&desk, "out/trials/a/Till/20s/1"), started(&desk, "out/attempts/b/Till/20s/1/1")],
        [kept, stale]
    );

    plan(&desk, &["a"], 1);
    assert_has(
        &desk.fails(2, run),
        "budget 30 s is gone; tool b is gone; `runs` changed from 2 to 1. That makes 7 trial(s) stale",
    );
    assert_eq!(generates(&desk, &format!("{run} --update")), 0);
    desk.joust("verify out --sample 0");
}

#[test]
fn a_redo_keeps_the_earlier_attempt_and_is_told() {
    let (desk, run) = (round(&["a", "b"], 1), "run round.yaml --out out");
    desk.joust(run);
    let [a, b] = ["a", "b"].map(|tool| started(&desk, &desk.trial(tool)));
    assert_has(&desk.fails(2, "redo out --reason x"), "choose the trials");
    desk.joust("redo out --tools a --reason overheated");
    desk.joust("redo out --tools b --reason doubted --assessment");
    assert_has(&desk.joust("status out"), "0 of 2 trial(s) done, 0 running, 1 awaiting assessment, 1 not begun");
    assert_eq!(generates(&desk, run), 1);
    assert_ne!(started(&desk, &desk.trial("a")), a);
    assert_eq!([started(&desk, "out/attempts/a/Till/20s/1/1"), started(&desk, &desk.trial("b"))], [a, b]);
    desk.joust("report out --out report.md");
    for part in
        ["2 trials are not first attempts", "to be generated again\\: overheated", "to be assessed again\\: doubted"]
    {
        assert_has(&desk.read("report.md"), part);
    }
}

#[test]
fn shards_share_a_folder_or_are_merged() {
    let desk = round(&["a", "b"], 3);
    desk.joust("run round.yaml --out whole");
    let shards = ["1/2", "2/2"].map(|shard| desk.start(&format!("run round.yaml --out shared --shard {shard}")));
    assert!(shards.map(|mut shard| shard.wait().unwrap().success()) == [true; 2]);
    assert_eq!(generates(&desk, "run round.yaml --out shared"), 0);

    assert_eq!(
        ["1/2 --out one", "2/2 --out two"].map(|shard| generates(&desk, &format!("run round.yaml --shard {shard}"))),
        [4, 2]
    );
    let status = desk.json("status one");
    assert_eq!([&status["done"], &status["waiting"], &status["standings_trials"]], [4, 2, 4]);
    desk.joust("merge one two --out both");
    assert_eq!(desk.measurements("both"), desk.measurements("whole"));
    desk.joust("verify both --sample 0");

    assert_has(&desk.fails(0, "merge both whole --out twice"), "6 trial(s) were generated twice");
    assert_eq!(started(&desk, "twice/trials/a/Till/20s/1"), started(&desk, "whole/trials/a/Till/20s/1"));
    plan(&desk, &["a"], 3);
    desk.joust("generate round.yaml --out other");
    assert_has(&desk.fails(2, "merge one other --out no"), "other holds another round than one: tool b is gone");
    desk.write("two/plan.json", desk.read("two/plan.json").replace("\"joust\": \"", "\"joust\": \"9"));
    assert_has(&desk.fails(2, "merge two one --out no"), "not as joust wrote it");
    assert!(fs::metadata(desk.path("no")).is_err());
}

#[test]
fn the_leaderboard_warns_when_hosts_differ() {
    let desk = round(&["a"], 2);
    desk.joust("run round.yaml --out out --shard 1/2");
    let mut elsewhere = std::process::Command::new("bwrap");
    elsewhere.args(["--dev-bind", "/", "/", "--unshare-uts", "--hostname", "elsewhere", crate::support::JOUST]);
    assert!(
        elsewhere
            .args(["run", "round.yaml", "--out", "out"])
            .current_dir(desk.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    let board = desk.json("score out");
    assert_has(items(&board["warnings"])[0].as_str().unwrap(), "the tools ran on 2 different hosts");
    let generation = &desk.record("a")["generation"];
    assert_eq!([&generation["enforcement"]["memory"], &generation["enforcement"]["processes"]], ["polling", "rlimit"]);
}
