//! Measures one suite against one subject. `docs/measurement.md` gives the rules.

mod bench;
mod compile;
mod coverage;
mod fault;
mod goal;
mod matrix;
mod mutation;
mod outcome;
mod outline;
mod rules;
mod run;
mod stability;
mod stage;
mod worker;

use std::time::Instant;

use anyhow::Result;

pub use bench::{Bench, Fingerprint};
pub use goal::{Counts, Goal};
pub use matrix::{Matrix, Tests};
pub use outcome::{Assessment, Details, Engine, Revealing, Status, Summary, Test};
pub use outline::{Call, Class, Method, Outline};
pub use rules::{MEASURING_RULES, Topic, corrected_since};
pub use stage::{Entry, Submission};

use crate::process::interrupt;
use crate::subject::Prepared;
use crate::units::{Seconds, millis};
use stage::Stage;

/// An assessment has passed its limit. It would again.
#[derive(Debug, thiserror::Error)]
#[error("the assessment has passed its limit of {0}; raise limits.assessment")]
pub struct TooLong(Seconds);

/// An assessed suite, which can still be run.
pub struct Examined<'a> {
    stage: Stage<'a>,
    pub assessment: Assessment,
    /// Sorted, as are the stable ones.
    pub compiled: Vec<Test>,
    pub stable: Vec<Test>,
}

pub fn assess(bench: &mut Bench, subject: &Prepared, submission: &Submission, engine: Engine) -> Result<Assessment> {
    Ok(examine(bench, subject, submission, engine)?.assessment)
}

pub fn examine<'a, 'b: 'a>(
    bench: &mut Bench<'b>,
    subject: &'a Prepared,
    submission: &'a Submission,
    engine: Engine,
) -> Result<Examined<'a>> {
    interrupt::unpaused(|| phases(bench, subject, submission, engine))
}

fn phases<'a, 'b: 'a>(
    bench: &mut Bench<'b>,
    subject: &'a Prepared,
    submission: &'a Submission,
    engine: Engine,
) -> Result<Examined<'a>> {
    let mut phases = Vec::new();
    let mut last = (Instant::now(), bench.cpu());
    let mut lap = |name: &str, bench: &Bench| {
        let now = (Instant::now(), bench.cpu());
        phases.push(outcome::Phase {
            name: name.to_owned(),
            ms: millis(now.0 - last.0),
            cpu_ms: millis(now.1.saturating_sub(last.1)),
        });
        last = now;
    };
    let mut stage = Stage::new(bench.site, bench.workspace()?, subject, submission)?;
    let suite = compile::Suite::from(bench.compile(&stage)?);
    stage.styles = suite.styles;
    // The definition keeps to JUnit's own runners.
    stage.styles.retain(|_, style| engine == Engine::Default || !style.starts_with("by_"));
    lap("compile", bench);
    let stable = stability::find(&stage, &suite.tests)?;
    lap("stability", bench);
    let probes = coverage::probes(&stage, &stable.tests)?;
    let lines = bench.count_coverage(subject, &probes)?;
    lap("coverage", bench);
    let mutants = mutation::judge(&stage, &stable.tests, engine)?;
    lap("mutation", bench);
    let failing = subject.frozen.buggy.as_ref().map(|_| fault::search(&stage, &stable.tests)).transpose()?;
    let (revealing, unlinked) = failing.map_or((None, Vec::new()), |it| (Some(it.revealing), it.unlinked));
    lap("fault", bench);

    let details = Details {
        uncompilable: suite.uncompilable,
        broken: stable.broken,
        stable: stable.tests.len() as u64,
        lines,
        probes,
        mutants,
        revealing,
        unlinked,
        phases,
    };
    let summary = Summary::of(&details, suite.classes, suite.total, millis(stable.time));
    Ok(Examined { stage, assessment: Assessment { summary, details }, compiled: suite.tests, stable: stable.tests })
}
