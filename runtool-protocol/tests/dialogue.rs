//! The two sides against each other, and against broken partners.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use runtool_protocol::{Benchmark, Came, Harness, Heard, Step, Task, Tool};

fn benchmark(tasks: usize) -> Benchmark {
    Benchmark { sources: "src".into(), classes: "bin".into(), classpath: vec!["a.jar".into()], tasks }
}

fn harness_error(lines: &[&str]) -> String {
    let (mut harness, _) = Harness::open(&benchmark(1)).unwrap();
    let error = lines.iter().find_map(|line| harness.hear(line).err());
    error.unwrap_or_else(|| harness.interrupted(Came::End)).to_string()
}

#[test]
fn an_error_names_the_step_what_was_expected_and_what_came() {
    assert_eq!(harness_error(&[]), "during preparation: expected CLASSPATH or READY, but got the end of the output");
    assert_eq!(
        harness_error(&["CLASSPATH", "lib/a.jar"]),
        "after CLASSPATH: expected the number of class path entries (0 to 10000), but got \"lib/a.jar\""
    );
    assert_eq!(
        harness_error(&["CLASSPATH", "2", "a.jar", "READY"]),
        "at the tool's class path entry 2: expected a path, one of the 2 announced, but got \"READY\""
    );
    assert_eq!(
        harness_error(&["CLASSPATH", "1", "a.jar", "CLASSPATH"]),
        "during preparation: expected READY, but got \"CLASSPATH\""
    );
}

#[test]
fn control_characters_in_an_error_are_escaped() {
    assert!(harness_error(&["CLASSPATH", "\x1b[2J"]).ends_with(r#""\u{1b}[2J""#));
}

#[test]
fn an_empty_classpath_reply_is_accepted() {
    let (mut harness, _) = Harness::open(&benchmark(1)).unwrap();
    let heard = ["CLASSPATH", "0", "READY"].map(|line| harness.hear(line).unwrap());
    assert_eq!(heard, [Heard::Classpath, Heard::Classpath, Heard::Prepared]);
}

#[test]
fn a_request_before_ready_is_refused() {
    let (mut harness, _) = Harness::open(&benchmark(1)).unwrap();
    assert_eq!(harness.request(&Task { budget: 1, class: "A".into() }).unwrap_err().step, Step::Preparation);
}

#[test]
fn a_value_with_a_line_break_is_never_sent() {
    let error = Harness::open(&Benchmark { sources: "a\nb".into(), ..benchmark(1) }).unwrap_err();
    assert_eq!(error.came, Came::Line("a\nb".into()));
}

#[test]
fn the_tool_names_the_missing_part_of_a_request() {
    let (mut tool, _) = Tool::accept("BENCHMARK\ns\nb\n0\n1\ndemo.A\n".as_bytes(), Vec::new()).unwrap();
    assert_eq!(
        tool.next_task().unwrap_err().to_string(),
        "in the request for class 1: expected the budget in seconds, but got \"demo.A\""
    );
}

const PATH: &str = "[a-z/é .]{0,12}[a-z]";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_side_receives_what_the_other_sent(
        (sources, classes) in (PATH, PATH),
        classpath in prop::collection::vec(PATH, 0..4),
        extra in prop::collection::vec(PATH, 0..4),
        tasks in prop::collection::vec((any::<u64>(), PATH), 0..5),
        ending in "[ \t]{0,2}\r?\n",
        noise in "[a-z ]{0,9}",
    ) {
        let tasks: Vec<Task> = tasks.into_iter().map(|(budget, class)| Task { budget, class }).collect();
        let sent = Benchmark { sources, classes, classpath, tasks: tasks.len() };
        let (mut harness, mut script) = Harness::open(&sent).unwrap();
        script.extend(tasks.iter().map(|task| format!("{}\n{}\n", task.budget, task.class)));
        let script = script.replace('\n', &ending);

        let mut replies = Vec::new();
        let (mut tool, received) = Tool::accept(script.as_bytes(), &mut replies).unwrap();
        prop_assert_eq!(received, sent);
        tool.prepared(&extra).unwrap();
        for task in &tasks {
            prop_assert_eq!(&tool.next_task().unwrap().unwrap(), task);
            tool.generated().unwrap();
        }
        prop_assert_eq!(tool.next_task().unwrap(), None);

        let mut pending = tasks.iter();
        for line in String::from_utf8(replies).unwrap().lines() {
            if line == "READY" {
                prop_assert_eq!(harness.hear(&noise).unwrap(), Heard::Noise);
            }
            if harness.hear(&format!("{line}{ending}")).unwrap() != Heard::Classpath && let Some(task) = pending.next() {
                prop_assert_eq!(harness.request(task).unwrap(), format!("{}\n{}\n", task.budget, task.class));
            }
        }
        prop_assert_eq!(harness.step(), Step::Finished);
        prop_assert_eq!(harness.classpath(), extra);
    }

    #[test]
    fn a_greeting_cut_short_is_an_error(kept in 0usize..6) {
        let (_, greeting) = Harness::open(&benchmark(1)).unwrap();
        let cut: String = greeting.split_inclusive('\n').take(kept).collect();
        let error = Tool::accept(cut.as_bytes(), Vec::new()).unwrap_err();
        prop_assert_eq!((error.step, error.came), (Step::Greeting, Came::End));
    }

    #[test]
    fn only_ready_ends_preparation(lines in prop::collection::vec("CLASSPATH|[0-3]|READY.|.{0,4}", 0..12)) {
        let (mut harness, _) = Harness::open(&benchmark(1)).unwrap();
        for line in &lines {
            if harness.hear(line) == Ok(Heard::Prepared) {
                prop_assert_eq!(line.trim_end(), "READY");
            }
        }
    }
}
