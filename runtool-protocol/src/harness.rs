//! The harness's side of the dialogue.

use crate::message::{self, BENCHMARK, CLASSPATH, READY};
use crate::{Benchmark, Came, Error, Step, Task};

/// The meaning of one line from the tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Heard {
    /// A part of the `CLASSPATH` reply.
    Classpath,
    /// The first `READY`: the tool awaits a request.
    Prepared,
    /// A later `READY`: the tests are written.
    Generated,
    /// No part of the protocol. It belongs in the log.
    Noise,
}

/// Follows a tool through the dialogue. The caller moves the text and keeps the time.
#[derive(Debug)]
pub struct Harness {
    step: Step,
    tasks: usize,
    announced: usize,
    classpath: Vec<String>,
}

impl Harness {
    /// Begins a dialogue, and returns the greeting to send.
    pub fn open(benchmark: &Benchmark) -> Result<(Self, String), Error> {
        let (entries, tasks) = (benchmark.classpath.len().to_string(), benchmark.tasks.to_string());
        message::entry_count(Step::Greeting, &entries)?;
        let head = [BENCHMARK, &benchmark.sources, &benchmark.classes, &entries];
        let values = head.into_iter().chain(benchmark.classpath.iter().map(String::as_str)).chain([tasks.as_str()]);
        let greeting = message::lines(Step::Greeting, values)?;
        Ok((Self { step: Step::Preparation, tasks: benchmark.tasks, announced: 0, classpath: Vec::new() }, greeting))
    }

    /// Takes the tool's next line.
    pub fn hear(&mut self, line: &str) -> Result<Heard, Error> {
        let line = message::trim(line);
        let (step, heard) = match (self.step, line) {
            (Step::Preparation, READY) => (self.before_task(1), Heard::Prepared),
            (Step::Preparation, CLASSPATH) if self.announced == 0 => (Step::ClasspathCount, Heard::Classpath),
            (Step::ClasspathCount, _) => {
                self.announced = message::entry_count(self.step, line)?;
                (self.after_entry(), Heard::Classpath)
            }
            (Step::ClasspathEntry(_), READY) | (Step::Preparation, CLASSPATH) => {
                return Err(self.interrupted(Came::Line(line.to_owned())));
            }
            (Step::ClasspathEntry(_), _) => {
                self.classpath.push(line.to_owned());
                (self.after_entry(), Heard::Classpath)
            }
            (Step::Generation(done), READY) => (self.before_task(done + 1), Heard::Generated),
            (step, _) => (step, Heard::Noise),
        };
        self.step = step;
        Ok(heard)
    }

    /// Returns the text that asks for the next class. Generation time starts when it is sent.
    pub fn request(&mut self, task: &Task) -> Result<String, Error> {
        let Step::Request(number) = self.step else {
            return Err(self.interrupted(Came::Line(task.class.clone())));
        };
        let text = message::lines(self.step, [task.budget.to_string().as_str(), &task.class])?;
        self.step = Step::Generation(number);
        Ok(text)
    }

    /// The error for something that came in place of the message now due, such as the tool's exit.
    pub fn interrupted(&self, came: Came) -> Error {
        let expected = match self.step {
            Step::Preparation if self.announced == 0 => format!("{CLASSPATH} or {READY}"),
            Step::Preparation | Step::Generation(_) => READY.to_owned(),
            Step::ClasspathCount => message::expected_entry_count(),
            Step::ClasspathEntry(_) => format!("a path, one of the {} announced", self.announced),
            Step::Greeting | Step::Request(_) => "the harness's message".to_owned(),
            Step::Finished => "nothing more".to_owned(),
        };
        Error::new(self.step, expected, came)
    }

    /// Where the dialogue stands.
    pub fn step(&self) -> Step {
        self.step
    }

    /// The entries that the tool has named for its tests, as it wrote them.
    pub fn classpath(&self) -> &[String] {
        &self.classpath
    }

    fn before_task(&self, number: usize) -> Step {
        if number <= self.tasks { Step::Request(number) } else { Step::Finished }
    }

    fn after_entry(&self) -> Step {
        let received = self.classpath.len();
        if received < self.announced { Step::ClasspathEntry(received + 1) } else { Step::Preparation }
    }
}
