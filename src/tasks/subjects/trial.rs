//! Has a built-in tool test a subject, outside any round. No mutant is tried.

use anyhow::Result;
use subjects::Subject;

use crate::assess::Assessment;
use crate::java::CompilerJvm;
use crate::java::subject::PreparedSubject;
use crate::language::{InLanguage, ReadySubject};
use crate::results::store::layout;
use crate::tool::generation::{GenerationRequest, ToolWaitPolicy, generate};
use crate::tool::{Builtin, DeveloperTests, FrozenTool, TestSources, ToolDescription};
use crate::util::files;

/// In seconds. The organisers gave Randoop as long to show that a class can be tested.
pub const BUDGET: u64 = 10;
/// The baseline stops at this many tests, since one is enough.
const BASELINE_TESTS: &str = "20";

/// What a tool printed, and what its tests did.
pub struct SmallTrial {
    pub log: String,
    pub assessment: Assessment,
}

/// The baseline is `guided` for a class, and Pynguin for a module.
pub fn of_baseline(compiler: &CompilerJvm, subject: &dyn ReadySubject) -> Result<SmallTrial> {
    let env = [("JOUST_TESTS".to_owned(), BASELINE_TESTS.to_owned())].into();
    let baseline = match subject.in_language() {
        InLanguage::Java(_) => ToolDescription { env, ..ToolDescription::of_builtin(Builtin::Guided) },
        InLanguage::Python(_) => ToolDescription::of_builtin(Builtin::Pynguin),
    };
    let mut tool = baseline.freeze(compiler.host)?;
    baseline.add_wheels(compiler.host, &mut tool, subject)?;
    run(compiler, &tool, subject)
}

/// The tests may use the helpers and libraries of the subject's own.
pub fn of_tests(
    developers: &DeveloperTests,
    subject: &Subject,
    prepared: &PreparedSubject,
    tests: &TestSources,
) -> Result<Assessment> {
    let mut tool = ToolDescription::of_builtin(Builtin::Developers).freeze(developers.compiler.host)?;
    tool.subject_files.insert(subject.id.clone(), developers.files(subject, prepared, tests)?);
    tool.check_fits(developers.compiler.host)?;
    Ok(run(developers.compiler, &tool, prepared)?.assessment)
}

fn run(compiler: &CompilerJvm, tool: &FrozenTool, subject: &dyn ReadySubject) -> Result<SmallTrial> {
    let host = compiler.host;
    let scratch = host.cache.scratch()?;
    let output = layout::tool_output(scratch.path());
    let request =
        GenerationRequest { classes: &[subject.class()], budget: BUDGET, run: 1, wait: ToolWaitPolicy::AsInContest };
    let (generation, _) = generate(host, tool, subject, &request, None, &output)?;
    let submission = generation.submission(&host.cache, tool, subject, &output)?;
    let assessment = subject.assess(compiler, &submission, None, false)?;
    Ok(SmallTrial { log: String::from_utf8_lossy(&files::read(&output.log)?).into_owned(), assessment })
}
