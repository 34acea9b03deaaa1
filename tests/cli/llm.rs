//! `builtin: llm`, against a service with prepared answers.

use serde_json::json;

use crate::fake_service::{FakeService, says};
use crate::support::{ADDS, Desk, FIXTURES, assert_has, counts, score};

pub fn answer(members: &str) -> String {
    let imports = "package shop;\nimport org.junit.*;\nimport static org.junit.Assert.*;";
    format!("Sure!\n```java\n{imports}\npublic class TillTest {{\n{members}\n}}\n```\nI hope this helps.")
}

fn llm_round(desk: &Desk, service: &FakeService, settings: &str, more: &str) {
    desk.model_round(120, &["t"], &service.url(), more);
    desk.write("round.yaml", desk.read("round.yaml").replace("name: t, path: t", &format!("builtin: llm{settings}")));
}

#[test]
fn errors_go_back_until_the_answer_is_sound_and_the_prompts_are_the_documented_ones() {
    let service = FakeService::start(|request| match request.body["messages"].as_array().unwrap().len() {
        1 => says(
            request,
            &answer(
                "@Test public void typo() { new Till().sum(); }\n@Test public void wrong() { assertNull(new Till()); }",
            ),
        ),
        _ => {
            says(request, &format!("```\n{}```", std::fs::read_to_string(format!("{FIXTURES}/TillTest.java")).unwrap()))
        }
    });
    let desk = Desk::new();
    llm_round(&desk, &service, ", env: {JOUST_TEMPERATURE: '0.5'}", "jdk: 8");
    assert_eq!(score(&desk.json("run round.yaml --out out"), "llm"), 11.0, "{}", desk.log("llm"));

    let [task, repair] = &service.requests()[..] else { panic!("{}", desk.log("llm")) };
    let manual = include_str!("../../docs/models.md");
    let (words, source) = task.last_message().split_once("```java\n").unwrap();
    assert_has(manual, words);
    assert_has(source, "public class Till {");
    assert_has(manual, repair.last_message());
    assert_eq!(task.body["temperature"], json!(0.5));

    desk.joust("run round.yaml --out again --replay-models out");
    assert_eq!((desk.measurements("again"), service.requests().len()), (desk.measurements("out"), 2));
}

#[test]
fn what_still_fails_is_dropped_and_the_best_answer_is_kept() {
    let faulty = "@Test public void exits() { System.exit(0); }\n@Test public void hangs() { while (true) {} }\n\
                  @Test public void garbled() { int x = ; }";
    let service = FakeService::start(move |request| match request.body["messages"].as_array().unwrap().len() {
        1 => says(request, &answer(&format!("{ADDS}\n{faulty}"))),
        _ => says(request, "I am sorry, but I cannot help with that."),
    });
    let desk = Desk::new();
    llm_round(&desk, &service, ", env: {JOUST_REPAIRS: '2'}", "");
    desk.joust("run round.yaml --out out");
    assert_eq!(counts(&desk.record("llm")["assessment"]), [1, 0, 1, 0, 4, 2], "{}", desk.log("llm"));
    let requests = service.requests();
    assert_eq!(requests.len(), 3);
    assert_has(requests[1].last_message(), "hangs fails: it ends the JVM, or takes over 5 s");
    assert_has(requests[2].last_message(), "It has no code block");
}
