//! One trial's arithmetic, step by step.

use serde::Serialize;

use crate::formula::{broken_denominator, earns_fault, metric_points, test_penalties};
use crate::{Measures, MetricWeight, Rules, Share, Task, counted, points};

/// One line of the sum.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// What it is for.
    pub name: &'static str,
    /// How it is worked out.
    pub working: String,
    /// What it adds to the score.
    pub points: f64,
}

/// Steps that add up to the trial's [`points`].
pub fn explain(rules: &Rules, budget: u64, measures: &Measures) -> Vec<Step> {
    let step = |name, working: String, points: f64| Step { name, working, points: points + 0.0 };
    if measures.tests == 0 {
        return vec![step("no test", "a trial without a test scores 0".into(), 0.0)];
    }
    let result = points(rules, budget, measures);
    let share = |name, weight: f64, Share { count, total, percent }| {
        let missed = if measures.task == Task::Extend { " that the project's tests miss" } else { "" };
        step(name, format!("{weight} × {percent:.4}% ({count} of {total}{missed})"), weight * percent / 100.0)
    };
    let found = u8::from(earns_fault(rules, measures));
    let revealing = counted(measures.revealing_tests, "revealing test", "revealing tests");
    let is_spoilt = found == 0 && measures.revealing_tests > 0;
    let spoilt = if is_spoilt { ", but a test is broken or does not compile" } else { "" };
    let fault = format!("{} × {found} ({revealing}{spoilt})", rules.fault);
    let seconds = measures.generation_ms as f64 / 1000.0;
    let time = match rules.time_penalty {
        false => "these rules have no time penalty".to_owned(),
        true if seconds <= budget as f64 => format!("{seconds} s is within the budget of {budget} s"),
        true => format!("{:.4} × (1 − {budget} s / {seconds} s)", result.coverage),
    };
    let mut steps = vec![
        share("lines", rules.lines, measures.lines),
        share("branches", rules.branches, measures.branches),
        share("mutants killed", rules.mutants, measures.mutants_killed),
        step("real fault", fault, rules.fault * f64::from(found)),
    ];
    for (name, weight @ MetricWeight { worst, best, .. }) in &rules.metrics {
        let working = match measures.metrics.get(name) {
            _ if !measures.has_working_tests() => format!("{name} counts only with a test that works"),
            Some(value) => format!("{} × {name} of {value:.4}, on a scale from {worst} to {best}", weight.weight),
            None => format!("{name} has no value"),
        };
        steps.push(step("metric", working, metric_points(name, weight, measures)));
    }
    steps.push(step("time", time, 0.0 - result.time));
    let (uncompilable, broken) = test_penalties(rules, measures);
    if measures.uncompilable_classes >= measures.classes {
        steps.push(step("uncompilable", "no test class compiles".into(), 0.0 - uncompilable));
    } else {
        let classes = format!(
            "{} × {} / {} classes",
            rules.uncompilable_penalty, measures.uncompilable_classes, measures.classes
        );
        let tests = format!(
            "{} × {} / {} tests",
            rules.broken_penalty,
            measures.broken_tests,
            broken_denominator(rules, measures)
        );
        steps.extend([step("uncompilable", classes, 0.0 - uncompilable), step("broken", tests, 0.0 - broken)]);
    }
    let forgiven = uncompilable + broken - result.uncompilable - result.broken;
    if forgiven > crate::ranks::TIE {
        steps.push(step("below zero", "a negative score becomes 0".into(), forgiven));
    }
    steps
}
