//! What a command costs, as the kernel counts it for the command and all below it.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

/// Times are in seconds.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    /// Of the largest process, in MiB.
    pub peak: f64,
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |a, b| Self { cpu: a.cpu + b.cpu, wall: a.wall + b.wall, peak: a.peak.max(b.peak) })
    }
}

pub struct Timed {
    pub cost: Cost,
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Timed {
    pub fn checked(self) -> Result<Self> {
        ensure!(self.success, "{}{}", self.stdout, self.stderr);
        Ok(self)
    }
}

pub fn keep_to_one_core() -> Result<()> {
    let mut one = CpuSet::new();
    one.set(sched_getcpu());
    // PIT kills its minions without waiting for them. Adopting them is how their time gets counted.
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    Ok(sched_setaffinity(None, &one)?)
}

pub fn timed(command: &mut Command) -> Result<Timed> {
    let mut outputs = [tempfile::tempfile()?, tempfile::tempfile()?];
    let start = Instant::now();
    let child =
        command.stdin(Stdio::null()).stdout(outputs[0].try_clone()?).stderr(outputs[1].try_clone()?).spawn()?.id();
    let (mut cost, mut success) = (Cost::default(), false);
    loop {
        let mut status = 0;
        // SAFETY: zeroes are a valid rusage, and the call writes only into it and the status.
        let (ended, usage) = unsafe {
            let mut usage = std::mem::zeroed();
            (libc::wait4(-1, &raw mut status, 0, &raw mut usage), usage)
        };
        if ended < 0 {
            break;
        }
        success |= ended as u32 == child && status == 0;
        cost.cpu += [usage.ru_utime, usage.ru_stime]
            .iter()
            .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
            .sum::<f64>();
        cost.peak = cost.peak.max(usage.ru_maxrss as f64 / 1024.0);
    }
    cost.wall = start.elapsed().as_secs_f64();
    let [stdout, stderr] = outputs.each_mut().map(|file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| String::from_utf8_lossy(&bytes).into_owned())
    });
    Ok(Timed { cost, success, stdout: stdout?, stderr: stderr? })
}
