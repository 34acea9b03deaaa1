//! The formula, the ranking and transcripts, against figures worked out on paper.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scoring::{Measures, Missing, Rules, Share, Trial, friedman, leaderboard, points, ranks, transcript};

/// Half the lines, a quarter of the branches, three quarters of the mutants and the fault: 8 points in 2016.
fn measures(change: impl FnOnce(&mut Measures)) -> Measures {
    let mut m = Measures::default();
    (m.classes, m.tests, m.revealing_tests, m.generation_ms) = (4, 10, 1, 60_000);
    (m.lines, m.branches) = (Share::of(1, 2), Share::of(1, 4));
    (m.mutants_covered, m.mutants_killed) = (Share::of(4, 4), Share::of(3, 4));
    change(&mut m);
    m
}

fn both_scores(change: impl FnOnce(&mut Measures)) -> [f64; 2] {
    let measures = measures(change);
    [Rules::sbst2016(), Rules::sbst2017()].map(|rules| points(&rules, 60, &measures).score)
}

fn trial(tool: &str, subject: &str, run: u32, measures: Option<Measures>) -> Trial {
    Trial { tool: tool.into(), subject: subject.into(), bug: None, class: "demo.A".into(), budget: 60, run, measures }
}

fn csv(trials: &[Trial]) -> String {
    let mut bytes = Vec::new();
    transcript::write(trials, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn the_formula_gives_the_worked_figures() {
    assert_eq!(both_scores(|_| {}), [8.0, 4.0]);
    assert_eq!(both_scores(|m| m.generation_ms = 120_000), [4.0, 2.0]);
    assert_eq!(both_scores(|m| m.generation_ms = 0), [8.0, 4.0]);
    assert_eq!(both_scores(|m| (m.uncompilable_classes, m.broken_tests) = (1, 5)), [7.25, 3.25]);
    assert_eq!(both_scores(|m| (m.tests, m.broken_tests) = (2, 1)), [7.5, 3.75]);
    assert_eq!(both_scores(|m| m.tests = 0), [0.0, 0.0]);
}

#[test]
fn a_suite_that_does_not_compile_is_negative_only_in_2016() {
    let nothing = |m: &mut Measures| {
        *m = Measures::default();
        (m.classes, m.uncompilable_classes, m.tests) = (2, 2, 5);
    };
    assert_eq!(both_scores(nothing), [-2.0, 0.0]);
}

#[test]
fn a_rules_file_changes_only_what_it_names() {
    let rules: Rules = serde_yaml::from_str("mutants: 8\ntime_penalty: false").unwrap();
    assert_eq!(rules.name, "custom");
    let typed: Rules = serde_yaml::from_str("mutants: '8'\ntime_penalty: No\nbelow_zero: KEEP").unwrap();
    assert_eq!(typed, rules);
    assert!(serde_yaml::from_str::<Rules>("time_penalty: Yes").unwrap().time_penalty);
    assert_eq!(points(&rules, 60, &measures(|m| m.generation_ms = 120_000)).score, 11.0);
    let error = serde_yaml::from_str::<Rules>("lines: 1\nfault: -4").unwrap_err().to_string();
    assert!(error.contains("fault") && error.contains("line 2"), "{error}");
}

#[test]
fn ties_share_the_mean_rank() {
    assert_eq!(ranks(&[3.0, 9.0, 3.0 + 1e-10, 1.0]), [2.5, 1.0, 2.5, 4.0]);
}

#[test]
fn friedman_is_corrected_for_ties() {
    let blocks = [[3.0, 2.0, 1.0], [3.0, 3.0, 1.0], [2.0, 3.0, 1.0], [5.0, 1.0, 1.0]].map(|block| ranks(&block));
    let result = friedman(&blocks);
    // Rank sums 5.5, 7 and 11.5 give 4.875; two ties of two divide that by 0.875. With 2 degrees, p = exp(−x/2).
    assert!((result.statistic - 39.0 / 7.0).abs() < 1e-12);
    assert!((result.p - (-39.0_f64 / 14.0).exp()).abs() < 1e-12);
    assert_eq!(friedman(&[vec![1.5, 1.5]]).p, 1.0);
    assert_eq!(friedman(&[vec![1.0]]).p, 1.0);
}

#[test]
fn lost_trials_and_empty_blocks_are_counted_as_asked_and_warned_of() {
    let good = || Some(measures(|_| {}));
    let trials =
        [trial("a", "s", 1, good()), trial("a", "s", 2, None), trial("a", "t", 1, good()), trial("b", "s", 1, good())];
    let summary = |missing| {
        let board = leaderboard(&trials, &Rules::sbst2016(), missing);
        assert!(board.warnings[0].starts_with("a has no measurement for 1 of its 3 trials"));
        assert!(board.warnings[1].starts_with("b has no result in 1 of 2 blocks, such as t at 60 s"));
        board.tools.iter().map(|tool| (tool.score, tool.mean_rank)).collect::<Vec<_>>()
    };
    assert_eq!(summary(Missing::Zero), [(12.0, 1.5), (8.0, 1.5)]);
    assert_eq!(summary(Missing::Drop), [(16.0, 1.25), (8.0, 1.75)]);
}

#[test]
fn the_audit_names_what_has_spoiled_past_rounds() {
    let clean = || vec![trial("a", "s", 1, Some(measures(|_| {}))), trial("b", "s", 1, Some(measures(|_| {})))];
    let warnings = |change: &dyn Fn(&mut Vec<Trial>)| {
        let mut trials = clean();
        change(&mut trials);
        leaderboard(&trials, &Rules::sbst2016(), Missing::Zero).warnings.join("\n")
    };
    let added = |change: fn(&mut Trial)| {
        warnings(&|trials| {
            trials.push(trials[0].clone());
            change(&mut trials[2]);
        })
    };
    let measured = |change: fn(&mut Measures)| warnings(&|trials| trials[1].measures = Some(measures(change)));
    assert_eq!(warnings(&|trials| trials[1].class = "?".into()), "");
    for (text, expected) in [
        (added(|t| t.budget = 120), "b lacks 1 budget that others have, such as 120 s"),
        (added(|t| t.subject = "t".into()), "b lacks 1 subject that others have, such as t"),
        (added(|t| t.run = 2), "b has fewer runs than another tool in 1 block, such as 1 of 2 for s at 60 s"),
        (measured(|m| m.broken_tests = 11), "1 trial has more broken tests than tests"),
        (added(|_| {}), "1 duplicate row repeats a trial, such as a on s at 60 s, run 1"),
        (warnings(&|trials| trials[1].class = "demo.B".into()), "such as s (demo.A for a, demo.B for b)"),
        (
            measured(|m| m.lines = Share::of(1, 3)),
            "the total of lines differs between the trials of 1 subject, such as s (2 for a, 3 for b)",
        ),
        (measured(|m| m.mutants_killed = Share::of(0, 0)), "1 trial has coverage but no mutants, such as b on s"),
        (
            measured(|m| m.branches.percent = 0.25),
            "the ratio of branches contradicts its counts in 1 trial, such as b on s at 60 s, run 1 (0.25% for 1 of 4)",
        ),
    ] {
        assert!(text.contains(expected), "{expected:?} is not in {text:?}");
    }
}

#[test]
fn one_large_lead_sets_score_and_rank_at_odds() {
    let lines = |tool, subject, covered| trial(tool, subject, 1, Some(measures(|m| m.lines = Share::of(covered, 10))));
    let trials =
        [("s", 10, 0), ("t", 1, 2), ("u", 1, 2)].map(|(id, a, b)| [lines("a", id, a), lines("b", id, b)]).concat();
    assert_eq!(leaderboard(&trials, &Rules::sbst2016(), Missing::Zero).disagreements, [["a", "b"]]);
    assert!(leaderboard(&trials[..2], &Rules::sbst2016(), Missing::Zero).disagreements.is_empty());
}

#[test]
fn a_transcript_without_a_tool_column_takes_a_name() {
    let trials = [trial("a", "s", 1, Some(measures(|_| {})))];
    let bare = csv(&trials).replace("tool,", "").replace("\na,", "\n");
    assert_eq!(transcript::read_as(bare.as_bytes(), Some("a")).unwrap(), trials);
    assert!(transcript::read(bare.as_bytes()).unwrap_err().to_string().ends_with("with --tool NAME"));
}

#[test]
fn a_transcript_from_a_data_frame_reads_as_the_clean_one() {
    let trials = [trial("a", "s", 1, Some(measures(|m| m.lines = Share::of(1, 8)))), trial("a", "s", 2, None)];
    let saved = csv(&trials)
        .replace('?', "NA")
        .replace("60000", "6e+04")
        .replace("12.5", "\"12,5 %\"")
        .replace("\na,", "\n7,a,");
    assert_eq!(transcript::read(format!(",{saved}").as_bytes()).unwrap(), trials);
}

#[test]
fn a_trial_above_the_header_is_not_taken_for_a_title() {
    let sorted: Vec<String> =
        csv(&["a", "z"].map(|tool| trial(tool, "s", 1, None))).lines().map(String::from).collect();
    let error = transcript::read([1, 0, 2].map(|line| sorted[line].as_str()).join("\n").as_bytes()).unwrap_err();
    assert!(error.to_string().starts_with("line 1: a trial stands above the header"));
}

#[test]
fn a_transcript_from_a_spreadsheet_reads_as_the_clean_one() {
    let trials = [trial("a", "s", 1, Some(measures(|m| m.lines = Share::of(1, 8))))];
    let saved = csv(&trials).replace(',', ";").replace("12.5", "12,5").replace('\n', "\r\n").replace("tool", "Tool");
    let saved = format!("\u{feff}Results\r\n;;\r\n{saved};;;\r\n");
    assert_eq!(transcript::read(saved.as_bytes()).unwrap(), trials);
}

#[test]
fn a_wrong_cell_is_refused_with_its_line_and_column() {
    let clean = csv(&[trial("a", "s", 1, Some(measures(|_| {})))]);
    let error = |from, to| transcript::read(clean.replace(from, to).as_bytes()).unwrap_err().to_string();
    assert!(error("60000", "60.000").starts_with("line 2, column generationTime: expected a whole number"));
    assert!(error("60000", "?").starts_with("line 2, column generationTime"));
    assert!(error(",75,", ",NaN,").starts_with("line 2, column mutantsKillRatio: expected a percentage"));
    assert!(error(",75,", ",75,5,").starts_with("line 2: 26 cells under a header of 25"));
    assert!(error("failTests", "fails").starts_with("line 1: the header lacks failTests"));
}

#[test]
fn names_that_differ_only_in_case_are_refused() {
    let error = transcript::read(csv(&[trial("t3", "s", 1, None), trial("T3", "s", 2, None)]).as_bytes()).unwrap_err();
    assert!(error.to_string().starts_with("line 3, column tool: \"T3\" is written \"t3\" above"));
}

#[test]
fn a_name_is_never_written_as_a_formula() {
    let trials = [trial("=1+1", "s", 1, None)];
    assert!(csv(&trials).contains("\n'=1+1,"));
    assert_eq!(transcript::read(csv(&trials).as_bytes()).unwrap(), trials);
}

fn any_measures() -> impl Strategy<Value = Measures> {
    let part = || (1u64..500).prop_flat_map(|total| (0..=total, Just(total)));
    (part(), part(), part(), part(), part(), 0u64..200_000, 0u64..3).prop_map(|(l, b, k, classes, tests, ms, fault)| {
        measures(|m| {
            (m.lines, m.branches) = (Share::of(l.0, l.1), Share::of(b.0, b.1));
            (m.mutants_killed, m.mutants_covered) = (Share::of(k.0, k.1), Share::of(k.1, k.1));
            ((m.uncompilable_classes, m.classes), (m.broken_tests, m.tests)) = (classes, tests);
            (m.generation_ms, m.revealing_tests) = (ms, fault);
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn scores_are_bounded_and_their_parts_add_up(m in any_measures()) {
        for (rules, range) in [(Rules::sbst2016(), -2.0..=11.0), (Rules::sbst2017(), 0.0..=7.0)] {
            let p = points(&rules, 60, &m);
            prop_assert!(range.contains(&p.score));
            prop_assert!((p.coverage - p.time - p.uncompilable - p.broken - p.score).abs() < 1e-9);
        }
    }

    #[test]
    fn being_slower_or_more_broken_never_helps(m in any_measures(), delay in 0u64..100_000) {
        let mut worse = m.clone();
        worse.generation_ms += delay;
        worse.broken_tests = worse.tests;
        prop_assert!(points(&Rules::sbst2016(), 60, &worse).score <= points(&Rules::sbst2016(), 60, &m).score);
    }

    #[test]
    fn ranks_sum_as_one_to_k(scores in prop::collection::vec(0u8..4, 1..8)) {
        let ranks = ranks(&scores.iter().map(|&s| f64::from(s)).collect::<Vec<_>>());
        prop_assert_eq!(ranks.iter().sum::<f64>(), (scores.len() * (scores.len() + 1) / 2) as f64);
    }

    #[test]
    fn a_transcript_reads_back_exactly(rows in prop::collection::vec(("[a-z][a-z,;\"é]{0,5}", prop::option::of(any_measures())), 1..5)) {
        let trials: Vec<Trial> = rows.into_iter().map(|(tool, m)| trial(&tool, "s", 1, m)).collect();
        prop_assert_eq!(transcript::read(csv(&trials).as_bytes()).unwrap(), trials);
    }

    #[test]
    fn a_damaged_transcript_is_read_or_refused_at_a_line(at in 0usize..400, byte in any::<u8>()) {
        let mut bytes = csv(&[trial("a", "s", 1, Some(measures(|_| {})))]).into_bytes();
        let at = at % bytes.len();
        bytes[at] = byte;
        match transcript::read(&bytes) {
            Ok(trials) => prop_assert_eq!(trials.len(), 1),
            Err(error) => prop_assert!((1..=3).contains(&error.line)),
        }
    }

    #[test]
    fn the_explanation_adds_up_to_the_score(m in any_measures(), weak in any::<bool>()) {
        let mut m = m;
        if weak {
            (m.branches, m.mutants_killed) = Default::default();
        }
        for rules in [Rules::sbst2016(), Rules::sbst2017()] {
            let sum: f64 = scoring::explain(&rules, 60, &m).iter().map(|step| step.points).sum();
            prop_assert!((sum - points(&rules, 60, &m).score).abs() < 1e-9);
        }
    }
}
