//! What a tool's parameters change. `docs/sweeps.md` explains the figures.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::grid::mean;
use crate::statistics::{Anova, anova, holm, quantile, shuffle_test, sign_flip_test};

/// The covered branches of one class.
pub struct Runs {
    /// The subject's id.
    pub subject: String,
    /// The project that it belongs to.
    pub project: String,
    /// For each variant, the count of each measured run.
    pub branches: Vec<Vec<f64>>,
}

/// The analysis of one sweep at one budget. A variant's coverage of a class is the mean of its runs.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    /// The classes that every variant covers alike.
    pub insensitive: Vec<String>,
    /// Their share of those and the sensitive ones, from 0 to 1.
    pub insensitive_share: f64,
    /// The others.
    pub sensitive: Vec<Sensitive>,
    /// The classes that count nowhere, since some variant has no measured run of them.
    pub left_out: Vec<String>,
    /// By name.
    pub projects: Vec<Project>,
    /// Best first.
    pub variants: Vec<Placed>,
}

/// A class whose coverage depends on the variant.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sensitive {
    /// The subject's id.
    pub subject: String,
    /// In branches.
    pub raw: Spread,
    /// From 0, for the class's worst single run, to 1 for its best.
    pub relative: Spread,
    /// Those that reach `raw.best`.
    pub best_variants: Vec<String>,
    /// `None` if no variant has two runs. Its `p` is by permutation of the runs, with Holm's correction for the
    /// classes.
    pub noise: Option<Anova>,
    /// Whether the spread is more than that noise explains. That speaks of this class alone.
    pub beyond_noise: Option<bool>,
}

/// The coverage of a class by the variants.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// By the worst.
    pub worst: f64,
    /// By the median one.
    pub median: f64,
    /// By the best.
    pub best: f64,
    /// By the default.
    pub default: f64,
}

/// What tuning gains on a project, in branches summed over its classes.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Project {
    /// Its name.
    pub name: String,
    /// How many classes it has.
    pub classes: usize,
    /// With the default.
    pub default: f64,
    /// With the best single variant.
    pub best_single: f64,
    /// Those that reach `best_single`.
    pub best_variants: Vec<String>,
    /// With the best variant for each class.
    pub best_for_each: f64,
}

/// Where a variant stands.
#[derive(Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Placed {
    /// Its name.
    pub name: String,
    /// From 1. Equal variants share a place.
    pub place: usize,
    /// Summed over all classes.
    pub branches: f64,
    /// Its mean relative coverage of the sensitive classes, if there are any.
    pub relative: Option<f64>,
    /// The paired permutation test against the default, with Holm's correction. With one class it is over the runs, and
    /// speaks of that class alone. `None` for the default.
    pub p: Option<f64>,
    /// Whether it covers more than the default, or less. `None` unless `p` is below the level.
    pub beats_default: Option<bool>,
}

/// Sums of means that differ by less are equal but for rounding.
const TIE: f64 = 1e-9;

impl Runs {
    fn mean(&self, variant: usize) -> f64 {
        mean(self.branches[variant].iter().copied())
    }

    fn means(&self) -> Vec<f64> {
        (0..self.branches.len()).map(|variant| self.mean(variant)).collect()
    }

    fn relative(&self, branches: f64) -> f64 {
        let [least, most] = ends(&self.branches.concat());
        (branches - least) / (most - least)
    }
}

fn ends(values: &[f64]) -> [f64; 2] {
    [f64::min, f64::max].map(|choose| values.iter().copied().reduce(choose).unwrap_or_default())
}

fn best_of(variants: &[&str], values: &[f64]) -> Vec<String> {
    let best = ends(values)[1];
    variants.iter().zip(values).filter(|(_, value)| best - **value < TIE).map(|(name, _)| (*name).to_owned()).collect()
}

fn totals(classes: &[&Runs], variants: usize) -> Vec<f64> {
    (0..variants).map(|variant| classes.iter().map(|class| class.mean(variant)).sum::<f64>() + 0.0).collect()
}

/// Analyses the runs of `variants`, of which the first is the default. `alpha` is the level of significance.
pub fn tuning(variants: &[&str], classes: &[Runs], alpha: f64) -> Tuning {
    let is_whole = |class: &&Runs| {
        !variants.is_empty() && class.branches.len() == variants.len() && !class.branches.iter().any(Vec::is_empty)
    };
    let (whole, left_out): (Vec<&Runs>, Vec<&Runs>) = classes.iter().partition(is_whole);
    let (insensitive, sensitive): (Vec<&Runs>, Vec<&Runs>) =
        whole.iter().partition(|class| best_of(variants, &class.means()).len() == variants.len());
    let mut projects: BTreeMap<&str, Vec<&Runs>> = BTreeMap::new();
    whole.iter().for_each(|class| projects.entry(&class.project).or_default().push(class));

    let sums = totals(&whole, variants.len());
    let p: Vec<f64> = holm(&Vec::from_iter((1..variants.len()).map(|variant| against_default(&whole, variant))));
    let p = |variant: usize| Some(p[variant.checked_sub(1)?]);
    let place = |(index, name): (usize, &&str)| Placed {
        name: (*name).to_owned(),
        place: 1 + sums.iter().filter(|&other| other - sums[index] >= TIE).count(),
        branches: sums[index],
        relative: (!sensitive.is_empty()).then(|| mean(sensitive.iter().map(|it| it.relative(it.mean(index))))),
        p: p(index),
        beats_default: p(index).filter(|&p| p < alpha).map(|_| sums[index] > sums[0]),
    };
    let mut placed: Vec<Placed> = variants.iter().enumerate().map(place).collect();
    placed.sort_by_key(|variant| variant.place);

    // Each class was a chance of a spread, also those that show none.
    let mut noise_p: Vec<f64> =
        sensitive.iter().map(|class| shuffle_test(std::slice::from_ref(&class.branches))).collect();
    noise_p.resize(whole.len(), 1.0);
    let described = sensitive.iter().zip(holm(&noise_p)).map(|(class, p)| describe(variants, class, p, alpha));

    let ids = |classes: &[&Runs]| classes.iter().map(|class| class.subject.clone()).collect();
    Tuning {
        insensitive: ids(&insensitive),
        insensitive_share: insensitive.len() as f64 / whole.len().max(1) as f64,
        sensitive: described.collect(),
        left_out: ids(&left_out),
        projects: projects.into_iter().map(|(name, classes)| project(variants, name, &classes)).collect(),
        variants: placed,
    }
}

fn against_default(classes: &[&Runs], variant: usize) -> f64 {
    match classes {
        [only] => shuffle_test(&[[variant, 0].map(|each| only.branches[each].clone()).into()]),
        _ => sign_flip_test(&Vec::from_iter(classes.iter().map(|class| class.mean(variant) - class.mean(0)))),
    }
}

fn describe(variants: &[&str], class: &Runs, p: f64, alpha: f64) -> Sensitive {
    let mut sorted = class.means();
    sorted.sort_by(f64::total_cmp);
    let spread = |scale: &dyn Fn(f64) -> f64| {
        let [worst, median, best] = [0.0, 0.5, 1.0].map(|share| scale(quantile(&sorted, share).unwrap_or_default()));
        Spread { worst, median, best, default: scale(class.mean(0)) }
    };
    let noise = anova(&class.branches).map(|noise| Anova { p, ..noise });
    Sensitive {
        subject: class.subject.clone(),
        raw: spread(&|branches| branches),
        relative: spread(&|branches| class.relative(branches)),
        best_variants: best_of(variants, &class.means()),
        noise,
        beyond_noise: noise.map(|noise| noise.p < alpha),
    }
}

fn project(variants: &[&str], name: &str, classes: &[&Runs]) -> Project {
    let sums = totals(classes, variants.len());
    Project {
        name: name.to_owned(),
        classes: classes.len(),
        default: sums[0],
        best_single: ends(&sums)[1],
        best_variants: best_of(variants, &sums),
        best_for_each: classes.iter().map(|class| ends(&class.means())[1]).sum(),
    }
}
