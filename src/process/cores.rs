//! Shares the machine's cores out among trials.

use std::collections::BTreeSet;
use std::fs;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use anyhow::{Context, Result};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use super::{Limits, usage};
use crate::exit::refuse;

/// The cores of one trial at a time.
pub struct Lane {
    cores: Vec<Core>,
}

struct Core {
    number: usize,
    /// Tells other jousts on this machine that the physical core is taken. It is only a name, and leaves no file.
    claim: Option<UnixDatagram>,
}

impl Lane {
    /// Keeps this thread, and every process that it starts, to these cores.
    pub fn enter(&self) -> Result<()> {
        let mut set = CpuSet::new();
        self.cores.iter().for_each(|core| set.set(core.number));
        sched_setaffinity(None, &set).context("cannot move to a core")
    }

    /// Whether another joust has one of its cores too.
    pub fn is_shared(&self) -> bool {
        self.cores.iter().any(|core| core.claim.is_none())
    }
}

/// The cores that this thread may run on.
pub fn allowed() -> Result<Vec<usize>> {
    let allowed = sched_getaffinity(None)?;
    Ok((0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect())
}

/// Names the physical core.
fn siblings(core: usize) -> String {
    let list = fs::read_to_string(format!("/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list"));
    list.map_or_else(|_| core.to_string(), |list| list.trim().to_owned())
}

/// As many lanes as free cores and memory allow, or `jobs` of them. No two share a physical core.
pub fn lanes(limits: &Limits, jobs: Option<usize>) -> Result<Vec<Lane>> {
    let mut numbers = allowed()?;
    // The kernel has put this process on a quiet core.
    let here = numbers.iter().position(|&core| core == sched_getcpu()).unwrap_or(0);
    numbers.rotate_left(here);
    let mut physical = BTreeSet::new();
    numbers.retain(|&core| physical.insert(siblings(core)));

    let each = limits.cores.get() as usize;
    let fitting = usage::installed_memory().map_or(usize::MAX, |memory| (memory / limits.memory.0) as usize).max(1);
    // A container may have a quota of less than its cores.
    let quota = std::thread::available_parallelism().map_or(usize::MAX, usize::from);
    let count = jobs.unwrap_or((numbers.len().min(quota) / each).min(fitting).max(1));
    if count * each > numbers.len() {
        refuse!(
            "{count} trial(s) at once, with {each} core(s) each, need more than the {} physical core(s) here; lower \
             --jobs or limits.cores",
            numbers.len()
        );
    }
    if count > fitting {
        refuse!(
            "the memory here holds {fitting} trial(s) of {}, not {count}; lower --jobs or limits.memory",
            limits.memory
        );
    }

    let (mut cores, mut taken) = (Vec::new(), Vec::new());
    for number in numbers {
        let name = SocketAddr::from_abstract_name(format!("joust-core-{}", siblings(number)))?;
        match (cores.len() < count * each).then(|| UnixDatagram::bind_addr(&name).ok()).flatten() {
            None => taken.push(Core { number, claim: None }),
            claim => cores.push(Core { number, claim }),
        }
    }
    let count = jobs.unwrap_or((cores.len() / each).max(1));
    let mut cores = cores.into_iter().chain(taken);
    Ok((0..count).map(|_| Lane { cores: cores.by_ref().take(each).collect() }).collect())
}
