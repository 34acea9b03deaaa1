//! What an interpreter is asked outside any run: whether the module can be imported, and what a suite's files hold.

use std::path::Path;

use anyhow::{Result, anyhow, bail};

use super::collect::import_error;
use super::wire::{RunnerEvent, RunnerMode, runner_failure};
use super::workspace::{InterpreterSetup, ModuleWorkspace};
use crate::assess::SalvageStep;
use crate::language::python::own_code;
use crate::language::python::subject::PreparedModule;
use crate::language::python::tools::PythonToolParts;
use crate::language::salvage::SalvagedFiles;
use crate::language::{InBuggyVersion, SourceOutline, Submission, ToolParts};
use crate::sandbox::Host;
use crate::sandbox::channel::Received;
use crate::util::exit::{BadInput, refuse};
use crate::util::files;

/// Refuses a module that cannot be imported in the sandbox, in either version.
pub fn check_imports(host: &Host, subject: &PreparedModule) -> Result<()> {
    let (key, module) =
        (files::fingerprint(&(&subject.frozen, host.limits(), own_code::runner_checksum())), &subject.frozen.module);
    let remedy = "add what it needs to `requirements`, or choose another module or `python`";
    let check = |workspace: &ModuleWorkspace| {
        if let Some(error) = import_error(workspace, &subject.fixed)? {
            refuse!("{module} cannot be imported in the fixed version: {error}; {remedy}");
        }
        if let Some(error) =
            subject.buggy.as_ref().map(|(buggy, _)| import_error(workspace, buggy)).transpose()?.flatten()
        {
            return Err(
                anyhow!(BadInput(format!("{module} cannot be imported: {error}; {remedy}"))).context(InBuggyVersion)
            );
        }
        // Otherwise every test would fail on it, and so be code-bound.
        if let Some(error) = import_error(workspace, &subject.placebo)? {
            refuse!(
                "the placebo of {module} cannot be imported: {error}; choose a module that does not depend on its own source"
            );
        }
        Ok(())
    };
    host.cache.entry("checked", &key, |_| without_tool(host, subject, host.cache.scratch()?.path(), check)).map(drop)
}

pub fn outline(host: &Host, subject: &PreparedModule, suite: &Path) -> Result<Vec<SourceOutline>> {
    match without_tool(host, subject, suite, |workspace| ask(workspace, RunnerMode::Outline))? {
        Received::Message(RunnerEvent::Outlined(outlines)) => Ok(outlines),
        _ => bail!("Python has failed to parse the suite; check limits.memory and limits.suite_time"),
    }
}

/// Changes the files of the workspace's submission.
pub fn salvage(workspace: &ModuleWorkspace) -> Result<Vec<SalvageStep>> {
    let changes = match ask(workspace, RunnerMode::Salvage)? {
        Received::Message(RunnerEvent::Salvaged(changes)) => changes,
        Received::Message(_) => bail!("the runner has sent an event that does not belong to salvage"),
        Received::Silence => SalvagedFiles::too_slow(workspace.host.limits()),
        // It imports the suite's files, which can end it.
        Received::Ended(end) => SalvagedFiles::given_up(format!("during salvage, the interpreter {}", end.cause)),
    };
    changes.apply(&workspace.submission.suite)
}

fn ask(workspace: &ModuleWorkspace, mode: RunnerMode) -> Result<Received<RunnerEvent>> {
    let mut python = workspace.start(&InterpreterSetup { mode, ..Default::default() })?;
    match python.receive(workspace.host.limits().suite_time.duration())? {
        Received::Message(RunnerEvent::RunnerFailed(error)) => Err(runner_failure(&error)),
        received => Ok(received),
    }
}

fn without_tool<T>(
    host: &Host,
    subject: &PreparedModule,
    suite: &Path,
    work: impl FnOnce(&ModuleWorkspace) -> Result<T>,
) -> Result<T> {
    let (parts, (layers, deleted, classpath, mounts)) =
        (&ToolParts::Python(PythonToolParts::default()), Default::default());
    let submission = Submission { tool: "check", suite: suite.to_owned(), layers, deleted, classpath, parts, mounts };
    work(&ModuleWorkspace::new(host, subject, &submission)?)
}
