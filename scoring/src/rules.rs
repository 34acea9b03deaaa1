//! The weights and switches of the formula.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::ratings::metric_name;
use crate::scalars::{number, switch, weight, word};

/// A rule set. When one is read, whatever is left out is as in `sbst2016`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rules {
    /// What leaderboards call these rules.
    #[serde(default = "custom")]
    pub name: String,
    /// Points for covering every line.
    #[serde(deserialize_with = "weight")]
    pub lines: f64,
    /// Points for covering every branch.
    #[serde(deserialize_with = "weight")]
    pub branches: f64,
    /// Points for killing every mutant.
    #[serde(deserialize_with = "weight")]
    pub mutants: f64,
    /// Points for finding the real fault.
    #[serde(deserialize_with = "weight")]
    pub fault: f64,
    /// Whether those points need a suite in which every test compiles, and none is broken.
    #[serde(deserialize_with = "switch", skip_serializing_if = "std::ops::Not::not")]
    pub fault_needs_clean_suite: bool,
    /// Whether running over the budget scales the points down.
    #[serde(deserialize_with = "switch")]
    pub time_penalty: bool,
    /// The weight of the share of test classes that do not compile.
    #[serde(deserialize_with = "weight")]
    pub uncompilable_penalty: f64,
    /// The weight of the share of tests that are broken.
    #[serde(deserialize_with = "weight")]
    pub broken_penalty: f64,
    /// The whole penalty when no test class compiles.
    #[serde(deserialize_with = "weight")]
    pub nothing_compiles_penalty: f64,
    /// What broken tests are a share of.
    #[serde(deserialize_with = "word")]
    pub broken_denominator: BrokenDenominator,
    /// What becomes of a negative score.
    #[serde(deserialize_with = "word")]
    pub below_zero: BelowZero,
    /// The further metrics that earn points, by name.
    #[serde(deserialize_with = "by_metric_name", skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, MetricWeight>,
}

fn by_metric_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, MetricWeight>, D::Error> {
    let mut weights = BTreeMap::new();
    for (written, weight) in BTreeMap::<String, MetricWeight>::deserialize(deserializer)? {
        if weights.insert(metric_name(&written), weight).is_some() {
            return Err(D::Error::custom(format!("the metric {} is there twice; remove one", metric_name(&written))));
        }
    }
    Ok(weights)
}

/// How a further metric earns points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "MetricEntry")]
#[non_exhaustive]
pub struct MetricWeight {
    /// Points for the best value.
    pub weight: f64,
    /// The value that earns nothing. It is above `best` where less is better.
    pub worst: f64,
    /// The value that earns all.
    pub best: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{weight: POINTS, worst: VALUE, best: VALUE}")]
struct MetricEntry {
    #[serde(deserialize_with = "weight")]
    weight: f64,
    #[serde(deserialize_with = "number")]
    worst: f64,
    #[serde(deserialize_with = "number")]
    best: f64,
}

impl TryFrom<MetricEntry> for MetricWeight {
    type Error = &'static str;

    fn try_from(MetricEntry { weight, worst, best }: MetricEntry) -> Result<Self, Self::Error> {
        if worst == best {
            return Err("`worst` and `best` are equal; give the two ends of the metric's scale");
        }
        Ok(Self { weight, worst, best })
    }
}

impl MetricWeight {
    /// Where a value lies, from 0 at `worst` to 1 at `best`. It is outside those for a value beyond the scale.
    pub fn position(&self, value: f64) -> f64 {
        (value - self.worst) / (self.best - self.worst)
    }
}

/// What broken tests are a share of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BrokenDenominator {
    /// The tests.
    Tests,
    /// The tests or the test classes, whichever are more.
    MaxTestsClasses,
}

/// What becomes of a negative score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BelowZero {
    /// It stays negative.
    Keep,
    /// It becomes 0.
    Zero,
}

impl Rules {
    /// The names that [`named`](Self::named) knows.
    pub const NAMES: &[&str] = &["sbst2016", "sbst2017", "reveal", "extend"];

    /// A built-in rule set, by its name in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::sbst2016(), Self::sbst2017(), Self::reveal(), Self::extend()];
        all.into_iter().find(|rules| rules.name.eq_ignore_ascii_case(name))
    }

    /// The rules of the 2016 competition.
    pub fn sbst2016() -> Self {
        Self {
            name: "sbst2016".into(),
            lines: 1.0,
            branches: 2.0,
            mutants: 4.0,
            fault: 4.0,
            fault_needs_clean_suite: false,
            time_penalty: true,
            uncompilable_penalty: 1.0,
            broken_penalty: 1.0,
            nothing_compiles_penalty: 2.0,
            broken_denominator: BrokenDenominator::Tests,
            below_zero: BelowZero::Keep,
            metrics: BTreeMap::new(),
        }
    }

    /// The rules used from 2017 on.
    pub fn sbst2017() -> Self {
        Self {
            name: "sbst2017".into(),
            fault: 0.0,
            broken_denominator: BrokenDenominator::MaxTestsClasses,
            below_zero: BelowZero::Zero,
            ..Self::sbst2016()
        }
    }

    /// One point for a fault that is resolved.
    pub fn reveal() -> Self {
        Self {
            name: "reveal".into(),
            lines: 0.0,
            branches: 0.0,
            mutants: 0.0,
            fault: 1.0,
            fault_needs_clean_suite: true,
            uncompilable_penalty: 0.0,
            broken_penalty: 0.0,
            nothing_compiles_penalty: 0.0,
            ..Self::sbst2016()
        }
    }

    /// The rules of 2016 without the fault.
    pub fn extend() -> Self {
        Self { name: "extend".into(), fault: 0.0, ..Self::sbst2016() }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::sbst2016()
    }
}

fn custom() -> String {
    "custom".into()
}
