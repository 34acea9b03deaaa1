//! What changes from one leaderboard to another.

use scoring::{Leaderboard, Standing};
use serde::Serialize;

#[derive(Serialize)]
pub struct RankMove {
    pub name: String,
    pub before: BoardPosition,
    pub after: BoardPosition,
}

#[derive(Serialize)]
pub struct BoardPosition {
    pub place: usize,
    pub score: f64,
    pub mean_rank: f64,
}

/// For each tool of `after`, in its order.
pub fn between(before: &Leaderboard, after: &Leaderboard) -> Vec<RankMove> {
    let position = |tool: &Standing| BoardPosition { place: tool.place, score: tool.score, mean_rank: tool.mean_rank };
    let moved = |tool: &Standing| {
        let earlier = before.tools.iter().find(|earlier| earlier.name == tool.name)?;
        Some(RankMove { name: tool.name.clone(), before: position(earlier), after: position(tool) })
    };
    after.tools.iter().filter_map(moved).collect()
}
