//! A part of a whole.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CoverageCounts {
    pub total: u64,
    pub covered: u64,
}

impl CoverageCounts {
    pub fn share(self) -> scoring::Share {
        scoring::Share::of(self.covered, self.total)
    }
}
