//! The source of single tests, as raters see it.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use regex_lite::Regex;

use super::compiler::CompilerJvm;
use super::jdk::Jdk;
use super::outline::SourceMethod;
use super::tokens::{TokenKind, tokens};
use crate::assess::{Details, Test};
use crate::util::files;

const TEST_ANNOTATIONS: [&str; 7] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory", "EvoSuiteTest"];

pub struct TestText {
    /// As `Class#method`.
    pub name: String,
    /// With its annotations, and the comments above it.
    pub source: String,
}

impl TestText {
    /// The test methods of a suite that compile and are not broken, in the order of their files.
    pub fn of_stable_tests(compiler: &CompilerJvm, jdk: &Jdk, suite: &Path, details: &Details) -> Result<Vec<Self>> {
        let broken: Vec<(String, String)> = details.broken.iter().map(|it| Test::key(&it.test)).collect();
        let mut outlines = compiler.outline(jdk, suite)?;
        outlines.retain(|outline| details.uncompilable.iter().all(|it| it.file != outline.path));
        outlines.sort_by(|a, b| a.path.cmp(&b.path));
        let methods = outlines.iter().flat_map(|outline| &outline.methods);
        let declared: HashSet<(String, String)> = methods.map(|it| (it.class.clone(), it.name.clone())).collect();
        let mut tests = Vec::new();
        for outline in outlines {
            let units: Vec<u16> =
                String::from_utf8_lossy(&files::read(&suite.join(&outline.path))?).encode_utf16().collect();
            let text = |from: usize, to: usize| String::from_utf16_lossy(units.get(from..to).unwrap_or_default());
            let is_broken = |method: &SourceMethod| {
                // A broken test that no class declares is inherited, perhaps from this one.
                let is_this = |key: &(String, String)| key.0 == method.class || !declared.contains(key);
                broken.iter().any(|key| key.1 == method.name && is_this(key))
            };
            let idle = classes_that_do_not_run(&text(0, units.len()));
            let is_in_idle_class =
                |method: &SourceMethod| method.class.split(['.', '$']).any(|name| idle.contains(name));
            let mut previous_end = 0;
            for method in &outline.methods {
                let own = text(method.span.start, method.span.end);
                if method.may_be_test && is_test(method, &own) && !is_broken(method) && !is_in_idle_class(method) {
                    let before = text(previous_end, method.span.start);
                    let source = without_indent(&(lead_in(&before).to_owned() + &own));
                    tests.push(Self { name: format!("{}#{}", method.class, method.name), source });
                }
                previous_end = method.span.end;
            }
        }
        Ok(tests)
    }

    /// Its source, with `tool` in place of each of these names in its comments.
    pub fn anonymous(&self, names: &[&str]) -> Result<String> {
        let mut longest_first: Vec<String> = names.iter().map(|name| regex_lite::escape(name)).collect();
        longest_first.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let any_name = Regex::new(&format!(r"(?i)\b(?:{})\b", longest_first.join("|")))?;
        let comments: Vec<_> = tokens(&self.source).filter(|token| token.kind == TokenKind::Comment).collect();
        let mut source = self.source.clone();
        for comment in comments.into_iter().rev() {
            source.replace_range(comment.span, &any_name.replace_all(comment.text, "tool"));
        }
        Ok(source)
    }
}

fn is_test(method: &SourceMethod, source: &str) -> bool {
    let head: Vec<&str> = tokens(source).map(|token| token.text).take_while(|&word| word != method.name).collect();
    let has = |names: &[&str]| head.iter().any(|word| names.contains(word));
    let is_of_junit_3 = method.name.starts_with("test") && method.parameters == 0 && has(&["public"]) && !has(&["@"]);
    (has(&TEST_ANNOTATIONS) || is_of_junit_3) && !has(&["Ignore", "Disabled"])
}

/// The simple names of those that are abstract or ignored.
fn classes_that_do_not_run(source: &str) -> HashSet<String> {
    let words: Vec<&str> = tokens(source).filter(|it| it.kind != TokenKind::Comment).map(|it| it.text).collect();
    let (mut names, mut is_marked, mut depth) = (HashSet::new(), false, 0);
    for around in words.windows(3) {
        match around {
            [_, "(", _] => depth += 1,
            [_, ")", _] => depth -= 1,
            _ if depth > 0 => {}
            [_, "abstract", _] | ["@" | ".", "Ignore" | "Disabled", _] => is_marked = true,
            [_, ";" | "{" | "}", _] => is_marked = false,
            [before, "class", name] if is_marked || *before == "abstract" => drop(names.insert(name.to_string())),
            [_, "interface", name] => drop(names.insert(name.to_string())),
            _ => {}
        }
    }
    names
}

/// Of the text before a method, the lines after the last code: its comments, and its indent.
fn lead_in(before: &str) -> &str {
    let code_end = tokens(before).filter(|token| token.kind != TokenKind::Comment).last().map_or(0, |it| it.span.end);
    before[code_end..].split_once('\n').map_or("", |(_, rest)| rest).trim_start_matches(['\r', '\n'])
}

fn without_indent(source: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let least = source.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    source.lines().map(|line| line.get(least..).unwrap_or_default().to_owned() + "\n").collect()
}

#[test]
fn a_test_keeps_its_comments_but_not_its_tools_name() {
    let source =
        without_indent(&(lead_in(" // of the last\r\n\r\n  // By UTBot.\r\n  ").to_owned() + "void utbot() {\r\n  }"));
    let test = TestText { name: String::new(), source };
    assert_eq!(test.anonymous(&["by ut", "utbot"]).unwrap(), "// By tool.\nvoid utbot() {\n}\n");
}

#[test]
fn abstract_and_ignored_classes_do_not_run() {
    let source = "import org.junit.Ignore; class A { @Ignore void a() {} class B {} }
        @Ignore @SuiteClasses({A.class}) public class C {} abstract class D { abstract void d(); class E {} }";
    assert_eq!(classes_that_do_not_run(source), ["C", "D"].map(String::from).into());
}
