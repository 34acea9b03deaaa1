//! What an interpreter is asked outside any run: whether the module can be imported, and what a suite's files hold.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use tracing::warn;

use super::collect::{ImportError, import_error};
use super::wire::{RunnerEvent, RunnerMode, runner_failure};
use super::workspace::{InterpreterSetup, ModuleWorkspace};
use crate::assess::SalvageStep;
use crate::language::python::own_code;
use crate::language::python::subject::PreparedModule;
use crate::language::python::tools::PythonToolParts;
use crate::language::salvage::SalvagedFiles;
use crate::language::{InBuggyVersion, SourceOutline, Submission, SuiteOrigin, ToolParts};
use crate::sandbox::channel::Received;
use crate::sandbox::{Host, WarmProcesses};
use crate::util::exit::{BadInput, refuse};
use crate::util::files;
use crate::util::text::escape_line;

const WARNING: &str = "warning.json";

/// Refuses a module that cannot be imported in the sandbox, in either version. One that may only need some set-up, as
/// Django's models do, gets a warning.
pub fn check_imports(host: &Host, subject: &PreparedModule) -> Result<()> {
    let (key, module) =
        (files::fingerprint(&(&subject.frozen, host.limits(), own_code::runner_checksum())), &subject.frozen.module);
    let remedy = "add what it needs to `requirements`, or choose another module or `python`";
    let check = |workspace: &ModuleWorkspace| {
        let warning = match import_error(workspace, &subject.fixed)? {
            Some(ImportError { message, may_need_set_up: true }) => Some(message),
            Some(ImportError { message, .. }) => {
                refuse!("{module} cannot be imported in the fixed version: {message}; {remedy}")
            }
            None => None,
        };
        let other_error = |version| {
            let error = import_error(workspace, version)?.filter(|it| warning.is_none() || !it.may_need_set_up);
            anyhow::Ok(error.map(|it| it.message))
        };
        if let Some(error) = subject.buggy.as_ref().map(|(buggy, _)| other_error(buggy)).transpose()?.flatten() {
            return Err(
                anyhow!(BadInput(format!("{module} cannot be imported: {error}; {remedy}"))).context(InBuggyVersion)
            );
        }
        // Otherwise every test would fail on it, and so be code-bound.
        if let Some(error) = other_error(&subject.placebo)? {
            refuse!(
                "the placebo of {module} cannot be imported: {error}; choose a module that does not depend on its own source"
            );
        }
        Ok(warning)
    };
    let checked = host.cache.entry("checked", &key, |folder| {
        files::write_json(&folder.join(WARNING), &without_tool(host, subject, host.cache.scratch()?.path(), check)?)
    })?;
    if let Some(error) = files::read_json::<Option<String>>(&checked.join(WARNING))? {
        warn!(
            once = true,
            "{module} cannot be imported by itself, so only tests that first set it up will run: {}",
            escape_line(&error)
        );
    }
    Ok(())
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
    let (layers, origin) = (Vec::from_iter(subject.frozen.world.folder(&host.cache)?), SuiteOrigin::Tool);
    let (parts, (deleted, classpath, mounts, placeholders)) =
        (&ToolParts::Python(PythonToolParts::default()), Default::default());
    let submission = Submission {
        existing: None,
        tool: "check",
        suite: suite.to_owned(),
        origin,
        layers,
        deleted,
        classpath,
        parts,
        mounts,
        placeholders,
    };
    work(&ModuleWorkspace::new(host, &WarmProcesses::default(), subject, &submission)?)
}
