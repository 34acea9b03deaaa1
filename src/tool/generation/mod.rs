//! The first phase of a trial: a tool writes tests.

mod collect;
mod dialogue;
mod output;
mod record;
mod shape;
mod tool_sandbox;

use std::fs;

use anyhow::{Result, bail};
use runtool_protocol::Benchmark;

pub use dialogue::{DialogueObservations, GenerationOutcome, GenerationRequest, ToolWaitPolicy, TraceLine};
pub use output::{FileList, OutputChecksums, ToolOutputPaths};
pub use record::Generation;
pub use shape::TreeShape;
pub use tool_sandbox::{SeenSubject, ToolSandbox};

pub use super::folder::TESTS;

use super::classpath::ClasspathRoots;
use super::frozen::FrozenTool;
use crate::language::{ClasspathEntry, ReadySubject};
use crate::model::ModelConnection;
use crate::sandbox::{self, EndCause, Host, cores};
use crate::util::units::{millis, now};
use crate::util::{files, identity, interrupt};
use collect::{CollectedFiles, collect_files};

/// Runs the tool in its sandbox, and fills `output`. A failure of the tool is part of the result, and no error.
pub fn generate(
    host: &Host,
    tool: &FrozenTool,
    subject: &dyn ReadySubject,
    request: &GenerationRequest,
    model: Option<ModelConnection>,
    output: &ToolOutputPaths,
) -> Result<(Generation, DialogueObservations)> {
    let (seen, limits, started) = (SeenSubject::of(host, subject)?, host.limits(), Some(now()));
    let mut tool_sandbox = ToolSandbox::open(host, tool, &seen, request.run)?;
    let gateway = model.map(|model| tool_sandbox.connect(host, model, &output.exchanges)).transpose()?;
    if request.wait == ToolWaitPolicy::UntilExit {
        tool_sandbox.process.name_leftovers();
    }
    let benchmark = tool_sandbox.benchmark.clone();
    let (mut result, end) = tool_sandbox.run(vec!["./runtool".into()], |process, start_task| {
        interrupt::fail_if_paused(|| {
            let result = dialogue::hold(process, &benchmark, request, limits.preparation.duration(), start_task)?;
            Ok((result, process.stop()?))
        })
    })?;
    let process = &tool_sandbox.process;
    let overran = result.generation.as_secs_f64() > request.budget as f64 || !result.observed.prepared;
    let (model, model_warnings) = gateway.map(|gateway| gateway.finish(overran)).transpose()?.unzip();
    let has_asked = model.as_ref().is_some_and(|used| used.requests + used.refused > 0);
    if tool.agent.is_some() && !has_asked && result.outcome == GenerationOutcome::Ended {
        bail!("the agent has failed before its first request; check its description\n{}", process.log.excerpt());
    }
    files::write(&output.log, process.log.bytes())?;

    let home = process.home();
    let collected = if result.observed.prepared {
        collect_files(&home, &tool_sandbox.original, limits, output)?
    } else {
        // It was never told the class, and its time was never measured, so none of its files count.
        output.trees().into_iter().try_for_each(fs::create_dir_all)?;
        CollectedFiles::default()
    };
    let Benchmark { classpath, classes, .. } = &benchmark;
    let of_subject = [classpath, std::slice::from_ref(classes)].concat();
    let roots =
        ClasspathRoots { home: &tool_sandbox.home, folder: &home, subject: &of_subject, mounts: &tool_sandbox.mounts };
    let (mut classpath, mut unusable) = roots.resolve(&result.classpath);
    classpath.extend(tool.parts.classpath().iter().cloned().map(ClasspathEntry::Tool));
    if let Some(first) = unusable.first() {
        result.warnings.push(format!(
            "{} class path entr(ies) were left out, such as {first:?}; each must exist in the tool's folder, in a mount or under /usr",
            unusable.len()
        ));
    }
    unusable.truncate(5);
    let generation = Generation {
        outcome: match end.cause {
            EndCause::OutOfMemory if result.outcome != GenerationOutcome::Ready => GenerationOutcome::OutOfMemory,
            EndCause::OutOfDisk if result.outcome != GenerationOutcome::Ready => GenerationOutcome::OutOfDisk,
            _ => result.outcome,
        },
        problem: result.problem,
        warnings: [result.warnings, collected.warnings, model_warnings.unwrap_or_default()].concat(),
        preparation_ms: millis(result.preparation),
        generation_ms: millis(result.generation),
        process: Some(end),
        model: model.map(Box::new),
        classpath,
        unusable_classpath: unusable,
        deleted: collected.deleted,
        checksums: OutputChecksums::record(output)?,
        isolation: Some(host.isolation()),
        runtime: Some(tool_sandbox.runtime),
        host: Some(identity::host_name()),
        enforcement: Some(host.isolation().enforcement()),
        processor: sandbox::processor(),
        cores: cores::allowed()?,
        started,
        joust: env!("CARGO_PKG_VERSION").into(),
    };
    Ok((generation, result.observed))
}
