//! Compares each two tools on each further metric, with the subjects or their bugs as the units.

use std::collections::BTreeMap;

use scoring::Trial;
use scoring::statistics::{MAX_PAIRED_TOOLS, holm, sign_flip_test};
use serde::Serialize;

use super::metrics::MetricOrigins;

#[derive(Serialize)]
pub struct MetricPair {
    pub metric: String,
    /// By name.
    pub tools: [String; 2],
    /// Those on which both have a value of that subject's own.
    pub subjects: usize,
    /// The first's mean over those, less the second's.
    pub difference: f64,
    /// The paired permutation test, with Holm's correction for the pairs of this metric.
    pub p: f64,
    /// The tool with the greater values, if `p` is below the level. Whether that is better depends on the metric.
    pub higher: Option<String>,
}

/// By tool and subject.
type Values<'a> = BTreeMap<&'a str, BTreeMap<&'a str, Vec<f64>>>;

impl MetricPair {
    pub(super) fn of(trials: &[Trial], origins: &MetricOrigins, alpha: f64) -> Vec<Self> {
        let mut metrics: BTreeMap<&str, Values> = BTreeMap::new();
        for trial in trials {
            for (metric, &value) in trial.measures.iter().flat_map(|measures| &measures.metrics) {
                let values = metrics.entry(metric).or_default().entry(&trial.tool).or_default();
                if !origins.of_whole_tools.contains(metric) {
                    values.entry(&trial.subject).or_default().push(value);
                } else if let Some(own) = origins.ratings_of_subject(metric, trial) {
                    values.insert(&trial.subject, own.to_vec());
                }
            }
        }
        let units = trials.iter().map(|trial| (trial.subject.as_str(), trial.unit())).collect();
        metrics.retain(|_, values| values.len() <= MAX_PAIRED_TOOLS);
        metrics.iter().flat_map(|(metric, values)| Self::of_metric(metric, values, &units, alpha)).collect()
    }

    fn of_metric(metric: &str, values: &Values, units: &BTreeMap<&str, &str>, alpha: f64) -> Vec<Self> {
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let mut pairs = Vec::new();
        for (index, (first, own)) in values.iter().enumerate() {
            for (second, other) in values.iter().skip(index + 1) {
                let (mut leads, mut by_unit) = (Vec::new(), BTreeMap::<&str, f64>::new());
                for (subject, own) in own.iter().filter(|(subject, _)| other.contains_key(*subject)) {
                    leads.push(mean(own) - mean(&other[subject]));
                    *by_unit.entry(units[subject]).or_default() += leads[leads.len() - 1];
                }
                pairs.extend((!leads.is_empty()).then(|| Self {
                    metric: metric.to_owned(),
                    tools: [first, second].map(|tool| (*tool).to_owned()),
                    subjects: leads.len(),
                    difference: mean(&leads),
                    p: sign_flip_test(&Vec::from_iter(by_unit.into_values())),
                    higher: None,
                }));
            }
        }
        let corrected = holm(&Vec::from_iter(pairs.iter().map(|pair| pair.p)));
        let judge = |(pair, p): (Self, f64)| {
            let higher = (p < alpha).then(|| pair.tools[usize::from(pair.difference < 0.0)].clone());
            Self { p, higher, ..pair }
        };
        pairs.into_iter().zip(corrected).map(judge).collect()
    }
}
