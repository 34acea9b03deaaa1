//! The interface of the places where trials can run: this machine, or a Slurm cluster.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::ready_subjects::RoundSubjects;
use crate::assess::{Assessment, Engine, ExistingReach};
use crate::language::{ReadySubject, Submission, Workbench};
use crate::results::store::{PlannedTrial, Store, TrialState, layout};
use crate::sandbox::Host;
use crate::tool::assess_existing_tests;
use crate::tool::generation::{Generation, OutputChecksums, ToolOutputPaths, TreeShape};
use crate::util::files;

/// How often a trial is tried when the harness itself fails.
pub const MAX_TRIES: u32 = 3;

pub trait Executor {
    /// Does what is left of these phases of these trials, and stores the results.
    fn execute(&self, trials: &[PlannedTrial], phases: Phases) -> Result<Execution>;
}

#[derive(Debug, PartialEq)]
pub enum Execution {
    /// Nothing is running any more. So many trials are still unfinished.
    Ended { unfinished: usize },
    /// The work goes on without this process.
    Detached,
}

/// What a command does to each trial.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Phases {
    pub generate: bool,
    pub assess: Option<Engine>,
    /// Leaves mutation out of the assessment. Only for a results folder that is thrown away, and never scored.
    pub skip_mutation: bool,
}

impl Phases {
    pub fn new(generate: bool, assess: Option<Engine>) -> Self {
        Self { generate, assess, skip_mutation: false }
    }

    pub fn is_done(self, state: TrialState) -> bool {
        state == TrialState::Assessed || state == TrialState::Generated && self.assess.is_none()
    }

    /// Whether these phases can take a trial further.
    pub fn can_advance(self, state: TrialState) -> bool {
        !self.is_done(state) && (self.generate || state == TrialState::Generated)
    }
}

/// A results folder with its subjects on this machine.
#[derive(Clone, Copy)]
pub struct PreparedRound<'a> {
    pub host: &'a Host,
    pub store: &'a Store,
    pub subjects: &'a RoundSubjects,
}

impl PreparedRound<'_> {
    pub fn subject(&self, trial: &PlannedTrial) -> Result<&dyn ReadySubject> {
        self.subjects.get(self.host, trial.subject.id())
    }

    /// Assesses a stored suite, and stores nothing. See [`assess`](crate::assess::assess) for `mutation`.
    pub fn assess(
        &self,
        bench: &Workbench,
        trial: &PlannedTrial,
        generation: &Generation,
        mutation: Option<Engine>,
    ) -> Result<Assessment> {
        let subject = self.subject(trial)?;
        let existing = self.subjects.existing_reach(subject.id(), || {
            let assess = || assess_existing_tests(bench, subject, mutation.unwrap_or(Engine::Default));
            Ok(self.store.existing_tests(trial, assess)?.as_ref().map(ExistingReach::of))
        })?;
        let scratch = self.host.cache.scratch()?;
        let (output, copies) = self.own_output(trial, generation, scratch.path())?;
        let submission = generation.submission(&self.host.cache, trial.tool, subject, &output)?;
        let submission = Submission { existing: existing.as_deref(), ..submission };
        let mut assessment = subject.assess(bench, &submission, mutation, self.store.plan.salvage)?;
        let describe =
            |file: &PathBuf| format!("{} is one of the project's own tests, and is left out", file.display());
        assessment.details.warnings.extend(copies.iter().map(describe));
        Ok(assessment)
    }

    /// What a tool has left, less the copies of the project's own tests, which it also returns. It may be in `scratch`.
    pub fn own_output(
        &self,
        trial: &PlannedTrial,
        generation: &Generation,
        scratch: &Path,
    ) -> Result<(ToolOutputPaths, BTreeSet<PathBuf>)> {
        let (subject, suite) = (self.subject(trial)?, scratch.join("own"));
        let output = as_the_tool_left_it(self.store.output(trial), &generation.checksums, scratch)?;
        if subject.world().task.existing_tests().is_none() {
            return Ok((output, BTreeSet::new()));
        }
        files::copy_tree(&output.suite, &suite)?;
        let copies = subject.remove_existing_tests(&self.host.cache, &suite)?;
        Ok((ToolOutputPaths { suite, ..output }, copies))
    }

    /// A copy of a stored suite as it is measured: salvaged, if the round salvages.
    pub fn copy_suite(&self, bench: &Workbench, trial: &PlannedTrial, generation: &Generation) -> Result<TempDir> {
        let scratch = self.host.cache.scratch()?;
        let (output, _) = self.own_output(trial, generation, scratch.path())?;
        let copy = if self.store.plan.salvage {
            let submission = generation.submission(&self.host.cache, trial.tool, self.subject(trial)?, &output)?;
            self.subject(trial)?.salvaged_copy(bench, &submission)?.0
        } else {
            let copy = self.host.cache.scratch()?;
            files::copy_tree(&output.suite, copy.path())?;
            copy
        };
        files::open_up(copy.path())?;
        Ok(copy)
    }
}

/// Fails if a stored file has changed. What a zip file or version control has lost is put back in `scratch`.
pub fn as_the_tool_left_it(
    stored: ToolOutputPaths,
    checksums: &OutputChecksums,
    scratch: &Path,
) -> Result<ToolOutputPaths> {
    for (tree, expected) in stored.trees().into_iter().zip(checksums.of_trees()) {
        let is_unchanged = files::fingerprint(&files::checksums(tree)?) == expected;
        ensure!(is_unchanged, "{} is not as the tool left it; restore it, or see `joust redo`", tree.display());
    }
    let restored = layout::tool_output(scratch);
    restored.trees().into_iter().try_for_each(fs::create_dir)?;
    match checksums.shape(&stored)? {
        Some(shape) if shape != TreeShape::of(stored.trees())? => {
            shape.restore(stored.trees(), scratch)?;
            Ok(restored)
        }
        _ => {
            let or_empty = |tree: PathBuf, empty| if tree.exists() { tree } else { empty };
            Ok(ToolOutputPaths {
                suite: or_empty(stored.suite, restored.suite),
                left: or_empty(stored.left, restored.left),
                ..stored
            })
        }
    }
}

#[test]
fn phases_advance_only_the_trials_that_they_can() {
    use TrialState::{Assessed, Generated, Unreadable, Waiting};
    let advanced = |phases: Phases| [Waiting, Unreadable, Generated, Assessed].map(|state| phases.can_advance(state));
    assert_eq!(advanced(Phases::new(true, Some(Engine::Default))), [true, true, true, false]);
    assert_eq!(advanced(Phases::new(true, None)), [true, true, false, false]);
    assert_eq!(advanced(Phases::new(false, Some(Engine::Default))), [false, false, true, false]);
}
