//! What exceeds a limit harms only its own trial. The limits under test are small, and bound each of these.

use serde_json::{Value, json};

use crate::support::{ADDS, Desk, assert_has, counts, items, running, score};

const LIMITS: &str = "{memory: 512MiB, processes: 64, disk: 16MiB, log: 8KiB, files: 500, test: 3}";

#[test]
fn a_tool_that_forks_eats_floods_or_fills_harms_only_its_own_trial() {
    let desk = Desk::new();
    let forks = "python3 -c 'import os\nwhile True:\n try: os.fork()\n except OSError: pass' 86406";
    desk.tool("forks", "", forks)
        .tool("eats", "", "tail /dev/zero")
        .tool("floods", "", "yes | tee /dev/stderr | tr -d '\\n'")
        .tool(
            "fills",
            "",
            "cat /dev/zero >/tmp/zeros; truncate -s 1T temp/testcases/Sparse.java; cat /dev/zero >temp/zeros",
        )
        .tool("litters", "", "for ((i = 0; ; i++)); do : >temp/$i; done")
        .tool("good", "", "win")
        .round(3, &["forks", "eats", "floods", "fills", "litters", "good"], &format!("limits: {LIMITS}"));
    let board = desk.json("run round.yaml --out out -j 1");
    assert_eq!((score(&board, "good"), &board["complete"]), (11.0, &json!(true)));
    let outcomes =
        ["eats", "floods", "fills", "litters"].map(|tool| desk.record(tool)["generation"]["outcome"].clone());
    assert_eq!(outcomes, ["out_of_memory", "killed", "ready", "out_of_disk"]);
    assert_has(&desk.joust("status out"), "eats: 1 out of memory");
    assert!(!running("86406"));
    let sizes =
        walkdir::WalkDir::new(desk.path("out")).into_iter().map(|entry| entry.unwrap().metadata().unwrap().len());
    assert!(sizes.sum::<u64>() < 20 << 20);
}

#[test]
fn a_test_that_forks_eats_floods_or_fills_is_only_broken() {
    let desk = Desk::new();
    let tests = r#"
        @Test public void eats() throws Exception { new ProcessBuilder("tail", "/dev/zero").start().waitFor(); }
        @Test public void fills() throws Exception { try (java.io.OutputStream out = new java.io.FileOutputStream("zeros")) { while (true) { out.write(new byte[9999]); } } }
        @Test public void floods() { while (true) { System.out.print("flood"); } }
        @Test public void forks() throws Exception { while (true) { new ProcessBuilder("sleep", "86407").start(); } }"#;
    desk.class("Good", ADDS).class("Wild", tests).write("limits.yaml", LIMITS);
    let measured = desk.json("measure --subject TILL --tests tests --limits limits.yaml");
    assert_eq!(counts(&measured), [2, 0, 5, 4, 4, 2]);
    let whys: Vec<&Value> = items(&measured["details"]["broken"]).iter().map(|test| &test["why"]).collect();
    assert_eq!(whys, ["ended_jvm", "failed", "timed_out", "failed"]);
    assert!(!running("86407"));
}

#[test]
fn a_suite_past_its_time_has_an_outcome_and_an_assessment_past_its_own_stays_unfinished() {
    let desk = Desk::new();
    let endless: String = (0..100)
        .map(|number| format!("@Test public void t{number}() throws Exception {{ Thread.sleep(99999); }}"))
        .collect();
    desk.class("T", &format!("{ADDS} {endless}")).write("limits.yaml", "{test: 1, suite_time: 10}");
    let measured = desk.json("measure --subject TILL --tests tests --limits limits.yaml");
    assert_eq!(counts(&measured), [1, 0, 101, 101, 0, 0]);
    assert_eq!(measured["details"]["broken"][0]["why"], "suite_too_slow");

    desk.tool("t", "", "cp T.java temp/testcases").write("t/T.java", desk.read("tests/T.java")).round(
        20,
        &["t"],
        "limits: {test: 1, assessment: 1}",
    );
    assert!(!desk.fails(3, "run round.yaml --out out").contains("attempt 2"));
    assert_has(desk.json("status out")["failed"][0]["reason"].as_str().unwrap(), "raise limits.assessment");
}

#[test]
fn input_files_past_their_limits_are_refused() {
    let desk = Desk::new();
    for (text, expected) in [
        ("tools: ".to_owned() + &"[".repeat(1 << 20), "round.yaml:1: brackets are nested over 100 deep"),
        ("tools: ".to_owned() + &"[\"]\",".repeat(1 << 20), "round.yaml:1: brackets are nested over 100 deep"),
        (format!("subjects: [&a {}, {}]", "x".repeat(1 << 20), "*a, ".repeat(9999)), "with its aliases written out"),
        (
            (1..30).fold("a0: &a0 x\n".to_owned(), |text, n| text + &format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)),
            "with its aliases",
        ),
        ("# [\n".repeat(101) + "tools: []\nsubjects: []", "subjects: the list is empty"),
        ("#".repeat(17 << 20), "over the limit of 16 MiB"),
    ] {
        assert_has(&desk.write("round.yaml", text).fails(2, "run round.yaml --dry-run"), expected);
    }
    desk.tool("big", "", "").write("big/ballast", vec![0; 2 << 20]).round(20, &["big"], "limits: {disk: 1MiB}");
    assert_has(&desk.fails(2, "run round.yaml --out out"), "raise limits.disk");
    (0..400).for_each(|file| _ = desk.write(&format!("many/{file}"), "x"));
    desk.tool("many", "", "").round(20, &["many"], "limits: {disk: 1MiB}");
    assert_has(&desk.fails(2, "run round.yaml --out out"), "at 4 KiB or more each, and its home holds 1MiB");

    desk.write("deep.list", "{ A=".to_owned() + &"(\")\",".repeat(1 << 20));
    assert_has(&desk.fails(2, "subjects list deep.list"), "deep.list:1: brackets are nested over 100 deep");
    let header = "tool,benchmark,class,run,generationTime,testcaseNumber,uncompilableNumber,brokenTests,failTests,\
                  linesCoverageRatio,conditionsCoverageRatio,mutantsKillRatio,timeBudget,totalTestClasses\n";
    let rows: String = (0..10_000).map(|tool| format!("t{tool},S,C,1,1000,1,0,0,0,10,10,10,60,1\n")).collect();
    assert_has(
        &desk.write("many.csv", header.to_owned() + &rows).fails(2, "score many.csv"),
        "up to 1000 tools, not 10000",
    );
    assert_has(&desk.joust("score many.csv --tools t1,t2"), "t2");
}

#[test]
fn an_interrupted_measure_promises_nothing() {
    let desk = Desk::new();
    let marker = desk.path("started");
    desk.class(
        "T",
        &format!(
            "@Test public void a() throws Exception {{ new java.io.File({marker:?}).mkdir(); Thread.sleep(9000); }}"
        ),
    );
    let mut command = desk.command("measure --subject TILL --tests tests --no-sandbox");
    let joust = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    crate::support::eventually("the test starts", || marker.exists());
    rustix::process::kill_process(rustix::process::Pid::from_child(&joust), rustix::process::Signal::INT).unwrap();
    assert!(String::from_utf8(joust.wait_with_output().unwrap().stderr).unwrap().ends_with("\ninterrupted\n"));
}
