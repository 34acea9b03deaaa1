//! The init's part in copying a JVM or an interpreter: it keeps frozen processes with their files, and ends and undoes each copy.
//!
//! `native/copier.c` is the part within the JVM, and `python/joust_runner/copies.py` that within Python.

use std::collections::HashSet;
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{self as os, Pid, PidfdFlags, Signal, WaitOptions};

use super::saved_files::{FileId, SavedFiles};
use super::shared_state;
use crate::sandbox::protocol::{ProgramSpec, STAGED_HOME, SnapshotOrder};
use crate::sandbox::{Placeholders, usage};
use crate::util::files;

/// Counted down from `SIGRTMAX`, as in `copier.c`.
const COPY: i32 = 6;
const RESUME: i32 = 7;

/// How long a frozen process may take to make a copy.
const COPYING: Duration = Duration::from_secs(30);

struct Snapshot {
    pid: i32,
    files: SavedFiles,
    open: HashSet<FileId>,
}

pub struct Snapshots {
    /// Each is a copy of the one before, or of a copy of it.
    stack: Vec<Snapshot>,
    warm: Option<Snapshot>,
    /// Becomes readable when the present run, a copy of `warm`, ends.
    pub run: Option<OwnedFd>,
    home: PathBuf,
    folders: Vec<PathBuf>,
    own_pipes: Vec<FileId>,
    user: Option<u32>,
}

impl Snapshots {
    pub fn new(program_spec: &ProgramSpec, home: &Path, own_pipes: Vec<FileId>) -> Self {
        // Without a sandbox, only the home folder is the program's own.
        let folders = if program_spec.volumes.is_empty() {
            vec![home.into()]
        } else {
            program_spec.volumes.iter().map(PathBuf::from).collect()
        };
        let (stack, warm, run) = Default::default();
        Self { stack, warm, run, home: home.into(), folders, own_pipes, user: program_spec.user }
    }

    /// Whether a warm process waits for its next run.
    pub fn is_idle(&self) -> bool {
        self.warm.is_some() && self.run.is_none()
    }

    /// The error says why a copy cannot be trusted.
    pub fn obey(&mut self, order: SnapshotOrder) -> io::Result<()> {
        match order {
            SnapshotOrder::Save { pid, depth } => self.save(pid, depth),
            SnapshotOrder::Restore { depth } => self.restore(depth),
            SnapshotOrder::Copy => signal(self.stack.last().ok_or(io::ErrorKind::NotFound)?.pid, COPY),
            // The pid comes from untrusted code, so it must be checked.
            SnapshotOrder::Resume { pid } if self.living().contains(&pid) => signal(pid, RESUME),
            SnapshotOrder::Resume { .. } => Err(io::ErrorKind::NotFound.into()),
            SnapshotOrder::KeepWarm { pid } => self.save(pid, 0).map(|()| self.warm = self.stack.pop()),
            SnapshotOrder::BeginRun { placeholders } => self.begin_run(&Placeholders::new(placeholders)),
            SnapshotOrder::EndRun => self.end_run(),
        }
    }

    /// The init fills the home folder, since the harness must not write where a process of the sandbox can.
    fn begin_run(&mut self, placeholders: &Placeholders) -> io::Result<()> {
        let user = AsUser::enter(self.user);
        files::copy_tree(Path::new(STAGED_HOME), &self.home).map_err(io::Error::other)?;
        placeholders.place(&self.home)?;
        drop(user);
        signal(self.warm.as_ref().ok_or(io::ErrorKind::NotFound)?.pid, COPY)?;
        let deadline = Instant::now() + COPYING;
        while Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
            if let Some(copy) = self.living().first().copied().and_then(Pid::from_raw) {
                self.run = Some(os::pidfd_open(copy, PidfdFlags::empty())?);
                return Ok(());
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }

    fn end_run(&mut self) -> io::Result<()> {
        (self.run, self.stack) = (None, Vec::new());
        self.end_others();
        shared_state::check_nothing_lingers()?;
        let Snapshot { files, open, .. } = self.warm.as_mut().ok_or(io::ErrorKind::NotFound)?;
        let _user = AsUser::enter(self.user);
        files.check_modes_of_roots()?;
        files.restore(open)
    }

    fn save(&mut self, pid: i32, depth: usize) -> io::Result<()> {
        let dropped = self.stack.split_off(depth.min(self.stack.len()));
        dropped.iter().filter(|old| old.pid != pid).for_each(|old| end(old.pid));
        if self.others() != [pid] {
            return Err(io::Error::other("the tests keep a process running from one test to the next"));
        }
        let _user = AsUser::enter(self.user);
        let open = shared_state::open_files(pid, &self.own_pipes)?;
        let earlier = dropped.last().or(self.stack.last()).map(|earlier| &earlier.files);
        self.stack.push(Snapshot { pid, files: SavedFiles::of(&self.folders, earlier)?, open });
        Ok(())
    }

    fn restore(&mut self, depth: usize) -> io::Result<()> {
        self.stack.truncate(depth);
        self.end_others();
        let Snapshot { files, open, .. } = self.stack.last_mut().ok_or(io::ErrorKind::NotFound)?;
        let _user = AsUser::enter(self.user);
        files.restore(open)
    }

    fn end_others(&self) {
        // The children of a process that is ended become the init's, and may have started others meanwhile.
        while let others @ [_, ..] = self.others().as_slice() {
            others.iter().for_each(|&pid| end(pid));
        }
    }

    /// The processes that are not snapshots, parents first.
    fn others(&self) -> Vec<i32> {
        self.living().into_iter().filter(|&pid| self.stack.iter().all(|snapshot| snapshot.pid != pid)).collect()
    }

    /// All but the warm process.
    fn living(&self) -> Vec<i32> {
        let warm = self.warm.as_ref().map(|warm| warm.pid);
        usage::descendant_ids().into_iter().filter(|&pid| Some(pid) != warm).collect()
    }
}

/// Kills a process, and waits for its end. It may have gone already.
fn end(pid: i32) {
    let Some(pid) = Pid::from_raw(pid) else { return };
    let _ = os::kill_process(pid, Signal::KILL);
    // Only a child of the init's can be reaped here. A copy of an interpreter is reaped by its original.
    let deadline = Instant::now() + Duration::from_secs(1);
    while os::waitpid(Some(pid), WaitOptions::empty()).is_err()
        && os::test_kill_process(pid).is_ok()
        && Instant::now() < deadline
    {
        thread::sleep(Duration::from_micros(200));
    }
}

fn signal(pid: i32, below_last: i32) -> io::Result<()> {
    // SAFETY: no memory is involved.
    if unsafe { libc::kill(pid, libc::SIGRTMAX() - below_last) } == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}

/// Sets the init's fsuid and fsgid to the program's user until it is dropped. The init is root without capabilities
/// for files, so it could not access that user's files otherwise.
struct AsUser(bool);

impl AsUser {
    fn enter(user: Option<u32>) -> Self {
        if let Some(user) = user {
            set_file_user(user);
        }
        Self(user.is_some())
    }
}

impl Drop for AsUser {
    fn drop(&mut self) {
        if self.0 {
            set_file_user(0);
        }
    }
}

fn set_file_user(user: u32) {
    // SAFETY: no memory is involved, and the init has one thread.
    unsafe {
        libc::setfsgid(user);
        libc::setfsuid(user);
    }
}
