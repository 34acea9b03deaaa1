//! Shares the machine's cores out among trials.

use std::collections::BTreeSet;
use std::fs;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use anyhow::{Context, Result};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use super::limits::Limits;
use super::usage;
use crate::util::exit::{BadInput, Problem};

/// Cores that run one trial at a time. A round has as many lanes as trials run at once.
pub struct Lane {
    cores: Vec<AssignedCore<UnixDatagram>>,
}

struct AssignedCore<C> {
    number: usize,
    /// Tells other jousts on this machine that the physical core is taken. A socket with an abstract name serves for
    /// this, because it leaves no file behind. `None` if another joust has the core.
    claim: Option<C>,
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

/// A core as the kernel numbers it. Hyperthreads of one physical core have the same `physical` name.
#[derive(Clone, Debug, PartialEq)]
struct LogicalCore {
    number: usize,
    physical: String,
}

/// What a machine offers to this process.
struct Machine {
    /// The preferred ones first.
    cores: Vec<LogicalCore>,
    /// How many cores' worth of time it may use. In a container, that can be fewer than it has.
    quota: usize,
    memory: Option<u64>,
}

/// As many lanes as free cores and memory allow, or `jobs` of them. No two share a physical core.
pub fn lanes(limits: &Limits, jobs: Option<usize>) -> Result<Vec<Lane>> {
    let claim = |core: &LogicalCore| {
        let name = SocketAddr::from_abstract_name(format!("joust-core-{}", core.physical)).ok()?;
        UnixDatagram::bind_addr(&name).ok()
    };
    let lanes = Machine::current()?.assign(limits, jobs, claim).map_err(|problem| BadInput(problem.to_string()))?;
    Ok(lanes.into_iter().map(|cores| Lane { cores }).collect())
}

/// How many trials can run here at once, if no other joust is running.
pub fn lane_count(limits: &Limits) -> Result<usize> {
    Ok(Machine::current()?.lane_count(limits, None)?)
}

impl Machine {
    fn current() -> Result<Self> {
        let mut numbers = allowed()?;
        // The kernel has put this process on a quiet core, so that one is preferred.
        let here = numbers.iter().position(|&core| core == sched_getcpu()).unwrap_or(0);
        numbers.rotate_left(here);
        let describe = |number| {
            let siblings =
                fs::read_to_string(format!("/sys/devices/system/cpu/cpu{number}/topology/thread_siblings_list"));
            LogicalCore {
                number,
                physical: siblings.map_or_else(|_| format!("{number}"), |list| list.trim().to_owned()),
            }
        };
        Ok(Self {
            cores: numbers.into_iter().map(describe).collect(),
            quota: std::thread::available_parallelism().map_or(usize::MAX, usize::from),
            memory: usage::installed_memory(),
        })
    }

    /// One logical core of each physical one.
    fn physical_cores(&self) -> Vec<&LogicalCore> {
        let mut seen = BTreeSet::new();
        self.cores.iter().filter(|core| seen.insert(&core.physical)).collect()
    }

    fn lane_count(&self, limits: &Limits, jobs: Option<usize>) -> Result<usize, Problem> {
        let (physical, each) = (self.physical_cores().len(), limits.cores.get() as usize);
        let in_memory = self.memory.map_or(usize::MAX, |memory| (memory / limits.memory.0) as usize).max(1);
        let count = jobs.unwrap_or((physical.min(self.quota) / each).min(in_memory).max(1));
        if count * each > physical {
            return Err(Problem::new(
                format!(
                    "{count} trial(s) at once, with {each} core(s) each, need more than the {physical} physical core(s) here"
                ),
                "lower --jobs or limits.cores",
            ));
        }
        if count > in_memory {
            return Err(Problem::new(
                format!("the memory here holds {in_memory} trial(s) of {}, not {count}", limits.memory),
                "lower --jobs or limits.memory",
            ));
        }
        Ok(count)
    }

    /// The cores of each lane. `claim` gives `None` for a core that another joust has. Such a core is used only to
    /// make up the `jobs` that were asked for, or the first lane.
    fn assign<C>(
        &self,
        limits: &Limits,
        jobs: Option<usize>,
        mut claim: impl FnMut(&LogicalCore) -> Option<C>,
    ) -> Result<Vec<Vec<AssignedCore<C>>>, Problem> {
        let each = limits.cores.get() as usize;
        let wanted = self.lane_count(limits, jobs)? * each;
        let (mut claimed, mut others) = (Vec::new(), Vec::new());
        for core in self.physical_cores() {
            let claim = if claimed.len() < wanted { claim(core) } else { None };
            let list = if claim.is_some() { &mut claimed } else { &mut others };
            list.push(AssignedCore { number: core.number, claim });
        }
        let count = jobs.unwrap_or((claimed.len() / each).max(1));
        let mut cores = claimed.into_iter().chain(others);
        Ok((0..count).map(|_| cores.by_ref().take(each).collect()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Core `n` and core `n + physical` are hyperthreads of one physical core.
    fn machine(physical: usize, gibibytes: u64) -> Machine {
        let cores = (0..2 * physical).map(|number| LogicalCore { number, physical: (number % physical).to_string() });
        Machine { cores: cores.collect(), quota: usize::MAX, memory: Some(gibibytes << 30) }
    }

    fn limits(cores: u32) -> Limits {
        Limits { cores: cores.try_into().unwrap(), ..Limits::default() }
    }

    fn lanes(machine: &Machine, each: u32, jobs: Option<usize>, taken: &[usize]) -> Vec<Vec<usize>> {
        let lanes = machine.assign(&limits(each), jobs, |core| (!taken.contains(&core.number)).then_some(())).unwrap();
        lanes.iter().map(|lane| lane.iter().map(|core| core.number).collect()).collect()
    }

    #[test]
    fn no_two_lanes_share_a_physical_core() {
        assert_eq!(lanes(&machine(3, 512), 1, None, &[]), [[0], [1], [2]]);
        assert_eq!(lanes(&machine(5, 512), 2, None, &[]), [[0, 1], [2, 3]]);
    }

    #[test]
    fn memory_and_a_containers_quota_lower_the_count_but_never_to_zero() {
        assert_eq!(lanes(&machine(8, 20), 1, None, &[]).len(), 2);
        assert_eq!(lanes(&machine(8, 4), 1, None, &[]).len(), 1);
        assert_eq!(lanes(&Machine { quota: 3, ..machine(8, 512) }, 1, None, &[]).len(), 3);
    }

    #[test]
    fn another_jousts_cores_are_used_only_when_needed() {
        assert_eq!(lanes(&machine(3, 512), 1, None, &[0]), [[1], [2]]);
        assert_eq!(lanes(&machine(3, 512), 1, Some(3), &[0]), [[1], [2], [0]]);
        assert_eq!(lanes(&machine(2, 512), 1, None, &[0, 1]), [[0]]);
    }

    #[test]
    fn only_the_cores_that_are_needed_are_claimed() {
        let mut claims = 0;
        let count = |_: &LogicalCore| {
            claims += 1;
            Some(())
        };
        machine(8, 512).assign(&limits(1), Some(2), count).unwrap();
        assert_eq!(claims, 2);
    }

    #[test]
    fn more_jobs_than_fit_are_refused() {
        let remedy = |machine: Machine, each, jobs| machine.lane_count(&limits(each), jobs).unwrap_err().remedy;
        assert_eq!(remedy(machine(2, 512), 1, Some(3)), "lower --jobs or limits.cores");
        assert_eq!(remedy(machine(2, 512), 3, None), "lower --jobs or limits.cores");
        assert_eq!(remedy(machine(4, 16), 1, Some(3)), "lower --jobs or limits.memory");
    }
}
