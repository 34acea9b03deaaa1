//! The private line to a program of joust's own that runs in a sandbox, such as the test runner.
//!
//! A request is one line: JSON, or tab-separated `name=value` fields, which need no parser beside the tests. A reply is
//! one line of JSON behind a random token, so that a test's stray output is never taken for one.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::process::{ProcessEvent, SandboxProcess};
use super::protocol::{ProcessEnd, SnapshotOrder, StreamWiring};

/// How long a program may take to start.
pub const STARTUP: Duration = Duration::from_secs(120);

pub enum Received<T> {
    Message(T),
    /// Nothing, in the time allowed.
    Silence,
    Ended(ProcessEnd),
}

pub struct Channel {
    pub(super) process: SandboxProcess,
    token: String,
}

impl Channel {
    pub fn open(mut process: SandboxProcess, command: Vec<String>, environment: Vec<(String, String)>) -> Result<Self> {
        let mut random = [0; 8];
        rustix::rand::getrandom(&mut random, rustix::rand::GetRandomFlags::empty())?;
        let token = hex::encode(random);
        process.launch(command, environment, StreamWiring::Private)?;
        process.send(&format!("{token}\n"));
        Ok(Self { process, token })
    }

    /// A request is a struct of texts, numbers and lists of those.
    pub fn send(&mut self, request: &impl Serialize) {
        self.process.send(&request_line(request));
    }

    /// For a program whose language has a JSON parser of its own.
    pub fn send_json(&mut self, request: &impl Serialize) {
        self.process.send(&format!("{}\n", serde_json::json!(request)));
    }

    /// Waits for a reply. Time in which other work kept the program off its core does not count towards `limit`.
    pub fn receive<T: DeserializeOwned>(&mut self, limit: Duration) -> Result<Received<T>> {
        let (start, starved) = (Instant::now(), self.process.starved());
        loop {
            let deadline = |process: &SandboxProcess| start + limit + (process.starved() - starved);
            match self.process.next(deadline(&self.process))? {
                ProcessEvent::Line(line) => {
                    // A process that was killed as it wrote may have left the start of another event.
                    if let Some((_, event)) = line.rsplit_once(&self.token) {
                        return Ok(Received::Message(
                            serde_json::from_str(event).context("a reply from the sandbox is damaged")?,
                        ));
                    }
                }
                ProcessEvent::Silence if Instant::now() < deadline(&self.process) => {}
                ProcessEvent::Silence => return Ok(Received::Silence),
                ProcessEvent::Ended(end) => return Ok(Received::Ended(end)),
            }
        }
    }

    /// Sleeps for a moment if no reply is in hand. Waking for each would take the core from the program twice a test.
    pub fn let_replies_gather(&self) {
        if !self.process.has_line() {
            thread::sleep(Duration::from_millis(2));
        }
    }

    /// Has the sandbox's init carry out an order. The inner error says why it could not.
    pub fn order(&mut self, order: SnapshotOrder) -> Result<Result<(), String>> {
        self.process.order(order)
    }

    /// Says that no more requests will come, which ends the program once it has done the others.
    pub fn close(&mut self) -> Result<()> {
        self.process.close_input()
    }

    /// The CPU time that the program has used so far.
    pub fn cpu(&self) -> Duration {
        self.process.cpu()
    }

    pub fn stop(&mut self) -> Result<()> {
        self.process.stop().map(drop)
    }

    /// The error for a program that ended, or fell silent, when only joust's own code had run in it.
    pub fn failure(&self, what: &str, end: Option<&ProcessEnd>) -> anyhow::Error {
        let how = end.map_or("did not answer in time".to_owned(), |end| end.cause.to_string());
        anyhow!("{what} {how}\n{}", self.process.log.excerpt())
    }
}

/// A list becomes one field for each item, all of one name.
fn request_line(request: &impl Serialize) -> String {
    let Ok(Value::Object(fields)) = serde_json::to_value(request) else { unreachable!("a request is a struct") };
    let mut parts = Vec::new();
    for (name, value) in &fields {
        for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            let text = item.as_str().map_or_else(|| item.to_string(), str::to_owned);
            let escaped = text.replace('\\', r"\\").replace('\t', r"\t").replace('\n', r"\n").replace('\r', r"\r");
            parts.push(format!("{name}={escaped}"));
        }
    }
    parts.join("\t") + "\n"
}

#[test]
fn a_request_is_one_line_whatever_its_texts_hold() {
    let request = serde_json::json!({"empty": [], "limit": 7, "paths": ["a=b", "c\td\\n\r\n"], "verb": "plan"});
    assert_eq!(request_line(&request), "limit=7\tpaths=a=b\tpaths=c\\td\\\\n\\r\\n\tverb=plan\n");
}
