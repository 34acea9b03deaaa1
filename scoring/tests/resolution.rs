//! The formula and the figures of the task `reveal`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scoring::resolution::{Resolution, pass_at_k, wilson_interval};
use scoring::{Measures, Missing, Rules, Task, Trial, explain, leaderboard, points, transcript};

/// `y` resolves the fault, `n` does not, `a` reveals it beside a false alarm, `p` has a pass-to-fail test, `?` is lost.
fn trial(tool: &str, subject: usize, run: usize, letter: char) -> Trial {
    let mut it = Measures::default();
    (it.task, it.tests, it.classes) = (Task::Reveal, 2, 1);
    it.revealing_tests = "ya".contains(letter).into();
    (it.fail_to_fail, it.pass_to_fail) = ((letter == 'a').into(), (letter == 'p').into());
    it.broken_tests = it.fail_to_fail + it.pass_to_fail;
    let (tool, subject, measures) = (tool.into(), subject.to_string(), (letter != '?').then_some(it));
    Trial { tool, subject, bug: None, class: "C".into(), budget: 1, run: run as u32 + 1, measures }
}

/// Each word is a subject, and each of its letters a run.
fn trials(tools: &[(&str, &str)]) -> Vec<Trial> {
    let mut all = Vec::new();
    for (tool, words) in tools {
        for (subject, word) in words.split_whitespace().enumerate() {
            all.extend(word.chars().enumerate().map(|(run, letter)| trial(tool, subject, run, letter)));
        }
    }
    all
}

fn resolution(trials: &[Trial], missing: Missing) -> Resolution {
    Resolution::of(trials, &leaderboard(trials, &Rules::reveal(), missing), 0.05)
}

#[test]
fn only_a_clean_suite_that_reveals_the_fault_scores_and_being_late_costs() {
    let score = |letter, change: fn(&mut Measures)| {
        let mut measures = trial("t", 0, 0, letter).measures.unwrap();
        change(&mut measures);
        let score = points(&Rules::reveal(), 1, &measures).score;
        assert_eq!(explain(&Rules::reveal(), 1, &measures).iter().map(|step| step.points).sum::<f64>(), score);
        score
    };
    assert_eq!(['y', 'n', 'a', 'p'].map(|letter| score(letter, |_| {})), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(score('y', |it| (it.classes, it.uncompilable_classes) = (2, 1)), 0.0);
    assert_eq!(score('n', |it| it.uncompilable_classes = 1), 0.0);
    assert_eq!(score('y', |it| it.generation_ms = 2000), 0.5);
}

#[test]
fn shares_are_means_over_runs_and_faults() {
    let all = trials(&[("t", "yn ap y? nn")]);
    let tool = &resolution(&all, Missing::Zero).tools[0];
    assert_eq!((tool.resolved, tool.false_alarms, tool.pass_to_fail), (0.25, 0.125, 0.125));
    assert_eq!(tool.pass_at, [0.25, 0.5]);
    assert_eq!(resolution(&all, Missing::Drop).tools[0].pass_at, [0.375]);
    assert_eq!(transcript::read(&written(&all)).unwrap(), all);
}

fn written(trials: &[Trial]) -> Vec<u8> {
    let mut bytes = Vec::new();
    transcript::write(trials, &mut bytes).unwrap();
    bytes
}

#[test]
fn a_bug_with_two_subjects_is_one_fault() {
    let mut all = trials(&[("t", "y n n")]);
    all[..2].iter_mut().for_each(|trial| trial.bug = Some("bug".into()));
    let found = resolution(&all, Missing::Zero);
    assert_eq!((found.faults, found.tools[0].resolved), (2, 0.5));
}

#[test]
fn with_one_run_the_test_is_mcnemars() {
    // Twice the binomial tail of the smaller count: 2 × (1 + 10) / 2^10, and 2 × (1 + 20 + 190 + 1140 + 4845 + 15504) / 2^20.
    for (first, second, p) in [(9, 1, 22.0 / 1024.0), (15, 5, 43400.0 / 1048576.0)] {
        let words = |one: &str, other: &str| one.repeat(first) + &other.repeat(second) + "y y n";
        let all = trials(&[("a", &words("y ", "n ")), ("b", &words("n ", "y "))]);
        let pair = &resolution(&all, Missing::Zero).pairs[0];
        assert!((pair.p - p).abs() < 1e-12, "{pair:?}");
        assert_eq!((pair.leads, pair.better.as_deref()), ([first, second], Some("a")));
    }
}

#[test]
fn wilsons_interval_is_scipys() {
    let [low, high] = wilson_interval(0.3, 10, 0.05);
    assert!((low - 0.10779126740630099).abs() < 1e-9 && (high - 0.6032218525388546).abs() < 1e-9);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn pass_at_k_is_the_share_of_choices_with_a_success(runs in 1..9usize, successes in 0..9usize, k in 1..9usize) {
        let (successes, k) = (successes.min(runs), k.min(runs));
        let choices: Vec<u32> = (0..1 << runs).filter(|bits: &u32| bits.count_ones() as usize == k).collect();
        let hits = choices.iter().filter(|&&bits| bits & ((1 << successes) - 1) != 0).count();
        prop_assert!((pass_at_k(runs, successes, k) - hits as f64 / choices.len() as f64).abs() < 1e-12);
    }
}
