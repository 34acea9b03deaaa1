//! A round of modules, through all that follows it.

use std::os::unix::fs::symlink;

use assert_cmd::assert::OutputAssertExt;

use super::{WHOLE, fare_desk, round};
use crate::slurm::on_cluster;
use crate::support::{Desk, assert_has, score};

fn two_tools() -> Desk {
    let desk = fare_desk();
    desk.write("whole/test_a.py", WHOLE);
    desk.write("half/test_a.py", "from shop.fare import fare\ndef test_child(): assert fare(1) == 5");
    round(&desk, 10, "{name: whole, builtin: replay, path: whole}, {name: half, builtin: replay, path: half}", "");
    desk
}

#[test]
fn a_round_is_scored_reported_exported_and_verified_without_java() {
    let desk = two_tools();
    std::fs::create_dir(desk.path("bin")).unwrap();
    symlink(which::which("bwrap").unwrap(), desk.path("bin/bwrap")).unwrap();
    symlink("/usr/bin/python3", desk.path("bin/python3")).unwrap();
    let mut run = desk.command("run round.yaml --out out --verbose");
    let run = run.env("PATH", desk.path("bin")).env_remove("JAVA_HOME").assert().success();
    let started = String::from_utf8_lossy(&run.get_output().stderr).into_owned();
    assert!(started.contains("joust_runner") && !started.contains("bin/java") && !started.contains("mvn"), "{started}");

    // 3 of 4 lines, 1 of 2 branches, and 6 of 12 mutants.
    let board = desk.json("score out");
    assert_eq!(score(&board, "whole"), 11.0);
    assert!((score(&board, "half") - (0.75 + 1.0 + 4.0 * 6.0 / 12.0)).abs() < 1e-9, "{board}");
    desk.joust("report out --out report.html");
    assert_has(&desk.read("report.html"), "def fare(age):");
    desk.joust("export out --out data --tools half");
    assert_has(&desk.read("data/trials.csv"), "half,Fare,shop.fare,10,1,measured,3.75,");
    assert_has(&desk.joust("combine out"), "whole");
    let status = desk.json("status out");
    assert_eq!([&status["trials"], &status["done"]], [2, 2], "{status}");

    // The folder has all that a machine with an empty cache and no index needs.
    let mut verify = desk.command("verify out --sample 2");
    verify.env("JOUST_CACHE", desk.path("cache")).env("PIP_NO_INDEX", "1").assert().success();
}

#[test]
fn shards_and_slurm_measure_as_one_machine_does() {
    let desk = two_tools();
    // Its cache is the one that the cluster's root will have.
    let mut local = desk.command("run round.yaml --out local");
    local.envs((!rustix::process::geteuid().is_root()).then(|| ("JOUST_CACHE", desk.path("cache")))).assert().success();
    for shard in [1, 2] {
        desk.joust(&format!("run round.yaml --out part{shard} --shard {shard}/2"));
    }
    desk.joust("merge part1 part2 --out merged");
    on_cluster(&desk, r#""$JOUST" run round.yaml --out out --slurm --mem 1GiB --partition p"#);
    assert_eq!(
        [desk.measurements("merged"), desk.measurements("out")],
        [desk.measurements("local"), desk.measurements("local")]
    );
}

#[test]
fn a_tool_sees_the_subjects_requirements_and_none_of_its_tests() {
    let desk = fare_desk();
    desk.write(
        "s.yaml",
        desk.read("s.yaml").replace("sources: fixed", "sources: fixed, requirements: [tomli-w==1.0.0]"),
    );
    desk.write("fixed/shop/tests/test_fare.py", WHOLE).write("fixed/test_fix.py", WHOLE);
    desk.tool("spy", "", "find $src -type f >&2; python3 -c 'import tomli_w; print(tomli_w.__version__)' >&2");
    round(&desk, 10, "{path: spy, requirements: [tomli-w==1.2.0]}", "");
    assert_has(&desk.fails(0, "generate round.yaml --out out"), "spy gets a subject's tomli_w-1.0.0");
    let seen = desk.read("out/trials/spy/Fare/10s/1/tool.log");
    assert!(seen.contains("shop/fare.py") && seen.ends_with("1.0.0\n") && !seen.contains("test_"), "{seen}");
}

#[test]
fn trials_keep_their_list_of_mutants_when_later_rules_leave_some_out() {
    let desk = two_tools();
    desk.write("fixed/shop/fare.py", [b"# coding: latin-1\n# caf\xe9\n", super::FARE.as_bytes()].concat());
    desk.joust("run round.yaml --out out");
    desk.joust("redo out --assessment --tools half --reason test");
    // As if the first trial had been assessed with a longer list.
    let list = desk.read("out/mutants/Fare.json");
    let mut longer: Vec<serde_json::Value> = serde_json::from_str(&list).unwrap();
    longer.insert(0, longer[0].clone());
    longer[0]["indexes"][0] = 99.into();
    let longer = serde_json::to_string(&longer).unwrap();
    desk.write("out/mutants/Fare.json", &longer).joust("run round.yaml --out out");
    assert_eq!(desk.read("out/mutants/Fare.json"), list);
    let earlier = std::fs::read_dir(desk.path("out/mutants/earlier")).unwrap().next().unwrap().unwrap();
    assert_eq!(std::fs::read_to_string(earlier.path()).unwrap(), longer);
    desk.joust("report out --out report.html");
    assert_has(&desk.read("report.html"), "café");

    desk.joust("redo out --assessment --tools half --reason test");
    desk.write("out/mutants/Fare.json", "[]");
    assert_has(&desk.fails(3, "assess out"), "makes other mutants");
}
