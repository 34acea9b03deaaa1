//! Runs tests once, in order, in a JVM of their own, or in one for each class.

use anyhow::Result;

use super::launch::{RunnerPlugin, RunnerSetup};
use super::observed::{JvmObservations, JvmRun};
use super::workspace::SuiteWorkspace;
use crate::assess::{RunFollower, RunWatch, StabilityRun, SuiteRun, Test, tests_by_class};
use crate::language::java::wire::runner::{CopierReply, RunnerRequest};
use crate::sandbox::channel::{Channel, Received};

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
) -> Result<StabilityRun> {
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
    let attempt = || {
        let mut jvm = workspace.start_runner(setup, first)?;
        let follower = RunFollower::new(first, workspace.host.limits());
        follow_plans(workspace, &mut jvm, follower, (second, setup.lists_classes), watch)
    };
    let runs = attempt()?;
    if runs.0.was_signalled { attempt() } else { Ok(runs) }
}

/// Like [`run_two_plans`], in a copy of a warm JVM. `None` if there is none.
pub fn run_warm(
    workspace: &SuiteWorkspace,
    setup: RunnerSetup,
    first: &[Test],
    second: &[Test],
    watch: RunWatch,
) -> Result<Option<StabilityRun>> {
    let jvm = if first.is_empty() { None } else { workspace.start_warm_runner(setup, first)? };
    let Some(mut jvm) = jvm else { return Ok(None) };
    let follower = RunFollower::new(first, workspace.host.limits()).for_started_process();
    let (first, second) = follow_plans(workspace, &mut jvm, follower, (second, false), watch)?;
    Ok(Some((first.run, second)))
}

fn follow_plans(
    workspace: &SuiteWorkspace,
    jvm: &mut Channel,
    follower: RunFollower<JvmObservations>,
    (second, lists_classes): (&[Test], bool),
    watch: RunWatch,
) -> Result<(JvmRun, Option<SuiteRun>)> {
    if !second.is_empty() || lists_classes {
        jvm.send(&RunnerRequest::ExpectAnotherRun);
    }
    jvm.send(&RunnerRequest::Run);
    let first = follower.follow_to_end(jvm, watch)?;
    if lists_classes && first.run.complete {
        jvm.send(&RunnerRequest::ListClasses);
        if let Received::Message(CopierReply::Loaded(names)) = jvm.receive(workspace.test_limit())? {
            workspace.loaded_classes.get_or_init(|| names);
        }
    }
    if second.is_empty() || !first.run.complete {
        return Ok((first, None));
    }
    workspace.plan(second).for_each(|class| jvm.send(&RunnerRequest::PlanClass(class)));
    jvm.send(&RunnerRequest::Run);
    let follower = RunFollower::<JvmObservations>::new(second, workspace.host.limits()).for_started_process();
    Ok((first, Some(follower.follow_to_end(jvm, watch)?.run)))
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
