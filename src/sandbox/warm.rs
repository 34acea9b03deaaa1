//! Runners that have started their frameworks, and were frozen before they saw any suite or code under test.
//!
//! A copy of one stands in for a new process. `docs/engine.md` says which runs may use it.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use tracing::debug;

use super::channel::Channel;
use super::protocol::SnapshotOrder;
use super::stage::Stage;
use super::{Host, Isolation, Placeholders};
use crate::util::files;

/// The part of `limits.memory` that the warm processes of a lane may hold together.
const MEMORY_SHARE: u64 = 4;
/// A process that serves one run of each suite costs more than it saves, unless so many more suites follow.
const LEAST_FOLLOWING: usize = 2;

/// A runner that has just frozen itself.
pub struct FrozenProcess {
    pub channel: Channel,
    pub pid: i32,
}

struct WarmProcess {
    channel: Channel,
    stage: Stage,
    memory: u64,
}

/// Those of one lane. They all suit the same suites.
#[derive(Default)]
pub struct WarmProcesses(Rc<RefCell<Pool>>);

#[derive(Default)]
struct Pool {
    /// Identifies all that the processes have seen.
    key: String,
    /// By number. One that is lent out is missing.
    idle: BTreeMap<usize, WarmProcess>,
    /// The names of the code that they have loaded.
    seen: HashSet<String>,
    /// Set when one could not be started or kept. No further one is then tried.
    is_closed: bool,
    place: PlaceInSeries,
}

/// Where the present suite stands among those of one tool and subject that a lane assesses in a row.
#[derive(Clone, Copy, Default)]
pub struct PlaceInSeries {
    pub is_first: bool,
    pub following: usize,
}

impl WarmProcesses {
    pub fn expect(&self, place: PlaceInSeries) {
        self.0.borrow_mut().place = place;
    }
}

/// One assessment's use of its lane's warm processes.
pub struct WarmRuns<'a> {
    host: &'a Host,
    processes: &'a WarmProcesses,
    /// `None` while only new processes may be used.
    key: RefCell<Option<String>>,
    is_forbidden: Cell<bool>,
}

impl<'a> WarmRuns<'a> {
    pub fn new(host: &'a Host, processes: &'a WarmProcesses) -> Self {
        Self { host, processes, key: RefCell::default(), is_forbidden: Cell::new(host.isolation() == Isolation::None) }
    }

    /// From now on, every run needs a new process.
    pub fn forbid(&self) {
        self.is_forbidden.set(true);
    }

    /// Allows warm runs, unless they are forbidden. Processes that were started under another key are ended.
    pub fn allow(&self, key: impl FnOnce() -> Result<String>) -> Result<()> {
        if self.is_forbidden.get() {
            return Ok(());
        }
        let (key, mut pool) = (key()?, self.processes.0.borrow_mut());
        if pool.key != key {
            // If the suites of a series differ in this, the next will too.
            let place = if pool.place.is_first { pool.place } else { PlaceInSeries::default() };
            *pool = Pool { key: key.clone(), place, ..Pool::default() };
        }
        self.key.replace(Some(key));
        Ok(())
    }

    fn is_allowed(&self) -> bool {
        !self.is_forbidden.get() && self.key.borrow().as_ref() == Some(&self.processes.0.borrow().key)
    }

    /// How many suites a process that is started now may serve.
    pub fn expected_suites(&self) -> usize {
        1 + self.processes.0.borrow().place.following
    }

    /// Notes the names of what a process has loaded.
    pub fn note_seen(&self, names: Vec<String>) {
        self.processes.0.borrow_mut().seen.extend(names);
    }

    /// A suite that has code of such a name would not get its own.
    pub fn has_seen_any(&self, names: Vec<String>) -> bool {
        names.iter().any(|name| self.processes.0.borrow().seen.contains(name))
    }

    /// Whether [`Self::lend`] would start this process. `is_busy` says that it would serve several runs of this suite.
    pub fn would_start(&self, number: usize, is_busy: bool) -> bool {
        let pool = self.processes.0.borrow();
        let pays = is_busy || pool.place.following >= LEAST_FOLLOWING;
        self.is_allowed() && pays && !pool.is_closed && !pool.idle.contains_key(&number)
    }

    /// Starts a run in a copy of a warm process. `None` if a new process is needed.
    ///
    /// `start` makes the process if it is missing, or says why it cannot be used. `prepare` sets the stage for this
    /// run, and fills the folder from which the home is copied.
    pub fn lend(
        &self,
        (number, is_busy): (usize, bool),
        placeholders: &Placeholders,
        start: impl FnOnce(&mut Stage) -> Result<Result<FrozenProcess, String>>,
        prepare: impl FnOnce(&mut Stage, &Path) -> Result<()>,
    ) -> Result<Option<RunnerProcess>> {
        if self.would_start(number, is_busy) {
            let (started, mut pool) = (self.start(start)?, self.processes.0.borrow_mut());
            match started {
                Ok(process) => drop(pool.idle.insert(number, process)),
                Err(reason) => pool.close(&reason),
            }
        }
        let idle = self.is_allowed().then(|| self.processes.0.borrow_mut().idle.remove(&number));
        let Some(mut warm) = idle.flatten() else { return Ok(None) };
        let home = warm.stage.empty_home()?;
        prepare(&mut warm.stage, &home)?;
        files::open_up(&home)?;
        if let Err(reason) = warm.channel.process.begin_run(placeholders)? {
            self.processes.0.borrow_mut().close(&reason);
            return Ok(None);
        }
        let pool = Rc::clone(&self.processes.0);
        let key = pool.borrow().key.clone();
        Ok(Some(RunnerProcess::Warm(Loan { warm: Some(warm), number, key, pool })))
    }

    fn start(
        &self,
        start: impl FnOnce(&mut Stage) -> Result<Result<FrozenProcess, String>>,
    ) -> Result<Result<WarmProcess, String>> {
        let mut stage = Stage::new(self.host.cache.scratch()?);
        let FrozenProcess { mut channel, pid } = match start(&mut stage)? {
            Ok(frozen) => frozen,
            Err(reason) => return Ok(Err(reason)),
        };
        let memory = channel.process.memory();
        let others: u64 = self.processes.0.borrow().idle.values().map(|warm| warm.memory).sum();
        if others + memory > self.host.limits().memory.0 / MEMORY_SHARE {
            return Ok(Err("it needs too much of limits.memory".into()));
        }
        Ok(channel.order(SnapshotOrder::KeepWarm { pid })?.map(|()| WarmProcess { channel, stage, memory }))
    }
}

impl Pool {
    fn close(&mut self, reason: &str) {
        debug!("no further warm process is started: {reason}");
        self.is_closed = true;
    }
}

/// The process of one run. Dropping it ends the run.
pub enum RunnerProcess {
    New(Channel),
    Warm(Loan),
}

pub struct Loan {
    /// `None` only while it is dropped.
    warm: Option<WarmProcess>,
    number: usize,
    key: String,
    pool: Rc<RefCell<Pool>>,
}

impl Deref for RunnerProcess {
    type Target = Channel;

    fn deref(&self) -> &Channel {
        match self {
            Self::New(channel) => channel,
            Self::Warm(loan) => &loan.warm.as_ref().expect("it is not dropped").channel,
        }
    }
}

impl DerefMut for RunnerProcess {
    fn deref_mut(&mut self) -> &mut Channel {
        match self {
            Self::New(channel) => channel,
            Self::Warm(loan) => &mut loan.warm.as_mut().expect("it is not dropped").channel,
        }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let (Some(mut warm), mut pool) = (self.warm.take(), self.pool.borrow_mut()) else { return };
        match warm.channel.process.end_run().unwrap_or_else(|error| Err(error.to_string())) {
            _ if pool.key != self.key => {}
            Ok(()) => drop(pool.idle.insert(self.number, warm)),
            Err(reason) => pool.close(&reason),
        }
    }
}
