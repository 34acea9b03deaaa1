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
const BUDGET: u64 = 10;
/// Pynguin needs much of that to read a large module.
const MODULE_BUDGET: u64 = 30;
/// These stop the baselines early, since one test is enough.
const FOR_GUIDED: [(&str, &str); 1] = [("JOUST_TESTS", "20")];
const FOR_PYNGUIN: [(&str, &str); 3] = [
    ("JOUST_PARAMS", "maximum-iterations assertion-generation"),
    ("JOUST_PARAM_MAXIMUM_ITERATIONS", "1"),
    ("JOUST_PARAM_ASSERTION_GENERATION", "NONE"),
];

/// What a tool printed, and what its tests did.
pub struct SmallTrial {
    pub log: String,
    pub assessment: Assessment,
}

/// The baseline is `guided` for a class, and Pynguin for a module.
pub fn of_baseline(compiler: &CompilerJvm, subject: &dyn ReadySubject) -> Result<SmallTrial> {
    let (builtin, env) = match subject.in_language() {
        InLanguage::Java(_) => (Builtin::Guided, FOR_GUIDED.as_slice()),
        InLanguage::Python(_) => (Builtin::Pynguin, FOR_PYNGUIN.as_slice()),
    };
    let env = env.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    let baseline = ToolDescription { env, ..ToolDescription::of_builtin(builtin) };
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

pub fn budget(subject: &dyn ReadySubject) -> u64 {
    match subject.in_language() {
        InLanguage::Java(_) => BUDGET,
        InLanguage::Python(_) => MODULE_BUDGET,
    }
}

fn run(compiler: &CompilerJvm, tool: &FrozenTool, subject: &dyn ReadySubject) -> Result<SmallTrial> {
    let host = compiler.host;
    let scratch = host.cache.scratch()?;
    let output = layout::tool_output(scratch.path());
    let request = GenerationRequest {
        classes: &[subject.class()],
        budget: budget(subject),
        run: 1,
        wait: ToolWaitPolicy::AsInContest,
    };
    let (generation, _) = generate(host, tool, subject, &request, None, &output)?;
    let submission = generation.submission(&host.cache, tool, subject, &output)?;
    let assessment = subject.assess(compiler, &submission, None, false)?;
    Ok(SmallTrial { log: String::from_utf8_lossy(&files::read(&output.log)?).into_owned(), assessment })
}
