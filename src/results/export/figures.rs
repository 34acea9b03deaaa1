//! The figures of each trial, as `trials.csv` has them.

use std::collections::HashMap;

use anyhow::Result;
use scoring::{Measures, Share, Task, Trial, points};

use crate::assess::{Details, SalvageCounts, TransitionCounts};
use crate::language::SuiteSize;
use crate::model::ModelUse;
use crate::results::analysis::{Analysis, StoredTrial};
use crate::results::store::AssessmentRecord;

/// `None` if it has no denominator, or was not measured.
pub type Figure = Option<f64>;

/// The index of the score among the figures.
pub const SCORE: usize = 0;

type Column = (&'static str, fn(&TrialFacts) -> Figure);

const COLUMNS: [Column; 38] = [
    ("score", |it| Some(it.score)),
    ("test_classes", |it| count(it.measures.classes)),
    ("compiled_classes", |it| count(it.compiled_classes())),
    ("compile_rate", |it| rate(it.compiled_classes(), it.measures.classes)),
    ("tests", |it| count(it.measures.tests)),
    ("stable_tests", |it| count(it.stable_tests()?)),
    ("pass_rate", |it| rate(it.stable_tests()?, it.measures.tests)),
    ("broken_tests", |it| count(it.measures.broken_tests)),
    ("flaky_tests", |it| count(it.assessment?.summary.tests.flaky)),
    ("skipped_tests", |it| count(it.details.as_ref()?.execution?.skipped)),
    ("test_rows", |it| count(it.details.as_ref()?.execution?.rows)),
    ("lines", |it| count(it.total(it.measures.lines, it.subject.lines)?)),
    ("lines_covered", |it| it.part(it.measures.lines)),
    ("line_coverage", |it| it.has_some(it.measures.lines).then(|| share(it.measures.lines))),
    ("branches", |it| count(it.total(it.measures.branches, it.subject.branches)?)),
    ("branches_covered", |it| it.part(it.measures.branches)),
    ("branch_coverage", |it| {
        (it.subject.may_have_branches() && it.has_some(it.measures.branches)).then(|| share(it.measures.branches))
    }),
    ("mutants", |it| count(it.total(it.measures.mutants_killed, it.subject.mutants).filter(|&total| total > 0)?)),
    ("mutants_covered", |it| it.part(it.measures.mutants_covered).filter(|_| it.has_mutation_analysis())),
    ("mutants_killed", |it| it.part(it.measures.mutants_killed).filter(|_| it.has_mutation_analysis())),
    ("mutation_score", |it| it.has_mutation_analysis().then(|| share(it.measures.mutants_killed))),
    ("fault_found", |it| count(it.fault_found?.into())),
    ("suite_lines", |it| count(it.size?.lines)),
    ("assertions", |it| count(it.size?.assertions)),
    ("ignore_annotations", |it| count(it.size?.ignore_annotations)),
    ("preparation_seconds", |it| seconds(it.measures.preparation_ms)),
    ("generation_seconds", |it| seconds(it.measures.generation_ms)),
    ("execution_seconds", |it| seconds(it.measures.execution_ms)),
    ("assessment_seconds", |it| seconds(it.assessment?.ms)),
    ("requests", |it| count(it.model?.requests)),
    ("input_tokens", |it| count(it.model?.input_tokens?)),
    ("output_tokens", |it| count(it.model?.output_tokens?)),
    ("cost", |it| it.cost),
    ("code_bound_tests", |it| count(it.assessment?.summary.tests.code_bound?)),
    ("cached_tokens", |it| count(it.model?.cached_tokens?)),
    ("cache_write_tokens", |it| count(it.model?.cache_write_tokens?)),
    ("reasoning_tokens", |it| count(it.model?.reasoning_tokens?)),
    ("refused_requests", |it| count(it.model?.refused)),
];

const OF_REVEAL: [Column; 8] = [
    ("resolved", |it| count(it.measures.resolves_fault().into())),
    ("fail_to_pass", |it| count(it.measures.revealing_tests)),
    ("fail_to_fail", |it| count(it.measures.fail_to_fail)),
    ("pass_to_fail", |it| count(it.measures.pass_to_fail)),
    ("pass_to_pass", |it| count(it.transitions()?.pass_to_pass)),
    ("changed_lines", |it| count(it.transitions()?.changed_lines.total)),
    ("changed_lines_covered", |it| count(it.transitions()?.changed_lines.covered)),
    ("changed_line_coverage", |it| {
        it.transitions().and_then(|it| rate(it.changed_lines.covered, it.changed_lines.total))
    }),
];

/// The usual columns are then of what the project's own tests miss. These are of the whole subject.
const OF_EXTEND: [Column; 3] = [
    ("all_lines_covered", |it| count(it.assessment?.summary.lines.covered)),
    ("all_branches_covered", |it| count(it.assessment?.summary.branches.covered)),
    ("all_mutants_killed", |it| count(it.assessment?.summary.mutants.killed)),
];

fn columns(task: Task) -> impl Iterator<Item = &'static Column> {
    COLUMNS.iter().chain(match task {
        Task::Regression => &[][..],
        Task::Reveal => &OF_REVEAL,
        Task::Extend => &OF_EXTEND,
    })
}

pub fn names(task: Task) -> impl Iterator<Item = String> {
    columns(task).map(|(name, _)| name.to_string())
}

pub struct TrialFigures<'a> {
    pub trial: &'a Trial,
    pub status: &'static str,
    /// One for each of [`names`], and then for each further metric.
    pub figures: Vec<Figure>,
}

impl<'a> TrialFigures<'a> {
    pub fn of_all(analysis: &'a Analysis, metrics: &[&str]) -> Result<Vec<Self>> {
        let pool = &analysis.pool;
        let subjects = SubjectTotals::of_all(&pool.trials);
        let mut all = Vec::new();
        for (trial, origin) in pool.rows() {
            let status = pool.status(trial, origin).word();
            let Some(measures) = &trial.measures else {
                all.push(Self { trial, status, figures: vec![None; columns(pool.task).count() + metrics.len()] });
                continue;
            };
            let score = points(&analysis.leaderboard.rules, trial.budget, measures).score;
            let facts = TrialFacts::new(
                measures,
                score,
                subjects[trial.subject.as_str()],
                origin.fault_found,
                pool.stored(trial, origin),
            )?;
            let of_metrics = metrics.iter().map(|&name| measures.metrics.get(name).copied());
            let figures = columns(pool.task).map(|(_, figure)| figure(&facts)).chain(of_metrics).collect();
            all.push(Self { trial, status, figures });
        }
        Ok(all)
    }
}

/// What the trials of a subject show of its size. JUGE writes totals of 0 where it has measured nothing, and a
/// transcript may have only percentages, so one trial does not tell.
#[derive(Clone, Copy, Default)]
struct SubjectTotals {
    lines: u64,
    branches: u64,
    mutants: u64,
    has_covered_branch: bool,
}

impl SubjectTotals {
    fn of_all(trials: &[Trial]) -> HashMap<&str, Self> {
        let mut subjects: HashMap<&str, Self> = HashMap::new();
        for (trial, measures) in trials.iter().filter_map(|trial| Some((trial, trial.measures.as_ref()?))) {
            let totals = subjects.entry(&trial.subject).or_default();
            totals.lines = totals.lines.max(measures.lines.total);
            totals.branches = totals.branches.max(measures.branches.total);
            totals.mutants = totals.mutants.max(measures.mutants_killed.total);
            totals.has_covered_branch |= measures.branches.percent > 0.0;
        }
        subjects
    }

    fn may_have_branches(self) -> bool {
        self.lines == 0 || self.branches > 0 || self.has_covered_branch
    }
}

/// All that is known of a measured trial. A transcript gives only the first four.
struct TrialFacts<'a> {
    measures: &'a Measures,
    score: f64,
    subject: SubjectTotals,
    fault_found: Option<bool>,
    assessment: Option<&'a AssessmentRecord>,
    details: Option<Details>,
    size: Option<SuiteSize>,
    model: Option<&'a ModelUse>,
    cost: Option<f64>,
}

impl<'a> TrialFacts<'a> {
    fn new(
        measures: &'a Measures,
        score: f64,
        subject: SubjectTotals,
        fault_found: Option<bool>,
        stored: Option<StoredTrial<'a>>,
    ) -> Result<Self> {
        let assessment = stored.and_then(|it| it.record.assessment.as_ref());
        // The stored files are then not those that were measured.
        let is_changed =
            assessment.and_then(|it| it.salvage.as_ref()).is_some_and(|it| it.counts != SalvageCounts::default());
        let size = stored
            .filter(|_| !is_changed)
            .map(|it| it.planned.subject.language().size_of_suite(&it.store.output(&it.planned).suite));
        Ok(Self {
            measures,
            score,
            subject,
            fault_found,
            assessment,
            details: stored.map(|it| it.details()).transpose()?.flatten(),
            size: size.transpose()?,
            cost: stored.and_then(|it| it.cost()),
            model: stored.and_then(|it| it.record.generation.model.as_deref()),
        })
    }

    fn transitions(&self) -> Option<&TransitionCounts> {
        self.assessment?.summary.transitions.as_deref()
    }

    fn compiled_classes(&self) -> u64 {
        self.measures.classes.saturating_sub(self.measures.uncompilable_classes)
    }

    /// A transcript does not say how many tests are in the classes that do not compile.
    fn stable_tests(&self) -> Option<u64> {
        let Measures { tests, broken_tests, uncompilable_classes, .. } = self.measures;
        match &self.details {
            Some(details) => Some(details.stable),
            None if self.compiled_classes() == 0 => Some(0),
            None => (*uncompilable_classes == 0).then(|| tests.saturating_sub(*broken_tests)),
        }
    }

    /// The project's own tests may miss none of a kind.
    fn has_some(&self, share: Share) -> bool {
        share.total > 0 || self.measures.task != Task::Extend
    }

    fn has_counts(&self) -> bool {
        self.subject.lines > 0 || self.measures.task == Task::Extend
    }

    fn total(&self, own: Share, of_subject: u64) -> Option<u64> {
        self.has_counts().then_some(if own.total > 0 { own.total } else { of_subject })
    }

    fn part(&self, own: Share) -> Figure {
        count(own.count).filter(|_| own.total > 0 || own.percent == 0.0)
    }

    /// JUGE writes 0 mutants when its analysis fails. A suite that covers no line needs none to kill nothing.
    fn has_mutation_analysis(&self) -> bool {
        let Measures { lines, mutants_killed, .. } = self.measures;
        mutants_killed.total > 0
            || mutants_killed.percent > 0.0
            || lines.count == 0 && self.measures.task == Task::Regression
    }
}

fn count(count: u64) -> Figure {
    Some(count as f64)
}

fn rate(part: u64, whole: u64) -> Figure {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// The percentage is what scores. Where the counts agree with it, they give the same without its rounding error.
fn share(share: Share) -> f64 {
    rate(share.count, share.total)
        .filter(|_| share == Share::of(share.count, share.total))
        .unwrap_or(share.percent / 100.0)
}

fn seconds(ms: u64) -> Figure {
    Some(ms as f64 / 1000.0)
}
