//! Walks through a suite in copies of a frozen process that has run no test. `docs/engine.md` explains the method.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::in_copies::{ControlRun, ProcessCopies, Walk};
use crate::assess::discounted::DiscountedTests;
use crate::assess::follower::{FollowedRun, RunFollower, RunObservations};
use crate::assess::outcome::{FlakyReason, Test};
use crate::assess::run::{RunWatch, SuiteRun, TestFailure, TestTimes};
use crate::sandbox::channel::{Channel, Received};
use crate::sandbox::{Limits, RunnerProcess, SnapshotOrder};
use crate::util::progress;

/// How often the first run without a mutant is tried, if a different test fails each time.
const BASELINE_TRIES: usize = 4;

/// The depth of the init's stack of snapshots: with only the base, which has run no test, and with a checkpoint too.
const BASE: usize = 1;
const CHECKPOINT: usize = 2;

/// Why no further copy of the process can be made or trusted.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Uncopyable(pub String);

/// What a frozen process, or its copy, is to do.
#[derive(serde::Serialize)]
pub struct Waking {
    /// The process answers with it. All that comes before that is from an earlier copy.
    pub number: u64,
    /// The checkpoints at which it is to stop.
    pub stops: Vec<usize>,
    pub mutant: Option<usize>,
}

/// A language's test runner that can freeze itself between two tests. The sandbox's init copies it, and undoes what
/// each copy has written.
pub trait CopyableRunner {
    type Observed: RunObservations;

    /// What a test may take with a mutant, beyond a multiple of its usual time.
    const SPARE_TIME: Duration = TestTimes::SPARE;

    /// Starts a process that has run no test, and can be frozen.
    fn start(&mut self, discounted: &DiscountedTests) -> Result<RunnerProcess>;

    /// Returns the id of the frozen process. `None` if it cannot freeze here, and runs on.
    fn freeze(&mut self, process: &mut Channel, is_base: bool) -> Result<Option<i32>>;

    /// Sends the waking, gives the order, and waits for the process's answer.
    fn wake(&mut self, process: &mut Channel, order: SnapshotOrder, waking: Waking) -> Result<()>;

    /// Learns from a run without a mutant where each mutant matters. The first such run has passed.
    fn note_control(&mut self, observed: Self::Observed);

    /// The checkpoints from which a mutant can be tried, the latest first. It has none if it never changes a value.
    /// A negative one is before the process can be copied.
    fn checkpoints(&self, mutant: usize) -> Vec<i64>;

    /// Whether a test executes the mutant's code.
    fn reaches(&self, mutant: usize) -> bool;

    /// Fails once the assessment has taken too long.
    fn check_time(&self) -> Result<()>;

    /// The most that a test may take with a mutant.
    fn test_limit(&self) -> Duration;

    /// How long it may take to load tests, if that is more than `limits.test`.
    fn load_limit(&self) -> Duration {
        Duration::ZERO
    }

    /// May ask a copy that waits, after a failure or at the end, for what would make later copies quicker.
    fn learn_from(&mut self, _copy: &mut Channel, _has_mutant: bool) -> Result<()> {
        Ok(())
    }

    /// Called before each walk. If so, the base is frozen again, so that it can take in what has been learnt.
    fn is_base_stale(&mut self) -> bool {
        false
    }
}

/// The next reply of a process that is being frozen or woken.
pub fn copier_reply<O: RunObservations, T: DeserializeOwned>(process: &mut Channel, limit: Duration) -> Result<T> {
    match process.receive(limit)? {
        Received::Message(reply) => Ok(reply),
        Received::Silence => Err(Uncopyable(format!("a copy of the {} does not answer", O::PROCESS)).into()),
        Received::Ended(end) => Err(Uncopyable(format!("the {} that is copied {}", O::PROCESS, end.cause)).into()),
    }
}

struct FrozenBase {
    process: RunnerProcess,
    pid: i32,
}

pub struct Copies<'a, R> {
    pub runner: R,
    tests: &'a [Test],
    limits: &'a Limits,
    /// `None` once a mutant has changed what cannot be undone. The next walk starts another.
    base: Option<FrozenBase>,
    wakings: u64,
    times: TestTimes,
    /// For a mutant whose first checkpoint did not work, the index of the one that is tried now.
    starting_points: BTreeMap<usize, usize>,
}

/// The mutants of each checkpoint.
type DueMutants = BTreeMap<usize, Vec<usize>>;

impl<'a, R: CopyableRunner> Copies<'a, R> {
    /// Runs the suite in a first copy. Fails with [`Uncopyable`] unless that shows where each mutant matters. A test
    /// that fails in one copy and not in the next is flaky.
    pub fn start(runner: R, tests: &'a [Test], limits: &'a Limits, discounted: &mut DiscountedTests) -> Result<Self> {
        let (base, wakings, times, starting_points) = Default::default();
        let mut copies = Self { runner, tests, limits, base, wakings, times, starting_points };
        let mut failures = Vec::<TestFailure>::new();
        loop {
            let FollowedRun { run, observed, escape, .. } = copies.run_baseline(discounted)?;
            escape.map_or(Ok(()), |reason| Err(Uncopyable(reason)))?;
            let Some(failure) = discounted.first_that_counts(&run).or(run.cut_short_by()) else {
                for earlier in &failures {
                    discounted.note_flaky(&earlier.tests, FlakyReason::FailsInControl, &earlier.message);
                }
                copies.runner.note_control(observed);
                return Ok(Self { times: run.times, ..copies });
            };
            let has_failed_before = failures.iter().any(|earlier| failure.concerns(&earlier.tests));
            if has_failed_before || failures.len() + 1 == BASELINE_TRIES || run.cut_short_by().is_some() {
                let (test, process) = (&tests[failure.tests.start], R::Observed::PROCESS);
                let reason = format!("{test} {} in a copy of the {process}: {}", failure.why, failure.message);
                return Err(Uncopyable(reason).into());
            }
            failures.push(failure.clone());
        }
    }

    fn run_baseline(&mut self, discounted: &DiscountedTests) -> Result<FollowedRun<R::Observed>> {
        let mut base = self.take_base(discounted)?;
        self.wake(&mut base.process, SnapshotOrder::Copy, &DueMutants::new(), None)?;
        let watch =
            RunWatch { time_limit: &self.usual_limit(), enough: &|run| discounted.first_that_counts(run).is_some() };
        let copy = RunFollower::new(self.tests, self.limits).for_copy().follow_to_end(&mut base.process, watch)?;
        if copy.run.complete {
            self.runner.learn_from(&mut base.process, false)?;
        }
        // A run that was cut short has a better reason to give.
        if copy.run.cut_short_by().is_none() {
            base.process.order(SnapshotOrder::Restore { depth: BASE })?.map_err(Uncopyable)?;
            self.base = Some(base);
        }
        Ok(copy)
    }

    /// For runs without a mutant.
    fn usual_limit(&self) -> impl Fn(Option<usize>) -> Duration + use<R> {
        let (limit, to_load) = (self.limits.test.duration(), self.runner.load_limit());
        move |test| if test.is_some() { limit } else { limit.max(to_load) }
    }

    fn take_base(&mut self, discounted: &DiscountedTests) -> Result<FrozenBase> {
        let mut process = match self.base.take() {
            None => self.runner.start(discounted)?,
            Some(base) if !self.runner.is_base_stale() => return Ok(base),
            Some(FrozenBase { mut process, pid }) => {
                process.order(SnapshotOrder::Resume { pid })?.map_err(Uncopyable)?;
                process
            }
        };
        let unfrozen = || Uncopyable(format!("the {} cannot be frozen", R::Observed::PROCESS));
        let pid = self.runner.freeze(&mut process, true)?.ok_or_else(unfrozen)?;
        process.order(SnapshotOrder::Save { pid, depth: 0 })?.map_err(Uncopyable)?;
        Ok(FrozenBase { process, pid })
    }

    fn wake(
        &mut self,
        process: &mut Channel,
        order: SnapshotOrder,
        due: &DueMutants,
        mutant: Option<usize>,
    ) -> Result<()> {
        self.wakings += 1;
        self.runner.wake(process, order, Waking { number: self.wakings, stops: due.keys().copied().collect(), mutant })
    }

    fn checkpoint(&self, mutant: usize) -> Option<usize> {
        let index = self.starting_points.get(&mutant).copied().unwrap_or_default();
        usize::try_from(*self.runner.checkpoints(mutant).get(index)?).ok()
    }

    /// Runs a copy for each mutant of one checkpoint. Returns false if a copy has changed what cannot be undone.
    fn try_each(
        &mut self,
        process: &mut Channel,
        mutants: &[usize],
        original: &RunFollower<R::Observed>,
        enough: &dyn Fn(usize, &SuiteRun) -> bool,
        runs: &mut BTreeMap<usize, SuiteRun>,
    ) -> Result<bool> {
        let limit = self.runner.test_limit();
        let spare = |test: Option<usize>| if test.is_some() { R::SPARE_TIME } else { TestTimes::SPARE };
        for &mutant in mutants {
            self.runner.check_time()?;
            self.wake(process, SnapshotOrder::Copy, &DueMutants::new(), Some(mutant))?;
            let watch = RunWatch {
                time_limit: &|test| self.times.allowance_with(spare(test), test, limit),
                enough: &|run| enough(mutant, run),
            };
            let copy = original.for_copy().follow_to_end(process, watch)?;
            if copy.is_paused && !copy.run.failures.is_empty() {
                self.runner.learn_from(process, true)?;
            }
            match copy {
                FollowedRun { escape: Some(_), .. } => drop(self.starting_points.insert(mutant, usize::MAX)),
                FollowedRun { is_too_late: true, .. } => self.start_earlier(&[mutant]),
                FollowedRun { run, .. } => drop(runs.insert(mutant, run)),
            }
            if process.order(SnapshotOrder::Restore { depth: CHECKPOINT })?.is_err() {
                self.start_earlier(mutants);
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl<R: CopyableRunner> ProcessCopies for Copies<'_, R> {
    fn infects(&self, mutant: usize) -> bool {
        !self.runner.checkpoints(mutant).is_empty()
    }

    fn walk(
        &mut self,
        mutants: &[usize],
        enough: &dyn Fn(usize, &SuiteRun) -> bool,
        discounted: &DiscountedTests,
        control: ControlRun,
    ) -> Result<Walk> {
        let mut due = DueMutants::new();
        for (checkpoint, mutant) in mutants.iter().filter_map(|&mutant| Some((self.checkpoint(mutant)?, mutant))) {
            due.entry(checkpoint).or_default().push(mutant);
        }
        let total = due.values().map(Vec::len).sum::<usize>();
        let (mut base, mut runs) = (self.take_base(discounted)?, BTreeMap::new());
        let (process, mut follower) = (&mut base.process, RunFollower::new(self.tests, self.limits).for_copy());
        let watch =
            RunWatch { time_limit: &self.usual_limit(), enough: &|run| discounted.first_that_counts(run).is_some() };
        self.wake(process, SnapshotOrder::Copy, &due, None)?;
        while let Some(checkpoint) = follower.follow(process, watch)? {
            let mutants = due.remove(&checkpoint).unwrap_or_default();
            let Some(pid) = self.runner.freeze(process, false)? else {
                self.start_earlier(&mutants);
                continue;
            };
            let mut next = SnapshotOrder::Resume { pid };
            if process.order(SnapshotOrder::Save { pid, depth: BASE })?.is_err() {
                self.start_earlier(&mutants);
            } else if !self.try_each(process, &mutants, &follower, enough, &mut runs)? {
                break;
            } else if control == ControlRun::ToTheEnd {
                next = SnapshotOrder::Copy;
            }
            let verb = if control == ControlRun::ToTheEnd { "trying" } else { "repeating" };
            progress::status(&format!(
                "{verb} mutants in copies of the {}: {} of {total}",
                R::Observed::PROCESS,
                runs.len()
            ));
            if due.is_empty() && control == ControlRun::ToTheLastCheckpoint {
                break;
            }
            self.wake(process, next, &due, None)?;
        }
        self.base = process.order(SnapshotOrder::Restore { depth: BASE })?.is_ok().then_some(base);
        let FollowedRun { run, observed, .. } = follower.finish();
        self.runner.note_control(observed);
        Ok(Walk { runs, control: run })
    }

    fn start_earlier(&mut self, mutants: &[usize]) {
        for &mutant in mutants {
            let (checkpoints, index) =
                (self.runner.checkpoints(mutant), self.starting_points.entry(mutant).or_default());
            let earlier = (*index..checkpoints.len()).find(|&other| checkpoints[other] != checkpoints[*index]);
            *index = earlier.unwrap_or(*index);
        }
    }
}
