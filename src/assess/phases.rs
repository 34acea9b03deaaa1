//! One assessment, phase by phase: compile, find the stable suite and its code-bound tests, search for the fault, judge
//! mutants, count coverage.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use tracing::warn;

use super::discounted::DiscountedTests;
use super::fault::search_fault;
use super::goal::Goal;
use super::mutation::{FastEngine, MutantVerdicts};
use super::outcome::{Assessment, Details, Engine, FailureKind, LineCoverage, PhaseTime, Test, UncompilableFile};
use super::placebo::find_code_bound;
use super::run::TestTimes;
use super::runner::SuiteRunner;
use super::stability::find_stable_suite;
use super::stable_suite::StableSuite;
use super::summary::Summary;
use crate::util::units::{Seconds, millis};
use crate::util::{interrupt, progress};

/// One suite for one subject, in some language.
pub trait SuiteDriver: SuiteRunner + FastEngine {
    /// Comes before any run.
    fn compile(&mut self) -> Result<CompiledSuite>;

    fn has_buggy_version(&self) -> bool;

    fn coverage(&self, tests: &[Test]) -> Result<Coverage>;

    /// The lines and branches of each test, in the order in which they ran. Those of a fixture belong to all its tests.
    fn coverage_by_test(&self, tests: &[Test]) -> Result<Vec<(Range<usize>, BTreeSet<Goal>)>>;

    /// The CPU time that this thread and its processes have used so far.
    fn cpu_time(&self) -> Duration;
}

#[derive(Default)]
pub struct CompiledSuite {
    /// The tests that compiled, sorted.
    pub tests: Vec<Test>,
    /// The number of test classes, compilable or not.
    pub classes: u64,
    /// The number of tests, compilable or not.
    pub total: u64,
    pub uncompilable: Vec<UncompilableFile>,
    /// About libraries that hide each other's code.
    pub library_warnings: Vec<String>,
    /// About methods that are marked as tests, or files of them, that cannot run.
    pub test_warnings: Vec<String>,
    /// Whether it has only the test that a generator writes when it has found none.
    pub is_placeholder: bool,
}

#[derive(Default)]
pub struct Coverage {
    pub lines: Vec<LineCoverage>,
    /// See [`Details::probes`].
    pub probes: BTreeMap<String, String>,
}

/// The assessment exceeded `limits.assessment`. A retry would too, so there is none.
#[derive(Debug, thiserror::Error)]
#[error("the assessment has exceeded its limit of {0}; raise limits.assessment")]
pub struct AssessmentTooLong(pub Seconds);

/// An assessment, with the means to run more of the suite.
pub struct AssessedSuite<'a> {
    pub driver: Box<dyn SuiteDriver + 'a>,
    pub assessment: Assessment,
    /// The tests that compiled, sorted.
    pub compiled: Vec<Test>,
    /// Those of them that are not broken.
    pub stable: Vec<Test>,
    times: TestTimes,
}

impl AssessedSuite<'_> {
    /// Some of the stable tests, with what is known of the flaky and the code-bound ones.
    pub fn part<'a>(&'a self, tests: &'a [Test]) -> StableSuite<'a> {
        let (details, mut discounted) = (&self.assessment.details, DiscountedTests::default());
        for known in &details.flaky {
            if let Ok(test) = tests.binary_search(&known.test) {
                discounted.note_flaky(&(test..test + 1), known.check, &known.message);
            }
        }
        let code_bound = details.code_bound.iter().flatten().filter_map(|known| tests.binary_search(&known.test).ok());
        code_bound.for_each(|test| discounted.note_code_bound(test));
        let times = if tests.len() == self.stable.len() { self.times.clone() } else { TestTimes::default() };
        StableSuite { runner: &*self.driver, tests, times, discounted }
    }

    /// Runs one more phase, which adds to the details, and counts again.
    pub(super) fn add_phase(&mut self, name: &str, run: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (start, cpu_start) = (Instant::now(), self.driver.cpu_time());
        interrupt::fail_if_paused(|| run(self))?;
        let (ms, cpu_ms) = (millis(start.elapsed()), millis(self.driver.cpu_time().saturating_sub(cpu_start)));
        let Assessment { summary, details } = &mut self.assessment;
        details.phases.push(PhaseTime { name: name.to_owned(), ms, cpu_ms });
        *summary = Summary::of(details, summary.tests.classes, summary.tests.total, summary.execution_ms);
        Ok(())
    }
}

/// Measures a suite. With `None` for the engine, the mutation phase is left out, and the result lists no mutants.
pub fn assess<'a>(driver: Box<dyn SuiteDriver + 'a>, mutation: Option<Engine>) -> Result<AssessedSuite<'a>> {
    interrupt::fail_if_paused(|| run_phases(driver, mutation))
}

fn run_phases<'a>(mut driver: Box<dyn SuiteDriver + 'a>, mutation: Option<Engine>) -> Result<AssessedSuite<'a>> {
    let mut clock = PhaseClock::start(&*driver);
    if mutation == Some(Engine::Reference) {
        driver.forbid_warm_runs();
    }
    progress::status("compiling the tests");
    let compiled = driver.compile()?;
    if let Some(first) = compiled.test_warnings.first() {
        warn!("{}: some tests cannot run, such as {first}", driver.label());
    }
    let no_test = (compiled.total == 0 || compiled.is_placeholder).then(|| {
        let cause = if compiled.is_placeholder { ", only its generator's empty placeholder" } else { "" };
        warn!("{}: no test is found{cause}", driver.label());
        format!("no test is found{cause}")
    });
    clock.charge(Phase::Compile, &*driver);
    let stable = find_stable_suite(&*driver, &compiled.tests)?;
    clock.charge(Phase::Stability, &*driver);

    progress::status("running the tests on the placebo");
    let discounted = DiscountedTests::new(stable.broken.iter().any(|test| !test.always));
    let mut whole = StableSuite { runner: &*driver, tests: &stable.tests, times: stable.times.clone(), discounted };
    let code_bound = find_code_bound(&mut whole)?;
    clock.charge(Phase::Placebo, &*driver);

    // A code-bound test that ends or stalls the process would do so with every mutant, and hide all later tests.
    let goes_on = |test: &usize| code_bound.get(test).is_none_or(|it| it.why == FailureKind::Failed);
    let kept: Vec<usize> = (0..stable.tests.len()).filter(goes_on).collect();
    let tests: Vec<Test> = kept.iter().map(|&test| stable.tests[test].clone()).collect();
    let (times, discounted) = (whole.times.of_part(&kept), whole.discounted.of_part(&kept));
    let mut suite = StableSuite { runner: &*driver, tests: &tests, times, discounted };
    let mut verdicts = MutantVerdicts::default();
    // Judging mutants can show that a test is flaky whose failure has counted for the fault. Both are then done again.
    let fault = loop {
        progress::status("looking for the fault");
        let fault = driver.has_buggy_version().then(|| search_fault(&mut suite)).transpose()?;
        clock.charge(Phase::Fault, &*driver);
        if let Some(engine) = mutation {
            progress::status("trying mutants");
            verdicts.judge_all(&mut suite, engine, &*driver)?;
            clock.charge(Phase::Mutation, &*driver);
        }
        let mut revealing = fault.iter().flat_map(|fault| fault.revealing.keys());
        if revealing.all(|&test| suite.discounted.counts(&(test..test + 1))) {
            break fault;
        }
    };
    progress::status("measuring coverage");
    let Coverage { lines, probes } = driver.coverage(&stable.tests)?;
    clock.charge(Phase::Coverage, &*driver);

    let (revealing, unlinked) =
        fault.map(|it| (it.revealing.into_values().collect(), it.unlinked.into_values().collect())).unzip();
    let details = Details {
        warnings: [compiled.library_warnings, compiled.test_warnings, no_test.into_iter().collect()].concat(),
        uncompilable: compiled.uncompilable,
        broken: stable.broken,
        flaky: suite.discounted.flaky(&tests),
        code_bound: Some(code_bound.into_values().collect()),
        stable: stable.tests.len() as u64,
        execution: Some(stable.execution),
        lines,
        probes,
        mutants: verdicts.into_list(),
        revealing,
        unlinked: unlinked.unwrap_or_default(),
        phases: clock.phases.into(),
        salvage: None,
        transitions: None,
        gain: None,
    };
    let summary = Summary::of(&details, compiled.classes, compiled.total, millis(stable.time));
    let assessment = Assessment { summary, details };
    Ok(AssessedSuite { driver, assessment, compiled: compiled.tests, stable: stable.tests, times: stable.times })
}

#[derive(Clone, Copy)]
enum Phase {
    Compile,
    Stability,
    Coverage,
    Mutation,
    Fault,
    Placebo,
}

/// Shares out an assessment's time among its phases.
struct PhaseClock {
    /// In the order of [`Phase`].
    phases: [PhaseTime; 6],
    /// The wall clock and the CPU time at the last charge.
    last: (Instant, Duration),
}

impl PhaseClock {
    fn start(driver: &dyn SuiteDriver) -> Self {
        let phase = |name: &str| PhaseTime { name: name.to_owned(), ms: 0, cpu_ms: 0 };
        Self {
            phases: ["compile", "stability", "coverage", "mutation", "fault", "placebo"].map(phase),
            last: (Instant::now(), driver.cpu_time()),
        }
    }

    /// Adds the time since the last charge to a phase.
    fn charge(&mut self, phase: Phase, driver: &dyn SuiteDriver) {
        let (now, phase) = ((Instant::now(), driver.cpu_time()), &mut self.phases[phase as usize]);
        phase.ms += millis(now.0 - self.last.0);
        phase.cpu_ms += millis(now.1.saturating_sub(self.last.1));
        self.last = now;
    }
}
