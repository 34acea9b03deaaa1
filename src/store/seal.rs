//! JSON files that carry their own checksum, so that a change by hand or by a bad disk shows.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::files;

const KEY: &str = "sha256";

pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let mut value = serde_json::to_value(value)?;
    value[KEY] = files::fingerprint(&value).into();
    files::write_json(path, &value)
}

/// Also says whether the content is as it was written. Its layout makes no difference.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<(T, bool)> {
    let mut value: Value = files::read_json(path)?;
    let seal = value.as_object_mut().and_then(|fields| fields.remove(KEY));
    let intact = seal.is_some_and(|seal| seal == files::fingerprint(&value));
    Ok((serde_json::from_value(value).with_context(|| format!("{} is damaged", path.display()))?, intact))
}
