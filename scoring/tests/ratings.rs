//! Sheets of ratings, and metrics in the score.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scoring::ratings::{Rated, Rating, RatingMeans, Scope, read};
use scoring::{Measures, Missing, Rules, Share, Trial, explain, leaderboard, points};

fn said(sheet: &str) -> String {
    let line = |it: &Rating| format!("{:?} {} {} by {}", it.rated, it.metric, it.value, it.rater);
    read(sheet.as_bytes(), Some("a model"))
        .map_or_else(|error| error.to_string(), |all| all.iter().map(line).collect::<Vec<_>>().join("; "))
}

fn trial(subject: &str, readability: Option<f64>) -> Trial {
    let mut measures = Measures::default();
    (measures.classes, measures.tests, measures.lines) = (1, 2, Share::of(1, 2));
    measures.mutants_killed = Share::of(0, 1);
    measures.metrics.extend(readability.map(|value| ("readability".to_owned(), value)));
    Trial {
        tool: "t".into(),
        subject: subject.into(),
        bug: None,
        class: "C".into(),
        budget: 60,
        run: 1,
        measures: Some(measures),
    }
}

fn rules(scale: &str) -> Result<Rules, serde_yaml::Error> {
    serde_yaml::from_str(&format!("metrics: {{readability: {{weight: 2, {scale}}}}}"))
}

#[test]
fn a_sheet_gives_the_same_however_a_spreadsheet_saves_it() {
    let clean = said("id,class,Read Ability,comment\ntest-b,C,3.5,\ntest-c,C,,unsure\n");
    assert_eq!(clean, "Test(\"test-b\") read_ability 3.5 by a model");
    for sheet in [
        "\u{feff}id;class;Read Ability;comment;;\r\ntest-b;C;3,5;;;\r\ntest-c;C;NA;\"two\r\nlines\";;\r\n;;;;;\r\n",
        "Sheet 1\nID\tread-ability\nTest-B\t 3.50 \n",
        ",id,read_ability\n0,test-b,3.5",
        "read ability,id\n\"3,5\",test-b",
    ] {
        assert_eq!(said(sheet), clean, "{sheet}");
    }
}

#[test]
fn what_could_be_misread_is_refused_with_its_line() {
    for (sheet, problem) in [
        ("id,m\na,good", "line 2: \"good\" in the column m is not a plain number"),
        ("id;m\na;1,234", "line 2: \"1,234\""),
        ("id,m\na,3,5", "line 2: 3 cells under a header of 2"),
        ("id,m,comment\na,3,5", "line 2: the comment \"5\" looks like"),
        ("id,m,,comment\na,3,4,", "line 2: \"4\" stands in a column without a name"),
        ("id,m\na,1\na,2", "line 3: this was rated on line 2 too"),
        ("a,1\nid,m\nb,2", "line 1: a rating stands above the header"),
        ("id,m,M\na,1,2", "two columns are called m"),
        ("id,m\n,1", "line 2: a row has either"),
        ("id,m\na,", "has no rating"),
    ] {
        assert!(said(sheet).contains(problem), "{sheet}: {}", said(sheet));
    }
    assert!(read(b"id,m\na,1", None).unwrap_err().to_string().contains("who or what gave this rating"));
}

#[test]
fn each_rated_thing_counts_once_however_many_rated_it() {
    let tests = read(b"id,rater,m\na,x,1\na,y,3\nb,x,5", None).unwrap();
    let means = RatingMeans::new(tests.iter().map(|rating| (Scope::of_tool("t"), rating)));
    assert_eq!(means.of(&trial("s", None))["m"], 3.5);

    let suites = read(b"tool,subject,rater,m\nt,s,x,4\nu,,x,1", None).unwrap();
    let scope = |rating: &Rating| if let Rated::Suites(scope) = &rating.rated { scope.clone() } else { panic!() };
    let means = RatingMeans::new(suites.iter().map(|rating| (scope(rating), rating)));
    assert_eq!(["s", "other"].map(|subject| means.of(&trial(subject, None)).get("m").copied()), [Some(4.0), None]);
}

#[test]
fn a_metric_earns_its_share_of_the_weight_and_only_with_a_test_that_works() {
    let score = |scale, value, change: fn(&mut Measures)| {
        let mut measures = trial("s", value).measures.unwrap();
        change(&mut measures);
        points(&rules(scale).unwrap(), 60, &measures).score
    };
    let up = "worst: 1, best: 5";
    assert_eq!([Some(4.0), Some(9.0), Some(0.0), None].map(|value| score(up, value, |_| {})), [2.0, 2.5, 0.5, 0.5]);
    assert_eq!(score("worst: 10, best: 0", Some(2.5), |_| {}), 2.0);
    assert_eq!(score(up, Some(4.0), |it| it.generation_ms = 120_000), 1.0);
    assert_eq!(score(up, Some(5.0), |it| (it.broken_tests, it.lines) = (2, Share::of(0, 2))), -1.0);
    // One test is broken, and the other is in a class that does not compile.
    let none_works = |it: &mut Measures| {
        (it.classes, it.uncompilable_classes, it.broken_tests, it.lines) = (2, 1, 1, Share::of(0, 2))
    };
    assert_eq!(score(up, Some(5.0), none_works), -1.0);
    let spelt: Rules = serde_yaml::from_str("metrics: {Readability: {weight: 2, worst: 1, best: 5}}").unwrap();
    assert_eq!(spelt, rules(up).unwrap());
    assert!(rules("worst: 1, best: 1").unwrap_err().to_string().contains("are equal"));
}

#[test]
fn a_weighed_metric_that_is_missing_or_off_its_scale_is_named() {
    let trials = [trial("s", None), trial("u", Some(7.0))];
    let warnings = leaderboard(&trials, &rules("worst: 1, best: 5").unwrap(), Missing::Zero).warnings.join("\n");
    assert!(warnings.contains("has no value in 1 trial, such as t on s"), "{warnings}");
    assert!(warnings.contains("beyond its scale of 1 to 5 in 1 trial, such as t on u"), "{warnings}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_rating_comes_back_with_any_separator(tenths in -100..100, separator in "[;\t]", mark in "[.,]") {
        let value = f64::from(tenths) / 10.0;
        let sheet = format!("id{separator}m\na{separator}{}", value.to_string().replace('.', &mark));
        prop_assert_eq!(read(sheet.as_bytes(), Some("x")).unwrap()[0].value, value);
    }

    #[test]
    fn any_text_gives_finite_ratings_or_an_error(body in "[a1,;.\"\n e-]{0,40}") {
        let ratings = read(format!("id,m\n{body}").as_bytes(), Some("x")).unwrap_or_default();
        prop_assert!(ratings.iter().all(|rating| rating.value.is_finite()));
    }

    #[test]
    fn the_steps_add_up_to_the_score(value in -2.0..8.0, late in 0..200_000_u64) {
        let (rules, mut measures) = (rules("worst: 1, best: 5").unwrap(), trial("s", Some(value)).measures.unwrap());
        measures.generation_ms = late;
        let sum: f64 = explain(&rules, 60, &measures).iter().map(|step| step.points).sum();
        prop_assert!((sum - points(&rules, 60, &measures).score).abs() < 1e-9);
    }
}
