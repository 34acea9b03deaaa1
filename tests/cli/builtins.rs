//! The built-in tools, through whole rounds.

use crate::engines::{agreed, agreed_now};
use crate::support::{Desk, TILL, assert_has, counts, score};

#[test]
fn the_baseline_is_seeded_by_the_run_and_guided_finds_constants() {
    let desk = Desk::new();
    desk.subject("public static int open(String word) {\nif (\"sesame\".equals(word)) {\nreturn 1;\n}\nreturn 2; }\npublic static int spin(int n) { while (n == 3) {} if (n == 5) { System.exit(1); } return n; }");
    let tools = "[{builtin: random, env: {JOUST_TESTS: 60}}, {builtin: Guided, env: {JOUST_TESTS: 60}}]";
    desk.write(
        "round.yaml",
        format!("budgets: [1m]\nruns: 2\nlimits: {{test: 2}}\ntools: {tools}\nsubjects: [s.yaml]"),
    );
    desk.joust("generate round.yaml --out out");
    desk.joust("generate round.yaml --out again");
    let suite = |out: &str, tool: &str, run: u32| {
        desk.read(&format!("{out}/trials/{tool}/S/60s/{run}/suite/shop/SBaseline0000Test.java"))
    };
    assert_eq!(suite("out", "guided", 1), suite("again", "guided", 1));
    assert_ne!(suite("out", "guided", 1), suite("out", "guided", 2));
    assert!(suite("out", "guided", 1).contains("sesame") && !suite("out", "random", 1).contains("sesame"));
    let measured = desk.json("measure --subject s.yaml --tests out/trials/guided/S/60s/1/suite");
    assert_eq!(counts(&measured)[..4], [1, 0, 60, 0]);
}

#[test]
fn the_engines_agree_on_generated_suites() {
    let desk = Desk::new();
    let tools = "[{builtin: guided, env: {JOUST_TESTS: 40}}]";
    desk.write("round.yaml", format!("budgets: [1m]\nruns: 1\ntools: {tools}\nsubjects: [Codec-Soundex, Lang-57]"));
    desk.joust("generate round.yaml --out out");
    for subject in ["Codec-Soundex", "Lang-57"] {
        let verdicts = agreed(&desk, &format!("--subject {subject} --tests out/trials/guided/{subject}/60s/1/suite"));
        assert!(
            ["killed", "survived"].iter().all(|status| verdicts.iter().any(|verdict| verdict["status"] == *status))
        );
    }
}

#[test]
fn evosuite_gets_its_true_coverage_and_kills() {
    let desk = Desk::new();
    let tool = "{builtin: evosuite, env: {EVOSUITE_OPTIONS: -Dcriterion=LINE:BRANCH}}";
    desk.write("round.yaml", format!("budgets: [2m]\nruns: 1\ntools: [{tool}]\nsubjects: [\"{TILL}\"]"));
    let board = desk.json("run round.yaml --out out");
    let suite = format!("{}/suite", desk.trial("evosuite"));
    assert_has(&desk.read(&format!("{suite}/shop/Till_ESTest.java")), "separateClassLoader = true");
    let [classes, uncompilable, _, broken, lines, kills] = counts(&desk.record("evosuite")["assessment"]);
    assert_eq!([classes, uncompilable, broken, lines], [1, 0, 0, 6]);
    assert!(kills >= 4 && score(&board, "evosuite") >= 5.0, "{board}");
    let verdicts = agreed_now(&desk, &format!("--subject TILL --tests {suite} --evosuite"));
    assert!(verdicts.iter().all(|verdict| verdict["way"] != "new_jvm"), "{verdicts:?}");
}
