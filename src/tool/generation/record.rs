//! What a trial's record says of the tool's run.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::dialogue::GenerationOutcome;
use super::output::{OutputChecksums, ToolOutputPaths};
use crate::cache::Cache;
use crate::language::{ClasspathEntry, DEVELOPERS, ReadySubject, RuntimeVersion, Submission, SuiteOrigin};
use crate::model::ModelUse;
use crate::sandbox::{Enforcement, Isolation, ProcessEnd};
use crate::tool::frozen::FrozenTool;

/// What happened while a tool ran. The optional fields are unknown for an imported trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    pub outcome: GenerationOutcome,
    /// What went wrong in the dialogue, if anything.
    pub problem: Option<String>,
    pub warnings: Vec<String>,
    pub preparation_ms: u64,
    pub generation_ms: u64,
    pub process: Option<ProcessEnd>,
    /// Boxed, because a large round's records are all in memory at once, and most have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<Box<ModelUse>>,
    pub classpath: Vec<ClasspathEntry>,
    /// The first few entries that were left out, as the tool wrote them.
    pub unusable_classpath: Vec<String>,
    /// Files of the tool's folder that it removed.
    pub deleted: Vec<String>,
    #[serde(flatten)]
    pub checksums: OutputChecksums,
    pub isolation: Option<Isolation>,
    pub enforcement: Option<Enforcement>,
    #[serde(flatten)]
    pub runtime: Option<RuntimeVersion>,
    pub host: Option<String>,
    pub processor: Option<String>,
    pub cores: Vec<usize>,
    pub started: Option<String>,
    pub joust: String,
}

impl Generation {
    /// What is to be assessed.
    pub fn submission<'a>(
        &'a self,
        cache: &Cache,
        tool: &'a FrozenTool,
        subject: &dyn ReadySubject,
        output: &ToolOutputPaths,
    ) -> Result<Submission<'a>> {
        Ok(Submission {
            tool: tool.user(),
            suite: output.suite.clone(),
            origin: if tool.builtin == Some(DEVELOPERS) { SuiteOrigin::Developers } else { SuiteOrigin::Tool },
            layers: vec![tool.folder(cache, &**subject)?, output.left.clone()],
            deleted: &self.deleted,
            classpath: &self.classpath,
            parts: &tool.parts,
            mounts: tool.unpacked_mounts(cache)?,
            placeholders: Default::default(),
            existing: None,
        })
    }
}
