//! The competition's arithmetic: the formula, JUGE transcripts, ranks, statistics and the audit.
//!
//! Nothing here reads a clock or starts a process. `docs/scoring.md` and `docs/statistics.md` explain the rules.

mod audit;
mod explain;
mod formula;
mod grid;
mod leaderboard;
mod ranks;
pub mod ratings;
pub mod resolution;
mod rules;
mod scalars;
mod sheet;
pub mod statistics;
mod task;
pub mod transcript;
mod trial;
pub mod tuning;
mod words;

pub use explain::{Step, explain};
pub use formula::{Points, points};
pub use grid::{Block, Grid, Missing};
pub use leaderboard::{BudgetScore, Leaderboard, Penalties, Standing, leaderboard};
pub use ranks::{Friedman, friedman, lowest_ranks, ranks};
pub use rules::{BelowZero, BrokenDenominator, MetricWeight, Rules};
pub use task::Task;
pub use trial::{Measures, Share, Trial};
pub use words::counted;
