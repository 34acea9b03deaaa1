//! What each test of an assessed suite achieves, and what a part of the suite does.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::blame::FlakyTests;
use super::launch::Launch;
use super::mutation::copies::{Control, Copies, Uncopyable};
use super::mutation::worker::Worker;
use super::outcome::{Engine, Status, Test};
use super::run::Run;
use super::suite::StableSuite;
use super::{Bench, Examined, Goal, coverage, fault, goal, new_jvm};
use crate::subject::Classes;

/// How often a goal is looked at, if all tests that reach it read a random number or the clock.
const LOOKS: usize = 10;

/// Indexes of stable tests.
pub type Tests = BTreeSet<usize>;

/// The tests that reach a goal.
#[derive(Default)]
pub struct Reach {
    /// At least once.
    pub seen: Tests,
    /// Those of them that do not owe it to chance.
    pub reliable: Tests,
}

impl Reach {
    pub fn is_by_chance(&self) -> bool {
        self.reliable.is_empty() && !self.seen.is_empty()
    }
}

/// As seen in runs of the whole suite, so a test may owe what it achieves to an earlier one.
#[derive(Default)]
pub struct Matrix {
    /// Each goal that the suite reaches.
    pub goals: BTreeMap<Goal, Reach>,
    /// The mutants that may have further killers, since a test stalled or ended the run.
    pub partial: BTreeSet<usize>,
    /// All tests, as JUnit runs them.
    pub order: Vec<usize>,
}

/// Fills a matrix.
struct Observer<'a, 'b> {
    whole: &'a Examined<'a>,
    bench: &'a mut Bench<'b>,
    worker: Option<Worker>,
    /// Whether copies of a JVM may be tried.
    copying: bool,
    matrix: Matrix,
}

impl Observer<'_, '_> {
    /// The tests that reach each of these goals, in one more run.
    fn look(&mut self, goals: &BTreeSet<Goal>) -> Result<BTreeMap<Goal, Tests>> {
        let covers = goals.iter().any(|goal| matches!(goal, Goal::Line(_) | Goal::Branch(..)));
        let mut covering = if covers { self.covering()? } else { BTreeMap::new() };
        let mutants =
            goals.iter().filter_map(|goal| if let Goal::Mutant(number) = goal { Some(*number) } else { None });
        let mut killing = self.killing(mutants.collect())?;
        let reaching = |goal: &Goal| {
            let tests = match goal {
                Goal::Line(_) | Goal::Branch(..) => covering.remove(goal).unwrap_or_default(),
                Goal::Mutant(number) => killing.remove(number).unwrap_or_default(),
                Goal::Fault => {
                    fault::search(&mut self.whole.suite(&self.whole.stable))?.revealing.into_keys().collect()
                }
            };
            Ok((goal.clone(), tests))
        };
        goals.iter().map(reaching).collect()
    }

    fn covering(&mut self) -> Result<BTreeMap<Goal, Tests>> {
        let Examined { stage, stable, .. } = self.whole;
        let run = new_jvm::run(stage, Launch { apart: true, ..Launch::of(Classes::Coverage) }, stable)?;
        let mut hitting: BTreeMap<(&str, usize), Tests> = BTreeMap::new();
        for (tests, coverage) in &run.each {
            for (class, bits) in stage.subject.types.iter().zip(coverage) {
                bits.match_indices('1')
                    .for_each(|(at, _)| hitting.entry((class, at)).or_default().extend(tests.clone()));
            }
        }
        let (meanings, mut covering) = (self.bench.explain_probes(stage.subject)?, BTreeMap::<_, Tests>::new());
        for ((class, probe), tests) in hitting {
            for reached in meanings.get(class).and_then(|probes| probes.get(probe)).into_iter().flatten() {
                let branches = reached.taken.iter().map(|name| Goal::Branch(reached.line, name.clone()));
                for goal in branches.chain([Goal::Line(reached.line)]) {
                    covering.entry(goal).or_default().extend(&tests);
                }
            }
        }
        let alone = run.each.iter().filter(|(tests, _)| tests.len() == 1).map(|(tests, _)| tests.start);
        let mut seen = Tests::new();
        self.matrix.order = alone.chain(0..stable.len()).filter(|&test| seen.insert(test)).collect();
        Ok(covering)
    }

    /// The tests that fail with each of these mutants, but for the flaky ones.
    fn killing(&mut self, mutants: Vec<usize>) -> Result<BTreeMap<usize, Tests>> {
        let Examined { stage, stable, assessment, .. } = self.whole;
        let mut seen: BTreeMap<usize, (Tests, bool)> = BTreeMap::new();
        for &number in mutants.iter().filter(|&&number| Worker::can_try(&stage.subject.mutants.list[number])) {
            if self.worker.take_if(|worker| worker.spent).is_some() {
                self.worker = Worker::start(stage, stable)?;
            }
            if let Some(killers) =
                self.worker.as_mut().map(|worker| worker.killers(stage, number)).transpose()?.flatten()
            {
                seen.insert(number, (killers.tests.into_iter().collect(), killers.complete));
            }
        }
        // Another run would wait out the limit once more, and get no further.
        for &number in mutants.iter().filter(|&&number| assessment.details.mutants[number].status == Status::TimedOut) {
            seen.entry(number).or_default();
        }
        let is_open = |number: &usize| !seen.contains_key(number) && stage.subject.mutants.list[*number].switched;
        let mut copied = self.in_copies(mutants.iter().copied().filter(is_open).collect())?;
        let flaky = self.whole.suite(stable).flaky;
        let mut killing = BTreeMap::new();
        for number in mutants {
            let failing = |run: Run| (run.failed().into_keys().collect(), run.complete);
            let (mut tests, complete) = match seen.remove(&number).or(copied.remove(&number).map(failing)) {
                Some(seen) => seen,
                None => {
                    failing(new_jvm::run(stage, Launch::of(Classes::Mutant(&stage.place_mutant(number)?)), stable)?)
                }
            };
            if !complete {
                tests.extend(self.whole.measured_killers(number));
                self.matrix.partial.insert(number);
            }
            tests.retain(|&test| flaky.counts(&(test..test + 1)));
            killing.insert(number, tests);
        }
        Ok(killing)
    }

    /// The runs with these mutants that copies of a JVM can stand for.
    fn in_copies(&mut self, mutants: Vec<usize>) -> Result<BTreeMap<usize, Run>> {
        if mutants.is_empty() || !self.copying {
            return Ok(BTreeMap::new());
        }
        let Examined { stage, stable, .. } = self.whole;
        let mut flaky = self.whole.suite(stable).flaky;
        let pass = Copies::start(stage, stable, &mut flaky)
            .and_then(|mut copies| copies.pass(mutants, &|_, _| false, &flaky, Control::ToTheEnd));
        let mut runs = match pass {
            Ok(pass) if pass.control.complete => pass.runs,
            Ok(_) => BTreeMap::new(),
            Err(error) => {
                error.downcast::<Uncopyable>()?;
                self.copying = false;
                BTreeMap::new()
            }
        };
        runs.retain(|_, run| run.complete && run.failures.iter().all(|failure| !failure.exhausted));
        Ok(runs)
    }
}

impl Examined<'_> {
    /// Some of the stable tests, with what is known of their flakiness.
    fn suite<'a>(&'a self, tests: &'a [Test]) -> StableSuite<'a> {
        let mut flaky = FlakyTests::default();
        for known in &self.assessment.details.flaky {
            tests
                .binary_search(&known.test)
                .into_iter()
                .for_each(|test| flaky.note(&(test..test + 1), known.check, &known.message));
        }
        let times = if tests.len() == self.stable.len() { self.times.clone() } else { Default::default() };
        StableSuite { stage: &self.stage, tests, times, flaky }
    }

    pub fn matrix(&self, bench: &mut Bench, engine: Engine) -> Result<Matrix> {
        if self.stable.is_empty() {
            return Ok(Matrix::default());
        }
        let worker = Worker::start(&self.stage, &self.stable)?;
        let drawing = worker.as_ref().map(|worker| worker.drawing.clone()).unwrap_or_default();
        let copying = engine == Engine::Default;
        let worker = worker.filter(|_| engine == Engine::Default);
        let mut observer = Observer { whole: self, bench, worker, copying, matrix: Matrix::default() };
        let (mut goals, mut doubtful) = (BTreeMap::new(), BTreeSet::new());
        for (goal, seen) in observer.look(&self.assessment.details.goals())? {
            let mut reach = Reach { reliable: &seen - &drawing, seen };
            if reach.reliable.is_empty() {
                reach.reliable = reach.seen.clone();
                if !matches!(&goal, Goal::Mutant(number) if observer.matrix.partial.contains(number)) {
                    doubtful.insert(goal.clone());
                }
            }
            goals.insert(goal, reach);
        }
        for _ in 1..LOOKS {
            for (goal, seen) in observer.look(&doubtful)? {
                let reach: &mut Reach = goals.entry(goal).or_default();
                reach.reliable.retain(|test| seen.contains(test));
                reach.seen.extend(seen);
            }
        }
        for (goal, reach) in &mut goals {
            if let (Goal::Mutant(number), true) = (goal, reach.reliable.is_empty()) {
                reach.seen.extend(self.measured_killers(*number));
            }
        }
        Ok(Matrix { goals, ..observer.matrix })
    }

    /// The test that the verdict names, or all of the class that it names.
    fn measured_killers(&self, number: usize) -> impl Iterator<Item = usize> {
        let killer = self.assessment.details.mutants[number].killer.as_ref();
        let is_killer = move |test: &Test| [&test.class, &test.to_string()].map(Some).contains(&killer);
        (0..self.stable.len()).filter(move |&index| is_killer(&self.stable[index]))
    }

    /// Whether these tests pass without the others, and reach the goal.
    pub fn achieves(&self, bench: &mut Bench, chosen: &Tests, goal: Option<&Goal>) -> Result<bool> {
        let tests: Vec<Test> = chosen.iter().map(|&index| self.stable[index].clone()).collect();
        let reached = match goal {
            None => true,
            Some(Goal::Fault) => !fault::search(&mut self.suite(&tests))?.revealing.is_empty(),
            Some(Goal::Mutant(number)) => {
                let (suite, placed) = (self.suite(&tests), self.stage.place_mutant(*number)?);
                let mutant = Classes::Mutant(&placed);
                suite.flaky.first_that_counts(&suite.run_to_failure(Launch::of(mutant), &Tests::new())?).is_some()
            }
            Some(goal) => {
                let probes = coverage::by_class(self.stage.subject, coverage::probes(&self.stage, &tests)?);
                goal::of_lines(&bench.count_coverage(self.stage.subject, &probes)?).contains(goal)
            }
        };
        Ok(reached
            && new_jvm::run_until(&self.stage, Launch::of(Classes::Fixed), &tests, &|run| !run.failures.is_empty())?
                .failures
                .is_empty())
    }
}
