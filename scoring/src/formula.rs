//! The score of one trial.

use crate::trial::ratio;
use crate::{BelowZero, BrokenDenominator, Measures, MetricWeight, Rules};

/// A trial's score and its parts: `score = coverage − time − uncompilable − broken`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Points {
    /// Earned by lines, branches, mutants, the real fault and further metrics.
    pub coverage: f64,
    /// Lost by running over the budget.
    pub time: f64,
    /// Lost to test classes that do not compile.
    pub uncompilable: f64,
    /// Lost to broken tests.
    pub broken: f64,
    /// What remains.
    pub score: f64,
}

/// Applies the formula to a trial with a budget of `budget` seconds.
pub fn points(rules: &Rules, budget: u64, measures: &Measures) -> Points {
    if measures.tests == 0 {
        return Points::default();
    }
    let weighted = rules.lines * measures.lines.percent
        + rules.branches * measures.branches.percent
        + rules.mutants * measures.mutants_killed.percent;
    let of_metrics: f64 = rules.metrics.iter().map(|(name, weight)| metric_points(name, weight, measures)).sum();
    let coverage = weighted / 100.0 + if earns_fault(rules, measures) { rules.fault } else { 0.0 } + of_metrics;

    let budget_ms = budget.saturating_mul(1000);
    let late = rules.time_penalty && measures.generation_ms > budget_ms;
    let timed = if late { coverage * ratio(budget_ms, measures.generation_ms) } else { coverage };

    let (uncompilable, broken) = test_penalties(rules, measures);
    let penalty = uncompilable + broken;
    // Where the score stops at zero, the penalties share what there was to lose, so that the parts still add up.
    let (score, taken) = match rules.below_zero {
        BelowZero::Zero if penalty > timed => (0.0, timed / penalty),
        _ => (timed - penalty, 1.0),
    };
    Points { coverage, time: coverage - timed, uncompilable: uncompilable * taken, broken: broken * taken, score }
}

pub(crate) fn earns_fault(rules: &Rules, measures: &Measures) -> bool {
    if rules.fault_needs_clean_suite { measures.resolves_fault() } else { measures.revealing_tests > 0 }
}

pub(crate) fn metric_points(name: &str, weight: &MetricWeight, measures: &Measures) -> f64 {
    let value = measures.metrics.get(name).filter(|_| measures.has_working_tests());
    value.map_or(0.0, |&value| weight.weight * weight.position(value).clamp(0.0, 1.0))
}

pub(crate) fn broken_denominator(rules: &Rules, measures: &Measures) -> u64 {
    match rules.broken_denominator {
        BrokenDenominator::Tests => measures.tests,
        BrokenDenominator::MaxTestsClasses => measures.tests.max(measures.classes),
    }
}

/// For uncompilable classes and for broken tests, before the score is kept from going below zero.
pub(crate) fn test_penalties(rules: &Rules, measures: &Measures) -> (f64, f64) {
    if measures.uncompilable_classes >= measures.classes {
        return (rules.nothing_compiles_penalty, 0.0);
    }
    (
        rules.uncompilable_penalty * ratio(measures.uncompilable_classes, measures.classes),
        rules.broken_penalty * ratio(measures.broken_tests, broken_denominator(rules, measures)),
    )
}
