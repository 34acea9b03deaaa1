//! Has a built-in tool test a subject, outside any round. No mutant is tried.

use anyhow::Result;
use subjects::Subject;

use crate::assess::{Assessment, SingleRun, run_once};
use crate::language::{ReadySubject, Submission, TestSources, Workbench};
use crate::tool::{FrozenTool, ToolDescription};

/// What a tool printed, and what its tests did.
pub struct SmallTrial {
    pub log: String,
    pub assessment: Assessment,
}

pub fn of_baseline(bench: &Workbench, subject: &dyn ReadySubject) -> Result<SmallTrial> {
    let baseline = &subject.language().baseline;
    let env = baseline.hurried.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    let description = ToolDescription { env, ..ToolDescription::of_builtin(baseline.builtin, subject.language())? };
    let mut tool = description.freeze(bench.host)?;
    subject.equip(bench.host, &description.settings, &mut tool.parts)?;
    let (log, assessment) = run(bench, &tool, subject, |suite| subject.assess(bench, suite, None, false))?;
    Ok(SmallTrial { log, assessment })
}

/// The tests may use the helpers and libraries of the subject's own.
pub fn of_tests(
    bench: &Workbench,
    subject: &Subject,
    prepared: &dyn ReadySubject,
    tests: &TestSources,
) -> Result<Assessment> {
    let tool = developers(bench, subject, prepared, tests)?;
    Ok(run(bench, &tool, prepared, |suite| prepared.assess(bench, suite, None, false))?.1)
}

/// Likewise, but each test runs only once.
pub fn once(
    bench: &Workbench,
    subject: &Subject,
    prepared: &dyn ReadySubject,
    tests: &TestSources,
) -> Result<SingleRun> {
    let tool = developers(bench, subject, prepared, tests)?;
    Ok(run(bench, &tool, prepared, |suite| run_once(&mut *prepared.open_suite(bench, suite)?, || false))?.1)
}

fn developers(
    bench: &Workbench,
    subject: &Subject,
    prepared: &dyn ReadySubject,
    tests: &TestSources,
) -> Result<FrozenTool> {
    FrozenTool::developers(bench.host, prepared, prepared.project_test_files(bench, subject, tests)?)
}

/// Returns the tool's log, and what `measure` makes of its suite.
fn run<T>(
    bench: &Workbench,
    tool: &FrozenTool,
    subject: &dyn ReadySubject,
    measure: impl FnOnce(&Submission) -> Result<T>,
) -> Result<(String, T)> {
    tool.try_once(bench.host, subject, subject.language().baseline.budget, measure)
}
