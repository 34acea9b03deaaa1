//! Holds the runtool dialogue with a running tool, and keeps the time.

use std::time::{Duration, Instant};

use anyhow::Result;
use runtool_protocol::{Benchmark, Came, Harness, Heard, Task};
use serde::{Deserialize, Serialize};

use crate::process::{Cell, Event};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
}

pub struct Talk {
    pub outcome: Outcome,
    pub problem: Option<String>,
    pub warnings: Vec<String>,
    pub preparation: Duration,
    pub generation: Duration,
    pub classpath: Vec<String>,
}

/// Returns as soon as the outcome is known. The caller stops the tool.
pub fn hold(cell: &mut Cell, benchmark: &Benchmark, task: &Task, preparation_limit: Duration) -> Result<Talk> {
    let (harness, greeting) = Harness::open(benchmark)?;
    let mut dialogue = Dialogue { cell, harness, noise: 0 };
    let (preparation, prepared) = dialogue.exchange(&greeting, preparation_limit)?;
    let (generation, outcome, problem) = match prepared {
        Err((_, problem)) => (Duration::ZERO, Outcome::Unprepared, Some(problem)),
        Ok(()) => {
            let request = dialogue.harness.request(task)?;
            match dialogue.exchange(&request, Duration::from_secs(2 * task.budget))? {
                (time, Ok(())) => (time, Outcome::Ready, None),
                (time, Err((outcome, problem))) => (time, outcome, Some(problem)),
            }
        }
    };
    let noise = format!(
        "{} line(s) on stdout were not part of the protocol, and went to the log; log to stderr",
        dialogue.noise
    );
    let warnings = if dialogue.noise > 0 { vec![noise] } else { Vec::new() };
    Ok(Talk { outcome, problem, warnings, preparation, generation, classpath: dialogue.harness.classpath().to_vec() })
}

struct Dialogue<'a> {
    cell: &'a mut Cell,
    harness: Harness,
    noise: usize,
}

/// `READY`, or what came instead.
type Reply = Result<(), (Outcome, String)>;

impl Dialogue<'_> {
    /// Sends a message and awaits `READY`. The time is exactly `limit` if that is reached.
    fn exchange(&mut self, message: &str, limit: Duration) -> Result<(Duration, Reply)> {
        let start = Instant::now();
        self.cell.send(message);
        let reply = loop {
            match self.cell.next(start + limit)? {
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
}
