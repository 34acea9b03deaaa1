//! Makes a package from a results folder: one that is safe to publish, and still verifies. `docs/publishing.md` has it.

mod needed;
mod pages;
mod redaction;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use subjects::Name;

use crate::language::{DEVELOPERS, Workbench};
use crate::results::store::{PackageWriter, Plan, PlannedTrial, Publication, Record, Store, layout};
use crate::round::{self, PreparedRound, as_the_tool_left_it, in_lanes};
use crate::sandbox::Host;
use crate::sandbox::cores::Lane;
use crate::tool::FrozenTool;
use crate::tool::generation::OutputChecksums;
use crate::util::files::{self, Links};
use crate::util::progress;
use needed::{FileSet, Tree};
pub use pages::kept;
use redaction::Redaction;

#[derive(Clone, Copy)]
pub struct PublishOptions {
    pub with_logs: bool,
    pub with_prompts: bool,
}

/// Fills the empty folder `draft`. `name` is what the package will be called. The original must be intact and finished.
pub fn publish(
    host: &Host,
    lanes: &[Lane],
    original: &Store,
    (draft, name): (&Path, &str),
    options: PublishOptions,
) -> Result<Publication> {
    let with_record = |trial| anyhow::Ok(original.record(&trial)?.map(|record| (trial, record)));
    let trials: Vec<_> =
        original.plan.trials().into_iter().filter_map(|it| with_record(it).transpose()).collect::<Result<_>>()?;
    let needed = if original.plan.can_be_assessed() {
        all_needed(host, lanes, original, &trials)?
    } else {
        vec![FileSet::new(); trials.len()]
    };
    let redaction = Redaction::new(&original.plan, trials.iter().map(|(_, record)| record));
    let (writer, mut by_tool) = (PackageWriter { root: draft, original }, BTreeMap::<&Name, FileSet>::new());
    for ((trial, record), own) in trials.iter().zip(needed) {
        write_trial(host, &writer, (trial, record), &own, &redaction, options).with_context(|| trial.to_string())?;
        by_tool.entry(&trial.tool.name).or_default().extend(own);
    }
    original.restore_inputs(&host.cache, original.plan.tools.iter().flat_map(FrozenTool::inputs))?;
    let (bench, nothing) = (Workbench::new(host)?, FileSet::new());
    let cut = |tool: &FrozenTool| for_tests(&bench, tool, by_tool.get(&tool.name).unwrap_or(&nothing), options);
    let tools: Vec<FrozenTool> = original.plan.tools.iter().map(cut).collect::<Result<_>>()?;
    let plan = Plan { tools: redaction.value(&tools)?, ..original.plan.clone() };
    let describe = |(name, set): (&&Name, &FileSet)| {
        ((*name).clone(), set.iter().map(|(_, file)| file.display().to_string()).collect())
    };
    let publication = Publication {
        original_digest: original.digest()?,
        tools: original.plan.tools.iter().map(|tool| (tool.name.clone(), tool.files.sha256.clone())).collect(),
        repeated: original.repeated(),
        has_logs: options.with_logs,
        has_prompts: options.with_prompts,
        left_out: pages::left_out(original, options),
        kept: by_tool.iter().filter(|(_, set)| !set.is_empty()).map(describe).collect(),
    };
    let input =
        |input: &_| Some(original.input(input)).filter(|it| it.exists()).unwrap_or_else(|| host.cache.path(input));
    let package = writer.finish(&plan, &publication, input)?;
    pages::write(&package, &publication, name)?;
    Ok(publication)
}

/// For each trial. Those with the same files are tried once.
fn all_needed(host: &Host, lanes: &[Lane], store: &Store, trials: &[(PlannedTrial, Record)]) -> Result<Vec<FileSet>> {
    let key = |(trial, record): &(PlannedTrial, Record)| {
        let (checksums, classpath) = (record.generation.checksums.of_trees(), &record.generation.classpath);
        files::fingerprint(&(&trial.tool.name, trial.subject.id(), checksums, classpath))
    };
    // The developers' folder has only the project's own files.
    let distinct: BTreeMap<String, _> =
        trials.iter().filter(|(it, _)| it.tool.builtin != Some(DEVELOPERS)).map(|it| (key(it), it)).collect();
    let mut distinct = Vec::from_iter(distinct.into_values());
    distinct.sort_by_cached_key(|(trial, _)| (trial.subject.frozen().map(|it| it.runtime_release()), trial.path()));
    let subjects = round::prepare_stored(host, store, &Vec::from_iter(distinct.iter().map(|(trial, _)| *trial)))?;
    let (round, likely) =
        (PreparedRound { host, store, subjects: &subjects }, Mutex::new(HashMap::<Name, FileSet>::new()));
    let bar = progress::start("finding what the tests need", distinct.len(), distinct.len() as u64);
    let one = |bench: &mut Workbench, stored @ (trial, record): &&(PlannedTrial, Record)| {
        let of_tool = || likely.lock().unwrap_or_else(PoisonError::into_inner);
        let known = of_tool().get(&trial.tool.name).cloned().unwrap_or_default();
        let own = needed::needed_files(round, bench, (trial, record), &known).with_context(|| trial.to_string())?;
        of_tool()
            .entry(trial.tool.name.clone())
            .or_default()
            .extend(own.iter().filter(|(tree, _)| *tree != Tree::Left).cloned());
        bar.advance(1, &trial.to_string());
        anyhow::Ok((key(stored), own))
    };
    let found: HashMap<String, FileSet> =
        in_lanes(lanes, &distinct, || Workbench::new(host), one)?.into_iter().collect::<Result<_>>()?;
    Ok(trials.iter().map(|trial| found.get(&key(trial)).cloned().unwrap_or_default()).collect())
}

fn write_trial(
    host: &Host,
    writer: &PackageWriter,
    (trial, record): (&PlannedTrial, &Record),
    needed: &FileSet,
    redaction: &Redaction,
    options: PublishOptions,
) -> Result<()> {
    let (scratch, stored) = (host.cache.scratch()?, writer.original.output(trial));
    let from = as_the_tool_left_it(stored.clone(), &record.generation.checksums, scratch.path())?;
    let (to, mut record) = (layout::tool_output(&writer.root.join(trial.path())), redaction.record(record)?);
    fs::create_dir_all(&to.suite)?;
    files::copy_tree(&from.suite, &to.suite)?;
    needed::copy_part(needed, (Tree::Left, &from.left), &to.left)?;
    let copy = |from: &Path, to: &Path, is_wanted: bool| {
        let is_file = from.symlink_metadata().is_ok_and(|it| it.is_file());
        let bytes = if is_wanted && is_file { files::read(from)? } else { Vec::new() };
        files::write(to, redaction.text(&String::from_utf8_lossy(&bytes)))?;
        files::checksum(to)
    };
    copy(&stored.log, &to.log, options.with_logs)?;
    let generation = &mut record.generation;
    if let Some(used) = &mut generation.model {
        used.exchanges_sha256 = copy(&stored.exchanges, &to.exchanges, options.with_prompts)?;
    }
    generation.checksums = OutputChecksums::record(&to)?;
    if trial.tool.builtin != Some(DEVELOPERS) {
        generation.classpath = needed::classpath_within(needed, trial.tool, &generation.classpath);
    }
    let details = record.assessment.as_ref().map(|_| writer.original.details(trial)).transpose()?;
    writer.write_records(trial, record, details)
}

/// A tool with only what its tests need.
fn for_tests(bench: &Workbench, tool: &FrozenTool, needed: &FileSet, options: PublishOptions) -> Result<FrozenTool> {
    let (cache, mut cut) = (&bench.host.cache, tool.clone());
    for (tree, root) in needed::trees(bench, tool)? {
        let copy = cache.scratch()?;
        needed::copy_part(needed, (tree, &root), copy.path())?;
        let (files, is_file) = match tree {
            Tree::Mount(index) => (&mut cut.mounts[index].files, tool.mounts[index].is_file),
            _ => (&mut cut.files, false),
        };
        if is_file && !copy.path().join("file").exists() {
            files::write(&copy.path().join("file"), "")?;
        }
        *files = cache.add_folder(&files.name, copy.path(), Links::Keep, |_| true)?;
    }
    cut.parts.keep_only_for_tests();
    // No test gets these, and they may hold anything.
    cut.env.values_mut().for_each(|value| *value = "left out".into());
    cut.prompt = cut.prompt.filter(|_| options.with_prompts);
    Ok(cut)
}
