//! What a project's build has decided for its own tests.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::TestSelection;

use crate::language::SuiteOrigin;
use crate::util::files;

#[derive(Default, Serialize, Deserialize)]
pub struct BuildSettings {
    /// Whether the suite runs as the build has compiled it, at its language level and with its processors.
    pub is_built: bool,
    pub selection: TestSelection,
}

impl BuildSettings {
    /// In the folder of `builtin: developers`.
    pub const FILE: &str = "joust-build.json";

    /// No contestant is believed, since its sources are what reports show and reviewers read.
    pub fn of(origin: &SuiteOrigin, tool: &Path) -> Result<Self> {
        let file = tool.join(Self::FILE);
        if *origin == SuiteOrigin::Developers && file.exists() { files::read_json(&file) } else { Ok(Self::default()) }
    }
}
