//! What each test of an assessed suite achieves, and what a part of the suite does.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::fault::search_fault;
use super::goal::{Goal, coverage_goals};
use super::mutation::{ControlRun, KillerFinder, Killers, Uncopyable};
use super::outcome::{Engine, MutantStatus, Test};
use super::phases::AssessedSuite;
use super::run::SuiteRun;
use super::runner::CodeVersion;

/// How many runs check a goal, if all tests that reach it read a random number or the clock.
const RUNS_FOR_DOUBTFUL_GOALS: usize = 10;

/// Indexes of stable tests.
pub type TestSet = BTreeSet<usize>;

/// The tests that reach a goal.
#[derive(Default)]
pub struct GoalReach {
    /// At least once.
    pub seen: TestSet,
    /// Those of them that reach it every time, whatever the random numbers and the clock.
    pub reliable: TestSet,
}

impl GoalReach {
    pub fn is_random(&self) -> bool {
        self.reliable.is_empty() && !self.seen.is_empty()
    }
}

/// Which tests reach which goals. It comes from runs of the whole suite, so a test may need an earlier one.
#[derive(Default)]
pub struct GoalMatrix {
    /// Each goal that the suite reaches.
    pub goals: BTreeMap<Goal, GoalReach>,
    /// The mutants that may have further killers, since a test stalled or ended the run.
    pub partial: BTreeSet<usize>,
    /// All tests, in the order in which they run.
    pub order: Vec<usize>,
}

/// Fills a matrix.
struct Observer<'a> {
    whole: &'a AssessedSuite<'a>,
    finder: Option<Box<dyn KillerFinder + 'a>>,
    /// Whether copies may still be tried.
    copying: bool,
    matrix: GoalMatrix,
}

impl Observer<'_> {
    /// The tests that reach each of these goals, in one more run.
    fn observe(&mut self, goals: &BTreeSet<Goal>) -> Result<BTreeMap<Goal, TestSet>> {
        let covers = goals.iter().any(|goal| matches!(goal, Goal::Line(_) | Goal::Branch(..)));
        let mut covering = if covers { self.covering()? } else { BTreeMap::new() };
        let mutants =
            goals.iter().filter_map(|goal| if let Goal::Mutant(number) = goal { Some(*number) } else { None });
        let mut killing = self.killing(mutants.collect())?;
        let reaching = |goal: &Goal| {
            let tests = match goal {
                Goal::Line(_) | Goal::Branch(..) => covering.remove(goal).unwrap_or_default(),
                Goal::Mutant(number) => killing.remove(number).unwrap_or_default(),
                Goal::Fault => search_fault(&mut self.whole.part(&self.whole.stable))?.revealing.into_keys().collect(),
            };
            Ok((goal.clone(), tests))
        };
        goals.iter().map(reaching).collect()
    }

    fn covering(&mut self) -> Result<BTreeMap<Goal, TestSet>> {
        let AssessedSuite { driver, stable, .. } = self.whole;
        let (by_test, mut covering) = (driver.coverage_by_test(stable)?, BTreeMap::<_, TestSet>::new());
        let alone: Vec<usize> = by_test.iter().filter(|(tests, _)| tests.len() == 1).map(|it| it.0.start).collect();
        for (tests, goals) in by_test {
            goals.into_iter().for_each(|goal| covering.entry(goal).or_default().extend(tests.clone()));
        }
        let mut seen = TestSet::new();
        self.matrix.order = alone.into_iter().chain(0..stable.len()).filter(|&test| seen.insert(test)).collect();
        Ok(covering)
    }

    /// The tests that fail with each of these mutants, except the discounted ones.
    fn killing(&mut self, mutants: Vec<usize>) -> Result<BTreeMap<usize, TestSet>> {
        let AssessedSuite { stable, assessment, .. } = self.whole;
        let mut seen = BTreeMap::new();
        if let Some(finder) = &mut self.finder {
            for &number in &mutants {
                seen.extend(finder.killers(number)?.map(|killers| (number, killers)));
            }
        }
        // Another run would wait out the limit once more, and get no further.
        for &number in
            mutants.iter().filter(|&&number| assessment.details.mutants[number].status == MutantStatus::TimedOut)
        {
            seen.entry(number).or_default();
        }
        let mut copied = self.in_copies(mutants.iter().copied().filter(|it| !seen.contains_key(it)).collect())?;
        let (suite, mut killing) = (self.whole.part(stable), BTreeMap::new());
        for number in mutants {
            let failing = |run: SuiteRun| Killers { tests: run.failed().into_keys().collect(), complete: run.complete };
            let Killers { mut tests, complete } = match seen.remove(&number).or(copied.remove(&number).map(failing)) {
                Some(seen) => seen,
                None => failing(suite.run_to_end(CodeVersion::Mutant(number), &TestSet::new())?),
            };
            if !complete {
                tests.extend(self.whole.measured_killers(number));
                self.matrix.partial.insert(number);
            }
            tests.retain(|&test| suite.discounted.counts(&(test..test + 1)));
            killing.insert(number, tests);
        }
        Ok(killing)
    }

    /// The runs with these mutants that copies can stand for.
    fn in_copies(&mut self, mutants: Vec<usize>) -> Result<BTreeMap<usize, SuiteRun>> {
        if mutants.is_empty() || !self.copying {
            return Ok(BTreeMap::new());
        }
        let AssessedSuite { driver, stable, .. } = self.whole;
        let mut discounted = self.whole.part(stable).discounted;
        let walk = driver
            .copies(stable, &mut discounted)
            .and_then(|mut copies| copies.walk(&mutants, &|_, _| false, &discounted, ControlRun::ToTheEnd));
        let mut runs = match walk {
            Ok(walk) if walk.control.complete => walk.runs,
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

impl AssessedSuite<'_> {
    pub fn matrix(&self, engine: Engine) -> Result<GoalMatrix> {
        if self.stable.is_empty() {
            return Ok(GoalMatrix::default());
        }
        let (finder, is_quick) = (self.driver.killer_finder(&self.stable)?, engine == Engine::Default);
        let random_tests = finder.as_ref().map(|finder| finder.random_tests()).unwrap_or_default();
        let finder = finder.filter(|_| is_quick);
        let matrix = GoalMatrix { order: (0..self.stable.len()).collect(), ..GoalMatrix::default() };
        let mut observer = Observer { whole: self, finder, copying: is_quick, matrix };
        let (mut goals, mut doubtful) = (BTreeMap::new(), BTreeSet::new());
        for (goal, seen) in observer.observe(&self.assessment.details.wanted_goals())? {
            let mut reach = GoalReach { reliable: &seen - &random_tests, seen };
            if reach.reliable.is_empty() {
                reach.reliable = reach.seen.clone();
                if !matches!(&goal, Goal::Mutant(number) if observer.matrix.partial.contains(number)) {
                    doubtful.insert(goal.clone());
                }
            }
            goals.insert(goal, reach);
        }
        for _ in 1..RUNS_FOR_DOUBTFUL_GOALS {
            for (goal, seen) in observer.observe(&doubtful)? {
                let reach: &mut GoalReach = goals.entry(goal).or_default();
                reach.reliable.retain(|test| seen.contains(test));
                reach.seen.extend(seen);
            }
        }
        for (goal, reach) in &mut goals {
            if let (Goal::Mutant(number), true) = (goal, reach.reliable.is_empty()) {
                reach.seen.extend(self.measured_killers(*number));
            }
        }
        Ok(GoalMatrix { goals, ..observer.matrix })
    }

    /// The test that the verdict names, or all of the class that it names.
    fn measured_killers(&self, number: usize) -> impl Iterator<Item = usize> {
        let killer = self.assessment.details.mutants[number].killer.as_ref();
        let is_killer = move |test: &Test| [&test.class, &test.to_string()].map(Some).contains(&killer);
        (0..self.stable.len()).filter(move |&index| is_killer(&self.stable[index]))
    }

    /// Whether these tests pass without the others, and reach the goal.
    pub fn achieves(&self, chosen: &TestSet, goal: Option<&Goal>) -> Result<bool> {
        let tests: Vec<Test> = chosen.iter().map(|&index| self.stable[index].clone()).collect();
        let reached = match goal {
            None => true,
            Some(Goal::Fault) => !search_fault(&mut self.part(&tests))?.revealing.is_empty(),
            Some(Goal::Mutant(number)) => {
                let suite = self.part(&tests);
                suite
                    .discounted
                    .first_that_counts(&suite.run_to_failure(CodeVersion::Mutant(*number), &TestSet::new())?)
                    .is_some()
            }
            Some(goal) => coverage_goals(&self.driver.coverage(&tests)?.lines).contains(goal),
        };
        Ok(reached && self.part(&tests).run_to_end(CodeVersion::Fixed, &TestSet::new())?.failures.is_empty())
    }
}
