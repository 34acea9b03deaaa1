//! The two halves of a round. One follows the other, so assessment never shares a core with a timed tool.

use anyhow::{Context, Result, ensure};

use super::in_lanes;
use crate::assess::{self, Assessment, Bench, Engine};
use crate::console::{self, Progress};
use crate::generate::{Errand, LOG, Manner, generate};
use crate::process::cores::Lane;
use crate::site::Site;
use crate::store::{Assessed, Record, Store, Trial};
use crate::subject::Prepared;
use crate::{files, views};

/// How often a trial is tried when the harness itself fails.
const ATTEMPTS: u32 = 3;

pub struct Work<'a> {
    pub site: &'a Site,
    pub store: &'a Store,
    pub subjects: &'a [Prepared],
    pub lanes: &'a [Lane],
}

impl Work<'_> {
    /// Generates each trial that has no record yet. Returns how many are left undone.
    pub fn generate(&self) -> Result<usize> {
        let mut trials = self.store.plan.trials();
        trials.retain(|trial| !self.store.folder(trial).exists());
        self.each("generating", &trials, |trial| trial.budget, || Ok(()), |(), trial| self.generate_one(trial))
    }

    /// Assesses each generated trial that is not assessed yet.
    pub fn assess(&self, engine: Engine) -> Result<()> {
        self.subjects.iter().try_for_each(|subject| self.store.keep_mutants(subject))?;
        let mut trials = Vec::new();
        for trial in self.store.plan.trials() {
            trials.extend(self.store.record(&trial)?.filter(|record| record.assessment.is_none()).map(|_| trial));
        }
        // A lane's compiler stays warm while the JDK stays the same.
        trials.sort_by_key(|trial| trial.subject.release());
        self.each(
            "assessing",
            &trials,
            |_| 1,
            || Bench::new(self.site),
            |bench, trial| self.assess_one(bench, trial, engine),
        )
        .map(drop)
    }

    fn each<S>(
        &self,
        verb: &'static str,
        trials: &[Trial],
        weight: fn(&Trial) -> u64,
        begin: impl Fn() -> Result<S> + Sync,
        attempt: impl Fn(&mut S, &Trial) -> Result<String> + Sync,
    ) -> Result<usize> {
        let progress = Progress::new(verb, trials.len(), trials.iter().map(weight).sum());
        let done = in_lanes(self.lanes, trials, begin, |state, trial| {
            let outcome = (1..=ATTEMPTS).find_map(|number| {
                let failure = |error| {
                    console::warn(&format!("{trial}: the harness failed (attempt {number} of {ATTEMPTS}): {error:#}"))
                };
                attempt(state, trial).map_err(failure).ok()
            });
            progress.advance(weight(trial), &format!("{trial}: {}", outcome.as_deref().unwrap_or("unfinished")));
            outcome.is_some()
        })?;
        Ok(done.iter().filter(|done| !**done).count())
    }

    fn prepared(&self, trial: &Trial) -> Result<&Prepared> {
        self.subjects
            .iter()
            .find(|subject| subject.frozen.id == *trial.subject.id())
            .context("the subject is not prepared")
    }

    fn generate_one(&self, trial: &Trial) -> Result<String> {
        let draft = self.store.draft()?;
        let errand =
            Errand { classes: &[trial.subject.class()], budget: trial.budget, run: trial.run, manner: Manner::Contest };
        let (generation, _) = generate(self.site, trial.tool, self.prepared(trial)?, &errand, draft.path())?;
        let log = self.store.folder(trial).join(LOG);
        if let Some(problem) = &generation.problem {
            console::warn(&format!("{trial}: {problem} (see {})", log.display()));
        }
        generation.warnings.iter().for_each(|warning| console::warn(&format!("{trial}: {warning}")));
        let line = format!("{:.1} s", generation.generation_ms as f64 / 1000.0);
        self.store.publish(trial, draft, &Record::new(trial, generation))?;
        Ok(line)
    }

    fn assess_one(&self, bench: &mut Bench, trial: &Trial, engine: Engine) -> Result<String> {
        let mut record = self.store.record(trial)?.context("the trial's record has gone")?;
        ensure!(
            record.intact,
            "the record in {} is not as joust wrote it; restore it",
            self.store.folder(trial).display()
        );
        let assessment = self.measure(bench, trial, &record, engine)?;
        let line = views::brief(&assessment.summary);
        record.assessment = Some(Assessed {
            details_sha256: self.store.keep_details(trial, &assessment.details)?,
            mutants_sha256: files::checksum(&self.store.mutants_file(trial.subject.id()))?,
            summary: assessment.summary,
            engine,
            isolation: self.site.sandbox.isolation(),
            jdk: self.prepared(trial)?.frozen.jdk.version.clone(),
            joust: env!("CARGO_PKG_VERSION").into(),
        });
        self.store.finish(trial, &record)?;
        Ok(line)
    }

    /// Assesses a stored suite, and stores nothing.
    pub fn measure(&self, bench: &mut Bench, trial: &Trial, record: &Record, engine: Engine) -> Result<Assessment> {
        let (folder, generation) = (self.store.folder(trial), &record.generation);
        let empty = self.site.cache.scratch()?;
        let tree = |name: &str, expected: &str| {
            let tree = folder.join(name);
            let same = files::fingerprint(&files::checksums(&tree)?) == expected;
            ensure!(same, "{} is not as the tool left it; restore it", tree.display());
            Ok(if tree.exists() { tree } else { empty.path().to_owned() })
        };
        let (suite, left) =
            (tree("suite", &generation.taken.suite_sha256)?, tree("left", &generation.taken.left_sha256)?);
        let submission = generation.submission(self.site, trial.tool, suite, left)?;
        assess::assess(bench, self.prepared(trial)?, &submission, engine)
    }
}
