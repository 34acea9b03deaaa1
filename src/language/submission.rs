//! What is to be assessed: a suite, and what it needs of its tool.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::ToolParts;
use super::task::ExistingTests;
use super::world::SubjectWorld;
use crate::assess::ExistingReach;
use crate::sandbox::Placeholders;
use crate::util::files;

/// One of a tool's class path entries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClasspathEntry {
    /// In the tool's folder.
    Tool(String),
    /// Under `/usr`, which every sandbox sees, or in one of the tool's mounts.
    System(String),
}

/// Where a suite comes from, which decides whose settings apply to it.
#[derive(Clone, PartialEq)]
pub enum SuiteOrigin {
    /// The settings in a tool's folder are for the tool's own code.
    Tool,
    /// The working directory is a project's root. The suite has this place in it, if the user has it there.
    Project(Option<PathBuf>),
    /// `builtin: developers`, whose folder joust has laid out.
    Developers,
}

/// What a tool handed in.
#[derive(Clone)]
pub struct Submission<'a> {
    /// Names the tests' user and home folder.
    pub tool: &'a str,
    pub suite: PathBuf,
    pub origin: SuiteOrigin,
    /// Trees that, laid over one another, make the tool's folder as it was left.
    pub layers: Vec<PathBuf>,
    /// What the tool removed from its folder.
    pub deleted: &'a [String],
    /// What its tests need, as it answered to `CLASSPATH` and as its entry says.
    pub classpath: &'a [ClasspathEntry],
    pub parts: &'a ToolParts,
    /// On the host, and inside.
    pub mounts: Vec<(PathBuf, String)>,
    /// For entries of the first layer that no run gets a copy of.
    pub placeholders: Placeholders,
    /// Under `extend`: what it is to go beyond.
    pub existing: Option<&'a ExistingReach>,
}

impl Submission<'_> {
    /// Makes the tool's folder as it was left, apart from what has placeholders.
    pub fn copy_layers(&self, to: &Path) -> Result<()> {
        let deleted: HashSet<&Path> = self.deleted.iter().map(Path::new).collect();
        let copy = |source: &Path, target: &Path, relative: &Path| {
            if deleted.contains(relative) { Ok(()) } else { fs::copy(source, target).map(drop) }
        };
        let is_wanted = |relative: &Path| !self.placeholders.hide(relative);
        self.layers.iter().try_for_each(|layer| files::overlay_part(layer, to, is_wanted, copy))
    }

    /// The project's tests that this suite runs among, unless it is those.
    pub fn lent_tests<'w>(&self, world: &'w SubjectWorld) -> Option<&'w ExistingTests> {
        world.task.existing_tests().filter(|_| self.origin != SuiteOrigin::Developers)
    }

    /// Ends an assessment that will be made again.
    pub fn check_placeholders(&self) -> Result<()> {
        ensure!(self.placeholders.touched().is_empty(), "the tests use files that were not copied");
        Ok(())
    }
}

/// From the text of a suite's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SuiteSize {
    /// Those with more than blanks and comments.
    pub lines: u64,
    pub assertions: u64,
    /// The marks that switch a test or a class off for good.
    pub ignore_annotations: u64,
}
