//! What each test of an assessed suite achieves, and what a part of the suite does.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::outcome::{Engine, Status, Test};
use super::run::{Until, run, run_apart, run_mutant};
use super::worker::Worker;
use super::{Bench, Examined, Goal, coverage, fault, goal};
use crate::subject::Overlay;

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
    matrix: Matrix,
}

impl Observer<'_, '_> {
    /// The tests that reach each of these goals, in one more run.
    fn look(&mut self, goals: &BTreeSet<Goal>) -> Result<BTreeMap<Goal, Tests>> {
        let covers = goals.iter().any(|goal| matches!(goal, Goal::Line(_) | Goal::Branch(..)));
        let mut covering = if covers { self.covering()? } else { BTreeMap::new() };
        let reaching = |goal: &Goal| {
            let tests = match goal {
                Goal::Line(_) | Goal::Branch(..) => covering.remove(goal).unwrap_or_default(),
                Goal::Mutant(number) => self.killing(*number)?,
                Goal::Fault => {
                    let Examined { stage, stable, .. } = self.whole;
                    let revealing = fault::search(stage, stable)?.revealing;
                    revealing.iter().filter_map(|it| stable.binary_search(&it.test).ok()).collect()
                }
            };
            Ok((goal.clone(), tests))
        };
        goals.iter().map(reaching).collect()
    }

    fn covering(&mut self) -> Result<BTreeMap<Goal, Tests>> {
        let Examined { stage, stable, .. } = self.whole;
        let run = run_apart(stage, stable)?;
        let mut hitting: BTreeMap<(&str, usize), Tests> = BTreeMap::new();
        for (tests, probes) in &run.each {
            for (class, bits) in &probes.coverage {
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

    fn killing(&mut self, number: usize) -> Result<Tests> {
        let Examined { stage, stable, assessment, .. } = self.whole;
        let mutant = &stage.subject.mutants.list[number];
        stage.check_time()?;
        if self.worker.take_if(|worker| worker.spent).is_some() {
            self.worker = Worker::start(stage, stable)?.ok();
        }
        let seen = match &mut self.worker {
            Some(worker) if mutant.switched => worker.killers(number, &mutant.sites, mutant.guards_cache)?,
            _ => None,
        };
        let (mut tests, complete) = match seen {
            Some(killers) => (killers.tests.into_iter().collect(), killers.complete),
            // A new JVM would wait out the limit once more, and get no further.
            None if assessment.details.mutants[number].status == Status::TimedOut => (Tests::new(), false),
            None => {
                let run = run_mutant(stage, number, stable, Until::End)?;
                (run.failed().into_keys().collect(), run.complete)
            }
        };
        if !complete {
            tests.extend(self.whole.measured_killers(number));
            self.matrix.partial.insert(number);
        }
        Ok(tests)
    }
}

impl Examined<'_> {
    pub fn matrix(&self, bench: &mut Bench, engine: Engine) -> Result<Matrix> {
        if self.stable.is_empty() {
            return Ok(Matrix::default());
        }
        let worker = Worker::start(&self.stage, &self.stable)?.ok();
        let drawing = worker.as_ref().map(|worker| worker.drawing.clone()).unwrap_or_default();
        let worker = worker.filter(|_| engine == Engine::Default);
        let mut observer = Observer { whole: self, bench, worker, matrix: Matrix::default() };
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
            Some(Goal::Fault) => !fault::search(&self.stage, &tests)?.revealing.is_empty(),
            Some(Goal::Mutant(number)) => {
                !run_mutant(&self.stage, *number, &tests, Until::FirstFailure)?.failures.is_empty()
            }
            Some(goal) => {
                let probes = coverage::probes(&self.stage, &tests)?;
                goal::of_lines(&bench.count_coverage(self.stage.subject, &probes)?).contains(goal)
            }
        };
        Ok(reached && run(&self.stage, Overlay::None, &tests, Until::FirstFailure)?.failures.is_empty())
    }
}
