//! Finds and writes the smallest part of a suite that is as good as the whole. `docs/minimizing.md` has the method.

mod cover;
mod prune;

use std::collections::BTreeSet;
use std::iter;
use std::time::Duration;

use anyhow::{Result, bail};
use scoring::{Rules, Task};
use tempfile::TempDir;

use crate::assess::{AssessedSuite, Assessment, Engine, Goal, GoalMatrix, Summary, TestSet};
use crate::language::{ReadySubject, SourceOutline, Submission, Workbench};
use crate::util::exit::{CheckFailed, refuse};
use crate::util::files;

pub struct MinimizeOptions<'a> {
    pub subject: &'a dyn ReadySubject,
    pub submission: &'a Submission<'a>,
    pub engine: Engine,
    /// At most this many tests, chosen by these rules.
    pub size: Option<(usize, Rules)>,
    /// For the solver.
    pub limit: Duration,
}

pub struct Minimized {
    /// Holds the suite.
    pub folder: TempDir,
    /// The assessment of the minimised suite.
    pub assessment: Assessment,
    /// Whether no choice is better, which is only known where no further test is needed.
    pub optimal: bool,
    /// Whether the solver ran out of time.
    pub cut_short: bool,
    /// How many tests were added to the solver's choice, because the chosen ones need them.
    pub needed: u64,
}

pub fn minimize(
    bench: &Workbench,
    whole: &AssessedSuite,
    matrix: &GoalMatrix,
    options: &MinimizeOptions,
) -> Result<Minimized> {
    let each: Vec<TestSet> = (0..whole.stable.len()).map(|test| TestSet::from([test])).collect();
    let mut rows = cover::Rows::new();
    for (goal, reach) in &matrix.goals {
        let weight = options.size.as_ref().map_or(1.0, |(_, rules)| worth(goal, rules, &whole.assessment.summary));
        if reach.is_random() {
            // Only all of them together reach it as often as the whole suite does.
            for &test in &reach.seen {
                *rows.entry(&each[test]).or_default() += weight / reach.seen.len() as f64;
            }
        } else if !reach.reliable.is_empty() {
            *rows.entry(&reach.reliable).or_default() += weight;
        }
    }
    if rows.is_empty() {
        let lack = match options.subject.world().task.kind() {
            Task::Regression => format!("reaches the {} under test", options.subject.language().unit),
            Task::Reveal => "reveals the fault".into(),
            Task::Extend => "adds anything to the project's own tests".into(),
        };
        refuse!("no stable test {lack}; `joust measure` shows why");
    }
    let outlines = options.subject.outline(bench, &options.submission.suite)?;
    let builder = SuiteBuilder { bench, whole, matrix, options, outlines };
    let smallest = cover::smallest(&rows, options.limit)?;
    let size = options.size.as_ref().map_or(usize::MAX, |(size, _)| *size);
    let most = size.min(smallest.tests.len() - 1);
    if smallest.tests.len() <= size {
        let wanted = matrix.goals.iter().filter(|(_, reach)| !reach.is_random()).map(|(goal, _)| goal.clone());
        let found = builder.build(smallest, &wanted.collect())?;
        if found.assessment.summary.tests.total as usize <= size {
            return Ok(found);
        }
    }
    // The tests that the chosen ones need count too, so fewer are chosen until all fit.
    for room in (1..=most).rev() {
        let choice = cover::best(&rows, room, options.limit)?;
        let reached = matrix.goals.iter().filter(|(_, reach)| !reach.reliable.is_disjoint(&choice.tests));
        let wanted = reached.map(|(goal, _)| goal.clone()).collect();
        let found = builder.build(choice, &wanted)?;
        if found.assessment.summary.tests.total as usize <= size {
            return Ok(Minimized { optimal: found.optimal && room == size, ..found });
        }
    }
    refuse!("the best test needs others, and together they are more than {size}; raise --size")
}

/// For messages.
pub fn describe(goal: &Goal, subject: &dyn ReadySubject) -> String {
    match goal {
        Goal::Line(line) => format!("line {line}"),
        Goal::Branch(line, _) => format!("a branch of line {line}"),
        Goal::Mutant(number) => {
            let mutant = subject.mutants()[*number];
            format!("the kill of mutant {number} (line {}: {})", mutant.line, mutant.description)
        }
        Goal::Fault => "the fault".into(),
    }
}

fn worth(goal: &Goal, rules: &Rules, summary: &Summary) -> f64 {
    let of_gain = summary.gain.as_ref().map(|it| [it.lines.total, it.branches.total, it.mutants.total]);
    let [lines, branches, mutants] =
        of_gain.unwrap_or([summary.lines.total, summary.branches.total, summary.mutants.total]);
    match goal {
        Goal::Line(_) => rules.lines / lines as f64,
        Goal::Branch(..) => rules.branches / branches as f64,
        Goal::Mutant(_) => rules.mutants / mutants as f64,
        Goal::Fault => rules.fault,
    }
}

struct SuiteBuilder<'a> {
    bench: &'a Workbench<'a>,
    whole: &'a AssessedSuite<'a>,
    matrix: &'a GoalMatrix,
    options: &'a MinimizeOptions<'a>,
    outlines: Vec<SourceOutline>,
}

impl SuiteBuilder<'_> {
    /// Writes and measures a choice, and adds tests until it has all that is wanted.
    fn build(&self, choice: cover::Choice, wanted: &BTreeSet<Goal>) -> Result<Minimized> {
        let mut tests = choice.tests.clone();
        loop {
            let folder = self.write(&tests)?;
            let submission = Submission { suite: folder.path().to_owned(), ..self.options.submission.clone() };
            let assessment = self.options.subject.assess(self.bench, &submission, Some(self.options.engine), false)?;
            if let Some(file) = assessment.details.uncompilable.first() {
                bail!("{} does not compile once tests are cut from the suite: {}", file.file, file.errors.join("; "));
            }
            let is_chosen = |test| self.whole.stable.binary_search(test).is_ok_and(|index| tests.contains(&index));
            let broken = assessment.details.broken.iter().any(|broken| is_chosen(&broken.test));
            let reached = assessment.details.goals();
            if !broken && wanted.is_subset(&reached) {
                let needed = assessment.summary.tests.total.saturating_sub(choice.tests.len() as u64);
                return Ok(Minimized {
                    folder,
                    assessment,
                    optimal: choice.optimal && needed == 0,
                    cut_short: !choice.optimal,
                    needed,
                });
            }
            let before = tests.len();
            for goal in iter::once(None).chain(wanted.difference(&reached).filter(|_| !broken).map(Some)) {
                self.add_needed_tests(&mut tests, goal)?;
            }
            if tests.len() == before {
                return Err(self.unrepeatable(wanted.difference(&reached).next().filter(|_| !broken)));
            }
        }
    }

    /// Adds the tests without which these fail or miss the goal. Each is found by halving what runs before it.
    fn add_needed_tests(&self, tests: &mut TestSet, goal: Option<&Goal>) -> Result<()> {
        let mut rest: Vec<usize> = self.matrix.order.iter().copied().filter(|test| !tests.contains(test)).collect();
        while !self.whole.achieves(tests, goal)? {
            let (mut too_few, mut enough) = (0, rest.len());
            while enough - too_few > 1 {
                let middle = too_few.midpoint(enough);
                let trial = tests.iter().chain(&rest[..middle]).copied().collect();
                if self.whole.achieves(&trial, goal)? {
                    enough = middle;
                } else {
                    too_few = middle;
                }
            }
            rest.truncate(enough);
            tests.insert(rest.pop().ok_or_else(|| self.unrepeatable(goal))?);
        }
        Ok(())
    }

    fn write(&self, tests: &TestSet) -> Result<TempDir> {
        let folder = self.bench.host.cache.scratch()?;
        files::copy_tree(&self.options.submission.suite, folder.path())?;
        let failing = &self.whole.assessment.details.uncompilable;
        failing.iter().try_for_each(|source| files::remove(&folder.path().join(&source.file)))?;
        let outlines: Vec<&SourceOutline> =
            self.outlines.iter().filter(|it| folder.path().join(&it.path).exists()).collect();
        let key = |test| self.options.subject.outline_key(test);
        let kept = tests.iter().map(|&index| key(&self.whole.stable[index])).collect();
        prune::prune(folder.path(), &outlines, self.whole.compiled.iter().map(key).collect(), kept)?;
        Ok(folder)
    }

    fn unrepeatable(&self, goal: Option<&Goal>) -> anyhow::Error {
        let lost = match goal {
            None => "passes".into(),
            Some(goal) => format!("reaches {} as the whole did", describe(goal, self.options.subject)),
        };
        CheckFailed(format!("no part of the suite {lost}; remove the tests that depend on chance or the clock")).into()
    }
}
