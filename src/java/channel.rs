//! A sandboxed JVM of joust's, and the line to it. `joust.wire.Channel` is the other end.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;

use crate::process::{Cell, End, Event, Limits, Order, Wiring};

/// How long a JVM may take to start.
pub const STARTUP: Duration = Duration::from_secs(120);

pub enum Heard<T> {
    Said(T),
    /// Nothing, in the time allowed.
    Silence,
    Ended(End),
}

/// What every JVM of joust's is started with.
pub fn options(limits: &Limits) -> Vec<String> {
    let fixed = [
        // These JVMs live for seconds: the optimising compiler would cost more than it gains.
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "-Dfile.encoding=UTF-8",
        "-Duser.language=en",
        "-Duser.country=US",
        "-Djava.awt.headless=true",
    ];
    // A JVM would size itself by the host's memory.
    fixed.into_iter().map(str::to_owned).chain([format!("-XX:MaxRAM={}", limits.memory.0)]).collect()
}

pub struct Channel {
    cell: Cell,
    token: String,
}

impl Channel {
    pub fn open(mut cell: Cell, command: Vec<String>, environment: Vec<(String, String)>) -> Result<Self> {
        let mut random = [0; 8];
        rustix::rand::getrandom(&mut random, rustix::rand::GetRandomFlags::empty())?;
        let token = hex::encode(random);
        cell.launch(command, environment, Wiring::Private)?;
        cell.send(&format!("{token}\n"));
        Ok(Self { cell, token })
    }

    /// Sends a command. No word may hold a tab or a line end.
    pub fn send<S: AsRef<str>>(&mut self, words: impl IntoIterator<Item = S>) {
        let words: Vec<S> = words.into_iter().collect();
        self.cell.send(&(words.iter().map(S::as_ref).collect::<Vec<_>>().join("\t") + "\n"));
    }

    /// Waits for an event. Time in which other work kept the JVM off its core does not count towards `limit`.
    pub fn hear<T: DeserializeOwned>(&mut self, limit: Duration) -> Result<Heard<T>> {
        let (start, starved) = (Instant::now(), self.cell.starved());
        loop {
            let deadline = |cell: &Cell| start + limit + (cell.starved() - starved);
            match self.cell.next(deadline(&self.cell))? {
                Event::Line(line) => {
                    // A process that was killed as it wrote may have left the start of another event.
                    if let Some((_, event)) = line.rsplit_once(&self.token) {
                        return Ok(Heard::Said(serde_json::from_str(event).context("a JVM sent a damaged event")?));
                    }
                }
                Event::Silence if Instant::now() < deadline(&self.cell) => {}
                Event::Silence => return Ok(Heard::Silence),
                Event::Ended(end) => return Ok(Heard::Ended(end)),
            }
        }
    }

    /// Lets events gather for a moment. Waking for each would take the core from the JVM twice a test.
    pub fn linger(&self) {
        if !self.cell.has_line() {
            thread::sleep(Duration::from_millis(2));
        }
    }

    /// Has the sandbox's init carry out an order. The inner error says why it could not.
    pub fn order(&mut self, order: Order) -> Result<Result<(), String>> {
        self.cell.order(order)
    }

    /// Says that no more commands will come, which ends the JVM once it has done the others.
    pub fn hang_up(&mut self) -> Result<()> {
        self.cell.close_input()
    }

    /// The CPU time that the JVM has used so far.
    pub fn cpu(&self) -> Duration {
        self.cell.cpu()
    }

    pub fn stop(&mut self) -> Result<()> {
        self.cell.stop().map(drop)
    }

    /// The error for a JVM that ended, or fell silent, when only joust's own code had run in it.
    pub fn failure(&self, what: &str, end: Option<&End>) -> anyhow::Error {
        let how = end.map_or("did not answer in time".to_owned(), |end| end.cause.to_string());
        anyhow!("{what} {how}\n{}", self.cell.log.excerpt())
    }
}
