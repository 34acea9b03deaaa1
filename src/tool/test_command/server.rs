//! joust's side of `joust-test`, for one tool's sandbox.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use anyhow::Result;
use rustix::net::{RecvFlags, Shutdown};
use serde::Serialize;

use super::files;
use super::summary::TestSummary;
use crate::assess::{AssessmentTooLong, run_once};
use crate::language::{ClasspathEntry, ReadySubject, Submission, SuiteOrigin, Workbench};
use crate::sandbox::{Host, shell_words};
use crate::tool::classpath::ClasspathRoots;
use crate::tool::folder::TESTS;
use crate::tool::frozen::FrozenTool;

/// How long a caller may be silent.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct TestServer<'a> {
    pub host: &'a Host,
    pub tool: &'a FrozenTool,
    pub subject: &'a dyn ReadySubject,
    pub listener: TcpListener,
    /// Without the sandbox, other users can reach the port too.
    pub token: String,
    /// The tool's folder inside.
    pub home: String,
    /// It is set when the tool's time starts. Before that, nothing is run.
    pub task: OnceLock<ToolTask>,
}

pub struct ToolTask {
    /// When the tool was launched.
    pub started: SystemTime,
    /// Its reply to `CLASSPATH`.
    pub classpath: Vec<String>,
}

impl TestServer<'_> {
    /// The command itself. `program` is joust's own, inside.
    pub fn script(&self, program: &str) -> Result<String> {
        let address = self.listener.local_addr()?.to_string();
        Ok(format!("#!/bin/sh\nexec {}\n", shell_words([program, "try-tests", &address, &self.token, &self.home])))
    }

    /// Answers one call after the other, until `run_tool` returns. That must have stopped the tool.
    pub fn serve_during<T>(&self, run_tool: impl FnOnce() -> Result<T>) -> Result<T> {
        thread::scope(|scope| {
            let serving = scope.spawn(|| self.serve());
            let outcome = {
                let _closing = ClosedOnDrop(&self.listener);
                run_tool()
            };
            serving.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(outcome)
        })
    }

    /// An error is the harness's, and voids the trial.
    fn serve(&self) -> Result<()> {
        let (_closing, mut bench) = (ClosedOnDrop(&self.listener), None);
        while let Ok((socket, _)) = self.listener.accept() {
            let mut input = BufReader::new(&socket);
            let Some(task) = self.greet(&mut input).ok().flatten() else {
                continue;
            };
            let taken = self.host.cache.scratch()?;
            let summary = match files::receive(input, &taken.path().join("home"), self.host.limits()) {
                Err(error) => TestSummary::failure(format!("joust cannot take the tool's files: {error:#}")),
                Ok(()) if has_gone(&socket) => continue,
                Ok(()) => {
                    let bench = match &bench {
                        Some(bench) => bench,
                        None => bench.insert(Workbench::new(self.host)?),
                    };
                    let tried = self.try_tests(bench, task, taken.path(), &socket);
                    tried.or_else(|error| {
                        error.downcast().map(|it: AssessmentTooLong| TestSummary::failure(it.to_string()))
                    })?
                }
            };
            // A caller that has gone needs no answer.
            let _ = reply(&socket, &summary);
        }
        Ok(())
    }

    /// `None` if the caller is not to be served.
    fn greet(&self, input: &mut BufReader<&TcpStream>) -> io::Result<Option<&ToolTask>> {
        let (socket, mut given) = (*input.get_ref(), String::new());
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        input.take(100).read_line(&mut given)?;
        let task = self.task.get().filter(|_| given.trim_end() == self.token);
        task.map(|task| reply(socket, &task.started).map(|()| task)).transpose()
    }

    /// `taken` has the tool's files, in `home`.
    fn try_tests(&self, bench: &Workbench, task: &ToolTask, taken: &Path, caller: &TcpStream) -> Result<TestSummary> {
        let (cache, subject, [left, suite]) =
            (&self.host.cache, self.subject, ["home", "tests"].map(|it| taken.join(it)));
        if !left.join(TESTS).is_dir() {
            return Ok(TestSummary::failure(format!("{}/{TESTS} is no folder; put the tests there", self.home)));
        }
        fs::rename(left.join(TESTS), &suite)?;
        let (layers, mounts) = (vec![self.tool.folder(cache, &**subject)?, left], self.tool.unpacked_mounts(cache)?);
        let submission = Submission {
            tool: self.tool.user(),
            suite,
            origin: SuiteOrigin::Tool,
            deleted: &[],
            classpath: &self.classpath(task, &layers, &mounts),
            parts: &self.tool.parts,
            placeholders: Default::default(),
            existing: None,
            layers,
            mounts,
        };
        subject.without_unused_files(self.host, &submission, |submission| {
            let mut driver = subject.open_suite(bench, submission)?;
            let run = run_once(&mut *driver, || has_gone(caller))?;
            let unbroken = run.unbroken();
            let coverage =
                (!unbroken.is_empty() && !has_gone(caller)).then(|| driver.coverage(&unbroken)).transpose()?;
            Ok(TestSummary::of(subject.language(), &run, coverage.map(|it| it.lines).as_deref()))
        })
    }

    fn classpath(&self, task: &ToolTask, layers: &[PathBuf], mounts: &[(PathBuf, String)]) -> Vec<ClasspathEntry> {
        let mut all = Vec::new();
        for written in task.classpath.iter().flat_map(|line| line.split(':')) {
            for folder in layers {
                let roots = ClasspathRoots { home: &self.home, folder, subject: &[], mounts };
                let new = Vec::from_iter(roots.resolve(&[written.into()]).0.into_iter().filter(|it| !all.contains(it)));
                all.extend(new);
            }
        }
        all.into_iter().chain(self.tool.parts.classpath().iter().cloned().map(ClasspathEntry::Tool)).collect()
    }
}

/// Ends a wait for the next call, and refuses later ones.
struct ClosedOnDrop<'a>(&'a TcpListener);

impl Drop for ClosedOnDrop<'_> {
    fn drop(&mut self) {
        // This fails only if it is closed already.
        let _ = rustix::net::shutdown(self.0, Shutdown::Read);
    }
}

fn reply(mut socket: &TcpStream, value: &impl Serialize) -> io::Result<()> {
    socket.write_all((serde_json::to_string(value)? + "\n").as_bytes())
}

/// It first passes over the padding that ends a tar stream.
fn has_gone(caller: &TcpStream) -> bool {
    let read = || rustix::net::recv(caller, &mut [0; 4096], RecvFlags::DONTWAIT).map(|(_, count)| count);
    !matches!(read().and_then(|count| if count == 0 { Ok(0) } else { read() }), Ok(1..) | Err(rustix::io::Errno::AGAIN))
}
