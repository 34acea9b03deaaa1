//! JUGE's subject lists and result folders.

use std::fs;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Desk, FIXTURES, assert_has, score};

/// A list with the habits of real ones, and its project under `bench`.
fn list(desk: &Desk) {
    let project = "/var/benchmarks/projects";
    let entry = |id| {
        format!(
            "{id}=\n{{\n src={project}/till/src\n bin={project}/./till/bin\n classes=(\n shop.Till\n )\n classpath=(\n {project}/gone.jar,{project}/\n )\n}}\n"
        )
    };
    desk.write("benchmarks.list", format!("{{\n{}{}}}\n", entry("TILL-1"), entry("TILL-2")));
    let mut javac = Command::new("javac");
    fs::create_dir_all(desk.path("bench/projects/till/bin")).unwrap();
    javac
        .arg("-g")
        .arg("-d")
        .arg(desk.path("bench/projects/till/bin"))
        .arg(format!("{FIXTURES}/fixed/shop/Till.java"))
        .assert()
        .success();
}

/// One trial as JUGE leaves it. By JUGE's figures it covers `lines` per cent, and nothing else.
fn trial(desk: &Desk, subject: &str, run: u32, lines: Option<u32>) {
    let folder = format!("old/results_my_tool_30/{subject}_{run}");
    let row = lines.map(|lines| format!("my_tool,{subject},shop.Till,{run},5,60000,1,9,0,0,0,100,{lines},{lines}.0,0,0,0.0,4,0,0.0,0,0.0,4,30,1\n \n"));
    let dummy = "public class SBSTDummyForCoverageAndMutationCalculation { @org.junit.Test public void test() {} }";
    desk.write(
        &format!("{folder}/metrics/transcript.csv"),
        format!("{}\n{}", scoring::transcript::COLUMNS.join(","), row.unwrap_or_default()),
    )
    .write(&format!("{folder}/temp/testcases/TillTest.java"), fs::read(format!("{FIXTURES}/TillTest.java")).unwrap())
    .write(&format!("{folder}/temp/testcases/SBSTDummyForCoverageAndMutationCalculation.java"), dummy)
    .write(&format!("{folder}/temp/testcases/bin/TillTest.class"), "stale")
    .write(&format!("{folder}/temp/testcases/timing.txt"), "genTime=60000\nprepTime=5\n")
    .write(&format!("{folder}/log.txt"), "what JUGE said");
}

#[test]
fn a_list_is_told_where_its_projects_are() {
    let desk = Desk::new();
    list(&desk);
    desk.tool("good", "", "win");
    let round = "budgets: [20]\nruns: 1\ntools: [{path: good}]\nsubjects: ['benchmarks.list#till-2']\n";
    assert_has(
        &desk.write("round.yaml", round).fails(2, "run round.yaml --dry-run"),
        "say where /var/benchmarks really is",
    );
    assert_eq!(
        score(&desk.write("round.yaml", format!("{round}benchmarks: bench")).json("run round.yaml --out out"), "good"),
        7.0
    );
}

#[test]
fn old_results_are_scored_as_they_stand() {
    let desk = Desk::new();
    for (subject, run, lines) in [("TILL-1", 1, Some(80)), ("TILL-1", 2, None), ("TILL-2", 2, Some(60))] {
        trial(&desk, subject, run, lines);
    }
    desk.joust("import old --out out");
    desk.joust("import old/results_my_tool_30 --out out");
    let board = desk.json("score out");
    // Each took twice its budget. The lost run counts as 0, and the absent one not at all.
    assert!((score(&board, "my_tool") - (0.4 / 2.0 + 0.3)).abs() < 1e-9, "{board}");
    assert_eq!((&board["complete"], &board["tools"][0]["lost_trials"]), (&true.into(), &1.into()));
    assert_eq!(board["tools"], desk.json("score out/transcript.csv")["tools"]);
    desk.joust("verify out");
    desk.joust("report out --out report.html");
    assert_has(&desk.read("report.html"), "what JUGE said");
    trial(&desk, "TILL-1", 1, Some(81));
    assert_has(&desk.fails(2, "import old --out out"), "TILL-1_1 has changed since it was imported");
    assert_has(&desk.fails(2, "assess out"), "import it again with --subjects");
    assert_has(&desk.fails(2, "import out --out other"), "holds no results_<tool>_<budget>/<ID>_<run> folder");
}

#[test]
fn old_results_are_assessed_anew() {
    let desk = Desk::new();
    list(&desk);
    trial(&desk, "TILL-1", 1, None);
    trial(&desk, "OTHER-1", 1, Some(1));
    let import = "import old --out out --subjects benchmarks.list --benchmarks bench";
    assert_has(&desk.fails(2, import), "--subjects has no OTHER-1");
    desk.joust(&format!("{import} --only till-*"));
    assert_eq!(desk.json("score out")["complete"], false);
    assert_eq!(score(&desk.json("assess out"), "my_tool"), 3.5);
    assert_eq!(fs::read_dir(desk.path("out/trials/my_tool/TILL-1/30s/1/suite")).unwrap().count(), 1);
}
