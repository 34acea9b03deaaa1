//! Has JUnit say which tests a class has, where its methods do not show that.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use subjects::TestSelection;
use wildmatch::WildMatch;

use super::launch::RunnerSetup;
use super::workspace::SuiteWorkspace;
use crate::language::java::subject::SubjectClasses;
use crate::language::java::wire::compiler::CompiledFile;
use crate::language::java::wire::runner::{ClassAnswer, ClassQuestion, ClassStyle, Listed, ListedTest, RunnerRequest};
use crate::sandbox::channel::{self, Channel, Received};

/// The test of a class whose `suite()` fails. It fails again when it runs, and so shows the cause.
const FAILING_SUITE: &str = "suite";

/// By class.
type Tests = BTreeMap<String, Vec<String>>;
/// By class, with the cause where JUnit gives none.
type Answers = BTreeMap<String, Result<ClassAnswer, String>>;

/// Corrects the tests that the compiler has found in `files`, and the styles in the workspace.
pub fn list_tests(workspace: &mut SuiteWorkspace, files: &mut [CompiledFile]) -> Result<()> {
    let selection = workspace.build_settings.selection.clone();
    let mut compiled: Vec<&mut CompiledFile> = files.iter_mut().filter(|file| file.errors.is_empty()).collect();
    compiled.iter_mut().for_each(|file| exclude_by_name(file, &selection.exclude));
    let mut tests: Tests = compiled.iter().flat_map(|file| file.tests.clone()).collect();
    let questions = compiled.iter().flat_map(|file| questions(file, &selection, workspace.has_other_engines));
    let answers = ask(workspace, questions.collect())?;
    merge(&mut tests, &mut workspace.styles, &answers);
    for file in compiled {
        let classes: BTreeSet<&String> =
            file.tests.keys().chain(file.styles.keys()).chain(&file.concrete_classes).collect();
        let failures = classes.iter().filter_map(|class| Some((class, answers.get(*class)?.as_ref().err()?)));
        file.warnings.extend(failures.map(|(class, cause)| format!("JUnit cannot list the tests of {class}: {cause}")));
        file.tests = classes.into_iter().filter_map(|class| tests.remove_entry(class)).collect();
        exclude_by_name(file, &selection.exclude);
    }
    Ok(())
}

/// A driver runs the classes within it, whatever the patterns say of those.
fn exclude_by_name(CompiledFile { tests, drivers, .. }: &mut CompiledFile, patterns: &[String]) {
    let is_driven = |class: &str| class.rsplit_once('$').is_some_and(|(outer, _)| drivers.iter().any(|it| it == outer));
    for (class, methods) in tests.iter_mut().filter(|(class, _)| !is_driven(class)) {
        let simple = class.rsplit('.').next().unwrap_or(class);
        methods.retain(|method| {
            let method = method.split(['(', '[']).next().unwrap_or_default();
            let names = [class.as_str(), simple].map(|class| format!("{class}.{method}"));
            !patterns.iter().any(|pattern| names.iter().any(|name| WildMatch::new(pattern).matches(name)))
        });
    }
    tests.retain(|_, methods| !methods.is_empty());
}

fn questions(file: &CompiledFile, selection: &TestSelection, has_other_engines: bool) -> Vec<ClassQuestion> {
    let TestSelection { include_tags, exclude_tags, .. } = selection;
    let has_tags = !include_tags.is_empty() || !exclude_tags.is_empty();
    let classes: BTreeSet<&String> =
        file.tests.keys().chain(file.styles.keys()).chain(&file.concrete_classes).collect();
    let question = |class: &String| {
        let style = file.styles.get(class).copied().unwrap_or_default();
        let is_tagged = has_tags && file.tests.contains_key(class);
        ClassQuestion {
            class: class.clone(),
            style,
            asks_junit_4: style.is_listed() || is_tagged && style != ClassStyle::Jupiter,
            asks_platform: is_tagged && style.has_platform_tests()
                || has_other_engines && !style.is_listed() && file.concrete_classes.contains(class),
            include_tags: include_tags.clone(),
            exclude_tags: exclude_tags.clone(),
        }
    };
    classes.into_iter().map(question).filter(|it| it.asks_junit_4 || it.asks_platform).collect()
}

/// A class that ends or stalls the JVM gets no answer, and the next gets a new JVM.
fn ask(workspace: &SuiteWorkspace, questions: Vec<ClassQuestion>) -> Result<Answers> {
    let (mut answers, mut running) = (BTreeMap::new(), None);
    for question in questions {
        let mut jvm = running.take().map_or_else(|| start(workspace), Ok)?;
        let class = question.class.clone();
        jvm.send(&RunnerRequest::ListTests(question));
        let mut answer = Err("it ends the JVM, or takes longer than limits.test".to_owned());
        if let Received::Message(Listed { listed }) = jvm.receive(workspace.test_limit())? {
            (answer, running) = (listed, Some(jvm));
        }
        answers.insert(class, answer);
    }
    Ok(answers)
}

/// Up to its first reply, only joust's own code runs.
fn start(workspace: &SuiteWorkspace) -> Result<Channel> {
    let mut jvm = workspace.start_runner(RunnerSetup::of(SubjectClasses::Fixed), &[])?;
    jvm.send(&RunnerRequest::Echo { number: 0 });
    match jvm.receive::<serde::de::IgnoredAny>(channel::STARTUP)? {
        Received::Message(_) => Ok(jvm),
        Received::Silence => Err(jvm.failure("the tests' JVM", None)),
        Received::Ended(end) => Err(jvm.failure("the tests' JVM", Some(&end))),
    }
}

/// No test counts twice. One that a class only lists stays with the class that has it, or else with the smallest that
/// lists it. One that a class wraps in a set-up runs only there.
fn merge(tests: &mut Tests, styles: &mut BTreeMap<String, ClassStyle>, answers: &Answers) {
    let mut listers = Vec::new();
    for (class, answer) in answers {
        let style = styles.entry(class.clone()).or_default();
        match answer {
            Ok(answer) if style.is_listed() => {
                tests.remove(class);
                listers.push((class, answer));
            }
            Ok(ClassAnswer { of_other_engines, excluded, .. }) => {
                let own = tests.entry(class.clone()).or_default();
                if !of_other_engines.is_empty() && !style.has_platform_tests() {
                    *style = if own.is_empty() { ClassStyle::Jupiter } else { ClassStyle::Both };
                }
                own.retain(|test| !excluded.contains(test));
                own.extend(of_other_engines.iter().cloned());
            }
            Err(_) if *style == ClassStyle::SuiteMethod => {
                tests.entry(class.clone()).or_insert(vec![FAILING_SUITE.into()]);
            }
            Err(_) => {}
        }
    }
    let mut set_ups: BTreeMap<_, BTreeSet<&String>> = BTreeMap::new();
    for test in listers.iter().flat_map(|(_, answer)| &answer.found) {
        set_ups.entry((&test.class, &test.method)).or_default().insert(&test.wrappers);
    }
    let is_wrapped_elsewhere = |test: &ListedTest| {
        let is_around = |other: &&String| other.len() > test.wrappers.len() && other.ends_with(&test.wrappers);
        set_ups[&(&test.class, &test.method)].iter().any(is_around)
    };
    let mut taken = BTreeSet::new();
    listers.sort_by_key(|(class, answer)| (answer.found.iter().any(|test| test.class != **class), answer.found.len()));
    let mut listed = Tests::new();
    for (class, ClassAnswer { found, excluded, .. }) in listers {
        let own: Vec<_> =
            found.iter().filter(|test| !taken.contains(&(&test.class, &test.method, &test.wrappers))).collect();
        for test in own.into_iter().filter(|test| !excluded.contains(&test.name) && !is_wrapped_elsewhere(test)) {
            taken.insert((&test.class, &test.method, &test.wrappers));
            match tests.get_mut(&test.class) {
                Some(by_itself) if test.wrappers.is_empty() && by_itself.contains(&test.method) => continue,
                Some(by_itself) => by_itself.retain(|method| *method != test.method),
                None => {}
            }
            listed.entry(class.clone()).or_default().push(test.name.clone());
        }
    }
    tests.extend(listed);
    tests.retain(|_, methods| !methods.is_empty());
    for methods in tests.values_mut() {
        methods.sort();
        methods.dedup();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each lister with its tests, as class, method and wrappers. `A.a` and `B.b` also run by themselves.
    fn merged(listers: &[(&str, &[[&str; 3]])]) -> Vec<String> {
        let listed = |[class, method, wrappers]: &[&str; 3]| ListedTest {
            name: format!("{class}.{method}"),
            class: class.to_string(),
            method: method.to_string(),
            wrappers: wrappers.to_string(),
        };
        let answer =
            |found: &[[&str; 3]]| Ok(ClassAnswer { found: found.iter().map(listed).collect(), ..Default::default() });
        let answers = listers.iter().map(|(class, found)| (class.to_string(), answer(found))).collect();
        let mut styles = listers.iter().map(|(class, _)| (class.to_string(), ClassStyle::SuiteMethod)).collect();
        let mut tests = Tests::from([("A".into(), vec!["a".into()]), ("B".into(), vec!["b".into()])]);
        merge(&mut tests, &mut styles, &answers);
        tests.iter().flat_map(|(class, methods)| methods.iter().map(move |it| format!("{class}#{it}"))).collect()
    }

    #[test]
    fn a_driver_keeps_only_what_runs_nowhere_else() {
        let all: &[_] = &[["A", "a", ""], ["Rows", "one", ""], ["Library", "c", ""]];
        assert_eq!(
            merged(&[("All", all), ("Rows", &[["Rows", "one", ""]])]),
            ["A#a", "All#Library.c", "B#b", "Rows#Rows.one"]
        );
    }

    #[test]
    fn a_wrapped_test_runs_once_in_each_set_up_and_not_by_itself() {
        let listers: &[(_, &[_])] =
            &[("X", &[["A", "a", "x"]]), ("Y", &[["A", "a", "y"]]), ("Z", &[["A", "a", "x"], ["B", "b", ""]])];
        assert_eq!(merged(listers), ["B#b", "X#A.a", "Y#A.a"]);
    }

    #[test]
    fn a_test_that_its_own_suite_method_lists_or_wraps_runs_only_in_the_outermost_set_up() {
        let own: &[_] = &[["A", "a", ""], ["A", "b", " y"]];
        let all: &[_] = &[["A", "a", " x"], ["A", "b", " x y"]];
        assert_eq!(merged(&[("A", own), ("All", all)]), ["All#A.a", "All#A.b", "B#b"]);
    }

    #[test]
    fn a_suite_method_can_leave_out_its_own_tests() {
        assert_eq!(merged(&[("A", &[])]), ["B#b"]);
    }
}
