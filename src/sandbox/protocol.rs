//! What the harness and a sandbox's init say to each other, over a socket that is the init's standard input.
//!
//! The init first sends four descriptors. The harness answers with [`SetupOrder`]s, of which the last is the
//! launch, and may then give [`SnapshotOrder`]s, one at a time. When the harness shuts its side, or dies, the init kills
//! everything. Orders and [`InitReport`]s are lines of JSON.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};
use serde::{Deserialize, Serialize};

/// The descriptors on which a program talks to the harness.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum StreamWiring {
    /// On standard input and output. Standard error is the log.
    Standard,
    /// On descriptors 3 and 4. There is no standard input, and both standard outputs are the log.
    Private,
}

#[derive(Serialize, Deserialize)]
pub enum SetupOrder {
    /// Open a port on the sandbox's own loopback, and send its descriptor.
    Listen,
    Launch(ProgramSpec),
}

/// The program that the init is to run, and its limits.
#[derive(Clone, Serialize, Deserialize)]
pub struct ProgramSpec {
    pub command: Vec<String>,
    pub environment: Vec<(String, String)>,
    pub wiring: StreamWiring,
    /// The user to become, when joust is root.
    pub user: Option<u32>,
    pub memory: u64,
    pub processes: u64,
    /// The writable folders. Each may hold `files` files.
    pub volumes: Vec<String>,
    pub files: u64,
    /// Whether the init waits a moment for processes that outlive the program, and then reports their names.
    pub name_leftovers: bool,
}

/// For a program that freezes itself to be copied. The init keeps a stack of such snapshots.
#[derive(Debug, Serialize, Deserialize)]
pub enum SnapshotOrder {
    /// Keep the first `depth` snapshots, and add this frozen process with the files as they are now.
    Save { pid: i32, depth: usize },
    /// Start a copy of the last snapshot.
    Copy,
    /// Keep the first `depth` snapshots, end all other processes, and put the files back as the last one had them.
    Restore { depth: usize },
    /// Let a frozen process itself go on.
    Resume { pid: i32 },
    /// Keep this frozen process, with the files as they are now, for any number of runs. It is no part of the stack.
    KeepWarm { pid: i32 },
    /// Fill the home folder from [`STAGED_HOME`], and start a run: a copy of the warm process.
    BeginRun { placeholders: BTreeSet<OsString> },
    /// End all processes but the warm one, and put the files back as it had them.
    EndRun,
}

/// Where a warm process's sandbox has what the next run's home folder is to hold.
pub const STAGED_HOME: &str = "/joust/home";

#[derive(Serialize, Deserialize)]
pub enum InitReport {
    /// An order has been carried out, or could not be, for this reason.
    Obeyed(Result<(), String>),
    /// Milliseconds in which the sandbox had work, but its core was busy with someone else's.
    Starved(u64),
    /// The copy that [`SnapshotOrder::BeginRun`] started has ended.
    RunEnded,
    Ended(ProcessEnd),
}

/// How a sandbox ended. No process of it is left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProcessEnd {
    pub cause: EndCause,
    pub cpu_ms: u64,
    pub peak_memory: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub leftovers: Vec<String>,
}

impl ProcessEnd {
    pub fn without_figures(cause: EndCause) -> Self {
        Self { cause, cpu_ms: 0, peak_memory: 0, leftovers: Vec::new() }
    }

    /// Whether the program was told to end, or killed, by a signal that did not come from joust.
    pub fn was_signalled(&self) -> bool {
        let signals = [libc::SIGINT, libc::SIGKILL, libc::SIGTERM];
        signals
            .into_iter()
            .any(|signal| [EndCause::Signalled(signal), EndCause::Exited(128 + signal)].contains(&self.cause))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EndCause {
    /// The program could not be started, for this reason.
    NotStarted(String),
    Exited(i32),
    Signalled(i32),
    /// The harness ended it.
    Stopped,
    OutOfMemory,
    OutOfDisk,
    /// Of a copy, whose status only its parent learns.
    Unknown,
}

impl std::fmt::Display for EndCause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NotStarted(reason) => write!(f, "could not be started: {reason}"),
            Self::Exited(code) => write!(f, "exited with code {code}"),
            Self::Signalled(signal) => write!(f, "was killed by signal {signal}"),
            Self::Stopped => write!(f, "was stopped"),
            Self::OutOfMemory => write!(f, "exceeded the memory limit"),
            Self::OutOfDisk => write!(f, "exceeded the disk limit"),
            Self::Unknown => write!(f, "ended"),
        }
    }
}

/// The first message has the most: the home folder, then the harness's ends of the input, output and log pipes.
const MAX_HANDLES: usize = 4;

pub fn send_handles<const N: usize>(socket: impl AsFd, handles: [BorrowedFd; N]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_HANDLES))];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    ancillary.push(SendAncillaryMessage::ScmRights(&handles));
    sendmsg(socket, &[IoSlice::new(b"\n")], &mut ancillary, SendFlags::NOSIGNAL)?;
    Ok(())
}

/// `None` if the init never got so far.
pub fn receive_handles<const N: usize>(socket: impl AsFd) -> Option<[OwnedFd; N]> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_HANDLES))];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    let receive = || recvmsg(&socket, &mut [IoSliceMut::new(&mut [0])], &mut ancillary, RecvFlags::CMSG_CLOEXEC);
    rustix::io::retry_on_intr(receive).ok()?;
    match ancillary.drain().next()? {
        RecvAncillaryMessage::ScmRights(handles) => handles.collect::<Vec<_>>().try_into().ok(),
        _ => None,
    }
}
