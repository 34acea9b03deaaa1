//! One running sandbox, from the harness's side.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::lchown;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tempfile::TempDir;
use tracing::debug;
use wait_timeout::ChildExt;

use super::helper::{command_line, shell_words};
use super::limits::Limits;
use super::log::BoundedLog;
use super::placeholders::Placeholders;
use super::protocol::{self, EndCause, InitReport, ProcessEnd, ProgramSpec, SetupOrder, SnapshotOrder, StreamWiring};
use super::usage;
use super::user::SandboxUser;

/// How long a sandbox may take to be gone.
const TEARDOWN: Duration = Duration::from_secs(60);

pub enum ProcessEvent {
    /// A line of the program's output, without its end.
    Line(String),
    /// The deadline has come.
    Silence,
    /// The program has ended, and all its lines have been given.
    Ended(ProcessEnd),
}

/// Dropping it ends every process inside, and waits for that.
pub struct SandboxProcess {
    /// Bubblewrap, or with `--no-sandbox` the init itself.
    child: Child,
    control: BufReader<UnixStream>,
    home: OwnedFd,
    input: File,
    unsent: VecDeque<u8>,
    output: Option<File>,
    partial: Vec<u8>,
    lines: VecDeque<String>,
    log_pipe: Option<File>,
    pub log: BoundedLog,
    pub(super) placeholders: Placeholders,
    program: ProgramSpec,
    end: Option<ProcessEnd>,
    /// Whether the present copy of a warm process has ended.
    has_run_ended: bool,
    /// The CPU time that this thread has been charged for so far.
    charged: Duration,
    starved: Duration,
    obeyed: Option<Result<(), String>>,
    _scratch: TempDir,
    _user: Option<SandboxUser>,
}

impl SandboxProcess {
    pub(super) fn open(
        mut command: Command,
        scratch: TempDir,
        limits: &Limits,
        user: Option<SandboxUser>,
        volumes: Vec<String>,
        environment: Vec<(String, String)>,
    ) -> Result<Self> {
        let (control, theirs) = UnixStream::pair()?;
        // In a group of its own, Ctrl-C reaches only joust, and the init then cleans up in order.
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::piped()).process_group(0);
        let child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
        debug!("sandbox {}: {}", child.id(), command_line(&command));
        drop(command);
        let Some([home, input, output, log]) = protocol::receive_handles(&control) else {
            drop(control);
            bail!("{}", String::from_utf8_lossy(&child.wait_with_output()?.stderr).trim());
        };
        rustix::io::ioctl_fionbio(&input, true)?;
        let program = ProgramSpec {
            command: Vec::new(),
            environment,
            wiring: StreamWiring::Standard,
            user: user.as_ref().map(|user| user.id),
            memory: limits.memory.0,
            processes: limits.processes.get().into(),
            volumes,
            // Twice as many as joust ever collects from a sandbox.
            files: 2 * u64::from(limits.files.get()),
            name_leftovers: false,
        };
        Ok(Self {
            child,
            control: BufReader::new(control),
            home,
            input: input.into(),
            unsent: VecDeque::new(),
            output: Some(output.into()),
            partial: Vec::new(),
            lines: VecDeque::new(),
            log_pipe: Some(log.into()),
            log: BoundedLog::new(limits.log.0),
            placeholders: Placeholders::default(),
            program,
            end: None,
            has_run_ended: false,
            charged: Duration::ZERO,
            starved: Duration::ZERO,
            obeyed: None,
            _scratch: scratch,
            _user: user,
        })
    }

    /// The home folder as the harness reaches it. Use it only before the launch and after the end.
    pub fn home(&self) -> PathBuf {
        format!("/proc/self/fd/{}/.", self.home.as_raw_fd()).into()
    }

    /// Asks for the names of the processes that outlive the program, in its [`ProcessEnd`]. Call it before the launch.
    pub fn name_leftovers(&mut self) {
        self.program.name_leftovers = true;
    }

    pub fn launch(
        &mut self,
        command: Vec<String>,
        environment: Vec<(String, String)>,
        wiring: StreamWiring,
    ) -> Result<()> {
        if let Some(user) = self.program.user {
            for entry in walkdir::WalkDir::new(self.home()) {
                lchown(entry?.path(), Some(user), Some(user))?;
            }
        }
        self.placeholders.place(&self.home())?;
        debug!("sandbox {}: running {}", self.child.id(), shell_words(command.iter().map(String::as_str)));
        (self.program.command, self.program.wiring) = (command, wiring);
        self.program.environment.extend(environment);
        self.set_up(&SetupOrder::Launch(self.program.clone()))
    }

    /// Opens a port on the sandbox's own loopback, which the harness serves from outside. Call it before the launch.
    pub fn listen(&mut self) -> Result<TcpListener> {
        self.set_up(&SetupOrder::Listen)?;
        let [listener] = protocol::receive_handles(self.control.get_ref()).context("the sandbox has no loopback")?;
        Ok(listener.into())
    }

    fn set_up(&self, order: &SetupOrder) -> Result<()> {
        Ok(self.control.get_ref().write_all((serde_json::to_string(order)? + "\n").as_bytes())?)
    }

    /// Gives the program input. It never blocks: what does not fit in the pipe follows during [`Self::next`].
    pub fn send(&mut self, text: &str) {
        for line in text.lines() {
            debug!("sandbox {} <- {line}", self.child.id());
        }
        self.unsent.extend(text.as_bytes());
        self.write_input();
    }

    /// Has the init carry out an order. The inner error says why it could not.
    pub fn order(&mut self, order: SnapshotOrder) -> Result<Result<(), String>> {
        debug!("sandbox {}: init <- {order:?}", self.child.id());
        // This fails only if the init has gone, which shows below.
        let _ = self.control.get_ref().write_all((serde_json::to_string(&order)? + "\n").as_bytes());
        let deadline = Instant::now() + TEARDOWN;
        loop {
            match (self.obeyed.take(), &self.end) {
                (Some(outcome), _) => return Ok(outcome),
                (None, Some(end)) => return Ok(Err(format!("the program {}", end.cause))),
                (None, None) => self.poll_pipes(
                    deadline.checked_duration_since(Instant::now()).context("a sandbox's init does not answer")?,
                )?,
            }
        }
    }

    /// Starts a copy of the warm process, which stands for the program until [`Self::end_run`].
    pub(super) fn begin_run(&mut self, placeholders: &Placeholders) -> Result<Result<(), String>> {
        let outcome = self.order(SnapshotOrder::BeginRun { placeholders: placeholders.names.clone() })?;
        if outcome.is_ok() {
            self.placeholders = placeholders.clone();
        }
        Ok(outcome)
    }

    /// Leaves nothing of the run, also in the pipes.
    pub(super) fn end_run(&mut self) -> Result<Result<(), String>> {
        std::mem::take(&mut self.placeholders).inspect(&self.home());
        self.unsent.clear();
        let outcome = self.order(SnapshotOrder::EndRun)?;
        if outcome.is_ok() {
            discard_unread(&self.input)?;
            self.output.as_ref().map(discard_unread).transpose()?;
            (self.lines, self.partial, self.has_run_ended) = Default::default();
            let processes = usage::descendants_of(self.child.id());
            self.charge(processes.iter().map(usage::Descendant::cpu_with_children).sum());
        }
        Ok(outcome)
    }

    fn charge(&mut self, cpu_so_far: Duration) {
        usage::charge(cpu_so_far.saturating_sub(self.charged));
        self.charged = cpu_so_far.max(self.charged);
    }

    /// The memory of the sandbox's living processes.
    pub(super) fn memory(&self) -> u64 {
        usage::memory(&usage::descendants_of(self.child.id()), u64::MAX)
    }

    /// Ends the program's input. What is not sent yet is dropped.
    pub fn close_input(&mut self) -> Result<()> {
        self.input = File::create("/dev/null")?;
        Ok(())
    }

    /// The CPU time of the sandbox's living processes.
    pub fn cpu(&self) -> Duration {
        usage::descendants_of(self.child.id()).iter().map(usage::Descendant::cpu).sum()
    }

    /// Whether the program has read all its input, and waits for more.
    pub fn awaits_input(&self) -> bool {
        self.input
            .metadata()
            .is_ok_and(|pipe| usage::descendants_of(self.child.id()).iter().any(|process| process.awaits(&pipe)))
    }

    /// Joins the program to these streams until it ends.
    pub fn attach(
        &mut self,
        (input, output, errors): (impl Read + Send + 'static, impl Write + Send, impl Write + Send),
    ) -> Result<ProcessEnd> {
        let pipe = std::mem::replace(&mut self.input, File::create("/dev/null")?);
        rustix::io::ioctl_fionbio(&pipe, false)?;
        // It may wait for a key for ever, so it is never joined.
        thread::spawn(move || relay(input, pipe));
        let (from_output, from_log) = (self.output.take(), self.log_pipe.take());
        thread::scope(|scope| {
            scope.spawn(|| from_output.map(|pipe| relay(pipe, output)));
            scope.spawn(|| from_log.map(|pipe| relay(pipe, errors)));
            loop {
                if let ProcessEvent::Ended(end) = self.next(Instant::now() + TEARDOWN)? {
                    return Ok(end);
                }
            }
        })
    }

    fn write_input(&mut self) {
        match self.input.write(self.unsent.as_slices().0) {
            Ok(count) => {
                self.unsent.drain(..count);
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            // The program has closed its input. That is no error of the harness.
            Err(_) => self.unsent.clear(),
        }
    }

    /// The next event, waiting no longer than `deadline`.
    pub fn next(&mut self, deadline: Instant) -> Result<ProcessEvent> {
        loop {
            if let Some(line) = self.lines.pop_front() {
                debug!("sandbox {} -> {line}", self.child.id());
                return Ok(ProcessEvent::Line(line));
            }
            if let (Some(end), None, None) = (&self.end, &self.output, &self.log_pipe) {
                return Ok(ProcessEvent::Ended(end.clone()));
            }
            if self.has_run_ended && self.end.is_none() {
                // The pipe may still have what the run wrote last.
                self.poll_pipes(Duration::ZERO)?;
                if self.lines.is_empty() {
                    return Ok(ProcessEvent::Ended(ProcessEnd::without_figures(EndCause::Unknown)));
                }
                continue;
            }
            match deadline.checked_duration_since(Instant::now()) {
                Some(time) => self.poll_pipes(time)?,
                None => return Ok(ProcessEvent::Silence),
            }
        }
    }

    /// Whether [`Self::next`] has a line in hand.
    pub fn has_line(&self) -> bool {
        !self.lines.is_empty()
    }

    /// The time for which other work on the machine has kept this program off its core.
    pub fn starved(&self) -> Duration {
        self.starved
    }

    /// Kills every process inside, and returns when none is left.
    pub fn stop(&mut self) -> Result<ProcessEnd> {
        // This fails only if the init has gone already.
        let _ = self.control.get_ref().shutdown(Shutdown::Write);
        self.wait()
    }

    /// Waits for the end. Further lines go to the log.
    pub(super) fn wait(&mut self) -> Result<ProcessEnd> {
        let deadline = Instant::now() + TEARDOWN;
        loop {
            match self.next(deadline)? {
                ProcessEvent::Line(line) => self.log.append((line + "\n").as_bytes()),
                ProcessEvent::Ended(end) if self.end.is_some() => return Ok(end),
                ProcessEvent::Ended(_) => self.has_run_ended = false,
                ProcessEvent::Silence => bail!("a sandbox did not end within {} s", TEARDOWN.as_secs()),
            }
        }
    }

    /// Waits until some pipe is ready, and serves each that is.
    fn poll_pipes(&mut self, time: Duration) -> Result<()> {
        let wanted = [
            self.output.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::IN)),
            self.log_pipe.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::IN)),
            self.end.is_none().then(|| PollFd::new(self.control.get_ref(), PollFlags::IN)),
            (!self.unsent.is_empty()).then(|| PollFd::new(&self.input, PollFlags::OUT)),
        ];
        let present = wanted.each_ref().map(Option::is_some);
        let mut polled: Vec<PollFd> = wanted.into_iter().flatten().collect();
        let timeout = Timespec::try_from(time)?;
        rustix::io::retry_on_intr(|| poll(&mut polled, Some(&timeout)))?;
        let mut results = polled.iter().map(|pipe| !pipe.revents().is_empty());
        let [output, log, control, input] = present.map(|present| present && results.next() == Some(true));

        let mut buffer = [0; 1 << 16];
        if output {
            let bytes = read(&mut self.output, &mut buffer)?;
            self.split_lines(bytes);
        }
        if log {
            self.log.append(read(&mut self.log_pipe, &mut buffer)?);
        }
        if control {
            self.read_init_reports()?;
        }
        if input {
            self.write_input();
        }
        Ok(())
    }

    /// Cuts output into lines. No bytes mean its end. A line that exceeds the limit is cut short.
    fn split_lines(&mut self, bytes: &[u8]) {
        let limit: usize = if self.program.wiring == StreamWiring::Standard { 1 << 16 } else { 1 << 27 };
        let last = bytes.is_empty() && !self.partial.is_empty();
        for piece in if last { &b"\n"[..] } else { bytes }.split_inclusive(|&byte| byte == b'\n') {
            let text = piece.strip_suffix(b"\n");
            let part = text.unwrap_or(piece);
            self.partial.extend(&part[..part.len().min(limit - self.partial.len())]);
            if text.is_some() {
                self.lines.push_back(String::from_utf8_lossy(&self.partial).into_owned());
                self.partial.clear();
            }
        }
    }

    fn read_init_reports(&mut self) -> Result<()> {
        loop {
            let mut line = String::new();
            self.control.read_line(&mut line)?;
            match serde_json::from_str(&line).ok().context("a sandbox was ended from outside joust")? {
                InitReport::Starved(time) => self.starved += Duration::from_millis(time),
                InitReport::RunEnded => self.has_run_ended = true,
                InitReport::Obeyed(outcome) => self.obeyed = Some(outcome),
                InitReport::Ended(end) => {
                    debug!("sandbox {}: the program {}", self.child.id(), end.cause);
                    self.end = Some(end);
                }
            }
            if self.control.buffer().is_empty() {
                return Ok(());
            }
        }
    }
}

/// Copies without holding anything back, until either side ends.
fn relay(mut from: impl Read, mut to: impl Write) {
    let mut buffer = [0; 4096];
    while let Ok(count @ 1..) = from.read(&mut buffer)
        && to.write_all(&buffer[..count]).and_then(|()| to.flush()).is_ok()
    {}
}

/// Empties a pipe, given either of its ends.
fn discard_unread(pipe: &File) -> io::Result<()> {
    let reader = File::open(format!("/proc/self/fd/{}", pipe.as_raw_fd()))?;
    io::copy(&mut reader.take(rustix::io::ioctl_fionread(pipe)?), &mut io::sink()).map(drop)
}

/// Reads once. At the pipe's end, closes it and gives no bytes.
fn read<'a>(pipe: &mut Option<File>, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    let count = pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(buffer))?;
    if count == 0 {
        *pipe = None;
    }
    Ok(&buffer[..count])
}

impl Drop for SandboxProcess {
    fn drop(&mut self) {
        // Nothing more can be done about a failure here: the init kills everything once its socket closes.
        let cpu = self.stop().map_or(0, |end| end.cpu_ms);
        self.charge(Duration::from_millis(cpu));
        self.placeholders.inspect(&self.home());
        if !matches!(self.child.wait_timeout(TEARDOWN), Ok(Some(_))) {
            let _ = self.child.kill();
        }
    }
}
