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
pub use outcome::{Assessment, Details, Engine, Summary};
pub use stage::{Entry, Submission};

use crate::subject::Prepared;
use crate::units::millis;
use stage::Stage;

pub fn assess(bench: &mut Bench, subject: &Prepared, submission: &Submission, engine: Engine) -> Result<Assessment> {
    let mut phases = Vec::new();
    let mut clock = Instant::now();
    let mut lap = |name: &str| {
        phases.push(outcome::Phase { name: name.to_owned(), ms: millis(clock.elapsed()) });
        clock = Instant::now();
    };
    let stage = Stage::new(bench.site, bench.workspace()?, subject, submission)?;
    let suite = compile::Suite::from(bench.compile(&stage)?);
    lap("compile");
    let stable = stability::find(&stage, &suite.tests)?;
    lap("stability");
    let probes = coverage::probes(&stage, &stable.tests)?;
    let lines = bench.count_coverage(subject, &probes)?;
    lap("coverage");
    let mutants = mutation::judge(&stage, &stable.tests, engine)?;
    lap("mutation");
    let revealing = subject.frozen.buggy.as_ref().map(|_| fault::revealing(&stage, &stable.tests)).transpose()?;
    lap("fault");

    let details =
        Details { uncompilable: suite.uncompilable, broken: stable.broken, lines, probes, mutants, revealing, phases };
    let summary = Summary::of(&details, suite.classes, suite.total, millis(stable.time));
    Ok(Assessment { summary, details })
}
