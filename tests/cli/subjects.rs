//! Subjects in each form, and the mutant list.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use crate::support::{ADDS, Desk, FIXTURES, counts, items, maven_classpath};

#[test]
fn built_classes_and_a_juge_list_measure_as_their_sources_do() {
    let desk = Desk::new();
    desk.class("Good", ADDS).write("bin/empty", "");
    Command::new("javac")
        .arg("-d")
        .arg(desk.path("bin"))
        .arg(format!("{FIXTURES}/fixed/shop/Till.java"))
        .assert()
        .success();
    Command::new("jar").args(["cf", "till.jar", "-C", "bin", "."]).current_dir(desk.path("")).assert().success();
    desk.write("jar.yaml", "id: T\nclass: shop.Till\nfixed: {classes: till.jar}");
    desk.write("benchmarks.list", "{ T-1 = { src=bin bin=bin classes=(shop.Till) classpath=(bin) } }");
    for subject in ["jar.yaml", "benchmarks.list"] {
        assert_eq!(counts(&desk.json(&format!("measure --subject {subject} --tests tests"))), [1, 0, 1, 0, 4, 2]);
    }
}

#[test]
fn a_maven_subject_brings_its_sources_and_even_its_optional_dependencies() {
    let desk = Desk::new();
    desk.write("s.yaml", "id: J\nclass: org.apache.commons.jxpath.util.KeyManagerUtils\nfixed: {maven: \"commons-jxpath:commons-jxpath:1.3\"}");
    desk.tool("t", "", "ls \"$src\"/org/apache/commons/jxpath/util /subject/lib >&2");
    desk.write("round.yaml", "budgets: [60]\nruns: 1\ntools: [{path: t}]\nsubjects: [s.yaml]")
        .joust("generate round.yaml --out out");
    let log = desk.read("out/trials/t/J/60s/1/tool.log");
    assert!(
        ["KeyManagerUtils.java", "commons-beanutils-1.7.0.jar", "commons-logging"]
            .iter()
            .all(|name| log.contains(name)),
        "{log}"
    );
}

#[test]
fn the_mutants_are_those_of_pits_own_command_line() {
    let desk = Desk::new();
    desk.write("none/empty", "");
    let libraries =
        ["commons-lang:commons-lang:2.4", "org.apache.commons:commons-math3:3.2", "joda-time:joda-time:2.3"];
    let tools = ["org.pitest:pitest-command-line:1.25.9", "junit:junit:4.13.2", "org.joda:joda-convert:1.2"];
    let classpath = maven_classpath(&desk, &[libraries, tools].concat());
    let jars: Vec<&str> = classpath.split(':').take(libraries.len()).collect();
    for id in ["Lang-47", "Math-5", "Time-8"] {
        let class = subjects::catalogue::find(id).unwrap().class;
        Command::new("java")
            .args(["-cp", &classpath, "org.pitest.mutationtest.commandline.MutationCoverageReport", "--dryRun=true"])
            .args(["--mutableCodePaths", &jars.join(","), "--targetClasses", &format!("{class},{class}$*")])
            .args(["--targetTests", "none", "--sourceDirs", ".", "--reportDir", id, "--outputFormats", "XML"])
            .current_dir(desk.path(""))
            .assert()
            .success();
        let report = desk.read(&format!("{id}/mutations.xml"));
        let report = roxmltree::Document::parse(&report).unwrap();
        let from_pit = |mutation: roxmltree::Node| {
            let texts = |tag: &str| {
                mutation
                    .descendants()
                    .filter(|n| n.has_tag_name(tag))
                    .filter_map(|n| n.text())
                    .collect::<Vec<_>>()
                    .join(",")
            };
            let operator = texts("mutator").rsplit('.').next().unwrap().to_owned();
            [texts("mutatedClass"), texts("mutatedMethod"), texts("methodDescription"), operator, texts("index")]
        };
        let from_joust = |verdict: &Value| {
            let text = |key: &str| verdict["mutant"][key].to_string().trim_matches(['"', '[', ']']).to_owned();
            let descriptor = verdict["mutant"]["descriptor"].as_str().unwrap().to_owned();
            [text("class"), text("method"), descriptor, text("operator"), text("indexes")]
        };
        let mut theirs: Vec<_> =
            report.descendants().filter(|node| node.has_tag_name("mutation")).map(from_pit).collect();
        let measured = desk.json(&format!("measure --subject {id} --tests none"));
        let mut ours: Vec<_> = items(&measured["details"]["mutants"]).iter().map(from_joust).collect();
        theirs.sort();
        ours.sort();
        assert!(theirs.len() > 100);
        assert_eq!(ours, theirs, "{id}");
    }
}
