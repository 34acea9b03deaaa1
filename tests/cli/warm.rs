//! The trials of one tool and subject share warm processes, and nothing else.

use assert_cmd::prelude::*;
use serde_json::Value;

use crate::engines::NOT_PLAIN;
use crate::python::{FARE, desk_with};
use crate::support::{Desk, items};

/// Runs three trials on `s.yaml`, and returns the verbose log. The tool hands in `tests`, with the run's number for `RUN`.
fn run_series(desk: &Desk, more: &str) -> String {
    desk.tool("t", "", r#"for file in tests/*; do sed "s/RUN/$JOUST_RUN/g" $file > temp/testcases/${file#*/}; done"#);
    std::fs::rename(desk.path("tests"), desk.path("t/tests")).unwrap();
    desk.write("round.yaml", format!("budgets: [60]\nruns: 3\nsubjects: [s.yaml]\ntools: [{{path: t}}]\n{more}"));
    let output = desk.command("--verbose run round.yaml --out out --jobs 1").assert().success();
    String::from_utf8_lossy(&output.get_output().stderr).into_owned()
}

/// Each trial's broken tests, kills and revealing tests. Then how many warm processes were started, and their runs.
fn series(desk: &Desk, more: &str) -> (Vec<String>, [usize; 2]) {
    let said = run_series(desk, more);
    let trial = |file: Result<_, _>| {
        let details: Value =
            serde_json::from_slice(&std::fs::read::<std::path::PathBuf>(file.unwrap()).unwrap()).unwrap();
        let names =
            |key: &str| Vec::from_iter(items(&details[key]).iter().map(|it| it["method"].as_str().unwrap())).join(" ");
        let kills = items(&details["mutants"]).iter().filter(|it| it["status"] == "killed").count();
        format!("broken: {}; kills: {kills}; revealing: {}", names("broken"), names("revealing"))
    };
    let files = glob::glob(desk.path("out/trials/t/*/60s/*/details.json").to_str().unwrap()).unwrap();
    (files.map(trial).collect(), ["<- KeepWarm", "<- BeginRun"].map(|order| said.matches(order).count()))
}

/// `S.two()` is wrong in the buggy version. With `jdk`, both versions are jars.
fn java_desk(tests: &str, jdk: Option<u32>) -> Desk {
    let (desk, class) = (Desk::new(), |two| format!("public static int two() {{ return {two}; }}"));
    desk.subject(&class(3));
    std::fs::rename(desk.path("src"), desk.path("bug")).unwrap();
    desk.subject(&class(2)).class("T", &format!("{NOT_PLAIN} {tests}"));
    let mut versions = "fixed: {sources: src}\nbuggy: {sources: bug}".to_owned();
    if let Some(jdk) = jdk {
        for version in ["src", "bug"] {
            let script = format!(
                "javac --release 8 -g -d {version}.d {version}/shop/S.java && jar cf {version}.jar -C {version}.d ."
            );
            std::process::Command::new("sh").args(["-c", &script]).current_dir(desk.path("")).assert().success();
        }
        versions = format!("fixed: {{classes: src.jar}}\nbuggy: {{classes: bug.jar}}\njdk: {jdk}");
    }
    desk.write("s.yaml", format!("id: S\nclass: shop.S\n{versions}"));
    desk
}

/// Only the second trial checks the result.
const LEAVES_TRACES: &str = r#"@Test public void a() throws Exception {
        assertNull(System.setProperty("seen", "RUN"));
        for (String folder : new String[] {".", "/tmp", "/dev/shm"}) assertTrue(new java.io.File(folder, "f").createNewFile());
        int two = S.two();
        if (RUN == 2) assertEquals(2, two);
    }
    @Test public void onlyRUN() {}"#;

#[test]
fn each_run_in_a_warm_jvm_has_its_own_suite_version_and_files() {
    for jdk in [None, Some(8), Some(25)] {
        let (trials, warm) = series(&java_desk(LEAVES_TRACES, jdk), "");
        let (weak, strong) = ("broken: ; kills: 0; revealing: ", "broken: ; kills: 1; revealing: a");
        assert_eq!(trials, [weak, strong, weak], "{jdk:?}");
        // Four of the five runs, the placebo, the buggy version and the mutants.
        assert_eq!(warm, [4, 3 * 7], "{jdk:?}");
    }
}

/// In a sandbox, a new JVM is the first process after the init.
const IS_NEW: &str = "ProcessHandle.current().pid() == 2";

#[test]
fn the_warm_jvms_have_their_own_orders_of_sets_hash_codes_and_random_numbers() {
    let tests = r#"@Test public void a() throws Exception {
        Set<Integer> set = Set.of(java.util.stream.IntStream.range(0, 5000).boxed().toArray(Integer[]::new));
        String seen = set.iterator().next() + " " + Thread.State.NEW.hashCode() + " " + Math.random();
        new java.io.PrintStream("/proc/self/fd/4").println("seen " + seen);
    }"#;
    let said = run_series(&java_desk(tests, None), "");
    let runs: Vec<Vec<&str>> =
        said.lines().filter_map(|line| Some(line.split_once("-> seen ")?.1.split(' ').collect())).collect();
    for five in runs.chunks(runs.len() / 3).map(|trial| &trial[..5]) {
        let different = |column: usize| std::collections::BTreeSet::from_iter(five.iter().map(|run| run[column])).len();
        // Two JVMs may happen to begin the set at one place.
        assert!(different(0) >= 4 && different(1) == 5 && different(2) == 5, "{five:?}");
    }
}

#[test]
fn a_test_that_cannot_pass_in_a_warm_jvm_is_not_broken() {
    let tests = format!("@Test public void a() {{ if (!({IS_NEW})) System.exit(0); assertEquals(2, S.two()); }}");
    assert_eq!(series(&java_desk(&tests, None), "limits: {test: 2}").0, ["broken: ; kills: 1; revealing: a"; 3]);
}

#[test]
fn warm_jvms_stay_within_a_quarter_of_the_memory() {
    let (trials, [started, _]) = series(&java_desk(LEAVES_TRACES, None), "limits: {memory: 160M}");
    assert_eq!(trials[1], "broken: ; kills: 1; revealing: a");
    assert!(started < 4, "{started}");
}

#[test]
fn each_run_in_a_warm_interpreter_has_its_own_suite_version_and_files() {
    let desk = desk_with(FARE, Some(&FARE.replace('<', "<=")));
    desk.write(
        "s.yaml",
        desk.read("s.yaml").replace("{sources: fixed}", "{sources: fixed, requirements: [semver==3.0.2]}"),
    );
    let tests = "import os, random, semver, shop.fare\n\
        def test_a():\n    assert not hasattr(semver, 'seen')\n    semver.seen = RUN\n\
        \x20   for folder in '.', '/tmp', '/dev/shm': open(folder + '/f', 'x').close()\n\
        \x20   assert shop.fare.fare(12) == 10 or RUN != 2\n\
        def test_chance(): assert random.random() < 0.05\n\
        def test_seed(): assert os.environ['PYTHONHASHSEED'] != '4'\n\
        def test_only_RUN(): pass\n";
    desk.write("tests/test_a.py", tests);
    let (trials, [started, _]) = series(&desk, "");
    let found = |trial: &String| (trial.starts_with("broken: test_chance test_seed; kills"), trial.ends_with("test_a"));
    assert_eq!(Vec::from_iter(trials.iter().map(found)), [(true, false), (true, true), (true, false)], "{trials:?}");
    assert_eq!(started, 5);
}
