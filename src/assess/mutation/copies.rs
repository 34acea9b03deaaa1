//! A frozen JVM that has run no test, and runs of the suite in copies of it. `docs/engine.md` explains them.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::preload::Preload;
use crate::assess::blame::FlakyTests;
use crate::assess::launch::{Launch, activate};
use crate::assess::outcome::{Check, Test};
use crate::assess::run::{Follower, Probes, Run, Times, Watch};
use crate::assess::stage::Stage;
use crate::java::channel::{self, Channel, Heard};
use crate::process::Order;
use crate::subject::Classes;

/// How often the suite may fail in the first copy, each time in another test.
const SCOUTS: usize = 4;
/// How many snapshots there are with only the first, and with one of a checkpoint too.
const BASE: usize = 1;
const CHECKPOINT: usize = 2;

/// Why no further copy of this JVM can be made or trusted.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Uncopyable(pub String);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Frozen(i32),
    CannotFreeze(String),
    Echo(u64),
    Loaded(Vec<String>),
}

/// A copy that was ended may have left any events unread.
#[derive(Deserialize)]
#[serde(untagged)]
enum Said {
    Reply(Reply),
    Stale(IgnoredAny),
}

/// How far the run without a mutant goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    /// At each checkpoint it goes on in a copy, as the runs with a mutant do.
    ToTheEnd,
    /// It only leads from one checkpoint to the next.
    ToTheLastCheckpoint,
}

/// One walk through the suite.
pub struct Pass {
    /// By mutant, from its checkpoint on. A mutant that is missing has not had its turn.
    pub runs: BTreeMap<usize, Run>,
    /// Without a mutant. It ends at a failure that counts.
    pub control: Run,
}

pub struct Copies<'a> {
    stage: &'a Stage<'a>,
    tests: &'a [Test],
    jvm: Channel,
    wakings: u64,
    /// Of a run without a mutant that passed. A site has the earliest checkpoint that any such run has shown.
    pub probes: Probes,
    times: Times,
    /// The mutants that are switched on at the suite's start, since their own checkpoints have failed them.
    from_start: Vec<bool>,
    /// The process of the first snapshot, and how many classes it has preloaded.
    base: (i32, usize),
    preload: Preload,
}

impl<'a> Copies<'a> {
    /// Starts the JVM, and runs the suite in a first copy. Fails with [`Uncopyable`] if that cannot be done.
    pub fn start(stage: &'a Stage<'a>, tests: &'a [Test], flaky: &mut FlakyTests) -> Result<Self> {
        let jvm = stage.runner(Launch { copyable: true, ..Launch::of(Classes::Schema) }, tests)?;
        let from_start = vec![false; stage.subject.mutants.list.len()];
        let (probes, times, preload) = Default::default();
        let mut copies = Self { stage, tests, jvm, wakings: 0, probes, times, from_start, base: (0, 0), preload };
        copies.freeze_base()?;
        let scout = copies.scout(flaky)?;
        Ok(Self { probes: scout.probes, times: scout.times, ..copies })
    }

    /// The last checkpoint before the mutant first infects a run. `None` if it never does, and -1 if it does before any.
    pub fn checkpoint(&self, mutant: usize) -> Option<i64> {
        let sites = &self.stage.subject.mutants.list[mutant].infections;
        let first = sites.iter().filter_map(|&site| *self.probes.sites.get(site)?).min()?;
        Some(if self.from_start[mutant] { first.min(0) } else { first })
    }

    /// Runs the suite, and at each mutant's checkpoint the rest of it in a copy with that mutant, until `enough`.
    pub fn pass(
        &mut self,
        mutants: impl IntoIterator<Item = usize>,
        enough: &dyn Fn(usize, &Run) -> bool,
        flaky: &FlakyTests,
        control: Control,
    ) -> Result<Pass> {
        let mut due: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for mutant in mutants {
            if let Some(checkpoint) = self.checkpoint(mutant).and_then(|checkpoint| usize::try_from(checkpoint).ok()) {
                due.entry(checkpoint).or_default().push(mutant);
            }
        }
        let total: usize = due.values().map(Vec::len).sum();
        if let Some(command) = self.preload.command(&mut self.base.1) {
            self.order(Order::Resume { pid: self.base.0 })?;
            self.jvm.send(command);
            self.freeze_base()?;
        }
        let (mut runs, mut preloaded) = (BTreeMap::new(), self.base.1);
        let mut follower = self.copy_base(due.keys())?;
        let limit = self.stage.test_limit();
        let watch = Watch { patience: &|_| limit, enough: &|run| flaky.first_that_counts(run).is_some() };
        while let Some(checkpoint) = follower.follow(&mut self.jvm, watch)? {
            self.preload.command(&mut preloaded).into_iter().for_each(|command| self.jvm.send(command));
            let (pid, mutants) = (self.freeze()?, due.remove(&checkpoint).unwrap_or_default());
            if self.jvm.order(Order::Save { pid, depth: BASE })?.is_err() {
                mutants.iter().for_each(|&mutant| self.from_start[mutant] = true);
                self.wake(Order::Resume { pid }, [])?;
                continue;
            }
            let sound = self.try_each(&mutants, &follower, enough, &mut runs)?;
            let verb = if control == Control::ToTheEnd { "trying" } else { "repeating" };
            self.stage.status.show(&format!("{verb} mutants in copies of the JVM: {} of {total}", runs.len()));
            if !sound || due.is_empty() && control == Control::ToTheLastCheckpoint {
                break;
            }
            self.wake(if control == Control::ToTheEnd { Order::Copy } else { Order::Resume { pid } }, [])?;
        }
        self.order(Order::Restore { depth: BASE })?;
        for (known, seen) in self.probes.sites.iter_mut().zip(&follower.run.probes.sites) {
            *known = [*known, *seen].into_iter().flatten().min();
        }
        Ok(Pass { runs, control: follower.run })
    }

    /// Returns false if a copy has spoilt the checkpoint.
    fn try_each(
        &mut self,
        mutants: &[usize],
        original: &Follower,
        enough: &dyn Fn(usize, &Run) -> bool,
        runs: &mut BTreeMap<usize, Run>,
    ) -> Result<bool> {
        for &mutant in mutants {
            self.stage.check_time()?;
            let switch_on = activate(mutant, &self.stage.subject.mutants.list[mutant].infections);
            self.wake(Order::Copy, [vec!["stops".to_owned()], switch_on])?;
            let (mut follower, limit) = (original.for_copy(), self.stage.instrumented_limit());
            let patience = |test| self.times.allowance(test, limit);
            follower.follow(
                &mut self.jvm,
                Watch { patience: &patience, enough: &|run| run.too_late || enough(mutant, run) },
            )?;
            if follower.waits && !follower.run.failures.is_empty() && self.preload.note_failed_copy() {
                self.learn_classes()?;
            }
            if follower.run.too_late {
                self.from_start[mutant] = true;
            } else {
                runs.insert(mutant, follower.run);
            }
            if self.jvm.order(Order::Restore { depth: CHECKPOINT })?.is_err() {
                mutants.iter().for_each(|&mutant| self.from_start[mutant] = true);
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A run without a mutant that passes. A test that fails in one copy and not in the next is flaky.
    fn scout(&mut self, flaky: &mut FlakyTests) -> Result<Run> {
        let (limit, mut failures) = (self.stage.test_limit(), Vec::new());
        loop {
            let mut follower = self.copy_base([])?;
            follower.follow(
                &mut self.jvm,
                Watch { patience: &|_| limit, enough: &|run| flaky.first_that_counts(run).is_some() },
            )?;
            if follower.run.complete {
                self.learn_classes()?;
            }
            self.order(Order::Restore { depth: BASE })?;
            let run = follower.run;
            let Some(failure) = flaky.first_that_counts(&run).or(run.cut_short_by()) else {
                failures
                    .iter()
                    .for_each(|(tests, message): &(_, String)| flaky.note(tests, Check::FailsInControl, message));
                return Ok(run);
            };
            let again = failures.iter().any(|(tests, _)| failure.concerns(tests));
            if again || failures.len() + 1 == SCOUTS || run.cut_short_by().is_some() {
                let test = &self.tests[failure.tests.start];
                return Err(
                    Uncopyable(format!("{test} {} in a copy of the JVM: {}", failure.why, failure.message)).into()
                );
            }
            failures.push((failure.tests.clone(), failure.message.clone()));
        }
    }

    /// Asks a copy that waits which classes it has loaded. Its tests' threads may yet end it, which is no matter.
    fn learn_classes(&mut self) -> Result<()> {
        self.jvm.send(["list_classes"]);
        if let Heard::Said(Said::Reply(Reply::Loaded(names))) = self.jvm.hear(self.stage.test_limit())? {
            self.preload.learn(names);
        }
        Ok(())
    }

    fn freeze_base(&mut self) -> Result<()> {
        self.base.0 = self.freeze()?;
        self.order(Order::Save { pid: self.base.0, depth: 0 })
    }

    /// Starts a run that is to wait at these checkpoints.
    fn copy_base<'s>(&mut self, stops: impl IntoIterator<Item = &'s usize>) -> Result<Follower> {
        let stops = ["stops".to_owned()].into_iter().chain(stops.into_iter().map(usize::to_string));
        self.wake(Order::Copy, [stops.collect()])?;
        Ok(Follower::new(self.tests, self.stage.site.limits()).for_copy())
    }

    /// Has the last snapshot, or a copy of it, obey these commands and run on.
    fn wake<const N: usize>(&mut self, order: Order, commands: [Vec<String>; N]) -> Result<()> {
        self.wakings += 1;
        self.jvm.send(["echo", &self.wakings.to_string()]);
        commands.into_iter().for_each(|command| self.jvm.send(command));
        self.jvm.send(["run"]);
        self.order(order)?;
        while !matches!(self.reply(self.stage.test_limit())?, Reply::Echo(waking) if waking == self.wakings) {}
        Ok(())
    }

    /// Returns the id of the frozen process.
    fn freeze(&mut self) -> Result<i32> {
        self.jvm.send(["freeze"]);
        loop {
            match self.reply(channel::STARTUP)? {
                Reply::Frozen(pid) => return Ok(pid),
                Reply::CannotFreeze(reason) => return Err(Uncopyable(reason).into()),
                Reply::Echo(_) | Reply::Loaded(_) => {}
            }
        }
    }

    fn reply(&mut self, patience: Duration) -> Result<Reply> {
        loop {
            match self.jvm.hear(patience)? {
                Heard::Said(Said::Reply(reply)) => return Ok(reply),
                Heard::Said(Said::Stale(_)) => {}
                Heard::Silence => return Err(Uncopyable("a copy of the JVM does not answer".into()).into()),
                Heard::Ended(end) => return Err(Uncopyable(format!("the JVM that is copied {}", end.cause)).into()),
            }
        }
    }

    fn order(&mut self, order: Order) -> Result<()> {
        Ok(self.jvm.order(order)?.map_err(Uncopyable)?)
    }
}
