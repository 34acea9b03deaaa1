//! Runs tests once, in order, in a new JVM, or in one for each class.

use anyhow::Result;

use super::launch::{RunnerPlugin, RunnerSetup};
use super::observed::{JvmObservations, JvmRun};
use super::workspace::SuiteWorkspace;
use crate::assess::{RunFollower, RunWatch, SuiteRun, Test, tests_by_class};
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
    if workspace.needs_several_jvms(&[first, second].concat()) {
        let retry = (!second.is_empty()).then(|| run_by_class(workspace, setup, second, watch)).transpose()?;
        return Ok((run_by_class(workspace, setup, first, watch)?, retry.map(|it| it.run)));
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

fn run_by_class(workspace: &SuiteWorkspace, setup: RunnerSetup, tests: &[Test], watch: RunWatch) -> Result<JvmRun> {
    let (mut whole, mut first) = (JvmRun::default(), 0);
    for class in tests_by_class(tests) {
        let enough = |own: &SuiteRun| {
            let mut so_far = whole.run.clone();
            so_far.append(own.clone(), first);
            (watch.enough)(&so_far)
        };
        let own_watch =
            RunWatch { time_limit: &|test| (watch.time_limit)(test.map(|test| test + first)), enough: &enough };
        let plugin = setup.plugin.and_then(|plugin| match plugin {
            RunnerPlugin::LoopProver { mutant, test } => {
                Some(RunnerPlugin::LoopProver { mutant, test: test.checked_sub(first)? })
            }
            RunnerPlugin::Witness => Some(plugin),
        });
        let JvmRun { run, observed, .. } = run_watched(workspace, RunnerSetup { plugin, ..setup }, class, own_watch)?;
        let is_complete = run.complete;
        whole.run.append(run, first);
        whole.observed.append(observed, first);
        if !is_complete {
            return Ok(whole);
        }
        first += class.len();
    }
    whole.run.complete = true;
    Ok(whole)
}
