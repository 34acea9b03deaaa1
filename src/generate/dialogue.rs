//! Holds the runtool dialogue with a running tool, and keeps the time.

use std::time::{Duration, Instant};

use anyhow::Result;
use runtool_protocol::{Benchmark, Came, Harness, Heard, Task};
use serde::{Deserialize, Serialize};

use crate::process::{Cell, Event};
use crate::units::millis;

/// How long a watched tool may sit waiting for input, when it is its turn to speak.
const STALL: Duration = Duration::from_secs(3);
/// How long it gets to end, once its input has.
const PARTING: Duration = Duration::from_secs(5);
const MAX_TRACED: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It said `READY`, in time or late.
    Ready,
    /// It ended while generating.
    Ended,
    /// It was killed at twice the budget.
    Killed,
    /// It never gave its first `READY`.
    Unprepared,
    /// It passed the memory limit, in either phase.
    OutOfMemory,
    /// It was ended for the files that it wrote.
    OutOfDisk,
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Ready => "ready",
            Self::Ended => "ended while generating",
            Self::Killed => "killed at twice the budget",
            Self::Unprepared => "without a first READY",
            Self::OutOfMemory => "out of memory",
            Self::OutOfDisk => "out of disk",
        })
    }
}

/// What is asked of a tool.
pub struct Errand<'a> {
    pub classes: &'a [&'a str],
    pub budget: u64,
    pub run: u32,
    pub manner: Manner,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Contest,
    /// As in a contest, but a tool that has stalled is not waited for.
    Watched,
    /// Likewise, and at the end it is left to exit by itself.
    Parting,
}

/// What only `joust check` asks about.
#[derive(Default)]
pub struct Observed {
    pub trace: Vec<Traced>,
    /// It gave its first `READY`.
    pub prepared: bool,
    /// It waited for input when `READY` was due.
    pub stalled: bool,
    /// `READY` came only when its input was closed.
    pub unflushed: bool,
}

#[derive(Serialize)]
pub struct Traced {
    /// From the tool's start.
    pub ms: u64,
    pub from: &'static str,
    pub line: String,
}

pub struct Talk {
    pub outcome: Outcome,
    pub problem: Option<String>,
    pub warnings: Vec<String>,
    pub preparation: Duration,
    /// For the last class that was asked for.
    pub generation: Duration,
    pub classpath: Vec<String>,
    pub observed: Observed,
}

/// Returns as soon as the outcome is known. The caller stops the tool.
pub fn hold(cell: &mut Cell, benchmark: &Benchmark, errand: &Errand, preparation_limit: Duration) -> Result<Talk> {
    let (harness, greeting) = Harness::open(&Benchmark { tasks: errand.classes.len(), ..benchmark.clone() })?;
    let watched = errand.manner != Manner::Contest;
    let mut dialogue =
        Dialogue { cell, harness, noise: 0, watched, began: Instant::now(), observed: Observed::default() };
    let (preparation, prepared) = dialogue.exchange(&greeting, preparation_limit)?;
    dialogue.observed.prepared = prepared.is_ok();
    let (mut generation, mut reply) = (Duration::ZERO, prepared.map_err(|(_, problem)| (Outcome::Unprepared, problem)));
    for class in errand.classes {
        if reply.is_ok() {
            let request = dialogue.harness.request(&Task { budget: errand.budget, class: (*class).to_owned() })?;
            (generation, reply) = dialogue.exchange(&request, Duration::from_secs(2 * errand.budget))?;
        }
    }
    if dialogue.observed.stalled || errand.manner == Manner::Parting {
        dialogue.part()?;
    }
    let noise = format!(
        "{} line(s) on stdout were not part of the protocol, and went to the log; log to stderr",
        dialogue.noise
    );
    let (outcome, problem) =
        reply.map_or_else(|(outcome, problem)| (outcome, Some(problem)), |()| (Outcome::Ready, None));
    Ok(Talk {
        outcome,
        problem,
        warnings: if dialogue.noise > 0 { vec![noise] } else { Vec::new() },
        preparation,
        generation,
        classpath: dialogue.harness.classpath().to_vec(),
        observed: dialogue.observed,
    })
}

struct Dialogue<'a> {
    cell: &'a mut Cell,
    harness: Harness,
    noise: usize,
    watched: bool,
    began: Instant,
    observed: Observed,
}

/// `READY`, or what came instead.
type Reply = Result<(), (Outcome, String)>;

impl Dialogue<'_> {
    /// Sends a message and awaits `READY`. The time is exactly `limit` if that is reached.
    fn exchange(&mut self, message: &str, limit: Duration) -> Result<(Duration, Reply)> {
        let start = Instant::now();
        self.cell.send(message);
        message.lines().for_each(|line| self.trace("joust", line));
        let reply = loop {
            match self.next(start + limit)? {
                Event::Line(line) => match self.harness.hear(&line) {
                    Ok(Heard::Prepared | Heard::Generated) => break Ok(()),
                    Ok(Heard::Classpath) => {}
                    Ok(_) => {
                        self.noise += 1;
                        self.cell.log.append(format!("[stdout] {line}\n").as_bytes());
                    }
                    Err(breach) => break Err((Outcome::Ended, breach.to_string())),
                },
                Event::Silence => break Err((Outcome::Killed, self.harness.interrupted(Came::Silence).to_string())),
                Event::Ended(end) => {
                    break Err((
                        Outcome::Ended,
                        format!("{}; the tool {}", self.harness.interrupted(Came::End), end.cause),
                    ));
                }
            }
        };
        Ok((start.elapsed().min(limit), reply))
    }

    fn next(&mut self, deadline: Instant) -> Result<Event> {
        if !self.watched {
            return self.cell.next(deadline);
        }
        loop {
            let (cpu, until) = (self.cell.cpu(), deadline.min(Instant::now() + STALL));
            let event = self.cell.next(until)?;
            match &event {
                Event::Line(line) => self.trace("tool", line),
                Event::Ended(end) => self.trace("tool", &format!("({})", end.cause)),
                Event::Silence => {
                    // An idle JVM still uses a little.
                    self.observed.stalled =
                        self.cell.cpu().saturating_sub(cpu) < STALL / 50 && self.cell.awaits_input();
                    if !self.observed.stalled && until < deadline {
                        continue;
                    }
                }
            }
            return Ok(event);
        }
    }

    /// Ends the tool's input, and hears it out.
    fn part(&mut self) -> Result<()> {
        self.cell.close_input()?;
        self.trace("joust", "(end of input)");
        let deadline = Instant::now() + PARTING;
        while let Event::Line(line) = self.cell.next(deadline)? {
            self.trace("tool", &line);
            self.observed.unflushed |= self.observed.stalled && line.trim_end().ends_with("READY");
        }
        Ok(())
    }

    fn trace(&mut self, from: &'static str, line: &str) {
        if self.watched && self.observed.trace.len() < MAX_TRACED {
            self.observed.trace.push(Traced {
                ms: millis(self.began.elapsed()),
                from,
                line: line.chars().take(200).collect(),
            });
        }
    }
}
