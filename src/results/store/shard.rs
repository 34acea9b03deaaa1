//! One of several equal parts of a round.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use super::plan::PlannedTrial;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    /// From 1.
    number: usize,
    pub(super) count: usize,
}

impl Shard {
    /// All tools' trials of one subject, budget and run go together, so that a slow machine is slow for each.
    pub fn of<'a>(self, mut trials: Vec<PlannedTrial<'a>>) -> Vec<PlannedTrial<'a>> {
        let heats: BTreeSet<_> = trials.iter().map(PlannedTrial::block_and_run).collect();
        let own: BTreeSet<_> = heats.into_iter().skip(self.number - 1).step_by(self.count).collect();
        trials.retain(|trial| own.contains(&trial.block_and_run()));
        trials
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text
            .split_once('/')
            .and_then(|(number, count)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? }));
        shard.filter(|shard| (1..=shard.count).contains(&shard.number)).ok_or("write it as 2/5; the first part is 1")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
