//! Runs a suite once, whole and in order, in a new JVM.

use anyhow::Result;

use super::launch::Launch;
use super::outcome::Test;
use super::run::{Follower, Run, Watch};
use super::stage::Stage;

/// To the end, with `limits.test` for each test.
pub fn run(stage: &Stage, launch: Launch, tests: &[Test]) -> Result<Run> {
    Ok(run_with_sequel(stage, launch, tests, &[])?.0)
}

/// If the suite comes to its end, the same JVM goes on to run `sequel`.
pub fn run_with_sequel(stage: &Stage, launch: Launch, tests: &[Test], sequel: &[Test]) -> Result<(Run, Option<Run>)> {
    run_both(stage, launch, tests, sequel, Watch { patience: &|_| stage.test_limit(), enough: &|_| false })
}

pub fn run_until(stage: &Stage, launch: Launch, tests: &[Test], enough: &dyn Fn(&Run) -> bool) -> Result<Run> {
    run_watched(stage, launch, tests, Watch { patience: &|_| stage.test_limit(), enough })
}

pub fn run_watched(stage: &Stage, launch: Launch, tests: &[Test], watch: Watch) -> Result<Run> {
    Ok(run_both(stage, launch, tests, &[], watch)?.0)
}

fn run_both(
    stage: &Stage,
    launch: Launch,
    tests: &[Test],
    sequel: &[Test],
    watch: Watch,
) -> Result<(Run, Option<Run>)> {
    if tests.is_empty() && sequel.is_empty() {
        return Ok((Run { complete: true, ..Run::default() }, None));
    }
    let attempt = || -> Result<(Run, Option<Run>)> {
        let mut jvm = stage.runner(launch, tests)?;
        if !sequel.is_empty() {
            jvm.send(["sequel"]);
        }
        jvm.send(["run"]);
        let mut first = Follower::new(tests, stage.site.limits());
        first.follow(&mut jvm, watch)?;
        if sequel.is_empty() || !first.run.complete {
            return Ok((first.run, None));
        }
        stage.plan(&mut jvm, sequel);
        jvm.send(["run"]);
        let mut second = Follower::new(sequel, stage.site.limits()).for_started_jvm();
        second.follow(&mut jvm, watch)?;
        Ok((first.run, Some(second.run)))
    };
    let runs = attempt()?;
    // A person or the kernel may have sent the signal. If a test did, it will again.
    if runs.0.killed_from_outside { attempt() } else { Ok(runs) }
}
