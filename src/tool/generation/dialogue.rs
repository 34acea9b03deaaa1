//! Holds the runtool dialogue with a running tool, and keeps the time.

use std::time::{Duration, Instant};

use anyhow::Result;
use runtool_protocol::{Benchmark, Came, Harness, Heard, Step, Task};
use serde::{Deserialize, Serialize};

use super::tool_sandbox::TaskStart;
use crate::sandbox::{ProcessEvent, SandboxProcess};
use crate::util::units::millis;

/// How long a watched tool may sit waiting for input, when it is its turn to speak.
const STALL: Duration = Duration::from_secs(3);
/// How long a watched tool gets to exit, once its input has been closed.
const EXIT_TIME: Duration = Duration::from_secs(5);
const MAX_TRACED: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GenerationOutcome {
    /// It said `READY`, in time or late.
    Ready,
    /// It ended while generating.
    Ended,
    /// It was killed at twice the budget.
    Killed,
    /// It never gave its first `READY`.
    Unprepared,
    /// It exceeded the memory limit, in either phase.
    OutOfMemory,
    /// It was ended for the files that it wrote.
    OutOfDisk,
}

impl std::fmt::Display for GenerationOutcome {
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
pub struct GenerationRequest<'a> {
    pub classes: &'a [&'a str],
    pub budget: u64,
    pub run: u32,
    pub wait: ToolWaitPolicy,
}

/// How long joust waits for a tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ToolWaitPolicy {
    /// Up to the limit for preparation, and then up to twice the budget.
    AsInContest,
    /// As in a contest, but a tool that has stalled is not waited for.
    UntilStalled,
    /// Likewise, and at the end it is left to exit by itself.
    UntilExit,
}

/// What only `joust check` asks about.
#[derive(Default)]
pub struct DialogueObservations {
    pub trace: Vec<TraceLine>,
    /// It gave its first `READY`.
    pub prepared: bool,
    /// It waited for input when `READY` was due.
    pub stalled: bool,
    /// Where the dialogue stood when its time ran out, or it stalled.
    pub silent_at: Option<Step>,
    /// `READY` came only when its input was closed.
    pub unflushed: bool,
}

#[derive(Serialize)]
pub struct TraceLine {
    /// From the tool's start.
    pub ms: u64,
    pub from: &'static str,
    pub line: String,
}

pub struct DialogueResult {
    pub outcome: GenerationOutcome,
    pub problem: Option<String>,
    pub warnings: Vec<String>,
    pub preparation: Duration,
    /// For the last class that was asked for.
    pub generation: Duration,
    pub classpath: Vec<String>,
    pub observed: DialogueObservations,
}

/// Returns as soon as the outcome is known. The caller stops the tool.
pub fn hold(
    process: &mut SandboxProcess,
    benchmark: &Benchmark,
    request: &GenerationRequest,
    preparation_limit: Duration,
    start_task: TaskStart,
) -> Result<DialogueResult> {
    let (harness, greeting) = Harness::open(&Benchmark { tasks: request.classes.len(), ..benchmark.clone() })?;
    let watched = request.wait != ToolWaitPolicy::AsInContest;
    let mut dialogue = Dialogue {
        process,
        harness,
        noise: 0,
        watched,
        began: Instant::now(),
        observed: DialogueObservations::default(),
    };
    let (preparation, prepared) = dialogue.exchange(&greeting, preparation_limit)?;
    dialogue.observed.prepared = prepared.is_ok();
    let (mut generation, mut reply) =
        (Duration::ZERO, prepared.map_err(|(_, problem)| (GenerationOutcome::Unprepared, problem)));
    for class in request.classes {
        if reply.is_ok() {
            let task = Task { budget: request.budget, class: (*class).to_owned() };
            start_task(&task, dialogue.harness.classpath())?;
            let message = dialogue.harness.request(&task)?;
            (generation, reply) = dialogue.exchange(&message, Duration::from_secs(2 * request.budget))?;
        }
    }
    if dialogue.observed.stalled || request.wait == ToolWaitPolicy::UntilExit {
        dialogue.close_input()?;
    }
    let noise = format!(
        "{} line(s) on stdout were not part of the protocol, and went to the log; log to stderr",
        dialogue.noise
    );
    let (outcome, problem) =
        reply.map_or_else(|(outcome, problem)| (outcome, Some(problem)), |()| (GenerationOutcome::Ready, None));
    Ok(DialogueResult {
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
    process: &'a mut SandboxProcess,
    harness: Harness,
    noise: usize,
    watched: bool,
    began: Instant,
    observed: DialogueObservations,
}

/// `READY`, or what came instead.
type DialogueReply = Result<(), (GenerationOutcome, String)>;

impl Dialogue<'_> {
    /// Sends a message and awaits `READY`. The time is exactly `limit` if that is reached.
    fn exchange(&mut self, message: &str, limit: Duration) -> Result<(Duration, DialogueReply)> {
        let start = Instant::now();
        self.process.send(message);
        message.lines().for_each(|line| self.trace("joust", line));
        let reply = loop {
            match self.next(start + limit)? {
                ProcessEvent::Line(line) => match self.harness.hear(&line) {
                    Ok(Heard::Prepared | Heard::Generated) => break Ok(()),
                    Ok(Heard::Classpath) => {}
                    Ok(_) => {
                        self.noise += 1;
                        self.process.log.append(format!("[stdout] {line}\n").as_bytes());
                    }
                    Err(breach) => break Err((GenerationOutcome::Ended, breach.to_string())),
                },
                ProcessEvent::Silence => {
                    let breach = self.harness.interrupted(Came::Silence);
                    self.observed.silent_at = Some(breach.step);
                    break Err((GenerationOutcome::Killed, breach.to_string()));
                }
                ProcessEvent::Ended(end) => {
                    break Err((
                        GenerationOutcome::Ended,
                        format!("{}; the tool {}", self.harness.interrupted(Came::End), end.cause),
                    ));
                }
            }
        };
        Ok((start.elapsed().min(limit), reply))
    }

    fn next(&mut self, deadline: Instant) -> Result<ProcessEvent> {
        if !self.watched {
            return self.process.next(deadline);
        }
        loop {
            let (cpu, until) = (self.process.cpu(), deadline.min(Instant::now() + STALL));
            let event = self.process.next(until)?;
            match &event {
                ProcessEvent::Line(line) => self.trace("tool", line),
                ProcessEvent::Ended(end) => self.trace("tool", &format!("({})", end.cause)),
                ProcessEvent::Silence => {
                    // An idle JVM still uses a little.
                    self.observed.stalled =
                        self.process.cpu().saturating_sub(cpu) < STALL / 50 && self.process.awaits_input();
                    if !self.observed.stalled && until < deadline {
                        continue;
                    }
                }
            }
            return Ok(event);
        }
    }

    /// Closes the tool's input, and reads its output to the end.
    fn close_input(&mut self) -> Result<()> {
        self.process.close_input()?;
        self.trace("joust", "(end of input)");
        let deadline = Instant::now() + EXIT_TIME;
        while let ProcessEvent::Line(line) = self.process.next(deadline)? {
            self.trace("tool", &line);
            self.observed.unflushed |= self.observed.stalled && line.trim_end().ends_with("READY");
        }
        Ok(())
    }

    fn trace(&mut self, from: &'static str, line: &str) {
        if self.watched && self.observed.trace.len() < MAX_TRACED {
            self.observed.trace.push(TraceLine {
                ms: millis(self.began.elapsed()),
                from,
                line: line.chars().take(200).collect(),
            });
        }
    }
}
