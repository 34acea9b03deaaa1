//! Tells a spread between groups from the noise within them.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::grid::mean;

/// A one-way analysis of variance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Anova {
    /// The pooled standard deviation within the groups.
    pub deviation: f64,
    /// The chance of means this far apart, if the groups were alike.
    pub p: f64,
}

/// Compares groups, none of them empty. `None` unless there are two, and one of them has two values.
pub fn anova(groups: &[Vec<f64>]) -> Option<Anova> {
    let all = groups.concat();
    let freedom = [groups.len().checked_sub(1)?, all.len().checked_sub(groups.len())?].map(|count| count as f64);
    let distribution = FisherSnedecor::new(freedom[0], freedom[1]).ok()?;
    let grand = mean(all.into_iter());
    let (mut between, mut within) = (0.0, 0.0);
    for group in groups {
        let own = mean(group.iter().copied());
        between += group.len() as f64 * (own - grand).powi(2) / freedom[0];
        within += group.iter().map(|value| (value - own).powi(2)).sum::<f64>() / freedom[1];
    }
    let p = if between == 0.0 { 1.0 } else { distribution.sf(between / within) };
    Some(Anova { deviation: within.sqrt(), p })
}
