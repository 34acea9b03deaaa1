//! The competition's arithmetic: the formula, JUGE transcripts, ranks and the Friedman test.
//!
//! Nothing here reads a clock or starts a process. `docs/scoring.md` explains the rules.

mod formula;
mod leaderboard;
mod ranks;
mod rules;
pub mod transcript;
mod trial;

pub use formula::{Points, points};
pub use leaderboard::{BudgetScore, Leaderboard, Missing, Penalties, Standing, leaderboard};
pub use ranks::{Friedman, friedman, ranks};
pub use rules::{BelowZero, BrokenDenominator, Rules};
pub use trial::{Measures, Share, Trial};
