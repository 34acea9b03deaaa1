//! Takes a subject from its description to one that can be measured, and measures suites on it.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use subjects::Subject;
use tracing::{debug, warn};

use super::before_fix::changed_lines;
use super::interface::ReadySubject;
use super::keys::RuntimeChoice;
use super::submission::{Submission, SuiteOrigin};
use super::{StoredSubject, Workbench, unused_files};
use crate::assess::{AssessedSuite, Assessment, Engine, Salvage, SalvageAction, assess};
use crate::sandbox::{Host, Isolation, Placeholders};
use crate::util::exit::locate_refusal;
use crate::util::progress;

/// Imports and checks one subject, and refuses one without mutants.
pub fn prepare_for_scoring(host: &Host, subject: &Subject, runtime: &RuntimeChoice) -> Result<Box<dyn ReadySubject>> {
    make_ready(host, subject, &freeze(host, subject, runtime)?, true)
}

/// The second half of [`prepare_for_scoring`].
pub fn make_ready(
    host: &Host,
    subject: &Subject,
    frozen: &StoredSubject,
    requires_mutants: bool,
) -> Result<Box<dyn ReadySubject>> {
    let unit = frozen.language().unit;
    let ready = frozen.ready(host).map_err(|error| locate_refusal(error, |problem| subject.error(unit, problem)))?;
    match lack_of_mutants(&*ready).filter(|_| requires_mutants) {
        Some(problem) => Err(subject.error(unit, problem).into()),
        None => Ok(ready),
    }
}

/// The first half of [`prepare_for_scoring`].
pub fn freeze(host: &Host, subject: &Subject, runtime: &RuntimeChoice) -> Result<StoredSubject> {
    super::of(subject.language()).freeze(host, subject, runtime)
}

/// Says so if a subject has none, so that no tool could earn the points for them.
pub fn lack_of_mutants(subject: &dyn ReadySubject) -> Option<String> {
    let (mutator, unit, class) = (subject.language().mutator, subject.language().unit, subject.class());
    let problem = || format!("{mutator} finds nothing to mutate in {class}; choose a {unit} with some logic");
    (subject.mutants().is_empty() && subject.world().task.has_mutants()).then(problem)
}

/// Shows progress while `prepare` readies one subject after the other. What is done stays in the cache.
pub fn prepare_each<T>(subjects: &[Subject], mut prepare: impl FnMut(&Subject) -> Result<T>) -> Result<Vec<T>> {
    let progress = progress::start("preparing", subjects.len(), subjects.len() as u64);
    let each = |subject: &Subject| prepare(subject).inspect(|_| progress.advance(1, subject.id.as_str()));
    subjects.iter().map(each).collect()
}

impl dyn ReadySubject + '_ {
    /// Measures a suite, and keeps the means to run more of it. See [`assess`] for `mutation`.
    pub fn assess_and_keep<'a>(
        &'a self,
        bench: &'a Workbench<'a>,
        submission: &'a Submission<'a>,
        mutation: Option<Engine>,
    ) -> Result<AssessedSuite<'a>> {
        let (driver, task) = (self.open_suite(bench, submission)?, &self.world().task);
        if mutation == Some(Engine::Reference) {
            driver.forbid_warm_runs();
        }
        let mut suite = assess(driver, mutation.filter(|_| task.has_mutants()))?;
        if task.before_fix().is_some() {
            let sources = self.sources_around_fix(&|input| bench.host.cache.path(input))?;
            suite.add_transitions(&sources.as_ref().map(changed_lines).unwrap_or_default())?;
        }
        submission.existing.map(|existing| suite.add_gain(existing)).transpose()?;
        Ok(suite)
    }

    /// The subject that its tools see, if that is another.
    pub fn seen_by_tools(&self, host: &Host) -> Result<Option<Box<dyn ReadySubject>>> {
        let ready = |seen: &StoredSubject| seen.ready(host).context("in the buggy version that tools see");
        self.world().task.before_fix().map(ready).transpose()
    }

    /// `measure` starts again if a run comes near files that it was not given.
    pub fn without_unused_files<T>(
        &self,
        host: &Host,
        submission: &Submission,
        measure: impl Fn(&Submission) -> Result<T>,
    ) -> Result<T> {
        let mut unused = BTreeSet::new();
        if host.isolation() != Isolation::None {
            unused = unused_files::choose(&host.cache, &**self, submission)?;
        }
        loop {
            let submission = Submission { placeholders: Placeholders::new(unused), ..submission.clone() };
            let outcome = measure(&submission);
            let touched = submission.placeholders.touched();
            if touched.is_empty() {
                return outcome;
            }
            debug!("the tests use {touched:?}, so they are assessed again with a copy");
            unused = &submission.placeholders.names - &touched;
        }
    }

    /// With `salvage`, the result is that of the salvaged suite. The tool's own files are not touched.
    pub fn assess(
        &self,
        bench: &Workbench,
        submission: &Submission,
        mutation: Option<Engine>,
        salvage: bool,
    ) -> Result<Assessment> {
        let with_all = |suite: &Submission| self.assess_and_keep(bench, suite, mutation).map(|it| it.assessment);
        let measure = |suite| match mutation {
            Some(Engine::Reference) => with_all(suite),
            _ => self.without_unused_files(bench.host, suite, with_all),
        };
        // A project's own tests are no answers of a model.
        if salvage && submission.origin == SuiteOrigin::Developers {
            let mut assessment = measure(submission)?;
            assessment.details.salvage = Some(Salvage { steps: Vec::new(), before: assessment.summary.clone() });
            return Ok(assessment);
        }
        if !salvage {
            let assessment = measure(submission)?;
            if assessment.summary.tests.classes == 0 && self.language().has_only_answers(&submission.suite) {
                let tool = submission.tool;
                warn!(once = true, "{tool}: its tests are in Markdown or text files, which only salvage reads");
            }
            return Ok(assessment);
        }
        let (copy, steps) = self.salvaged_copy(bench, submission)?;
        let salvaged = Submission { suite: copy.path().to_owned(), ..submission.clone() };
        let mut after = measure(&salvaged)?;
        let is_unchanged = steps.iter().all(|step| step.action == SalvageAction::GaveUp);
        let before = if is_unchanged { after.summary.clone() } else { measure(submission)?.summary };
        after.details.salvage = Some(Salvage { steps, before });
        Ok(after)
    }
}
