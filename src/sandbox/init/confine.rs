//! Starts the confined program: its user, its limits and the system calls that it loses.

use std::fs::{self, File};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::fs::{Mode, fchmod};
use rustix::io::fcntl_dupfd_cloexec;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::sandbox::protocol::{ProgramSpec, StreamWiring};

/// Calls by which a program could hold memory that no process of it shows.
const REFUSED: [i64; 5] =
    [libc::SYS_io_uring_setup, libc::SYS_mount, libc::SYS_fsopen, libc::SYS_memfd_create, libc::SYS_shmget];

/// The program's ends of its pipes.
pub struct Pipes {
    pub input: PipeReader,
    pub output: PipeWriter,
    pub log: PipeWriter,
}

pub fn spawn(program_spec: &ProgramSpec, home: &Path, pipes: Pipes, sandboxed: bool) -> io::Result<Child> {
    // Programs open their pipes again by name, as /dev/stderr, perhaps as another user.
    let everyone = Mode::from_raw_mode(0o666);
    fchmod(&pipes.input, everyone).and(fchmod(&pipes.output, everyone)).and(fchmod(&pipes.log, everyone))?;

    withhold_descriptors()?;
    let mut command = Command::new(&program_spec.command[0]);
    command
        .args(&program_spec.command[1..])
        .current_dir(home)
        .env_clear()
        .envs(program_spec.environment.iter().cloned());
    let mut private = Vec::new();
    match program_spec.wiring {
        StreamWiring::Standard => command.stdin(pipes.input).stdout(pipes.output).stderr(pipes.log),
        StreamWiring::Private => {
            private = vec![(fcntl_dupfd_cloexec(&pipes.input, 10)?, 3), (fcntl_dupfd_cloexec(&pipes.output, 10)?, 4)];
            command.stdin(Stdio::from(File::open("/dev/null")?)).stdout(pipes.log.try_clone()?).stderr(pipes.log)
        }
    };
    if let Some(user) = program_spec.user {
        command.uid(user).gid(user);
    }
    // Outside a sandbox, this limit would count all of the user's processes.
    let processes =
        sandboxed.then(|| getrlimit(Resource::Nproc).maximum.unwrap_or(u64::MAX).min(program_spec.processes));
    // Programs cope with ENOSYS for the refused calls. But they abort if `sched_setaffinity` fails, so it fakes success.
    let filters = [answering(&REFUSED, libc::ENOSYS)?, answering(&[libc::SYS_sched_setaffinity], 0)?];
    let exactly = |limit| Rlimit { current: Some(limit), maximum: Some(limit) };
    let confine = move || {
        for (pipe, number) in &private {
            // SAFETY: descriptors 3 and 4 are the init's own, and the child has no further use for them.
            if unsafe { libc::dup2(pipe.as_raw_fd(), *number) } < 0 {
                return Err(io::Error::last_os_error());
            }
        }
        setrlimit(Resource::Core, exactly(0))?;
        if let Some(limit) = processes {
            setrlimit(Resource::Nproc, exactly(limit))?;
        }
        filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter)).map_err(|_| io::Error::last_os_error())
    };
    // SAFETY: the init has one thread, so the forked child may do whatever the init could.
    unsafe { command.pre_exec(confine) };
    command.process_group(0).spawn()
}

/// Whoever started joust may have left descriptors open, which would lead out of the sandbox.
fn withhold_descriptors() -> io::Result<()> {
    for entry in fs::read_dir("/proc/self/fd")? {
        if let Ok(number @ 3..) = entry?.file_name().to_string_lossy().parse() {
            // SAFETY: no memory is involved, and the descriptor stays open.
            unsafe { libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    Ok(())
}

/// A filter under which these calls do nothing, and return this error, or with 0 success.
fn answering(calls: &[i64], error: i32) -> io::Result<BpfProgram> {
    let (rules, answer) = (calls.iter().map(|&call| (call, Vec::new())).collect(), SeccompAction::Errno(error as u32));
    let build =
        || SeccompFilter::new(rules, SeccompAction::Allow, answer, std::env::consts::ARCH.try_into()?)?.try_into();
    build().map_err(|error: seccompiler::BackendError| io::Error::other(error))
}
