//! Each mistake is refused before any work, with the file, the place and the remedy.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::support::{Desk, assert_has};

const ROUND: &str = "budgets: [5]\ntools:\n  - {name: a, path: a}\nsubjects:\n  - s.yaml\n";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.tool("a", "", "").subject("public static int one() { return 1; }").write("round.yaml", ROUND);
    desk
}

#[track_caller]
fn refused(desk: &Desk, message: &str) {
    assert_has(&desk.fails(2, "run round.yaml --out out"), message);
    assert!(!desk.path("out").exists());
}

#[test]
fn mistakes_in_the_round_file() {
    for (from, to, message) in [
        (
            "budgets",
            "budget",
            "round.yaml:1: unknown field `budget`, expected one of `task`, `issues`, `rules`, `budgets`",
        ),
        ("[5]", "[5, soon]", "round.yaml:1: budgets[1]: \"soon\" is not a time"),
        ("[5]", "[60, 1m]", "round.yaml:1: budgets[1]: 60 s is there twice"),
        ("[5]", "[]", "round.yaml:1: budgets: the list is empty"),
        ("[5]", "[5]\nruns: 0", "round.yaml:2: runs: \"0\" is not a count"),
        ("[5]", "[5]\nruns: 4000000000", "round.yaml:2: runs: that makes 4000000000 trials"),
        (
            "[5]",
            "[5]\nrules: sbst2061",
            "round.yaml:2: rules: there are no rules \"sbst2061\"; choose sbst2016, sbst2017, reveal, extend",
        ),
        ("[5]", "[5]\nlimits: {memory: 8}", "round.yaml:2: limits.memory: \"8\" is not a size"),
        ("[5]", "[5]\njdk: nowhere", "round.yaml:2: jdk: nowhere is neither a release"),
        ("path: a}", "path: b}", "round.yaml:3: tools[0].path: b is not a folder"),
        (
            "path: a}",
            "path: a}\n  - {name: A, builtin: random}",
            "round.yaml:4: tools[1]: A is there twice; give each its own `name`",
        ),
        ("name: a", "name: ../a", "round.yaml:3: tools[0].name: \"../a\" cannot be a name"),
        (
            "path: a",
            "builtin: rando",
            "round.yaml:3: tools[0].builtin: there is no built-in tool \"rando\"; choose from random",
        ),
        ("path: a}", "builtin: evosuite}\njdk: 17", "round.yaml:4: jdk: a and its tests run only on JDK 8"),
        ("s.yaml", "t.yaml", "round.yaml:5: subjects[0]: t.yaml is no file, and \"t.yaml\" is no bundled id"),
        ("s.yaml", "s.yaml\n  - s.yaml", "round.yaml:6: subjects[1]: S is there twice"),
    ] {
        refused(desk().write("round.yaml", ROUND.replace(from, to)), message);
    }
}

#[test]
fn a_runtool_that_could_never_start() {
    refused(
        desk().script("a/runtool", "#!/bin/sh\r\n"),
        "round.yaml:3: tools[0].path: a/runtool has Windows (CRLF) line ends; mend it with: sed",
    );
    refused(desk().script("a/runtool", "\u{feff}#!/bin/sh\n"), "starts with a byte order mark");
    refused(desk().script("a/runtool", "echo READY\n"), "does not name its interpreter");
    let desk = desk();
    std::os::unix::fs::symlink("../s.yaml", desk.path("a/lib")).unwrap();
    refused(&desk, "a/lib links to ../s.yaml, which the sandbox lacks");
    std::fs::remove_file(desk.path("a/runtool")).unwrap();
    refused(&desk, "cannot read a/runtool");
    refused(desk.write("a/runtool", "#!/bin/sh\n"), "chmod +x a/runtool");
}

#[test]
fn a_subject_that_could_not_be_measured() {
    let file = desk().read("s.yaml");
    for (from, to, message) in [
        ("shop.S", "S", "s.yaml:2: class: subject S: the fixed version has no class S; did you mean shop.S?"),
        ("src}", "source}", "s.yaml:3: fixed.sources: subject S: source: No such file"),
        (
            "src}",
            "src, classpath: [s.yaml]}",
            "s.yaml:3: fixed.classpath[0]: subject S: s.yaml is neither a folder nor a jar",
        ),
        ("src}", "src}\nbuggy: {sources: src}", "the buggy version is the same as the fixed one"),
        ("src}", "src}\ntimezone: Mars/Olympus", "Java knows no time zone \"Mars/Olympus\""),
        ("src}", "src}\njvm_args: [-XX:+Nonsense]", "Unrecognized VM option 'Nonsense'"),
    ] {
        refused(desk().write("s.yaml", file.replace(from, to)), message);
    }
    refused(desk().subject("int x = ;"), "src/shop/S.java:4: error");
    refused(desk().subject(""), "PIT finds nothing to mutate in shop.S");
    refused(
        desk().subject("static final int X = Integer.parseInt(\"x\"); int one() { return 1; }"),
        "shop.S does not load on JDK",
    );

    let desk = desk();
    Command::new("javac").args(["-g:none", "src/shop/S.java"]).current_dir(desk.path("")).assert().success();
    refused(desk.write("s.yaml", file.replace("sources", "classes")), "shop.S has no line numbers");
}

#[test]
fn a_place_where_results_must_not_go() {
    let desk = desk();
    assert_has(
        &desk.write("notes/mine", "").fails(2, "run round.yaml --out notes"),
        "notes holds other files and no plan.json",
    );
    assert_has(&desk.fails(2, "run round.yaml --out src/out"), "the results folder, src/out, lies inside this version");
    assert_has(&desk.fails(2, "run round.yaml --out a/results"), "the results folder lies inside this tool's folder");
    assert_has(&desk.fails(2, "run round.yaml --dry-run --out /usr/share/results"), "which every tool can read");
    assert_has(&desk.fails(2, "assess src"), "src is not a results folder");
    assert_has(&desk.fails(2, "score round.yaml"), "round.yaml: line 1: no transcript header");
    assert_has(&desk.fails(2, "measure --subject s.yaml --tests nothing"), "--tests: nothing is not a folder");
}

#[test]
fn a_buggy_version_that_tools_would_see() {
    let desk = desk();
    desk.write("bug.patch", "").write("old/shop/S.java", "");
    let subject = |versions: &str| desk.write("s.yaml", format!("id: S\nclass: shop.S\n{versions}"));
    let seen = "s.yaml:3: fixed: subject S: the buggy version of S";
    assert_has(&subject("fixed: {sources: .}\nbuggy: {patch: bug.patch}").fails(2, "run round.yaml --dry-run"), seen);
    refused(subject("fixed: {sources: src, classpath: [old]}\nbuggy: {sources: old}"), seen);
    std::os::unix::fs::symlink("../old", desk.path("src/link")).unwrap();
    refused(subject("fixed: {sources: src}\nbuggy: {sources: old}"), seen);
}
