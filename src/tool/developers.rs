//! Runs a project's own tests outside any trial, as `builtin: developers` enters them.

use anyhow::Result;

use super::description::ToolDescription;
use super::frozen::FrozenTool;
use super::generation::{GenerationRequest, ToolOutputPaths, ToolWaitPolicy, generate};
use crate::assess::{Assessment, Engine};
use crate::cache::InputFile;
use crate::language::{DEVELOPERS, ReadySubject, Submission, Workbench};
use crate::sandbox::Host;
use crate::util::{files, progress};

impl FrozenTool {
    /// `layers` are what [`ReadySubject::project_test_files`] gives.
    pub fn developers(host: &Host, subject: &dyn ReadySubject, layers: Vec<InputFile>) -> Result<Self> {
        let mut tool = ToolDescription::of_builtin(DEVELOPERS, subject.language())?.freeze(host)?;
        tool.subject_files.insert(subject.id().clone(), layers);
        tool.check_fits(host)?;
        Ok(tool)
    }

    /// Runs it once, and stores nothing. Returns its log, and what `measure` makes of its suite.
    pub fn try_once<T>(
        &self,
        host: &Host,
        subject: &dyn ReadySubject,
        budget: u64,
        measure: impl FnOnce(&Submission) -> Result<T>,
    ) -> Result<(String, T)> {
        let scratch = host.cache.scratch()?;
        let [suite, left, log, file_list, exchanges] =
            ["suite", "left", "log", "list", "exchanges"].map(|it| scratch.path().join(it));
        let output = ToolOutputPaths { suite, left, log, file_list, exchanges };
        let request =
            GenerationRequest { classes: &[subject.class()], budget, run: 1, wait: ToolWaitPolicy::AsInContest };
        let (generation, _) = generate(host, self, subject, &request, None, &output)?;
        let submission = generation.submission(&host.cache, self, subject, &output)?;
        Ok((String::from_utf8_lossy(&files::read(&output.log)?).into_owned(), measure(&submission)?))
    }
}

/// `None` unless the subject's task is to extend them.
pub fn assess_existing_tests(
    bench: &Workbench,
    subject: &dyn ReadySubject,
    engine: Engine,
) -> Result<Option<Assessment>> {
    /// In seconds. It is ample for copying.
    const BUDGET: u64 = 60;
    let Some(existing) = subject.world().task.existing_tests() else { return Ok(None) };
    let tool = FrozenTool::developers(bench.host, subject, existing.layers.clone())?;
    let assess =
        || tool.try_once(bench.host, subject, BUDGET, |suite| subject.assess(bench, suite, Some(engine), false));
    Ok(Some(progress::with_heartbeat(&format!("assessing the project's own tests of {}", subject.id()), assess)?.1))
}
