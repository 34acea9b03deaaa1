//! Runs a project's own tests once in the sandbox, to show where joust does not run them as their build does.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use subjects::Subject;
use tracing::{info, warn};

use super::trial;
use crate::assess::SingleRun;
use crate::language::{ReadySubject, TestChoice, TestSources, Workbench};
use crate::util::checklist::CheckResult;
use crate::util::progress;
use crate::util::text::escape_line;

const REMEDY: &str = "compare with the project's build. What a test lacks can be added to the subject's file";

/// For `subjects check`.
pub fn check(bench: &Workbench, subject: &Subject, prepared: &dyn ReadySubject) -> Result<CheckResult> {
    let tests = prepared.choose_tests(bench, subject, TestChoice::Reaching)?;
    let (tally, mut problems) = run(bench, subject, prepared, &tests)?;
    problems.extend(left_out(subject));
    if problems.is_empty() {
        return Ok(CheckResult::passed(&tally));
    }
    Ok(CheckResult::warning(&format!("{tally}.\n{}", problems.join("\n")), REMEDY))
}

/// For the commands that make subjects. Those of one project share most of their tests, so each file runs only once.
#[derive(Default)]
pub struct TriedTests(HashSet<PathBuf>);

impl TriedTests {
    pub fn report_on(&mut self, bench: &Workbench, subject: &Subject, prepared: &dyn ReadySubject) -> Result<()> {
        if !subject.project.has_own_tests() {
            return Ok(());
        }
        left_out(subject).for_each(|problem| warn!(once = true, "{problem}"));
        let (id, mut tests) = (&subject.id, prepared.choose_tests(bench, subject, TestChoice::Reaching)?);
        let chosen = tests.len();
        tests.retain(|_, file| self.0.insert(file.clone()));
        if chosen > 0 && tests.is_empty() {
            return Ok(());
        }
        let doing = format!("running the tests that reach {id}");
        let (tally, problems) = progress::with_heartbeat(&doing, || run(bench, subject, prepared, &tests))?;
        info!("{id}: {tally}{}", if tests.len() < chosen { ", beside those that have run already" } else { "" });
        problems.iter().for_each(|problem| warn!("{id}: {problem}"));
        Ok(())
    }
}

fn left_out(subject: &Subject) -> impl Iterator<Item = String> {
    let describe = |setting: &String| format!("a setting of the build is not carried over: {}", escape_line(setting));
    subject.project.not_carried_over().iter().map(describe)
}

/// How many pass, and a line for each that does not.
fn run(
    bench: &Workbench,
    subject: &Subject,
    prepared: &dyn ReadySubject,
    tests: &TestSources,
) -> Result<(String, Vec<String>)> {
    let SingleRun { compiled, passed, skipped, broken } = trial::once(bench, subject, prepared, tests)?;
    let first_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
    let mut problems =
        compiled.test_warnings.iter().map(|it| format!("some tests cannot run: {it}")).collect::<Vec<_>>();
    for file in &compiled.uncompilable {
        problems.push(format!("{} does not compile or load: {}", file.file, first_line(&file.errors.join("\n"))));
    }
    problems
        .extend(broken.iter().map(|it| format!("{} {} in the sandbox: {}", it.test, it.why, first_line(&it.message))));
    problems.extend((compiled.total == 0).then(|| "no test of the project's is found that reaches it".to_owned()));
    let skips = if skipped > 0 { format!(", and {skipped} skip themselves") } else { String::new() };
    let tally = format!("{passed} of {} tests of the project's pass in the sandbox{skips}", compiled.total);
    Ok((tally, problems.iter().map(|problem| escape_line(problem)).collect()))
}
