//! What processes use, read from `/proc`.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

pub struct Process {
    pub pid: i32,
    /// Bytes in memory, not counting mapped files.
    resident: u64,
}

impl Process {
    pub fn name(&self) -> String {
        read(&format!("/proc/{}/comm", self.pid)).trim_end().to_owned()
    }

    /// Whether a thread of it is blocked in reading this pipe as its standard input.
    pub fn awaits(&self, pipe: &fs::Metadata) -> bool {
        let reading = format!("{} 0x0 ", libc::SYS_read);
        let mut threads = fs::read_dir(format!("/proc/{}/task", self.pid)).into_iter().flatten().flatten();
        fs::metadata(format!("/proc/{}/fd/0", self.pid))
            .is_ok_and(|input| (input.dev(), input.ino()) == (pipe.dev(), pipe.ino()))
            && threads.any(|thread| {
                fs::read_to_string(thread.path().join("syscall")).is_ok_and(|call| call.starts_with(&reading))
            })
    }

    /// Its CPU time so far, that of ended threads included.
    pub fn cpu(&self) -> Duration {
        let stat = read(&format!("/proc/{}/stat", self.pid));
        let after_name = stat.rsplit(')').next().unwrap_or_default();
        let ticks: u64 =
            after_name.split_whitespace().skip(11).take(2).filter_map(|field| field.parse::<u64>().ok()).sum();
        Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second())
    }
}

thread_local! {
    static ENDED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Adds the CPU time of a sandbox that this thread has ended.
pub fn charge(cpu: Duration) {
    ENDED.set(ENDED.get() + cpu);
}

/// The CPU time of this thread, and of the sandboxes that it has ended.
pub fn thread_cpu() -> Duration {
    ENDED.get() + Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

pub fn descendants() -> Vec<Process> {
    descendants_of(std::process::id())
}

pub fn descendants_of(ancestor: u32) -> Vec<Process> {
    let mut children: HashMap<u64, Vec<Process>> = HashMap::new();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let Some(pid) = entry.file_name().to_str().and_then(|name| name.parse().ok()) else { continue };
        let status = read(&format!("/proc/{pid}/status"));
        let resident = bytes(&status, &["RssAnon:", "RssShmem:"]).unwrap_or(0);
        children.entry(field(&status, "PPid:").unwrap_or(0)).or_default().push(Process { pid, resident });
    }
    let mut found = children.remove(&u64::from(ancestor)).unwrap_or_default();
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        found.extend(children.remove(&(parent.pid as u64)).unwrap_or_default());
        next += 1;
    }
    found
}

/// Their memory. Pages that forked processes share are counted once only near `limit`, since that is slow to read.
pub fn memory(processes: &[Process], limit: u64) -> u64 {
    let quick = processes.iter().map(|process| process.resident).sum();
    if quick <= limit {
        return quick;
    }
    let own_share = |process: &Process| {
        bytes(&read(&format!("/proc/{}/smaps_rollup", process.pid)), &["Pss_Anon:", "Pss_Shmem:"])
            .unwrap_or(process.resident)
    };
    processes.iter().map(own_share).sum()
}

/// How long their living threads have run, and how long they have waited for a core.
pub fn running_and_waiting(processes: &[Process]) -> [Duration; 2] {
    let mut totals = [Duration::ZERO; 2];
    for process in processes {
        for thread in fs::read_dir(format!("/proc/{}/task", process.pid)).into_iter().flatten().flatten() {
            let figures = fs::read_to_string(thread.path().join("schedstat")).unwrap_or_default();
            for (total, nanos) in totals.iter_mut().zip(figures.split(' ')) {
                *total += Duration::from_nanos(nanos.parse().unwrap_or(0));
            }
        }
    }
    totals
}

/// The machine's memory in bytes, or the container's if that is less.
pub fn installed_memory() -> Option<u64> {
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    let limits = limits.into_iter().filter_map(|file| read(file).trim().parse().ok());
    bytes(&read("/proc/meminfo"), &["MemTotal:"]).into_iter().chain(limits).min()
}

/// The model's name, where the kernel gives one.
pub fn processor() -> Option<String> {
    read("/proc/cpuinfo")
        .lines()
        .find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim().to_owned()))
}

/// Empty if the process has gone. Its name, which is in the file, can be any bytes.
fn read(path: &str) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

fn bytes(text: &str, keys: &[&str]) -> Option<u64> {
    keys.iter().map(|key| Some(field(text, key)? * 1024)).sum()
}

fn field(text: &str, key: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.parse().ok()
}
