//! What the suites of several tools achieve together.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use scoring::counted;

use super::pool::TrialPool;
use crate::assess::{Details, Goal, GoalCounts, Mutant, MutantStatus, Summary};
use crate::results::store::{PlannedTrial, Record, Store};
use crate::util::exit::{BadInput, refuse};

#[derive(Default, Serialize)]
pub struct CombinedResults {
    pub subjects: Vec<CombinedSubject>,
    pub warnings: Vec<String>,
}

/// Of one subject.
#[derive(Serialize)]
pub struct CombinedSubject {
    pub subject: String,
    pub total: GoalCounts,
    pub together: GoalCounts,
    pub tools: Vec<Contribution>,
    pub missed_lines: Vec<u32>,
    pub missed_branches: Vec<MissedBranches>,
    /// No suite executes these.
    pub unreached_mutants: Vec<Mutant>,
    /// Some suite executes these, and none kills them.
    pub surviving_mutants: Vec<Mutant>,
}

#[derive(Serialize)]
pub struct Contribution {
    pub name: String,
    pub suites: usize,
    /// What its suites reach.
    pub own: GoalCounts,
    /// The part of that which no other tool's do.
    pub alone: GoalCounts,
}

#[derive(Serialize)]
pub struct MissedBranches {
    pub line: u32,
    pub missed: usize,
    pub total: usize,
}

struct StoredSuite<'a> {
    store: &'a Store,
    trial: PlannedTrial<'a>,
    record: &'a Record,
}

impl CombinedResults {
    pub fn of(pool: &TrialPool) -> Result<Self> {
        let mut subjects: BTreeMap<&str, Vec<StoredSuite>> = BTreeMap::new();
        for (trial, origin) in pool.rows() {
            let suite = pool.sources[origin.source].store().and_then(|store| {
                let record = origin.record.as_ref().filter(|record| record.assessment.is_some())?;
                Some(StoredSuite {
                    store,
                    trial: store.plan.find(&trial.tool, &trial.subject, trial.budget, trial.run)?,
                    record,
                })
            });
            if let Some(suite) = suite {
                subjects.entry(&trial.subject).or_default().push(suite);
            }
        }
        let mut all = Self::default();
        let lacking = pool.trials.len() - subjects.values().map(Vec::len).sum::<usize>();
        if lacking > 0 && !subjects.is_empty() {
            all.warnings.push(format!(
                "the combination leaves out {} without an assessed suite",
                counted(lacking, "trial", "trials")
            ));
        }
        for (subject, suites) in subjects {
            if suites.iter().all(|suite| suite.version() == suites[0].version()) {
                all.subjects.push(unite(subject, &suites)?);
            } else {
                all.warnings
                    .push(format!("the folders have different builds or mutants of {subject}, so it is not combined"));
            }
        }
        Ok(all)
    }
}

impl StoredSuite<'_> {
    fn version(&self) -> impl PartialEq {
        let subject = self.trial.subject.frozen().map(|frozen| frozen.code_checksum());
        (subject, self.record.assessment.as_ref().map(|assessed| &assessed.mutants_sha256))
    }

    /// Refuses details that would give other figures than the record, which is what scores.
    fn details(&self) -> Result<(Details, BTreeSet<Goal>)> {
        let details = self.store.details(&self.trial).map_err(damaged)?;
        let goals = details.goals();
        let found: GoalCounts = goals.iter().collect();
        let counts =
            |it: &Summary| [it.lines.covered, it.branches.covered, it.mutants.killed].map(|count| count as usize);
        if Some([found.lines, found.branches, found.mutants])
            != self.record.assessment.as_ref().map(|it| counts(&it.summary))
        {
            refuse!("the details of {} contradict its record; `joust verify` lists what to restore", self.trial);
        }
        Ok((details, goals))
    }
}

fn damaged(error: anyhow::Error) -> BadInput {
    BadInput(format!("{error:#}; `joust verify` lists what to restore"))
}

fn unite(subject: &str, suites: &[StoredSuite]) -> Result<CombinedSubject> {
    let mut tools: BTreeMap<&str, (usize, BTreeSet<Goal>)> = BTreeMap::new();
    let (mut branches, mut reached) = (BTreeMap::new(), BTreeSet::new());
    for suite in suites {
        let (details, goals) = suite.details()?;
        let (count, own) = tools.entry(suite.trial.tool.name.as_str()).or_default();
        *count += 1;
        own.extend(goals);
        branches.extend(details.lines.iter().map(|line| (line.line, line.branches as usize)));
        reached.extend(
            (0..details.mutants.len()).filter(|&index| details.mutants[index].status != MutantStatus::NotCovered),
        );
    }
    let mut holders: BTreeMap<&Goal, usize> = BTreeMap::new();
    for goal in tools.values().flat_map(|(_, goals)| goals) {
        *holders.entry(goal).or_default() += 1;
    }
    let contribution = |(name, (suites, goals)): (&&str, &(usize, BTreeSet<Goal>))| Contribution {
        name: (*name).to_owned(),
        suites: *suites,
        own: goals.iter().collect(),
        alone: goals.iter().filter(|goal| holders[goal] == 1).collect(),
    };
    let missed = |(&line, &total): (&u32, &usize)| {
        let [from, to] = [line, line + 1].map(|line| Goal::Branch(line, String::new()));
        MissedBranches { line, missed: total.saturating_sub(holders.range::<&Goal, _>(&from..&to).count()), total }
    };
    let StoredSuite { store, trial, record } = &suites[0];
    let mutants = store.mutants(trial.subject.id(), record).map_err(damaged)?;
    let alive = |executed: bool| {
        let wanted =
            |index: &usize| !holders.contains_key(&Goal::Mutant(*index)) && reached.contains(index) == executed;
        (0..mutants.len()).filter(wanted).map(|index| mutants[index].clone()).collect()
    };
    let faults = usize::from(trial.subject.frozen().is_some_and(|frozen| frozen.has_buggy_version()));
    Ok(CombinedSubject {
        subject: subject.to_owned(),
        total: GoalCounts { lines: branches.len(), branches: branches.values().sum(), mutants: mutants.len(), faults },
        together: holders.keys().copied().collect(),
        tools: tools.iter().map(contribution).collect(),
        missed_lines: branches.keys().copied().filter(|&line| !holders.contains_key(&Goal::Line(line))).collect(),
        missed_branches: branches.iter().map(missed).filter(|line| line.missed > 0).collect(),
        unreached_mutants: alive(false),
        surviving_mutants: alive(true),
    })
}
