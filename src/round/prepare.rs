//! Gets the tools and subjects of a round ready, before any budget is spent.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Context, Result};
use tracing::{info, warn};

use super::definition::Round;
use super::ready_subjects::RoundSubjects;
use crate::language::{self, DEVELOPERS, LLM, TestChoice, Workbench};
use crate::results::store::{Plan, PlannedSubject, PlannedTrial, Store};
use crate::sandbox::Host;
use crate::tool::{FrozenTool, keys};
use crate::util::exit::{locate_refusal, refuse};
use crate::util::files;

/// Fetches and freezes all of a round, and checks its tools and, for a while, its subjects.
pub fn prepare_round(host: &Host, round: &Round) -> Result<(Plan, RoundSubjects)> {
    let in_entry = |index: usize, key: &str, error| {
        locate_refusal(error, |problem| round.document.error(&format!("tools[{index}]{key}"), problem))
    };
    let key_variables: BTreeSet<_> = round.models().flat_map(|model| &model.service.key_env).collect();
    let mut tools = Vec::new();
    for variants in round.tools.chunk_by(|a, b| a.0 == b.0) {
        let (index, entry) = &variants[0];
        let tool = entry.freeze(host).map_err(|error| in_entry(*index, "", error))?;
        for variable in &key_variables {
            keys::refuse_key(&host.cache, &tool, variable).map_err(|error| in_entry(*index, "", error))?;
        }
        tool.announce(&host.cache)?;
        tools.extend(variants.iter().map(|(_, it)| FrozenTool {
            name: it.name.clone(),
            variant: it.variant.clone(),
            ..tool.clone()
        }));
    }
    round.language().check_runtime(&round.runtime, &round.document)?;
    let (mut subjects, mut right_zones) = (RoundSubjects::new(round.requires_mutants), HashSet::new());
    let bench = Workbench::new(host)?;
    let planned = language::prepare_each(&round.subjects, |subject| {
        let mut frozen = round.task.pose(&bench, subject, language::freeze(host, subject, &round.runtime)?)?;
        // Making a subject ready corrects the spelling of its time zone, and the plan must have the right one.
        if subjects.is_impatient() && right_zones.contains(&subject.timezone) {
            subjects.add_frozen(frozen.clone());
        } else {
            let ready = language::make_ready(host, subject, &frozen, round.requires_mutants)?;
            ready.seen_by_tools(host).map_err(|error| locate_refusal(error, |it| subject.error("buggy", it)))?;
            if files::fingerprint(&frozen) == files::fingerprint(&ready.stored()) {
                right_zones.insert(subject.timezone.clone());
            }
            frozen = ready.stored();
            subjects.add_ready(ready);
        }
        for (tool, (index, entry)) in tools.iter_mut().zip(&round.tools) {
            let equipped = frozen.equip(host, &entry.settings, &mut tool.parts);
            equipped.map_err(|error| in_entry(*index, round.language().library_key, error))?;
        }
        if !frozen.world().task.before_fix().unwrap_or(&frozen).has_sources()
            && round.entries().any(|(_, tool)| tool.builtin() == Some(LLM))
        {
            let problem =
                "it has no sources, which the tool llm puts into its prompt; name them, or leave the subject out";
            return Err(subject.error("fixed", problem).into());
        }
        Ok(PlannedSubject::Whole(Box::new(frozen)))
    })?;
    add_developers_tests(&bench, round, &subjects, &mut tools)?;
    let plan = Plan::new(round.rules.clone(), round.budgets.clone(), round.runs, round.limits.clone(), tools, planned);
    let bugs = round.subjects.iter().filter_map(|subject| Some((subject.id.clone(), subject.bug.clone()?))).collect();
    Ok((Plan { bugs, salvage: round.salvage, max_cost: round.max_cost, ..plan }, subjects))
}

/// Gives each `builtin: developers` among `tools` its tests for each subject.
fn add_developers_tests(
    bench: &Workbench,
    round: &Round,
    subjects: &RoundSubjects,
    tools: &mut [FrozenTool],
) -> Result<()> {
    let host = bench.host;
    for (tool, (_, entry)) in tools.iter_mut().zip(&round.tools).filter(|(it, _)| it.builtin == Some(DEVELOPERS)) {
        for subject in &round.subjects {
            let prepared = subjects.get(host, &subject.id)?;
            let (choice, rule) = match &entry.test_classes[..] {
                [] => (TestChoice::Reaching, "reach"),
                patterns => (TestChoice::Fitting(patterns), "fit `classes` for"),
            };
            let chosen = prepared.choose_tests(bench, subject, choice)?;
            match (chosen.len(), prepared.project_tests(bench, subject)?.len()) {
                (0, all) => {
                    warn!("{}: none of {all} test files {rule} {}, so it scores 0 there", tool.name, subject.id)
                }
                (count, all) => info!("{}: {count} of {all} test files {rule} {}", tool.name, subject.id),
            }
            tool.subject_files.insert(subject.id.clone(), prepared.project_test_files(bench, subject, &chosen)?);
        }
        tool.check_fits(host)?;
    }
    Ok(())
}

/// Readies the tools and subjects of some trials of a results folder, which may have been made on another machine.
pub fn prepare_stored(host: &Host, store: &Store, trials: &[PlannedTrial]) -> Result<RoundSubjects> {
    if !store.plan.can_be_assessed() {
        refuse!("{} was imported without its subjects; import it again with --subjects", store.root.display());
    }
    anyhow::ensure!(
        store.plan.toolchain == store.plan.language().toolchain(),
        "this round is measured with other releases of the test runner, or of the coverage or mutation tool; assess it with joust {}",
        store.plan.joust
    );
    let tools: BTreeMap<_, _> = trials.iter().map(|trial| (&trial.tool.name, trial.tool)).collect();
    let subjects: BTreeMap<_, _> =
        trials.iter().filter_map(|trial| Some((trial.subject.id(), trial.subject.frozen()?))).collect();
    store.restore_inputs(&host.cache, tools.into_values().flat_map(FrozenTool::inputs))?;
    store.restore_inputs(&host.cache, subjects.values().flat_map(|subject| subject.inputs()))?;
    let mut all = RoundSubjects::new(false);
    for frozen in subjects.into_values() {
        if all.is_impatient() {
            all.add_frozen(frozen.clone());
        } else {
            all.add_ready(frozen.ready(host).with_context(|| format!("subject {}", frozen.id()))?);
        }
    }
    Ok(all)
}
