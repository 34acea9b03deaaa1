//! Measures one suite against one subject. `docs/measurement.md` gives the rules.

mod bench;
mod blame;
mod compile;
mod coverage;
mod fault;
mod frameworks;
mod goal;
mod launch;
mod matrix;
mod mutation;
mod new_jvm;
mod outcome;
mod outline;
mod resources;
mod rules;
mod run;
mod stability;
mod stage;
mod suite;

use std::time::{Duration, Instant};

use anyhow::Result;

pub use bench::{Bench, Fingerprint};
pub use goal::{Counts, Goal};
pub use matrix::{Matrix, Tests};
pub use outcome::{Assessment, Details, Engine, Revealing, Status, Summary, Test};
pub use outline::{Call, Class, Method, Outline};
pub use rules::{MEASURING_RULES, Topic, corrected_since};
pub use stage::{Entry, Submission};

use crate::console;
use crate::process::interrupt;
use crate::subject::Prepared;
use crate::units::{Seconds, millis};
use blame::FlakyTests;
use run::Times;
use stage::Stage;
use suite::StableSuite;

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
    times: Times,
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
    let mut clock = PhaseClock::start(bench);
    bench.status.show("compiling the tests");
    let mut stage = Stage::new(bench.site, bench.workspace()?, subject, submission, bench.status.clone())?;
    let compiled = compile::Suite::from(bench.compile(&stage)?);
    stage.styles = compiled.styles;
    stage.lay_out_resources(&compiled.roots)?;
    stage.warnings.iter().for_each(|warning| console::warn_once(&format!("{}: {warning}", submission.tool)));
    if let Some(first) = compiled.warnings.first() {
        console::warn(&format!("{}: {} test(s) cannot run, such as {first}", stage.label(), compiled.warnings.len()));
    }
    clock.charge("compile", bench);
    if let Some(buggy) = &subject.frozen.buggy {
        stage.change = bench.compare(&stage, buggy)?;
        clock.charge("fault", bench);
    }
    let stable = stability::find(&stage, &compiled.tests)?;
    clock.charge("stability", bench);

    let flaky = FlakyTests::new(stable.broken.iter().any(|test| !test.always));
    let mut suite = StableSuite { stage: &stage, tests: &stable.tests, times: stable.times.clone(), flaky };
    let mut judged = mutation::Judged::new();
    // Either search can find a test flaky whose failure the other has counted.
    let failing = loop {
        stage.status.show("looking for the fault");
        let failing = subject.frozen.buggy.as_ref().map(|_| fault::search(&mut suite)).transpose()?;
        clock.charge("fault", bench);
        judged.settle(&mut suite, engine)?;
        clock.charge("mutation", bench);
        if failing.iter().flat_map(|it| it.revealing.keys()).all(|&test| suite.flaky.counts(&(test..test + 1))) {
            break failing;
        }
    };
    stage.status.show("measuring coverage");
    let probes = judged.coverage.take().map_or_else(|| coverage::probes(&stage, &stable.tests), Ok)?;
    let probes = coverage::by_class(subject, probes);
    let lines = bench.count_coverage(subject, &probes)?;
    clock.charge("coverage", bench);

    let (revealing, unlinked) =
        failing.map(|it| (it.revealing.into_values().collect(), it.unlinked.into_values().collect())).unzip();
    let details = Details {
        warnings: [stage.warnings.clone(), compiled.warnings].concat(),
        uncompilable: compiled.uncompilable,
        broken: stable.broken,
        flaky: suite.flaky.list(&stable.tests),
        stable: stable.tests.len() as u64,
        lines,
        probes,
        mutants: judged.into_verdicts(),
        revealing,
        unlinked: unlinked.unwrap_or_default(),
        phases: clock.phases.into(),
    };
    let summary = Summary::of(&details, compiled.classes, compiled.total, millis(stable.time));
    let assessment = Assessment { summary, details };
    Ok(Examined { stage, assessment, compiled: compiled.tests, stable: stable.tests, times: stable.times })
}

/// Shares out an assessment's time among its phases.
struct PhaseClock {
    phases: [outcome::Phase; 5],
    /// The wall clock and the CPU time at the last charge.
    last: (Instant, Duration),
}

impl PhaseClock {
    fn start(bench: &Bench) -> Self {
        let phase = |name: &str| outcome::Phase { name: name.to_owned(), ms: 0, cpu_ms: 0 };
        Self {
            phases: ["compile", "stability", "coverage", "mutation", "fault"].map(phase),
            last: (Instant::now(), bench.cpu()),
        }
    }

    /// Adds the time since the last charge to a phase.
    fn charge(&mut self, name: &str, bench: &Bench) {
        let now = (Instant::now(), bench.cpu());
        for phase in self.phases.iter_mut().filter(|phase| phase.name == name) {
            phase.ms += millis(now.0 - self.last.0);
            phase.cpu_ms += millis(now.1.saturating_sub(self.last.1));
        }
        self.last = now;
    }
}
