//! Shares the machine's cores out among trials.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use super::{Limits, usage};
use crate::exit::refuse;

/// The cores of one trial at a time.
pub struct Lane(Vec<usize>);

impl Lane {
    /// Keeps this thread, and every process that it starts, to these cores.
    pub fn enter(&self) -> Result<()> {
        let mut set = CpuSet::new();
        self.0.iter().for_each(|&core| set.set(core));
        sched_setaffinity(None, &set).with_context(|| format!("cannot move to cores {:?}", self.0))
    }
}

/// As many lanes as cores and memory allow, or `jobs` of them. No two share a physical core.
pub fn lanes(limits: &Limits, jobs: Option<usize>) -> Result<Vec<Lane>> {
    let allowed = sched_getaffinity(None)?;
    let mut cores: Vec<usize> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
    // The kernel has put this process on a quiet core. Starting there keeps several jousts apart.
    let here = cores.iter().position(|&core| core == sched_getcpu()).unwrap_or(0);
    cores.rotate_left(here);
    let mut physical = BTreeSet::new();
    cores.retain(|core| {
        let siblings = fs::read_to_string(format!("/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list"));
        physical.insert(siblings.unwrap_or_else(|_| core.to_string()))
    });

    let each = limits.cores.get() as usize;
    let fitting = usage::installed_memory().map_or(usize::MAX, |memory| (memory / limits.memory.0) as usize);
    let count = jobs.unwrap_or((cores.len() / each).min(fitting).max(1));
    if count * each > cores.len() {
        refuse!(
            "{count} trial(s) at once, with {each} core(s) each, need more than the {} physical core(s) here; lower \
             --jobs or limits.cores",
            cores.len()
        );
    }
    Ok(cores.chunks(each).take(count).map(|cores| Lane(cores.to_vec())).collect())
}
