//! Runs tests once, in order, in a new JVM.

use anyhow::Result;

use super::follower::{JvmRun, RunFollower};
use super::launch::RunnerSetup;
use super::workspace::SuiteWorkspace;
use crate::assess::{RunWatch, SuiteRun, Test};
use crate::java::wire::runner::RunnerRequest;
use crate::sandbox::channel::Channel;

/// To the end, with `limits.test` for each test.
pub fn run(workspace: &SuiteWorkspace, setup: RunnerSetup, tests: &[Test]) -> Result<JvmRun> {
    run_watched(workspace, setup, tests, RunWatch { time_limit: &|_| workspace.test_limit(), enough: &|_| false })
}

pub fn run_watched(workspace: &SuiteWorkspace, setup: RunnerSetup, tests: &[Test], watch: RunWatch) -> Result<JvmRun> {
    Ok(run_plans(workspace, setup, tests, &[], watch)?.0)
}

/// Like [`run`]. If `first` come to their end, the same JVM goes on to run `second`.
pub fn run_two_plans(
    workspace: &SuiteWorkspace,
    setup: RunnerSetup,
    first: &[Test],
    second: &[Test],
) -> Result<(SuiteRun, Option<SuiteRun>)> {
    let watch = RunWatch { time_limit: &|_| workspace.test_limit(), enough: &|_| false };
    let (first, second) = run_plans(workspace, setup, first, second, watch)?;
    Ok((first.run, second))
}

fn run_plans(
    workspace: &SuiteWorkspace,
    setup: RunnerSetup,
    first: &[Test],
    second: &[Test],
    watch: RunWatch,
) -> Result<(JvmRun, Option<SuiteRun>)> {
    if first.is_empty() && second.is_empty() {
        return Ok((JvmRun { run: SuiteRun { complete: true, ..SuiteRun::default() }, ..JvmRun::default() }, None));
    }
    let follow = |jvm: &mut Channel, mut follower: RunFollower| -> Result<JvmRun> {
        jvm.send(&RunnerRequest::Run);
        follower.follow(jvm, watch)?;
        Ok(follower.finish())
    };
    let attempt = || -> Result<(JvmRun, Option<SuiteRun>)> {
        let mut jvm = workspace.start_runner(setup, first)?;
        if !second.is_empty() {
            jvm.send(&RunnerRequest::ExpectAnotherRun);
        }
        let first = follow(&mut jvm, RunFollower::new(first, workspace.host.limits()))?;
        if second.is_empty() || !first.run.complete {
            return Ok((first, None));
        }
        for class in workspace.plan(second) {
            jvm.send(&RunnerRequest::PlanClass(class));
        }
        let second = follow(&mut jvm, RunFollower::new(second, workspace.host.limits()).for_started_jvm())?;
        Ok((first, Some(second.run)))
    };
    let runs = attempt()?;
    // A person or the kernel may have sent the signal. If a test sent it, it will do so again.
    if runs.0.killed_from_outside { attempt() } else { Ok(runs) }
}
