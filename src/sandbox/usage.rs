//! The time and memory that processes use, read from `/proc`. A process that has gone counts as nothing.

use std::cell::Cell;
use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use procfs::process::{Process, Stat, Status, Task};
use procfs::{CpuInfo, Current, FromRead, Meminfo};
use rustix::time::{ClockId, clock_gettime};

/// A process as it was when it was found.
pub struct Descendant(Stat);

impl Descendant {
    pub fn pid(&self) -> i32 {
        self.0.pid
    }

    pub fn name(&self) -> String {
        self.0.comm.clone()
    }

    /// Whether one of its threads is blocked in reading this pipe as its standard input.
    pub fn awaits(&self, pipe: &fs::Metadata) -> bool {
        let reading = format!("{} 0x0 ", libc::SYS_read);
        let is_reading = |thread: Task| {
            let call = fs::read_to_string(format!("/proc/{}/task/{}/syscall", thread.pid, thread.tid));
            call.is_ok_and(|call| call.starts_with(&reading))
        };
        let input = fs::metadata(format!("/proc/{}/fd/0", self.pid()));
        input.is_ok_and(|input| (input.dev(), input.ino()) == (pipe.dev(), pipe.ino()))
            && self.threads().any(is_reading)
    }

    /// Its CPU time, that of ended threads included.
    pub fn cpu(&self) -> Duration {
        Duration::from_millis((self.0.utime + self.0.stime) * 1000 / procfs::ticks_per_second())
    }

    /// Also that of the children that it has waited for.
    pub fn cpu_with_children(&self) -> Duration {
        let ticks = (self.0.cutime + self.0.cstime).unsigned_abs();
        self.cpu() + Duration::from_millis(ticks * 1000 / procfs::ticks_per_second())
    }

    fn threads(&self) -> impl Iterator<Item = Task> {
        Process::new(self.pid()).and_then(|process| process.tasks()).into_iter().flatten().flatten()
    }

    /// Its bytes in memory, not counting mapped files.
    fn resident(&self) -> Option<u64> {
        // The file holds the process's name, which can be any bytes.
        let bytes = fs::read(format!("/proc/{}/status", self.pid())).ok()?;
        let status = Status::from_read(String::from_utf8_lossy(&bytes).as_bytes()).ok()?;
        Some(1024 * (status.rssanon? + status.rssshmem?))
    }

    /// Like [`Self::resident`], but a page that several processes share is divided among them.
    fn proportional(&self) -> Option<u64> {
        let rollup = Process::new(self.pid()).ok()?.smaps_rollup().ok()?.memory_map_rollup;
        let sizes = &rollup.iter().next()?.extension.map;
        Some(sizes.get("Pss_Anon")? + sizes.get("Pss_Shmem")?)
    }
}

thread_local! {
    static CPU_OF_ENDED_SANDBOXES: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Adds the CPU time of a sandbox that this thread has ended.
pub fn charge(cpu: Duration) {
    CPU_OF_ENDED_SANDBOXES.set(CPU_OF_ENDED_SANDBOXES.get() + cpu);
}

/// The CPU time of this thread, and of the sandboxes that it has ended.
pub fn thread_cpu() -> Duration {
    CPU_OF_ENDED_SANDBOXES.get() + Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

pub fn descendants() -> Vec<Descendant> {
    descendants_of(std::process::id())
}

/// Like [`descendants`], but quick in the first process of a namespace, from which all others descend.
pub fn descendant_ids() -> Vec<i32> {
    if std::process::id() != 1 {
        return descendants().iter().map(Descendant::pid).collect();
    }
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(|&pid| pid != 1).collect()
}

/// Parents come before their children.
pub fn descendants_of(ancestor: u32) -> Vec<Descendant> {
    let mut children: HashMap<i32, Vec<Descendant>> = HashMap::new();
    for stat in procfs::process::all_processes().into_iter().flatten().flatten().flat_map(|process| process.stat()) {
        children.entry(stat.ppid).or_default().push(Descendant(stat));
    }
    let mut found = children.remove(&(ancestor as i32)).unwrap_or_default();
    let mut next = 0;
    while let Some(parent) = found.get(next) {
        found.extend(children.remove(&parent.pid()).unwrap_or_default());
        next += 1;
    }
    found
}

/// Their memory. Pages that forked processes share are counted once only above `limit`, since that is slow to read.
pub fn memory(processes: &[Descendant], limit: u64) -> u64 {
    let with_shared_pages_repeated = processes.iter().filter_map(Descendant::resident).sum();
    if with_shared_pages_repeated <= limit {
        return with_shared_pages_repeated;
    }
    processes.iter().filter_map(|process| process.proportional().or_else(|| process.resident())).sum()
}

/// How long their living threads have run, and how long they have waited for a core.
pub fn running_and_waiting(processes: &[Descendant]) -> [Duration; 2] {
    let (mut running, mut waiting) = (0, 0);
    for times in processes.iter().flat_map(Descendant::threads).flat_map(|thread| thread.schedstat()) {
        running += times.sum_exec_runtime;
        waiting += times.run_delay;
    }
    [running, waiting].map(Duration::from_nanos)
}

/// The machine's memory in bytes, or the container's if that is less.
pub fn installed_memory() -> Option<u64> {
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    let limits = limits.into_iter().filter_map(|file| fs::read_to_string(file).ok()?.trim().parse().ok());
    Meminfo::current().map(|memory| memory.mem_total).into_iter().chain(limits).min()
}

/// The model's name, where the kernel gives one.
pub fn processor() -> Option<String> {
    CpuInfo::current().ok()?.model_name(0).map(str::to_owned)
}

#[test]
fn a_child_is_found_with_its_memory_whatever_its_name() {
    use std::io::Read;
    use std::process::{Command, Stdio};

    let script = r"printf 'a) \377 b' >/proc/self/comm; echo; read -r _";
    let mut child =
        Command::new("bash").args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let mut found = descendants();
    found.retain(|process| process.pid() as u32 == child.id());
    assert_eq!(found[0].name(), "a) \u{fffd} b");
    let (resident, proportional) = (memory(&found, u64::MAX), found[0].proportional().unwrap());
    assert!((50_000..50_000_000).contains(&resident) && (50_000..50_000_000).contains(&proportional));
    child.wait().unwrap();
}
