//! Keeps keys out of a tool's files and settings, which its sandbox sees and a results folder stores.

use anyhow::Result;
use tracing::warn;

use super::description::ToolDescription;
use super::frozen::FrozenTool;
use crate::cache::Cache;
use crate::model::KeyVariable;
use crate::util::exit::refuse;
use crate::util::files::{self, Links};
use crate::util::secrets::looks_like_key;

pub fn warn_of_keys(tool: &ToolDescription) {
    for (name, _) in tool.env.iter().filter(|(name, value)| looks_like_key(name, value)) {
        warn!(
            "{}: the value of {name} in `env` looks like a key, and is stored in clear with the results; give the tool \
             a `model`, and name the key's variable in `key_env`",
            tool.name
        );
    }
}

/// Refuses a tool that holds the key in `variable`. A variable that is not set is left to the probe.
pub fn refuse_key(cache: &Cache, tool: &FrozenTool, variable: &KeyVariable) -> Result<()> {
    let Ok(key) = variable.read() else { return Ok(()) };
    let remedy = "it would be stored with the results, so remove it; the tool finds a stand-in in its environment";
    if key.is_in(&serde_json::to_vec(tool)?) {
        refuse!("the settings of {} hold the key that is in {variable}; {remedy}", tool.name);
    }
    for input in tool.inputs() {
        for item in files::walk(&cache.unpacked(input)?, Links::Keep) {
            let (name, entry) = item?;
            if entry.file_type().is_file() && key.is_in(&files::read(entry.path())?) {
                refuse!("the file {} of {} holds the key that is in {variable}; {remedy}", name.display(), tool.name);
            }
        }
    }
    Ok(())
}
