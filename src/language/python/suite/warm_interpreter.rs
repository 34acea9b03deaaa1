//! Starts interpreters that have imported pytest, and gives a run a copy of one.

use std::path::Path;

use anyhow::Result;

use super::wire::{RunnerEvent, RunnerMode};
use super::workspace::{InterpreterSetup, ModuleWorkspace};
use crate::sandbox::channel::{self, Received};
use crate::sandbox::{FrozenProcess, RunnerProcess, Stage};
use crate::util::files;

impl ModuleWorkspace<'_> {
    /// A warm interpreter starts in an empty home, so that may have no part in its start.
    pub fn allow_warm_runs(&self) -> Result<()> {
        let (subject, submission) = (&self.subject.frozen, self.submission);
        if subject.world.may_configure_start() {
            return Ok(());
        }
        self.warm.allow(|| Ok(files::fingerprint(&(subject, submission.tool, &self.libraries, &submission.mounts))))
    }

    /// Like [`Self::start`]. `None` if a new interpreter is needed. Each hash seed has a warm one of its own.
    pub fn start_warm(&self, setup: &InterpreterSetup) -> Result<Option<RunnerProcess>> {
        let version = setup.version.unwrap_or(&self.subject.fixed);
        if setup.mutant.is_some() || version.requirements != self.subject.fixed.requirements {
            return Ok(None);
        }
        let mut sandbox = self.sandbox(version, setup.hash_seed)?;
        let (request, root) = (self.request(setup, &mut sandbox), &sandbox.root);
        let prepare = |stage: &mut Stage, home: &Path| {
            stage.show(root, &version.root)?;
            stage.unshare(root, &self.subject.frozen.file)?;
            self.home.copy_to(home, &version.root, Path::new(root))
        };
        let start = |stage: &mut Stage| self.start_and_freeze(setup.hash_seed, stage);
        // All runs but four have the first seed.
        let which = (setup.hash_seed, setup.hash_seed == 0);
        let mut copy = self.warm.lend(which, &self.submission.placeholders, start, prepare)?;
        if let Some(copy) = &mut copy {
            copy.send_json(&request);
        }
        Ok(copy)
    }

    pub fn start_warm_or_new(&self, setup: &InterpreterSetup) -> Result<RunnerProcess> {
        self.start_warm(setup)?.map_or_else(|| self.start(setup).map(RunnerProcess::New), Ok)
    }

    fn start_and_freeze(&self, hash_seed: usize, stage: &mut Stage) -> Result<Result<FrozenProcess, String>> {
        let mut sandbox = self.sandbox(&self.subject.fixed, hash_seed)?;
        // With the mounts that any later request may name.
        let for_all = InterpreterSetup { mode: RunnerMode::Buggy, is_copyable: true, ..Default::default() };
        let mut request = self.request(&for_all, &mut sandbox);
        request.mode = RunnerMode::Warm;
        // A requirement may seed a generator at its import, and the runs with mutants must each draw their own numbers.
        request.preloaded = self.imported.get().filter(|_| hash_seed > 0).cloned().unwrap_or_default();
        sandbox.spec.put_on_stage(stage, &[(&sandbox.root, self.subject.fixed.root.clone())])?;
        let mut channel = sandbox.start(|_| Ok(()))?;
        channel.send_json(&request);
        Ok(match channel.receive(channel::STARTUP)? {
            Received::Message(RunnerEvent::Frozen(pid)) => Ok(FrozenProcess { channel, pid }),
            _ => Err("pytest cannot be started without the subject".into()),
        })
    }
}
