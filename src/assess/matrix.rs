//! What each test of an assessed suite achieves, and what a part of the suite does.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::outcome::{Engine, Status, Test};
use super::run::{Until, run, run_apart, run_mutant};
use super::worker::Worker;
use super::{Bench, Examined, Goal, coverage, fault, goal};
use crate::subject::Overlay;

/// Indexes of stable tests.
pub type Tests = BTreeSet<usize>;

/// As seen in runs of the whole suite, so a test may owe what it achieves to an earlier one.
pub struct Matrix {
    /// Each goal that the suite reaches, and the tests that do.
    pub goals: BTreeMap<Goal, Tests>,
    /// The mutants that may have further killers, since a test stalled or ended the run.
    pub partial: BTreeSet<usize>,
    /// All tests, as JUnit runs them.
    pub order: Vec<usize>,
}

impl Examined<'_> {
    pub fn matrix(&self, bench: &mut Bench, engine: Engine) -> Result<Matrix> {
        let goals = self.assessment.details.goals().into_iter().map(|goal| (goal, Tests::new())).collect();
        let mut matrix = Matrix { goals, partial: BTreeSet::new(), order: Vec::new() };
        self.add_coverage(bench, &mut matrix)?;
        self.add_kills(engine, &mut matrix)?;
        let revealing = self.assessment.details.revealing.iter().flatten();
        if let Some(tests) = matrix.goals.get_mut(&Goal::Fault) {
            tests.extend(revealing.filter_map(|it| self.stable.binary_search(&it.test).ok()));
        }
        Ok(matrix)
    }

    fn add_coverage(&self, bench: &mut Bench, matrix: &mut Matrix) -> Result<()> {
        let run = run_apart(&self.stage, &self.stable)?;
        let mut hitting: BTreeMap<(&str, usize), Tests> = BTreeMap::new();
        for (tests, probes) in &run.each {
            for (class, bits) in &probes.coverage {
                bits.match_indices('1')
                    .for_each(|(at, _)| hitting.entry((class, at)).or_default().extend(tests.clone()));
            }
        }
        let meanings = bench.explain_probes(self.stage.subject)?;
        for ((class, probe), tests) in hitting {
            for reached in meanings.get(class).and_then(|probes| probes.get(probe)).into_iter().flatten() {
                let branches = reached.taken.iter().map(|name| Goal::Branch(reached.line, name.clone()));
                for goal in branches.chain([Goal::Line(reached.line)]) {
                    matrix.goals.entry(goal).and_modify(|known| known.extend(&tests));
                }
            }
        }
        let alone = run.each.iter().filter(|(tests, _)| tests.len() == 1).map(|(tests, _)| tests.start);
        let mut seen = Tests::new();
        matrix.order = alone.chain(0..self.stable.len()).filter(|&test| seen.insert(test)).collect();
        Ok(())
    }

    fn add_kills(&self, engine: Engine, matrix: &mut Matrix) -> Result<()> {
        let start = || Ok::<_, anyhow::Error>(Worker::start(&self.stage, &self.stable)?.ok());
        let mut worker = if engine == Engine::Default { start()? } else { None };
        for (goal, tests) in &mut matrix.goals {
            let &Goal::Mutant(number) = goal else { continue };
            let (mutant, verdict) =
                (&self.stage.subject.mutants.list[number], &self.assessment.details.mutants[number]);
            self.stage.check_time()?;
            if worker.as_ref().is_some_and(|worker| worker.spent) {
                drop(worker);
                worker = start()?;
            }
            let seen = match &mut worker {
                Some(worker) if mutant.switched => worker.killers(number, &mutant.sites, mutant.guards_cache)?,
                _ => None,
            };
            let complete = match seen {
                Some(killers) => {
                    tests.extend(killers.tests);
                    killers.complete
                }
                // A new JVM would wait out the limit once more, and get no further.
                None if verdict.status == Status::TimedOut => false,
                None => {
                    let run = run_mutant(&self.stage, number, &self.stable, Until::End)?;
                    tests.extend(run.failed().keys());
                    run.complete
                }
            };
            if !complete || tests.is_empty() {
                let is_killer =
                    |test: &Test| [&test.class, &test.to_string()].map(Some).contains(&verdict.killer.as_ref());
                tests.extend((0..self.stable.len()).filter(|&index| is_killer(&self.stable[index])));
                matrix.partial.insert(number);
            }
        }
        Ok(())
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
