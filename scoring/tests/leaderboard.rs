//! What a leaderboard says of each tool and trial, against figures worked out on paper.

use scoring::statistics::quantile;
use scoring::{Measures, Missing, Rules, Share, Trial, explain, leaderboard};

/// Half the lines, a quarter of the branches, three quarters of the mutants and the fault: 8 points in 2016.
fn measures(change: fn(&mut Measures)) -> Measures {
    let mut m = Measures::default();
    (m.classes, m.tests, m.revealing_tests, m.generation_ms) = (4, 10, 1, 60_000);
    (m.lines, m.branches, m.mutants_killed) = (Share::of(1, 2), Share::of(1, 4), Share::of(3, 4));
    change(&mut m);
    m
}

fn trial(tool: &str, budget: u64, run: u32, measures: Option<Measures>) -> Trial {
    Trial { tool: tool.into(), subject: "s".into(), bug: None, class: "demo.A".into(), budget, run, measures }
}

fn late_and_partly_broken(m: &mut Measures) {
    (m.generation_ms, m.uncompilable_classes, m.broken_tests) = (120_000, 1, 5);
}

#[test]
fn a_standing_sums_blocks_and_averages_the_measured_trials() {
    let trials = [
        trial("a", 60, 1, Some(measures(late_and_partly_broken))),
        trial("a", 60, 2, Some(measures(|m| (m.revealing_tests, m.lines) = (0, Share::of(2, 2))))),
        trial("a", 120, 1, Some(measures(|m| m.lines = Share::of(0, 2)))),
        trial("a", 120, 2, None),
    ];
    let tool = &leaderboard(&trials, &Rules::sbst2016(), Missing::Zero).tools[0];
    let budgets: Vec<(u64, f64)> = tool.budgets.iter().map(|at| (at.budget, at.score)).collect();
    assert_eq!((tool.score, budgets), (7.625, vec![(60, 3.875), (120, 3.75)]));
    assert_eq!([tool.lines, tool.branches, tool.mutants_killed], [0.5, 0.25, 0.75]);
    assert_eq!([tool.penalties.time, tool.penalties.uncompilable, tool.penalties.broken], [2.0, 0.125, 0.25]);
    assert_eq!([tool.faults_found, tool.trials, tool.lost_trials], [2, 4, 1]);
    assert_eq!(leaderboard(&trials[..3], &Rules::sbst2016(), Missing::Zero).tools[0].lost_trials, 0);
}

#[test]
fn equal_scores_share_a_place() {
    let scoring = |tool, change| trial(tool, 60, 1, Some(measures(change)));
    let trials = [scoring("a", late_and_partly_broken), scoring("b", |_| {}), scoring("c", |_| {})];
    let board = leaderboard(&trials, &Rules::sbst2016(), Missing::Zero);
    let places: Vec<_> = board.tools.iter().map(|tool| (tool.name.as_str(), tool.place, tool.mean_rank)).collect();
    assert_eq!(places, [("b", 1, 1.5), ("c", 1, 1.5), ("a", 3, 3.0)]);
    assert!(board.disagreements.is_empty());
}

#[test]
fn an_explanation_shows_the_working_of_each_step() {
    let steps = |rules: Rules, change| -> Vec<String> {
        let steps = explain(&rules, 60, &measures(change));
        steps.iter().map(|step| format!("{}: {} = {}", step.name, step.working, step.points)).collect()
    };
    assert_eq!(
        steps(Rules::sbst2016(), late_and_partly_broken),
        [
            "lines: 1 × 50.0000% (1 of 2) = 0.5",
            "branches: 2 × 25.0000% (1 of 4) = 0.5",
            "mutants killed: 4 × 75.0000% (3 of 4) = 3",
            "real fault: 4 × 1 (1 revealing test) = 4",
            "time: 8.0000 × (1 − 60 s / 120 s) = -4",
            "uncompilable: 1 × 1 / 4 classes = -0.25",
            "broken: 1 × 5 / 10 tests = -0.5",
        ]
    );
    assert_eq!(steps(Rules::sbst2016(), |_| {})[4], "time: 60 s is within the budget of 60 s = 0");
    let nothing_compiles: fn(&mut Measures) = |m| {
        *m = Measures::default();
        (m.classes, m.uncompilable_classes, m.tests) = (2, 2, 5);
    };
    assert_eq!(
        steps(Rules::sbst2017(), nothing_compiles)[5..],
        ["uncompilable: no test class compiles = -2", "below zero: a negative score becomes 0 = 2"]
    );
}

#[test]
fn the_audit_leaves_what_is_merely_extreme_alone() {
    let warnings = |change| {
        leaderboard(&[trial("a", 60, 1, Some(measures(change)))], &Rules::sbst2016(), Missing::Zero).warnings.len()
    };
    assert_eq!(warnings(|m| (m.broken_tests, m.uncompilable_classes) = (10, 4)), 0);
    assert_eq!(warnings(|m| (m.tests, m.broken_tests) = (0, 3)), 0);
    assert_eq!(warnings(|m| m.lines.percent = 50.05), 0);
    assert_eq!(warnings(|m| (m.lines, m.mutants_killed) = (Share::of(0, 2), Share::of(0, 0))), 0);
    assert_eq!(warnings(|m| m.mutants_killed = Share::of(0, 4)), 0);
    assert_eq!(warnings(|m| m.uncompilable_classes = 5), 1);
}

#[test]
fn the_audit_counts_every_case() {
    let trials = vec![trial("a", 60, 1, Some(measures(|_| {}))); 4];
    assert!(leaderboard(&trials, &Rules::sbst2016(), Missing::Zero).warnings[0].starts_with("3 duplicate rows"));
}

#[test]
fn rules_are_found_by_their_name() {
    assert_eq!(["SBST2017", "sbst2018"].map(Rules::named), [Some(Rules::sbst2017()), None]);
}

#[test]
fn quantiles_are_interpolated() {
    let shares = [0.0, 0.25, 0.5, 1.0];
    assert_eq!(shares.map(|share| quantile(&[1.0, 3.0, 7.0, 15.0], share).unwrap()), [1.0, 2.5, 5.0, 15.0]);
    assert_eq!(quantile(&[], 0.5), None);
}
