//! Runs a suite once, whole and in order, in a new JVM.

use anyhow::Result;

use super::outcome::Test;
use super::run::{Follower, Run, Watch};
use super::stage::{Launch, Stage};

/// To the end, with `limits.test` for each test.
pub fn run(stage: &Stage, launch: Launch, tests: &[Test]) -> Result<Run> {
    run_until(stage, launch, tests, &|_| false)
}

pub fn run_until(stage: &Stage, launch: Launch, tests: &[Test], enough: &dyn Fn(&Run) -> bool) -> Result<Run> {
    run_watched(stage, launch, tests, Watch { patience: &|_| stage.test_limit(), enough })
}

pub fn run_watched(stage: &Stage, launch: Launch, tests: &[Test], watch: Watch) -> Result<Run> {
    if tests.is_empty() {
        return Ok(Run { complete: true, ..Run::default() });
    }
    let attempt = || -> Result<Run> {
        let mut jvm = stage.runner(launch, tests)?;
        jvm.send(["run"]);
        let mut follower = Follower::new(tests, stage.site.limits());
        follower.follow(&mut jvm, watch)?;
        Ok(follower.run)
    };
    let first = attempt()?;
    // A person or the kernel may have sent the signal. If a test did, it will again.
    if first.killed_from_outside { attempt() } else { Ok(first) }
}
