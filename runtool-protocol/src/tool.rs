//! The tool's side of the dialogue.

use std::io::{BufRead, Write};
use std::str::FromStr;

use crate::message::{self, BENCHMARK, CLASSPATH, READY};
use crate::{Benchmark, Came, Error, Step, Task};

/// Speaks for a generator, usually on its standard input and output. Every message is flushed.
///
/// Call [`accept`](Self::accept), then [`prepared`](Self::prepared), then [`generated`](Self::generated) after each
/// task from [`next_task`](Self::next_task).
#[derive(Debug)]
pub struct Tool<R, W> {
    input: R,
    output: W,
    tasks: usize,
    taken: usize,
}

impl<R: BufRead, W: Write> Tool<R, W> {
    /// Reads the greeting.
    pub fn accept(input: R, output: W) -> Result<(Self, Benchmark), Error> {
        let mut tool = Self { input, output, tasks: 0, taken: 0 };
        let step = Step::Greeting;
        let first = tool.line(step, BENCHMARK)?;
        if first != BENCHMARK {
            return Err(Error::new(step, BENCHMARK, Came::Line(first)));
        }
        let sources = tool.line(step, "the source folder")?;
        let classes = tool.line(step, "the class folder")?;
        let entries = message::entry_count(step, &tool.line(step, &message::expected_entry_count())?)?;
        let classpath =
            (1..=entries).map(|n| tool.line(step, &format!("class path entry {n}"))).collect::<Result<_, _>>()?;
        let tasks = tool.number(step, "the number of classes")?;
        tool.tasks = tasks;
        Ok((tool, Benchmark { sources, classes, classpath, tasks }))
    }

    /// Ends preparation. `classpath` is what the generated tests need beside the subject and JUnit.
    pub fn prepared(&mut self, classpath: &[String]) -> Result<(), Error> {
        let count = classpath.len().to_string();
        message::entry_count(Step::ClasspathCount, &count)?;
        let reply = [CLASSPATH, &count].into_iter().chain(classpath.iter().map(String::as_str));
        let values = reply.filter(|_| !classpath.is_empty()).chain([READY]);
        self.send(Step::Preparation, values)
    }

    /// Waits for the next request, or returns `None` when all that were announced have come.
    pub fn next_task(&mut self) -> Result<Option<Task>, Error> {
        if self.taken == self.tasks {
            return Ok(None);
        }
        self.taken += 1;
        let step = Step::Request(self.taken);
        let budget = self.number(step, "the budget in seconds")?;
        Ok(Some(Task { budget, class: self.line(step, "a class name")? }))
    }

    /// Says that the tests for the last task are in `temp/testcases`.
    pub fn generated(&mut self) -> Result<(), Error> {
        self.send(Step::Generation(self.taken), [READY])
    }

    fn send<'a>(&mut self, step: Step, values: impl IntoIterator<Item = &'a str>) -> Result<(), Error> {
        let text = message::lines(step, values)?;
        let sent = self.output.write_all(text.as_bytes()).and_then(|()| self.output.flush());
        sent.map_err(|error| Error::new(step, "the harness to listen", Came::Failure(error.to_string())))
    }

    fn line(&mut self, step: Step, expected: &str) -> Result<String, Error> {
        let mut line = String::new();
        match self.input.read_line(&mut line) {
            Ok(0) => Err(Error::new(step, expected, Came::End)),
            Ok(_) => Ok(message::trim(&line).to_owned()),
            Err(error) => Err(Error::new(step, expected, Came::Failure(error.to_string()))),
        }
    }

    fn number<N: FromStr>(&mut self, step: Step, expected: &str) -> Result<N, Error> {
        let line = self.line(step, expected)?;
        line.trim_start().parse().map_err(|_| Error::new(step, expected, Came::Line(line.clone())))
    }
}
