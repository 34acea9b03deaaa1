//! The statistics, against SciPy 1.17.1 and scikit-posthocs 0.19.0.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scoring::statistics::*;
use scoring::{Grid, Measures, Missing, Rules, Share, Trial, friedman, ranks};

/// Six blocks of four tools.
fn table(tools: usize) -> Vec<Vec<f64>> {
    [[7., 5., 5., 1.], [6.5, 6., 2., 2.], [3., 4., 1., 0.], [9., 9., 8., 3.], [5., 2., 4., 4.5], [8., 7.5, 0., 1.]]
        .map(|block| block[..tools].to_vec())
        .into()
}

fn ranked(scores: &[Vec<f64>]) -> Vec<Vec<f64>> {
    scores.iter().map(|block| ranks(block)).collect()
}

#[track_caller]
fn assert_close(ours: &[f64], theirs: &[f64]) {
    assert_eq!(ours.len(), theirs.len());
    assert!(ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= 1e-8 * b.abs()), "{ours:?} is not {theirs:?}");
}

/// Trials that each score their percentage of lines, over 100.
fn trials(tool: &str, subject: &str, percentages: &[u64]) -> Vec<Trial> {
    let trial = |(&percent, run)| {
        let mut measures = Measures::default();
        (measures.tests, measures.classes, measures.lines) = (1, 1, Share::of(percent, 100));
        Trial {
            bug: None,
            tool: tool.into(),
            subject: subject.into(),
            class: String::new(),
            budget: 60,
            run,
            measures: Some(measures),
        }
    };
    percentages.iter().zip(1..).map(trial).collect()
}

fn statistics(trials: &[Trial], seed: u64) -> Statistics {
    let mut settings = Settings::default();
    settings.seed = seed;
    Statistics::of(&Grid::new(trials, &Rules::sbst2016(), Missing::Zero), settings)
}

#[test]
fn the_tests_over_all_tools_match_scipy() {
    let (friedman, kruskal) = (friedman(&ranked(&table(4))), kruskal_wallis(&table(4)));
    assert_close(&[friedman.statistic, friedman.p], &[11.21052631578948, 0.010640284204499764]);
    assert_close(&[kruskal.statistic, kruskal.p], &[9.602642721565205, 0.0222641156719075]);
}

#[test]
fn conovers_tests_with_holms_correction_match_scikit_posthocs() {
    assert_close(
        &holm(&conover_after_friedman(&ranked(&table(4))).unwrap()),
        &[
            0.17611887147936767,
            0.00680178306086865,
            0.002903469938578546,
            0.17611887147936767,
            0.08748469227698501,
            0.6164506361412114,
        ],
    );
    assert_close(
        &holm(&conover_after_kruskal_wallis(&table(4)).unwrap()),
        &[
            0.5891119310463276,
            0.12858087000535734,
            0.017875579974128093,
            0.32719097299761457,
            0.06124237695964588,
            0.5891119310463276,
        ],
    );
    assert_close(&conover_after_friedman(&ranked(&table(2))).unwrap(), &[0.2031106637200549]);
    assert_close(&conover_after_kruskal_wallis(&table(2)).unwrap(), &[0.5461596264697376]);
    assert_eq!(conover_after_friedman(&ranked(&table(4)[..1])), None);
}

#[test]
fn mann_whitney_matches_scipy_with_and_without_ties() {
    let series = |count: u32, from: f64| (0..count).map(|step| from + f64::from(step)).collect::<Vec<_>>();
    for (first, second, u, p) in [
        (vec![1., 2., 3.5, 7., 8., 9.], vec![0., 0.5, 3., 4., 5., 2.5], 26.0, 0.24025974025974026),
        (vec![1., 2., 2., 7., 8., 9.], vec![0., 2., 3., 1., 1., 1.], 29.5, 0.07089158049037139),
        (series(10, 0.0), series(12, 3.5), 21.0, 0.011129227614007952),
        (series(3, 1.0), series(12, 2.5), 1.0, 0.008791208791208791),
        (vec![5.], vec![1.], 1.0, 1.0),
        (vec![4.; 6], vec![3.; 6], 36.0, 0.0012619447673879731),
        (vec![4.; 2], vec![4.; 3], 3.0, 1.0),
    ] {
        let test = mann_whitney(&first, &second);
        assert_close(&[test.u, test.p, test.a12], &[u, p, u / (first.len() * second.len()) as f64]);
    }
}

#[test]
fn the_critical_difference_matches_scipys_studentized_range() {
    for (tools, q) in
        [(2, 1.9599639845400534), (4, 2.569031772546482), (10, 3.163683577053373), (50, 3.9923432900094076)]
    {
        let expected = q * ((tools * (tools + 1)) as f64 / (6.0 * 20.0)).sqrt();
        assert_close(&[critical_difference(tools, 20, 0.05).unwrap()], &[expected]);
    }
    assert_eq!(critical_difference(1, 20, 0.05), None);
}

#[test]
fn a_tool_that_leads_by_one_lucky_subject_is_not_better() {
    let block = |number: u64| {
        let (subject, [steady, lucky]) = (number.to_string(), if number == 0 { [0, 100] } else { [2, 1] });
        [trials("steady", &subject, &[steady]), trials("lucky", &subject, &[lucky])].concat()
    };
    let pair = &statistics(&(0..20).flat_map(block).collect::<Vec<_>>(), 1).pairs[0];
    assert_eq!((pair.tools.join(" "), pair.better.as_deref()), ("lucky steady".into(), None));
}

#[test]
fn an_interval_leaves_out_half_of_alpha_at_each_end() {
    // A drawn total is binomial: it is at most 0, 1, 2 and 3 in 6%, 31%, 69% and 94% of the rounds.
    let all = [("s", 0), ("t", 0), ("u", 100), ("v", 100)].map(|(id, percent)| trials("a", id, &[percent])).concat();
    let mut settings = Settings::default();
    settings.alpha = 0.5;
    let interval = &Statistics::of(&Grid::new(&all, &Rules::sbst2016(), Missing::Zero), settings).intervals[0];
    assert_eq!([interval.low, interval.high], [1.0, 3.0]);
}

#[test]
fn samples_that_cannot_differ_give_a_p_of_one() {
    for test in [mann_whitney(&[2.0; 3], &[2.0; 3]), mann_whitney(&[], &[1.0, 2.0]), mann_whitney(&[1.0, 2.0], &[])] {
        assert_eq!([test.p, test.a12], [1.0, 0.5]);
    }
}

#[test]
fn duels_are_summed_up_as_wins_ties_and_losses() {
    let (high, low) = ([90, 91, 92, 93], [10, 11, 12, 13]);
    let duels = [("s", high, low), ("t", high, low), ("u", low, low), ("v", low, high)];
    let all: Vec<Trial> =
        duels.iter().flat_map(|(id, z, a)| [trials("z", id, z), trials("a", id, a)].concat()).collect();
    let pair = &statistics(&all, 1).pairs[0];
    assert_eq!((pair.tools.join(" "), pair.wins, pair.ties, pair.losses), ("z a".into(), 2, 1, 1));
    assert_eq!(pair.subjects.iter().map(|duel| duel.test.a12).collect::<Vec<_>>(), [1.0, 1.0, 0.5, 0.0]);
}

#[test]
fn a_tool_must_win_six_subjects_to_be_better() {
    let better = |blocks: u32| {
        let block = |id: u32| [trials("a", &id.to_string(), &[90]), trials("b", &id.to_string(), &[10])].concat();
        statistics(&(0..blocks).flat_map(block).collect::<Vec<_>>(), 1).pairs[0].better.clone()
    };
    assert_eq!([better(5), better(6)], [None, Some("a".into())]);
}

#[test]
fn the_bootstrap_draws_subjects_and_runs_by_its_seed() {
    // Two draws of {s, t} give a 0, 1 or 2 points, with chances 1/4, 1/2 and 1/4. b always has 0.8.
    let mut all =
        [trials("a", "s", &[100]), trials("a", "t", &[0]), trials("b", "s", &[40]), trials("b", "t", &[40])].concat();
    let [a, b] = &statistics(&all, 1).intervals[..] else { panic!("two tools") };
    assert_eq!([a.low, a.high, b.low, b.high], [0.0, 2.0, 0.8, 0.8]);
    assert!((a.places[0] - 0.75).abs() < 0.03 && a.places[0] == b.places[1], "{a:?}");
    all.reverse();
    assert_eq!(statistics(&all, 1).intervals[0].places, a.places);
    assert_ne!(statistics(&all, 2).intervals[0].places, a.places);

    let runs = &statistics(&trials("a", "s", &[0, 100]), 1).intervals[0];
    assert_eq!([runs.low, runs.high], [0.0, 1.0]);
    let twins = statistics(&[trials("a", "s", &[5]), trials("b", "s", &[5])].concat(), 1);
    assert_eq!(twins.intervals[0].places, [0.5, 0.5]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn swapping_two_samples_mirrors_the_test(samples in prop::array::uniform2(prop::collection::vec(0u8..40, 1..12))) {
        let [a, b] = samples.map(|sample| sample.into_iter().map(f64::from).collect::<Vec<_>>());
        let (forth, back) = (mann_whitney(&a, &b), mann_whitney(&b, &a));
        let higher: f64 = a.iter().flat_map(|x| b.iter().map(move |y| f64::from(x.total_cmp(y) as i8 + 1) / 2.0)).sum();
        prop_assert_eq!(forth.u, higher);
        prop_assert!(forth.p == back.p && forth.p > 0.0 && forth.p <= 1.0 && (forth.a12 + back.a12 - 1.0).abs() < 1e-12);
    }
}

#[test]
fn the_tail_of_the_studentized_range_matches_scipy() {
    for (groups, freedom, range, tail) in [
        (2, 2.0, 3.0, 0.16794970566215628),
        (3, 18.0, 2.5, 0.20849176297606264),
        (3, 3.0, 40.0, 0.00019997676415806076),
        (4, 1084.0, 5.0, 0.002392489102857276),
        (12, 60.0, 7.0, 0.00037039345107980903),
        (50, 50.0, 4.0, 0.7458844253889607),
    ] {
        assert_close(&[studentized_range_tail(groups, freedom, range)], &[tail]);
    }
}

#[test]
fn with_two_tools_the_single_step_corrects_nothing() {
    assert_close(
        &single_step_after_kruskal_wallis(&table(2)).unwrap(),
        &conover_after_kruskal_wallis(&table(2)).unwrap(),
    );
    assert_eq!(single_step_after_kruskal_wallis(&table(3)[..1]), None);
}

#[test]
fn the_ranks_of_2024_give_ties_their_lowest() {
    assert_eq!(scoring::lowest_ranks(&[5.0, 7.0, 5.0, 1.0]), [2.0, 1.0, 2.0, 4.0]);
}
