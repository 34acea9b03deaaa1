//! Takes a subject from its description to one that can be measured, and measures suites on it.

use anyhow::Result;
use subjects::Subject;
use tracing::warn;

use super::Workbench;
use super::interface::ReadySubject;
use super::keys::RuntimeChoice;
use super::submission::{Submission, SuiteOrigin};
use crate::assess::{AssessedSuite, Assessment, Engine, Salvage, SalvageAction, assess};
use crate::sandbox::Host;
use crate::util::exit::locate_refusal;
use crate::util::progress;

/// Imports and checks one subject.
pub fn prepare(host: &Host, subject: &Subject, runtime: &RuntimeChoice) -> Result<Box<dyn ReadySubject>> {
    let language = super::of(subject.language());
    let ready = language.freeze(host, subject, runtime)?.ready(host);
    ready.map_err(|error| locate_refusal(error, |problem| subject.error(language.unit, problem)))
}

/// Like [`prepare`], but refuses a subject without mutants, on which no tool could earn the points for them.
pub fn prepare_for_scoring(host: &Host, subject: &Subject, runtime: &RuntimeChoice) -> Result<Box<dyn ReadySubject>> {
    let ready = prepare(host, subject, runtime)?;
    if ready.mutants().is_empty() {
        let (mutator, unit) = (ready.language().mutator, ready.language().unit);
        let problem =
            format!("{mutator} finds nothing to mutate in {}; choose a {unit} with some logic", subject.class);
        return Err(subject.error(unit, problem).into());
    }
    Ok(ready)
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
        assess(self.open_suite(bench, submission)?, mutation)
    }

    /// With `salvage`, the result is that of the salvaged suite. The tool's own files are not touched.
    pub fn assess(
        &self,
        bench: &Workbench,
        submission: &Submission,
        mutation: Option<Engine>,
        salvage: bool,
    ) -> Result<Assessment> {
        let measure = |suite| self.assess_and_keep(bench, suite, mutation).map(|assessed| assessed.assessment);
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
