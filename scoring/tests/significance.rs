//! A claim of significance holds its level, in simulated rounds and against SciPy 1.17.1.

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scoring::statistics::{Settings, Statistics, shuffle_test, sign_flip_test};
use scoring::tuning::{Runs, tuning};
use scoring::{Grid, Measures, Missing, Rules, Share, Trial};

const ROUNDS: usize = 400;
/// 5% of the rounds are 20, with a standard deviation of 4.4.
const ABOUT_FIVE_PERCENT: std::ops::RangeInclusive<usize> = 10..=31;

fn trial(tool: usize, subject: usize, budget: u64, run: u32, percent: f64) -> Trial {
    let mut measures = Measures::default();
    (measures.tests, measures.classes, measures.lines) = (1, 1, Share { percent, ..Share::default() });
    let (tool, subject) = (tool.to_string(), subject.to_string());
    Trial { tool, subject, bug: None, class: String::new(), budget, run, measures: Some(measures) }
}

/// Four budgets and three runs. Each tool has a strength of its own on each subject, and the first has `lead` more.
fn round(random: &mut Rng, tools: usize, subjects: usize, lead: f64) -> Vec<Trial> {
    let mut trials = Vec::new();
    for (tool, subject) in (0..tools).flat_map(|tool| (0..subjects).map(move |subject| (tool, subject))) {
        // With one subject, the tools are equal on that.
        let strength = if subjects == 1 { 0.0 } else { 30.0 * random.f64() } + if tool == 0 { lead } else { 0.0 };
        for (budget, run) in [60, 120, 240, 480].into_iter().flat_map(|budget| (1..=3).map(move |run| (budget, run))) {
            trials.push(trial(tool, subject, budget, run, strength + budget as f64 / 20.0 + 5.0 * random.f64()));
        }
    }
    trials
}

fn settings() -> Settings {
    let mut settings = Settings::default();
    settings.resamples = 1;
    settings
}

fn statistics(trials: &[Trial]) -> Statistics {
    Statistics::of(&Grid::new(trials, &Rules::sbst2016(), Missing::Zero), settings())
}

fn count(tools: usize, subjects: usize, lead: f64, claims: fn(&Statistics) -> bool) -> usize {
    let mut random = Rng::with_seed(1);
    (0..ROUNDS).filter(|_| claims(&statistics(&round(&mut random, tools, subjects, lead)))).count()
}

fn has_winner(found: &Statistics) -> bool {
    found.pairs.iter().any(|pair| pair.better.is_some())
}

#[test]
fn about_five_percent_of_rounds_of_equal_tools_have_a_winner() {
    for (tools, subjects) in [(2, 10), (2, 1), (4, 12)] {
        let winners = count(tools, subjects, 0.0, has_winner);
        assert!(ABOUT_FIVE_PERCENT.contains(&winners), "{winners} with {tools} tools on {subjects} subjects");
    }
}

#[test]
fn a_real_lead_is_found() {
    let found = count(2, 10, 15.0, |found| found.pairs[0].better.as_deref() == Some("0"));
    assert!(found > ROUNDS * 85 / 100, "{found}");
}

#[test]
fn the_critical_difference_holds_its_level_with_few_subjects() {
    let is_exceeded = |found: &Statistics| {
        (found.subject_ranks[0].mean - found.subject_ranks[1].mean).abs() >= found.critical_difference.unwrap()
    };
    // One tool wins all of four subjects in an eighth of such rounds, which Nemenyi's formula calls significant.
    assert_eq!(count(2, 4, 0.0, is_exceeded), 0);
    assert!(count(2, 10, 15.0, is_exceeded) > ROUNDS / 2);
}

#[test]
fn points_that_all_subjects_share_are_one_observation() {
    let with = |bonus: f64| Vec::from_iter((0..40).map(|it| trial(it % 2, it / 2, 60, 1, bonus * (it % 2) as f64)));
    let (all, own, rules) = (with(9.0), with(0.0), Rules::sbst2016());
    let [grid, own] = [&all, &own].map(|trials| Grid::new(trials, &rules, Missing::Zero));
    assert_eq!(Statistics::with_shared_points(&grid, &own, settings()).pairs[0].p, 1.0);
    assert!(has_winner(&statistics(&all)));
}

#[test]
fn a_sweep_finds_a_better_variant_and_rarely_an_equal_one() {
    let mut random = Rng::with_seed(1);
    let mut beats_default = |lead: f64| {
        let mut class = |id: usize| {
            let branches = [0.0, lead, 0.0].map(|more| vec![more + 30.0 * random.f64()]).into();
            Runs { subject: id.to_string(), project: String::new(), branches }
        };
        let found = tuning(&["d", "x", "y"], &Vec::from_iter((0..10).map(&mut class)), 0.05);
        Vec::from_iter(found.variants.into_iter().filter_map(|it| Some((it.name, it.beats_default?))))
    };
    assert_eq!(beats_default(40.0), [("x".to_owned(), true)]);
    assert!((0..100).filter(|_| !beats_default(0.0).is_empty()).count() <= 10);
}

#[test]
fn the_tests_match_scipys_permutation_test() {
    let differences = |count: i32| Vec::from_iter((1..=count).map(|it| f64::from(it * it % 23 - 7) / 3.0));
    assert_eq!(sign_flip_test(&differences(12)), 0.50927734375);
    assert!(
        (sign_flip_test(&differences(20)) / 0.14400482177734375 - 1.0).abs() < 0.05,
        "{}",
        sign_flip_test(&differences(20))
    );
    // Of the 20 ways to deal out six runs, two are as uneven.
    assert!((shuffle_test(&[vec![vec![4.0; 3], vec![3.0; 3]]]) - 0.1).abs() < 0.01);
    assert_eq!(
        [sign_flip_test(&[]), sign_flip_test(&[0.0; 30]), shuffle_test(&[vec![vec![1.0], vec![2.0]]])],
        [1.0; 3]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Default::default() })]

    #[test]
    fn p_depends_on_neither_the_side_nor_the_scale(differences in prop::collection::vec(-50i32..50, 0..40)) {
        let p = |factor: f64| sign_flip_test(&Vec::from_iter(differences.iter().map(|&it| f64::from(it) * factor)));
        prop_assert!(p(1.0) == p(-4.0) && p(1.0) > 0.0 && p(1.0) <= 1.0);
    }
}

#[test]
fn the_subjects_of_one_bug_are_no_more_evidence_than_one() {
    let p = |bug: fn(usize) -> Option<String>| {
        let of_subject = |subject| {
            [0, 1].map(|tool| Trial { bug: bug(subject), ..trial(tool, subject, 60, 1, 50.0 - 10.0 * tool as f64) })
        };
        let trials: Vec<Trial> = (0..8).flat_map(of_subject).collect();
        Statistics::of(&Grid::new(&trials, &Rules::default(), Missing::Zero), Settings::default()).pairs[0].p
    };
    // Two of the 2^n ways to sign n equal leads are as extreme.
    assert_eq!((p(|_| None), p(|subject| Some(format!("bug {}", subject % 3)))), (2.0 / 256.0, 2.0 / 8.0));
}
