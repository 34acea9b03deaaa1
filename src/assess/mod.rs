//! Measures one suite against one subject. `docs/measurement.md` gives the rules.

mod bench;
mod compile;
mod coverage;
mod fault;
mod mutation;
mod outcome;
mod run;
mod stability;
mod stage;
mod worker;

use std::time::Instant;

use anyhow::Result;

pub use bench::Bench;
pub use outcome::{Assessment, Details, Engine, Status, Summary};
pub use stage::{Entry, Submission};

use crate::process::interrupt;
use crate::subject::Prepared;
use crate::units::{Seconds, millis};
use stage::Stage;

/// An assessment has passed its limit. It would again.
#[derive(Debug, thiserror::Error)]
#[error("the assessment has passed its limit of {0}; raise limits.assessment")]
pub struct TooLong(Seconds);

pub fn assess(bench: &mut Bench, subject: &Prepared, submission: &Submission, engine: Engine) -> Result<Assessment> {
    interrupt::unpaused(|| phases(bench, subject, submission, engine))
}

fn phases(bench: &mut Bench, subject: &Prepared, submission: &Submission, engine: Engine) -> Result<Assessment> {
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
    let revealing = subject.frozen.buggy.as_ref().map(|_| fault::revealing(&stage, &stable.tests)).transpose()?;
    lap("fault", bench);

    let details =
        Details { uncompilable: suite.uncompilable, broken: stable.broken, lines, probes, mutants, revealing, phases };
    let summary = Summary::of(&details, suite.classes, suite.total, millis(stable.time));
    Ok(Assessment { summary, details })
}
