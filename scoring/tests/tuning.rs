//! The analysis of a sweep, on a table that is small enough to check on paper.

use scoring::statistics::anova;
use scoring::tuning::{Runs, Spread, tuning};

fn class(subject: &str, project: &str, branches: [&[f64]; 3]) -> Runs {
    Runs { subject: subject.into(), project: project.into(), branches: branches.map(<[f64]>::to_vec).into() }
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?} is not {expected:?}");
}

fn figures(spread: Spread) -> [f64; 4] {
    [spread.worst, spread.median, spread.best, spread.default]
}

#[test]
fn a_small_table() {
    let classes = [
        class("flat", "P", [&[5.0, 5.0], &[4.0, 6.0], &[5.0, 5.0]]),
        class("steep", "P", [&[10.0, 12.0], &[28.0, 30.0], &[19.0, 21.0]]),
        class("noisy", "P", [&[40.0, 44.0], &[38.0, 42.0], &[42.0, 46.0]]),
        class("single", "Q", [&[7.0], &[3.0], &[8.0]]),
        class("lost", "Q", [&[100.0], &[], &[1.0]]),
    ];
    let found = tuning(&["d", "x", "y"], &classes, 0.05);
    assert_eq!((found.insensitive, found.left_out), (vec!["flat".to_owned()], vec!["lost".to_owned()]));
    assert_eq!(found.insensitive_share, 0.25);

    let [steep, noisy, single] = &found.sensitive[..] else { panic!("{:?}", found.sensitive) };
    assert_eq!(figures(steep.raw), [11.0, 20.0, 29.0, 11.0]);
    assert_near(&figures(steep.relative), &[0.05, 0.5, 0.95, 0.05]);
    assert_near(&figures(noisy.relative), &[0.25, 0.5, 0.75, 0.5]);
    assert_eq!([steep, noisy, single].map(|it| it.best_variants.concat()), ["x", "y", "y"]);
    assert_eq!([steep, noisy, single].map(|it| it.beyond_noise), [Some(false), Some(false), None]);
    // Of the 90 ways to deal out its six runs, 6 are as uneven as those of `steep`. There are four classes.
    let [steep, noisy] = [steep, noisy].map(|it| it.noise.unwrap());
    assert!((steep.p - 4.0 * 6.0 / 90.0).abs() < 0.03 && noisy.p == 1.0, "{steep:?} {noisy:?}");
    // F is 81 and 1. With 2 and 3 degrees of freedom, p = (1 + 2F/3)^-1.5.
    assert_near(&[1, 2].map(|it| anova(&classes[it].branches).unwrap().p), &[55_f64.powf(-1.5), 0.6_f64.powf(1.5)]);
    assert_near(&[steep.deviation, noisy.deviation], &[2_f64.sqrt(), 8_f64.sqrt()]);

    let gains: Vec<_> = found
        .projects
        .iter()
        .map(|it| (it.default, it.best_single, it.best_variants.concat(), it.best_for_each))
        .collect();
    assert_eq!(gains, [(58.0, 74.0, "x".into(), 78.0), (7.0, 8.0, "y".into(), 8.0)]);
    let places: Vec<_> = found.variants.iter().map(|it| (it.name.as_str(), it.place, it.branches)).collect();
    assert_eq!(places, [("x", 1, 77.0), ("y", 1, 77.0), ("d", 3, 65.0)]);
    assert_near(&found.variants.iter().map(|it| it.relative.unwrap()).collect::<Vec<_>>(), &[0.4, 0.75, 0.45]);
}

#[test]
fn runs_that_never_vary_have_no_noise() {
    assert_eq!(anova(&[vec![1.0, 1.0], vec![2.0, 2.0]]).map(|it| (it.deviation, it.p)), Some((0.0, 0.0)));
    assert_eq!(anova(&[vec![1.0, 1.0], vec![1.0]]).map(|it| it.p), Some(1.0));
    assert_eq!(anova(&[vec![1.0, 2.0]]), None);
}

#[test]
fn one_class_is_judged_by_its_runs() {
    let found = tuning(&["d", "x", "y"], &[class("only", "P", [&[5.0; 6], &[9.0; 6], &[5.0; 6]])], 0.05);
    assert_eq!(found.sensitive[0].beyond_noise, Some(true));
    let verdicts: Vec<_> = found.variants.iter().map(|it| (it.name.as_str(), it.beats_default)).collect();
    assert_eq!(verdicts, [("x", Some(true)), ("d", None), ("y", None)]);
}
