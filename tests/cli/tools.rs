//! Tools without a wrapper, and wrappers that expect JUGE's machine.

use std::fs;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Desk, FIXTURES, TILL, assert_has, score};

fn round(desk: &Desk, tools: &str) {
    desk.write("round.yaml", format!("budgets: [20]\nruns: 1\nsubjects: [{TILL:?}]\ntools:\n{tools}"));
}

fn winner() -> String {
    fs::read_to_string(format!("{FIXTURES}/TillTest.java")).unwrap()
}

/// Builds `NAME.jar` from one class.
fn jar(desk: &Desk, name: &str, file: &str, source: &str) {
    desk.write(&format!("{name}/{file}"), source);
    let class = file.trim_end_matches(".java").replace('/', ".");
    let build = format!("javac --release 8 {name}/{file} && jar cfe {name}.jar {class} -C {name} .");
    Command::new("sh").args(["-c", &build]).current_dir(desk.path("")).assert().success();
}

#[test]
fn a_command_line_and_folders_of_tests_compete() {
    let desk = Desk::new();
    jar(&desk, "help", "Help.java", "public class Help {}");
    desk.write("gen/TillTest.java", winner() + "class Heir extends Help {}")
        .script("gen/gen", "#!/bin/sh\nprintf '%s|' \"$@\"; cp TillTest.java \"$1\"")
        .write("flat/TillTest.java", winner())
        .write("each/Till/TillTest.java", winner())
        .write("each/Other/Wrong.java", "not Java");
    round(
        &desk,
        "- {path: gen, command: \"./gen {out} 'a $(b)' {class} -t={budget}s {seed} {classpath}\", classpath: [help.jar]}
- {name: flat, builtin: replay, path: flat}
- {name: each, builtin: replay, path: each}
- {name: crash, command: 'false'}",
    );
    let board = desk.json("run round.yaml --out out");
    assert_eq!(["gen", "flat", "each", "crash"].map(|tool| score(&board, tool)), [11.0, 11.0, 11.0, 0.0]);
    assert_has(
        &desk.read(&format!("{}/tool.log", desk.trial("gen"))),
        "/home/gen/temp/testcases|a $(b)|shop.Till|-t=20s|1|/subject/classes|",
    );
    assert_has(&desk.record("crash")["generation"]["problem"].to_string(), "exited with code 1");
}

#[test]
fn randoop_and_evosuite_come_from_a_jar_that_the_user_names() {
    let desk = Desk::new();
    round(&desk, "- builtin: randoop");
    assert_has(
        &desk.fails(2, "run round.yaml --dry-run"),
        "get randoop-all-VERSION.jar from https://github.com/randoop/randoop/releases",
    );
    let echo = "package randoop.main; public class Main { public static void main(String[] a) { System.out.println(String.join(\" \", a)); } }";
    jar(&desk, "stand-in", "randoop/main/Main.java", echo);
    round(&desk, "- {builtin: evosuite, jar: stand-in.jar}");
    assert_has(
        &desk.fails(2, "run round.yaml --dry-run"),
        "lacks org/evosuite/EvoSuite.class; get evosuite-VERSION.jar",
    );
    round(
        &desk,
        "- {builtin: randoop, jar: stand-in.jar, env: {RANDOOP_OPTIONS: --a --b}, sweep: {grid: {c-d: [1, 2]}}}",
    );
    desk.joust("generate round.yaml --out out");
    let log = desk.read(&format!("{}/tool.log", desk.trial("randoop+2")));
    for part in ["gentests --testclass=shop.Till --junit-package-name=shop", "--randomseed=1", "--a --b --c-d=2"] {
        assert_has(&log, part);
    }
}

#[test]
fn an_evosuite_that_ends_at_once_without_a_test_is_started_once_more() {
    let desk = Desk::new();
    let quits = "package org.evosuite; public class EvoSuite { public static void main(String[] a) { System.out.println(\"quit\"); } }";
    jar(&desk, "stand-in", "org/evosuite/EvoSuite.java", quits);
    round(&desk, "- {builtin: evosuite, jar: stand-in.jar}");
    desk.joust("generate round.yaml --out out");
    assert_eq!(desk.log("evosuite").matches("quit\n").count(), 2);
}

#[test]
fn a_wrapper_finds_its_mounts_and_the_jdk_at_the_path_that_it_hard_codes() {
    let desk = Desk::new();
    jar(&desk, "help", "Help.java", "public class Help {}");
    desk.write("kit/TillTest.java", winner() + "class Heir extends Help {}").tool(
        "old",
        "set -e; /usr/lib/jvm/java-9-joust-test/bin/java -version; /opt/java/bin/javac -version; ls /usr/share/doc >&2
         touch /usr/share/kit/new || touch /usr/share/new || printf 'CLASSPATH\\n1\\n/opt/lib/help.jar\\n'",
        "cp /usr/share/kit/TillTest.java temp/testcases",
    );
    round(&desk, "- {path: old, jdk_at: [/opt/java], mounts: {/usr/share/kit: kit, /opt/lib/help.jar: help.jar}}");
    desk.joust("generate round.yaml --out out");
    // The results folder has all that the tests need.
    fs::remove_file(desk.path("help.jar")).unwrap();
    assert_eq!(score(&desk.json("assess out"), "old"), 11.0);

    for (mounts, expected) in [
        ("/subject/x: kit", "the sandbox itself needs /subject/x"),
        ("/home/old/x: kit", "lies within /home/old"),
        ("/opt/x: .", "would see it"),
    ] {
        round(&desk, &format!("- {{path: old, mounts: {{{mounts}}}}}"));
        assert_has(&desk.fails(2, "run round.yaml --out other"), expected);
    }
}
