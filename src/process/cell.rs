//! One running sandbox, from the harness's side.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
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
use wait_timeout::ChildExt;

use super::log::Log;
use super::user::SandboxUser;
use super::wire::{self, End, Launch, Order, Report};
use super::{Limits, Wiring, usage};

/// How long a sandbox may take to be gone.
const TEARDOWN: Duration = Duration::from_secs(60);

pub enum Event {
    /// A line of the program's output, without its end.
    Line(String),
    /// The deadline has come.
    Silence,
    /// The program has ended, and all its lines have been given.
    Ended(End),
}

/// Dropping it ends every process inside, and waits for that.
pub struct Cell {
    outer: Child,
    control: BufReader<UnixStream>,
    home: OwnedFd,
    input: File,
    unsent: VecDeque<u8>,
    output: Option<File>,
    partial: Vec<u8>,
    lines: VecDeque<String>,
    log_pipe: Option<File>,
    pub log: Log,
    launch: Launch,
    end: Option<End>,
    starved: Duration,
    obeyed: Option<Result<(), String>>,
    _scratch: TempDir,
    _user: Option<SandboxUser>,
}

impl Cell {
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
        let outer = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
        drop(command);
        let Some([home, input, output, log]) = wire::receive_handles(&control) else {
            drop(control);
            bail!("{}", String::from_utf8_lossy(&outer.wait_with_output()?.stderr).trim());
        };
        rustix::io::ioctl_fionbio(&input, true)?;
        let launch = Launch {
            command: Vec::new(),
            environment,
            wiring: Wiring::Standard,
            user: user.as_ref().map(|user| user.id),
            memory: limits.memory.0,
            processes: limits.processes.get().into(),
            volumes,
            disk: limits.disk.0,
            // Twice what is ever taken.
            files: 2 * u64::from(limits.files.get()),
            name_leftovers: false,
        };
        Ok(Self {
            outer,
            control: BufReader::new(control),
            home,
            input: input.into(),
            unsent: VecDeque::new(),
            output: Some(output.into()),
            partial: Vec::new(),
            lines: VecDeque::new(),
            log_pipe: Some(log.into()),
            log: Log::new(limits.log.0),
            launch,
            end: None,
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

    /// Has the end name the processes that outlive the program. Call it before the launch.
    pub fn name_leftovers(&mut self) {
        self.launch.name_leftovers = true;
    }

    pub fn launch(&mut self, command: Vec<String>, environment: Vec<(String, String)>, wiring: Wiring) -> Result<()> {
        if let Some(user) = self.launch.user {
            for entry in walkdir::WalkDir::new(self.home()) {
                lchown(entry?.path(), Some(user), Some(user))?;
            }
        }
        (self.launch.command, self.launch.wiring) = (command, wiring);
        self.launch.environment.extend(environment);
        Ok(self.control.get_ref().write_all((serde_json::to_string(&self.launch)? + "\n").as_bytes())?)
    }

    /// Gives the program input. It never blocks: what does not fit in the pipe follows during [`Self::next`].
    pub fn send(&mut self, text: &str) {
        self.unsent.extend(text.as_bytes());
        self.feed();
    }

    /// Has the init carry out an order. The inner error says why it could not.
    pub fn order(&mut self, order: Order) -> Result<Result<(), String>> {
        // This fails only if the init has gone, which shows below.
        let _ = self.control.get_ref().write_all((serde_json::to_string(&order)? + "\n").as_bytes());
        let deadline = Instant::now() + TEARDOWN;
        loop {
            match (self.obeyed.take(), &self.end) {
                (Some(outcome), _) => return Ok(outcome),
                (None, Some(end)) => return Ok(Err(format!("the JVM {}", end.cause))),
                (None, None) => self.pump(
                    deadline.checked_duration_since(Instant::now()).context("a sandbox's init does not answer")?,
                )?,
            }
        }
    }

    /// Ends the program's input. What is not sent yet is dropped.
    pub fn close_input(&mut self) -> Result<()> {
        self.input = File::create("/dev/null")?;
        Ok(())
    }

    /// The CPU time of the sandbox's living processes.
    pub fn cpu(&self) -> Duration {
        usage::descendants_of(self.outer.id()).iter().map(usage::Process::cpu).sum()
    }

    /// Whether the program has read all its input, and waits for more.
    pub fn awaits_input(&self) -> bool {
        self.input
            .metadata()
            .is_ok_and(|pipe| usage::descendants_of(self.outer.id()).iter().any(|process| process.awaits(&pipe)))
    }

    /// Joins the program to these streams until it ends.
    pub fn attach(
        &mut self,
        (input, output, errors): (impl Read + Send + 'static, impl Write + Send, impl Write + Send),
    ) -> Result<End> {
        let pipe = std::mem::replace(&mut self.input, File::create("/dev/null")?);
        rustix::io::ioctl_fionbio(&pipe, false)?;
        // It may wait for a key for ever, so it is never joined.
        thread::spawn(move || relay(input, pipe));
        let (from_output, from_log) = (self.output.take(), self.log_pipe.take());
        thread::scope(|scope| {
            scope.spawn(|| from_output.map(|pipe| relay(pipe, output)));
            scope.spawn(|| from_log.map(|pipe| relay(pipe, errors)));
            loop {
                if let Event::Ended(end) = self.next(Instant::now() + TEARDOWN)? {
                    return Ok(end);
                }
            }
        })
    }

    fn feed(&mut self) {
        match self.input.write(self.unsent.as_slices().0) {
            Ok(count) => drop(self.unsent.drain(..count)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            // The program has closed its input, which is its own affair.
            Err(_) => self.unsent.clear(),
        }
    }

    /// The next event, waiting no longer than `deadline`.
    pub fn next(&mut self, deadline: Instant) -> Result<Event> {
        loop {
            if let Some(line) = self.lines.pop_front() {
                return Ok(Event::Line(line));
            }
            if let (Some(end), None, None) = (&self.end, &self.output, &self.log_pipe) {
                return Ok(Event::Ended(end.clone()));
            }
            match deadline.checked_duration_since(Instant::now()) {
                Some(time) => self.pump(time)?,
                None => return Ok(Event::Silence),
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
    pub fn stop(&mut self) -> Result<End> {
        // This fails only if the init has gone already.
        let _ = self.control.get_ref().shutdown(Shutdown::Write);
        self.wait()
    }

    /// Waits for the end. Further lines go to the log.
    pub(super) fn wait(&mut self) -> Result<End> {
        let deadline = Instant::now() + TEARDOWN;
        loop {
            match self.next(deadline)? {
                Event::Line(line) => self.log.append((line + "\n").as_bytes()),
                Event::Ended(end) => return Ok(end),
                Event::Silence => bail!("a sandbox did not end within {} s", TEARDOWN.as_secs()),
            }
        }
    }

    /// Waits until some pipe is ready, and serves each that is.
    fn pump(&mut self, time: Duration) -> Result<()> {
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
            self.split(bytes);
        }
        if log {
            self.log.append(read(&mut self.log_pipe, &mut buffer)?);
        }
        if control {
            self.hear_init()?;
        }
        if input {
            self.feed();
        }
        Ok(())
    }

    /// Cuts output into lines. No bytes mean its end. A line that passes the limit loses the rest.
    fn split(&mut self, bytes: &[u8]) {
        let limit: usize = if self.launch.wiring == Wiring::Standard { 1 << 16 } else { 1 << 27 };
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

    fn hear_init(&mut self) -> Result<()> {
        loop {
            let mut line = String::new();
            self.control.read_line(&mut line)?;
            match serde_json::from_str(&line).ok().context("a sandbox was ended from outside joust")? {
                Report::Starved(time) => self.starved += Duration::from_millis(time),
                Report::Obeyed(outcome) => self.obeyed = Some(outcome),
                Report::Ended(end) => self.end = Some(end),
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

/// Reads once. At the pipe's end, closes it and gives no bytes.
fn read<'a>(pipe: &mut Option<File>, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    let count = pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(buffer))?;
    if count == 0 {
        *pipe = None;
    }
    Ok(&buffer[..count])
}

impl Drop for Cell {
    fn drop(&mut self) {
        // Nothing more can be done about a failure here: the init kills everything once its socket closes.
        let cpu = self.stop().map_or(0, |end| end.cpu_ms);
        usage::charge(Duration::from_millis(cpu));
        if !matches!(self.outer.wait_timeout(TEARDOWN), Ok(Some(_))) {
            let _ = self.outer.kill();
        }
    }
}
