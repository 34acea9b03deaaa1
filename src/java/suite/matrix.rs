//! What each test of an assessed suite achieves, and what a part of the suite does.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::copies::{JvmCopies, Uncopyable};
use super::launch::RunnerSetup;
use super::worker::WorkerJvm;
use super::workspace::SuiteWorkspace;
use super::{coverage, new_jvm};
use crate::assess::{
    AssessedSuite, CodeVersion, ControlRun, Engine, Goal, MutantStatus, ProcessCopies, RunWatch, SuiteRun, Test,
    coverage_goals, search_fault,
};
use crate::java::subject::SubjectClasses;
use crate::java::wire::compiler::ExplainProbes;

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
    /// All tests, as JUnit runs them.
    pub order: Vec<usize>,
}

/// Fills a matrix.
struct Observer<'a> {
    whole: &'a AssessedSuite<SuiteWorkspace<'a>>,
    worker: Option<WorkerJvm>,
    /// Whether copies of a JVM may be tried.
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
        let AssessedSuite { language: workspace, stable, .. } = self.whole;
        let run = new_jvm::run(
            workspace,
            RunnerSetup { coverage_by_test: true, ..RunnerSetup::of(SubjectClasses::Coverage) },
            stable,
        )?;
        let mut hitting: BTreeMap<(&str, usize), TestSet> = BTreeMap::new();
        for (tests, coverage) in &run.coverage_by_test {
            for (class, bits) in workspace.subject.mutants.types.iter().zip(coverage) {
                for (probe, _) in bits.match_indices('1') {
                    hitting.entry((class, probe)).or_default().extend(tests.clone());
                }
            }
        }
        let SuiteWorkspace { compiler, subject, .. } = workspace;
        let request =
            ExplainProbes { classes: compiler.path_inside(&subject.classes), types: subject.mutants.types.clone() };
        let (meanings, mut covering) = (compiler.ask(&subject.frozen.jdk, &request)?, BTreeMap::<_, TestSet>::new());
        for ((class, probe), tests) in hitting {
            for reached in meanings.get(class).and_then(|probes| probes.get(probe)).into_iter().flatten() {
                let branches = reached.taken.iter().map(|name| Goal::Branch(reached.line, name.clone()));
                for goal in branches.chain([Goal::Line(reached.line)]) {
                    covering.entry(goal).or_default().extend(&tests);
                }
            }
        }
        let alone = run.coverage_by_test.iter().filter(|(tests, _)| tests.len() == 1).map(|(tests, _)| tests.start);
        let mut seen = TestSet::new();
        self.matrix.order = alone.chain(0..stable.len()).filter(|&test| seen.insert(test)).collect();
        Ok(covering)
    }

    /// The tests that fail with each of these mutants, except the discounted ones.
    fn killing(&mut self, mutants: Vec<usize>) -> Result<BTreeMap<usize, TestSet>> {
        let AssessedSuite { language: workspace, stable, assessment, .. } = self.whole;
        let mut seen: BTreeMap<usize, (TestSet, bool)> = BTreeMap::new();
        for &number in mutants.iter().filter(|&&number| WorkerJvm::can_try(&workspace.subject.mutants.list[number])) {
            if self.worker.take_if(|worker| worker.spent).is_some() {
                self.worker = WorkerJvm::start(workspace, stable)?;
            }
            if let Some(killers) =
                self.worker.as_mut().map(|worker| worker.killers(workspace, number)).transpose()?.flatten()
            {
                seen.insert(number, (killers.tests.into_iter().collect(), killers.complete));
            }
        }
        // Another run would wait out the limit once more, and get no further.
        for &number in
            mutants.iter().filter(|&&number| assessment.details.mutants[number].status == MutantStatus::TimedOut)
        {
            seen.entry(number).or_default();
        }
        let is_open = |number: &usize| !seen.contains_key(number) && workspace.subject.mutants.list[*number].switched;
        let mut copied = self.in_copies(mutants.iter().copied().filter(is_open).collect())?;
        let discounted = self.whole.part(stable).discounted;
        let mut killing = BTreeMap::new();
        for number in mutants {
            let failing = |run: SuiteRun| (run.failed().into_keys().collect(), run.complete);
            let (mut tests, complete) = match seen.remove(&number).or(copied.remove(&number).map(failing)) {
                Some(seen) => seen,
                None => failing(
                    new_jvm::run(
                        workspace,
                        RunnerSetup::of(SubjectClasses::Mutant(&workspace.place_mutant(number)?)),
                        stable,
                    )?
                    .run,
                ),
            };
            if !complete {
                tests.extend(self.whole.measured_killers(number));
                self.matrix.partial.insert(number);
            }
            tests.retain(|&test| discounted.counts(&(test..test + 1)));
            killing.insert(number, tests);
        }
        Ok(killing)
    }

    /// The runs with these mutants that copies of a JVM can stand for.
    fn in_copies(&mut self, mutants: Vec<usize>) -> Result<BTreeMap<usize, SuiteRun>> {
        if mutants.is_empty() || !self.copying {
            return Ok(BTreeMap::new());
        }
        let AssessedSuite { language: workspace, stable, .. } = self.whole;
        let mut discounted = self.whole.part(stable).discounted;
        let walk = JvmCopies::start(workspace, stable, &mut discounted)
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

impl AssessedSuite<SuiteWorkspace<'_>> {
    pub fn matrix(&self, engine: Engine) -> Result<GoalMatrix> {
        if self.stable.is_empty() {
            return Ok(GoalMatrix::default());
        }
        let worker = WorkerJvm::start(&self.language, &self.stable)?;
        let random_tests = worker.as_ref().map(|worker| worker.random_tests.clone()).unwrap_or_default();
        let copying = engine == Engine::Default;
        let worker = worker.filter(|_| engine == Engine::Default);
        let mut observer = Observer { whole: self, worker, copying, matrix: GoalMatrix::default() };
        let (mut goals, mut doubtful) = (BTreeMap::new(), BTreeSet::new());
        for (goal, seen) in observer.observe(&self.assessment.details.goals())? {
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
            Some(goal) => {
                let coverage = coverage::count(&self.language, coverage::run_for_probes(&self.language, &tests)?)?;
                coverage_goals(&coverage.lines).contains(goal)
            }
        };
        let watch = RunWatch { time_limit: &|_| self.language.test_limit(), enough: &|run| !run.failures.is_empty() };
        Ok(reached
            && new_jvm::run_watched(&self.language, RunnerSetup::of(SubjectClasses::Fixed), &tests, watch)?
                .run
                .failures
                .is_empty())
    }
}
