//! Results as text for people.

mod leaderboard;
mod measurement;

pub use leaderboard::leaderboard;
pub use measurement::{brief, measurement};
