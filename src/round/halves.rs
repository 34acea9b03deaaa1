//! The two halves of a round. One follows the other, so assessment never shares a core with a timed tool.

use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, Result, ensure};

use super::in_lanes;
use crate::assess::{self, Assessment, Bench, Engine, TooLong};
use crate::console::{self, Progress};
use crate::generate::{Errand, LOG, Manner, Shape, generate};
use crate::process::cores::Lane;
use crate::process::{self, End};
use crate::site::Site;
use crate::store::{Activity, Assessed, Failure, Record, State, Store, Trial};
use crate::subject::Prepared;
use crate::units::{millis, now};
use crate::{files, views};

/// How often a trial is tried when the harness itself fails.
pub const ATTEMPTS: u32 = 3;
/// A scheduler or a shutdown signals all processes, and perhaps the tool first. joust waits this long for its turn.
const SIGNAL_GRACE: Duration = Duration::from_secs(2);

/// What a command does to each trial.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct Halves {
    pub generate: bool,
    pub assess: Option<Engine>,
}

impl Halves {
    pub fn is_done(self, state: State) -> bool {
        state == State::Assessed || state == State::Generated && self.assess.is_none()
    }

    /// Whether they can take a trial further.
    pub fn can_advance(self, state: State) -> bool {
        !self.is_done(state) && (self.generate || state == State::Generated)
    }
}

pub struct Work<'a> {
    pub site: &'a Site,
    pub store: &'a Store,
    pub subjects: &'a [Prepared],
    pub lanes: &'a [Lane],
}

impl Work<'_> {
    /// Does what is left of these trials. Returns how many are unfinished even so.
    pub fn run(&self, trials: &[Trial], halves: Halves) -> Result<usize> {
        let mut open: Vec<(Trial, State)> = trials.iter().copied().zip(self.store.states(trials)).collect();
        open.retain(|(_, state)| !halves.is_done(*state));
        let with = |open: &[(Trial<'_>, State)], wanted: fn(State) -> bool| {
            (0..open.len()).filter(|&index| wanted(open[index].1)).collect::<Vec<_>>()
        };

        if halves.generate {
            let due = with(&open, |state| state != State::Generated);
            if !due.is_empty() && self.lanes.iter().any(Lane::is_shared) {
                console::warn(
                    "another joust is using this one's cores, which slows the tools; run one at a time, or lower its --jobs",
                );
            }
            let items: Vec<_> = due.iter().map(|&index| open[index]).collect();
            let done =
                self.each("generating", &items, |trial| trial.budget, || Ok(()), |(), item| self.generate_one(item))?;
            due.iter().zip(done).filter(|(_, done)| *done).for_each(|(&index, _)| open[index].1 = State::Generated);
        }
        if let Some(engine) = halves.assess {
            let mut due = with(&open, |state| state == State::Generated);
            // A lane's compiler stays warm while the JDK stays the same.
            due.sort_by_key(|&index| open[index].0.subject.release());
            let items: Vec<_> = due.iter().map(|&index| open[index]).collect();
            let done = self.each(
                "assessing",
                &items,
                |_| 1,
                || Bench::new(self.site),
                |bench, (trial, _)| self.assess_one(bench, trial, engine),
            )?;
            due.iter().zip(done).filter(|(_, done)| *done).for_each(|(&index, _)| open[index].1 = State::Assessed);
        }
        Ok(open.iter().filter(|(_, state)| !halves.is_done(*state)).count())
    }

    /// Says of each trial whether it was done. A full disk stops them all.
    fn each<S>(
        &self,
        phase: &'static str,
        trials: &[(Trial, State)],
        weight: fn(&Trial) -> u64,
        begin: impl Fn() -> Result<S> + Sync,
        attempt: impl Fn(&mut S, &(Trial, State)) -> Result<String> + Sync,
    ) -> Result<Vec<bool>> {
        let progress = Progress::new(phase, trials.len(), trials.iter().map(|(trial, _)| weight(trial)).sum());
        let full = OnceLock::new();
        let done = in_lanes(self.lanes, trials, begin, |state, item @ (trial, _)| {
            if full.get().is_some() {
                return false;
            }
            self.store.tell(Some(&Activity {
                trial: trial.path(),
                phase: phase.into(),
                host: process::host(),
                since: now(),
            }));
            let outcome = persist(trial, || attempt(state, item));
            let failure = |error: &anyhow::Error| Failure {
                trial: trial.path(),
                phase: phase.into(),
                reason: format!("{error:#}"),
                host: process::host(),
                time: now(),
                exceeded_limit: error.is::<TooLong>(),
            };
            self.store.note_failure(trial, outcome.as_ref().err().map(failure).as_ref());
            self.store.tell(None);
            progress.advance(weight(trial), &format!("{trial}: {}", outcome.as_deref().unwrap_or("unfinished")));
            outcome.map_err(|error| is_out_of_space(&error).then(|| full.set(error))).is_ok()
        })?;
        full.into_inner().map_or(Ok(done), |error| {
            Err(error.context("a disk is full; free some space, and run the same command again"))
        })
    }

    fn prepared(&self, trial: &Trial) -> Result<&Prepared> {
        self.subjects
            .iter()
            .find(|subject| subject.frozen.id == *trial.subject.id())
            .context("the subject is not prepared")
    }

    fn generate_one(&self, (trial, state): &(Trial, State)) -> Result<String> {
        let folder = self.store.folder(trial);
        if *state == State::Unreadable && folder.exists() && self.store.record(trial).is_err() {
            console::warn(&format!("{trial}: both its records are lost, so it is set aside and gets another attempt"));
            self.store.set_aside(trial, &folder, "its records were lost")?;
        }
        if folder.exists() {
            return Ok("done by another job".into());
        }
        let draft = self.store.draft()?;
        let errand =
            Errand { classes: &[trial.subject.class()], budget: trial.budget, run: trial.run, manner: Manner::Contest };
        let (generation, _) = generate(self.site, trial.tool, self.prepared(trial)?, &errand, draft.path())?;
        if generation.problem.is_some() && generation.process.as_ref().is_some_and(End::was_signalled) {
            thread::sleep(SIGNAL_GRACE);
        }
        if let Some(problem) = &generation.problem {
            console::warn(&format!("{trial}: {problem} (see {})", folder.join(LOG).display()));
        }
        generation.warnings.iter().for_each(|warning| console::warn(&format!("{trial}: {warning}")));
        let line = format!("{:.1} s", generation.generation_ms as f64 / 1000.0);
        self.store.publish(trial, draft, &Record::new(trial, generation))?;
        Ok(line)
    }

    fn assess_one(&self, bench: &mut Bench, trial: &Trial, engine: Engine) -> Result<String> {
        let record = self.store.record(trial)?.context("the trial's record has gone")?;
        if record.assessment.is_some() {
            return Ok("done by another job".into());
        }
        ensure!(
            record.intact,
            "the record in {} is not as joust wrote it; restore it, or see `joust redo`",
            self.store.folder(trial).display()
        );
        let (subject, start) = (self.prepared(trial)?, Instant::now());
        self.store.keep_mutants(subject)?;
        let Assessment { summary, details } = self.measure(bench, trial, &record, engine)?;
        let line = views::brief(&summary);
        let assessed = Assessed {
            summary,
            engine,
            measuring_rules: assess::MEASURING_RULES,
            isolation: self.site.sandbox.isolation(),
            jdk: subject.frozen.jdk.version.clone(),
            host: process::host(),
            joust: env!("CARGO_PKG_VERSION").into(),
            ms: millis(start.elapsed()),
            mutants_sha256: files::checksum(&self.store.mutants_file(trial.subject.id()))?,
        };
        self.store.finish(trial, record, assessed, details)?;
        Ok(line)
    }

    /// Assesses a stored suite, and stores nothing.
    pub fn measure(&self, bench: &mut Bench, trial: &Trial, record: &Record, engine: Engine) -> Result<Assessment> {
        let (folder, generation) = (self.store.folder(trial), &record.generation);
        let (taken, restored) = (&generation.taken, self.site.cache.scratch()?);
        for (name, expected) in [("suite", &taken.suite_sha256), ("left", &taken.left_sha256)] {
            let same = files::fingerprint(&files::checksums(&folder.join(name))?) == *expected;
            ensure!(
                same,
                "{} is not as the tool left it; restore it, or see `joust redo`",
                folder.join(name).display()
            );
        }
        let folder = match taken.shape(&folder).with_context(|| folder.display().to_string())? {
            Some(shape) if shape != Shape::of(&folder)? => {
                shape.restore(&folder, restored.path()).map(|()| restored.path())?
            }
            _ => &folder,
        };
        let empty = self.site.cache.scratch()?;
        let tree = |name| Some(folder.join(name)).filter(|tree| tree.exists()).unwrap_or(empty.path().to_owned());
        let (suite, left) = (tree("suite"), tree("left"));
        let submission = generation.submission(self.site, trial.tool, suite, left)?;
        assess::assess(bench, self.prepared(trial)?, &submission, engine)
    }
}

/// Tries again, unless that is bound to fail too.
fn persist(trial: &Trial, mut attempt: impl FnMut() -> Result<String>) -> Result<String> {
    let mut number = 0;
    loop {
        number += 1;
        let error = match attempt() {
            Ok(line) => return Ok(line),
            Err(error) => error,
        };
        console::warn(&format!("{trial}: the harness failed (attempt {number} of {ATTEMPTS}): {error:#}"));
        if number == ATTEMPTS || is_out_of_space(&error) || error.is::<TooLong>() {
            return Err(error);
        }
    }
}

fn is_out_of_space(error: &anyhow::Error) -> bool {
    let mut kinds = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind);
    kinds.any(|kind| matches!(kind, io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded))
}
