//! Runs tests once, in order, in a new JVM.

use anyhow::Result;

use super::launch::RunnerSetup;
use super::observed::{JvmObservations, JvmRun};
use super::workspace::SuiteWorkspace;
use crate::assess::{RunFollower, RunWatch, SuiteRun, Test};
use crate::language::java::wire::runner::RunnerRequest;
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
        return Ok((JvmRun::empty(), None));
    }
    let follow = |jvm: &mut Channel, follower: RunFollower<JvmObservations>| -> Result<JvmRun> {
        jvm.send(&RunnerRequest::Run);
        follower.follow_to_end(jvm, watch)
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
        let second = follow(&mut jvm, RunFollower::new(second, workspace.host.limits()).for_started_process())?;
        Ok((first, Some(second.run)))
    };
    let runs = attempt()?;
    if runs.0.was_signalled { attempt() } else { Ok(runs) }
}
