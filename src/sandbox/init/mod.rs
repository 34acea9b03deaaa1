//! The first process of every sandbox: joust itself, started again.
//!
//! It runs one program, watches its memory, and at the end kills and reaps all that is left. It also does so when its
//! socket closes, so nothing outlives a killed harness. Bubblewrap's own `--die-with-parent` has a race at start-up.

mod confine;
mod saved_files;
mod shared_state;
mod snapshots;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Child;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{self as os, DumpableBehavior, Pid, PidfdFlags, Signal, WaitOptions};

use super::protocol::{self, EndCause, InitReport, ProcessEnd, ProgramSpec, SetupOrder, StreamWiring};
use super::usage;
use crate::util::units::millis;
use confine::Pipes;
use snapshots::Snapshots;

/// The first argument that makes joust an init. The second is the home folder.
pub const ARGUMENT: &str = "--be-sandbox-init";

const TICK: Duration = Duration::from_millis(100);

pub fn run(home: &Path) -> io::Result<()> {
    let control = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // If the machine runs out of memory, the kernel is to kill here first. Not every /proc allows this setting.
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    // The program may have the init's user id, but must not trace it or reach its socket.
    os::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    os::set_child_subreaper(Some(os::getpid()))?;

    let folder = File::open(home)?;
    let ((input, to_input), (from_output, output), (from_log, log)) = (io::pipe()?, io::pipe()?, io::pipe()?);
    protocol::send_handles(&control, [folder.as_fd(), to_input.as_fd(), from_output.as_fd(), from_log.as_fd()])?;
    // The program must see the end of its input when the harness closes it. `folder` stays, to keep descriptor 4 taken.
    drop((to_input, from_output, from_log));

    let Some(program_spec) = set_up(&control)? else {
        return report(&control, &InitReport::Ended(ProcessEnd::without_figures(EndCause::Stopped)));
    };
    let mut peak_memory = 0;
    let pipes = [input.as_fd(), output.as_fd(), log.as_fd()]
        .map(|pipe| rustix::fs::fstat(pipe).map(|it| (it.st_dev, it.st_ino)));
    let mut snapshots = Snapshots::new(&program_spec, home, pipes.into_iter().collect::<Result<_, _>>()?);
    let cause = match confine::spawn(&program_spec, home, Pipes { input, output, log }, os::getpid().is_init()) {
        Ok(child) => supervise(&control, &program_spec, &child, &mut snapshots, &mut peak_memory),
        Err(error) => Ok(EndCause::NotStarted(error.to_string())),
    };
    let leftovers = if program_spec.name_leftovers { leftovers() } else { Vec::new() };
    kill_all();
    let (cpu, largest) = children_usage();
    report(
        &control,
        &InitReport::Ended(ProcessEnd {
            cause: cause?,
            cpu_ms: millis(cpu),
            peak_memory: peak_memory.max(largest),
            leftovers,
        }),
    )
}

/// Obeys the harness up to the launch. `None` if it stops the sandbox before that.
fn set_up(control: &UnixStream) -> io::Result<Option<ProgramSpec>> {
    for line in BufReader::new(control).lines() {
        match serde_json::from_str(&line?)? {
            SetupOrder::Listen => {
                protocol::send_handles(control, [TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.as_fd()])?;
            }
            SetupOrder::Launch(program_spec) => return Ok(Some(program_spec)),
        }
    }
    Ok(None)
}

fn supervise(
    control: &UnixStream,
    program_spec: &ProgramSpec,
    child: &Child,
    snapshots: &mut Snapshots,
    peak_memory: &mut u64,
) -> io::Result<EndCause> {
    let program = Pid::from_child(child);
    let exit = os::pidfd_open(program, PidfdFlags::empty())?;
    let (mut was_over, mut last_look) = (false, Instant::now());
    let mut last = (Instant::now(), [Duration::ZERO; 2]);
    loop {
        let tick = Timespec::try_from(if snapshots.is_idle() { 10 * TICK } else { TICK }).map_err(io::Error::other)?;
        let run = snapshots.run.as_ref().unwrap_or(&exit);
        let mut watched =
            [control.as_fd(), run.as_fd(), exit.as_fd()].map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN));
        rustix::io::retry_on_intr(|| poll(&mut watched, Some(&tick)))?;
        let [has_order, has_run_ended, _] = watched.map(|it| !it.revents().is_empty());
        while let Ok(Some((pid, status))) = os::wait(WaitOptions::NOHANG) {
            if pid == program {
                let signalled = || EndCause::Signalled(status.terminating_signal().unwrap_or(0));
                return Ok(status.exit_status().map_or_else(signalled, EndCause::Exited));
            }
        }
        if has_run_ended && snapshots.run.take().is_some() {
            report(control, &InitReport::RunEnded)?;
        }
        if has_order {
            let mut line = String::new();
            let Some(order) = BufReader::new(control).read_line(&mut line).ok().and(serde_json::from_str(&line).ok())
            else {
                return Ok(EndCause::Stopped);
            };
            report(control, &InitReport::Obeyed(snapshots.obey(order).map_err(|error| error.to_string())))?;
            if last_look.elapsed() < TICK {
                continue;
            }
        }
        last_look = Instant::now();

        let processes = usage::descendants();
        let memory = usage::memory(&processes, program_spec.memory);
        *peak_memory = memory.max(*peak_memory);
        // Twice in a row, because a process that is about to exec shows its parent's memory as its own.
        if memory > program_spec.memory && was_over {
            return Ok(EndCause::OutOfMemory);
        }
        was_over = memory > program_spec.memory;
        if program_spec.volumes.iter().any(|volume| has_too_many_files(volume, program_spec.files)) {
            return Ok(EndCause::OutOfDisk);
        }
        if program_spec.wiring == StreamWiring::Private {
            let now = (Instant::now(), usage::running_and_waiting(&processes));
            let [ran, waited] = [0, 1].map(|figure| now.1[figure].saturating_sub(last.1[figure]));
            // Threads also wait for one another, but then one of them is running.
            let starved = millis(waited.min((now.0 - last.0).saturating_sub(ran)));
            if starved > 0 {
                report(control, &InitReport::Starved(starved))?;
            }
            last = now;
        }
    }
}

/// The names of the processes that do not end within half a second.
fn leftovers() -> Vec<String> {
    let deadline = Instant::now() + 5 * TICK;
    loop {
        while let Ok(Some(_)) = os::wait(WaitOptions::NOHANG) {}
        let left = usage::descendants();
        if left.is_empty() || Instant::now() > deadline {
            return left.iter().take(20).map(usage::Descendant::name).collect();
        }
        std::thread::sleep(TICK / 4);
    }
}

/// The size of a volume limits its bytes, but not its files. Even an empty file takes some of the kernel's memory.
fn has_too_many_files(volume: &str, limit: u64) -> bool {
    rustix::fs::statvfs(volume).is_ok_and(|fs| fs.f_files.saturating_sub(fs.f_ffree) > limit)
}

fn kill_all() {
    loop {
        if os::getpid().is_init() {
            // SAFETY: no memory is involved. From pid 1, this reaches just the sandbox's own namespace.
            unsafe { libc::kill(-1, libc::SIGKILL) };
        } else {
            for process in usage::descendants().iter().filter_map(|process| Pid::from_raw(process.pid())) {
                // It may have ended by itself.
                let _ = os::kill_process(process, Signal::KILL);
            }
        }
        if os::wait(WaitOptions::empty()).is_err_and(|error| error == rustix::io::Errno::CHILD) {
            return;
        }
    }
}

/// The CPU time of all that was reaped, and the memory of the largest.
fn children_usage() -> (Duration, u64) {
    // SAFETY: zeroes are a valid rusage, and the call writes only into it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    let time = |time: libc::timeval| Duration::from_micros(time.tv_sec as u64 * 1_000_000 + time.tv_usec as u64);
    (time(usage.ru_utime) + time(usage.ru_stime), usage.ru_maxrss as u64 * 1024)
}

fn report(mut control: &UnixStream, report: &InitReport) -> io::Result<()> {
    control.write_all((serde_json::to_string(report)? + "\n").as_bytes())
}
