//! JSON files that open with the checksum of their rest, so that a change by hand or by a bad disk shows.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::util::files;

fn opening(rest: &[u8]) -> String {
    format!("{{\n  \"sha256\": \"{}\",\n", files::digest(rest))
}

/// `value` must be an object with some field.
pub fn bytes(value: &impl Serialize) -> Result<Vec<u8>> {
    let json = serde_json::to_string_pretty(value)? + "\n";
    let rest = json.strip_prefix("{\n").context("only an object can be sealed")?;
    Ok((opening(rest.as_bytes()) + rest).into_bytes())
}

/// Also says whether the file is as it was written.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<(T, bool)> {
    let bytes = files::read(path)?;
    let rest = bytes.splitn(3, |&byte| byte == b'\n').nth(2).unwrap_or_default();
    let value = serde_json::from_slice(&bytes).with_context(|| format!("{} is damaged", path.display()))?;
    Ok((value, bytes.starts_with(opening(rest).as_bytes())))
}
