//! Decides each mutant's verdict.

use anyhow::{Result, bail};

use super::coverage;
use super::outcome::{Engine, Status, Test, Verdict, Way, Why};
use super::run::{Until, run_mutant};
use super::stage::Stage;
use super::worker::{Answer, Worker};

pub fn judge(stage: &Stage, tests: &[Test], engine: Engine) -> Result<Vec<Verdict>> {
    let mutants = &stage.subject.mutants.list;
    if tests.is_empty() {
        return Ok(mutants.iter().map(|_| unreached()).collect());
    }
    match engine {
        Engine::Reference => each_in_a_new_jvm(stage, tests, None),
        Engine::Default => match Worker::start(stage, tests)? {
            Ok(worker) => with_worker(stage, tests, worker),
            Err(unsuitable) => each_in_a_new_jvm(stage, tests, Some(&unsuitable)),
        },
    }
}

/// The definition: the whole suite, in order, in a new JVM, with PIT's own class file.
fn in_a_new_jvm(stage: &Stage, tests: &[Test], number: usize, reached: bool, because: Option<&str>) -> Result<Verdict> {
    let run = run_mutant(stage, number, tests, Until::FirstFailure)?;
    let failure = run.failures.first();
    let status = match failure.map(|failure| failure.why) {
        Some(Why::TimedOut) => Status::TimedOut,
        Some(_) => Status::Killed,
        None if reached => Status::Survived,
        None => Status::NotCovered,
    };
    let killer = failure.map(|failure| match &tests[failure.tests.clone()] {
        [test] => test.to_string(),
        class => class[0].class.clone(),
    });
    Ok(Verdict { status, killer, way: Way::NewJvm, because: because.map(str::to_owned) })
}

/// `because` is why the default engine has come to this. It still spares itself the mutants that no test reaches.
fn each_in_a_new_jvm(stage: &Stage, tests: &[Test], because: Option<&str>) -> Result<Vec<Verdict>> {
    let (sites, reliable) = coverage::sites(stage, tests)?;
    let mut verdicts = Vec::new();
    for (number, mutant) in stage.subject.mutants.list.iter().enumerate() {
        let reached = mutant.sites.iter().any(|&site| sites[site]);
        let spared = because.is_some() && reliable && !reached;
        verdicts.push(if spared { unreached() } else { in_a_new_jvm(stage, tests, number, reached, because)? });
    }
    Ok(verdicts)
}

fn with_worker(stage: &Stage, tests: &[Test], first: Worker) -> Result<Vec<Verdict>> {
    let sites = first.sites.clone();
    let mut worker = Ok(first);
    let mut verdicts = Vec::new();
    for (number, mutant) in stage.subject.mutants.list.iter().enumerate() {
        if !mutant.sites.iter().any(|site| sites.contains(site)) {
            verdicts.push(unreached());
            continue;
        }
        stage.check_time()?;
        if worker.as_ref().is_ok_and(|worker| worker.spent) {
            drop(worker);
            worker = Worker::start(stage, tests)?;
        }
        let answer = match &mut worker {
            Ok(_) if !mutant.switched => {
                Answer::Unsure { reason: "its method has no room for a switch".into(), spent: false }
            }
            Ok(worker) => worker.try_mutant(number, &mutant.sites, mutant.guards_cache)?,
            Err(unsuitable) => Answer::Unsure { reason: unsuitable.clone(), spent: false },
        };
        verdicts.push(match answer {
            Answer::Ran { in_order, failed, endless, test } => Verdict {
                status: match (failed, endless) {
                    (false, _) => Status::Survived,
                    (true, false) => Status::Killed,
                    (true, true) => Status::TimedOut,
                },
                killer: test.and_then(|test| tests.get(test)).filter(|_| failed).map(Test::to_string),
                way: if in_order { Way::InOrder } else { Way::Selected },
                because: None,
            },
            Answer::Killers(_) => bail!("the worker answered out of turn"),
            Answer::Unsure { reason, .. } => in_a_new_jvm(stage, tests, number, true, Some(&reason))?,
        });
    }
    Ok(verdicts)
}

fn unreached() -> Verdict {
    Verdict { status: Status::NotCovered, killer: None, way: Way::Unreached, because: None }
}
