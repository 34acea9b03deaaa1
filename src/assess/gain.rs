//! The task `extend`: finds what a suite adds to its project's own tests, and which test brings each part.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::goal::{Goal, GoalCounts};
use super::outcome::{Assessment, Mutant, MutantStatus};
use super::phases::AssessedSuite;
use super::task_outcome::{AddedGoal, ExistingCounts, Gain};

/// What the project's own tests reach.
pub struct ExistingReach {
    goals: BTreeSet<Goal>,
    counts: ExistingCounts,
}

impl ExistingReach {
    pub fn of(Assessment { summary, details }: &Assessment) -> Self {
        let goals = details.goals();
        let reached: GoalCounts = goals.iter().collect();
        let counts = ExistingCounts {
            tests: summary.tests.total,
            lost_tests: summary.tests.total.saturating_sub(details.stable),
            missed_lines: summary.lines.total - reached.lines as u64,
            missed_branches: summary.branches.total - reached.branches as u64,
            missed_mutants: summary.mutants.total - reached.mutants as u64,
        };
        Self { goals, counts }
    }
}

impl AssessedSuite<'_> {
    pub fn add_gain(&mut self, existing: &ExistingReach) -> Result<()> {
        self.add_phase("gain", |suite| {
            let added = suite.describe(&suite.assessment.details.goals() - &existing.goals)?;
            let verdicts = suite.assessment.details.mutants.iter().enumerate();
            let missed = verdicts.filter(|(index, _)| !existing.goals.contains(&Goal::Mutant(*index)));
            let mutants_covered = missed.filter(|(_, it)| it.status != MutantStatus::NotCovered).count() as u64;
            suite.assessment.details.gain = Some(Gain { existing: existing.counts, added, mutants_covered });
            Ok(())
        })
    }

    fn describe(&self, goals: BTreeSet<Goal>) -> Result<Vec<AddedGoal>> {
        let details = &self.assessment.details;
        let covers = goals.iter().any(|goal| matches!(goal, Goal::Line(_) | Goal::Branch(..)));
        let mut by_test = if covers { self.driver.coverage_by_test(&self.stable)? } else { Vec::new() };
        // A single test comes before a fixture.
        by_test.sort_by_key(|(tests, _)| tests.len());
        let (suite, mut first) = (self.part(&self.stable), BTreeMap::new());
        for (tests, reached) in by_test.iter().filter(|(tests, _)| !tests.is_empty()) {
            let is_of_one_class = self.stable[tests.start].class == self.stable[tests.end - 1].class;
            for goal in reached.intersection(&goals).filter(|_| is_of_one_class) {
                first.entry(goal).or_insert_with(|| suite.name(tests));
            }
        }
        let describe = |goal: &Goal| match (goal.clone(), first.get(goal).cloned()) {
            (Goal::Line(line), test) => AddedGoal::Line { line, test },
            (Goal::Branch(line, branch), test) => AddedGoal::Branch { line, branch, test },
            (Goal::Mutant(mutant), _) => AddedGoal::Kill { mutant, test: details.mutants[mutant].killer.clone() },
            (Goal::Fault, _) => {
                AddedGoal::Fault { test: details.revealing.iter().flatten().next().map(|it| it.test.to_string()) }
            }
        };
        Ok(goals.iter().map(describe).collect())
    }
}

impl AddedGoal {
    /// Its line, what it is, and its test. `mutant` finds one by its index.
    pub fn describe<'a>(&self, mutant: impl Fn(usize) -> Option<&'a Mutant>) -> [String; 3] {
        let (line, what, test) = match self {
            Self::Line { line, test } => (Some(*line), "the line".to_owned(), test),
            Self::Branch { line, test, .. } => (Some(*line), "a branch".to_owned(), test),
            Self::Kill { mutant: index, test } => {
                let what = mutant(*index).map(|it| format!("kills \"{}\"", it.description));
                (mutant(*index).map(|it| it.line), what.unwrap_or_default(), test)
            }
            Self::Fault { test } => (None, "the real fault".to_owned(), test),
        };
        [line.map(|it| it.to_string()).unwrap_or_default(), what, test.clone().unwrap_or("no single test".into())]
    }
}
