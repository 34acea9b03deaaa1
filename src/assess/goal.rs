//! The single things that a suite can achieve.

use std::collections::BTreeSet;

use serde::Serialize;

use super::outcome::{Details, LineCoverage, MutantStatus};
use super::task_outcome::AddedGoal;

/// A line covered, a branch taken, a mutant killed, or the fault found.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    Line(u32),
    Branch(u32, String),
    Mutant(usize),
    Fault,
}

/// The lines that are covered, and the branches that are taken.
pub fn coverage_goals(lines: &[LineCoverage]) -> BTreeSet<Goal> {
    let covered = lines.iter().filter(|line| line.covered).map(|line| Goal::Line(line.line));
    let taken = lines.iter().flat_map(|it| it.branches_taken.iter().map(|name| Goal::Branch(it.line, name.clone())));
    covered.chain(taken).collect()
}

impl Details {
    /// Those that its task asks for.
    pub fn wanted_goals(&self) -> BTreeSet<Goal> {
        let goal = |added: &AddedGoal| match added {
            AddedGoal::Line { line, .. } => Goal::Line(*line),
            AddedGoal::Branch { line, branch, .. } => Goal::Branch(*line, branch.clone()),
            AddedGoal::Kill { mutant, .. } => Goal::Mutant(*mutant),
            AddedGoal::Fault { .. } => Goal::Fault,
        };
        match (&self.gain, &self.transitions) {
            (Some(gain), _) => gain.added.iter().map(goal).filter(|goal| *goal != Goal::Fault).collect(),
            (_, Some(_)) => self.goals().into_iter().filter(|goal| *goal == Goal::Fault).collect(),
            _ => self.goals(),
        }
    }

    pub fn goals(&self) -> BTreeSet<Goal> {
        let mut goals = coverage_goals(&self.lines);
        let verdicts = self.mutants.iter().enumerate();
        let killed =
            verdicts.filter(|(_, verdict)| matches!(verdict.status, MutantStatus::Killed | MutantStatus::TimedOut));
        goals.extend(killed.map(|(index, _)| Goal::Mutant(index)));
        goals.extend(self.revealing.iter().flatten().next().map(|_| Goal::Fault));
        goals
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct GoalCounts {
    pub lines: usize,
    pub branches: usize,
    pub mutants: usize,
    pub faults: usize,
}

impl<'a> FromIterator<&'a Goal> for GoalCounts {
    fn from_iter<I: IntoIterator<Item = &'a Goal>>(goals: I) -> Self {
        let mut counts = Self::default();
        for goal in goals {
            match goal {
                Goal::Line(_) => counts.lines += 1,
                Goal::Branch(..) => counts.branches += 1,
                Goal::Mutant(_) => counts.mutants += 1,
                Goal::Fault => counts.faults += 1,
            }
        }
        counts
    }
}
