//! The most that a round's models can cost.

use super::definition::Round;

pub struct GreatestCost {
    /// Those of tools with a model.
    pub trials: u64,
    /// `None` without `limits.tokens`.
    pub tokens: Option<u64>,
    /// If each trial uses all its tokens, and all are of the dearer kind. It also needs every model's price.
    pub cost: Option<f64>,
}

impl Round {
    /// `None` if no tool has a model.
    pub fn greatest_cost(&self) -> Option<GreatestCost> {
        let each_tool = self.trial_count() / self.tools.len() as u64;
        let (trials, limit) = (each_tool * self.models().count() as u64, self.limits.tokens.map(|limit| limit.0));
        let of_trial: Option<f64> = self.models().map(|model| Some(model.service.price?.at_most(limit?))).sum();
        (trials > 0).then(|| GreatestCost {
            trials,
            tokens: limit.map(|limit| limit.saturating_mul(trials)),
            cost: of_trial.map(|cost| cost * each_tool as f64),
        })
    }
}
