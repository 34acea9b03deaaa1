//! The modules of a release, to pick subjects from.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::frozen::ModuleRelease;
use crate::cache::Cache;
use crate::python::interpreter::Python;
use crate::python::own_code;

#[derive(Deserialize)]
pub struct ModuleSurvey {
    pub name: String,
    /// Whether it is no test, and no part of its name begins with an underscore.
    pub is_public: bool,
    /// Of its most complex function.
    pub complexity: u32,
}

pub fn survey(cache: &Cache, python: &Python, release: &ModuleRelease) -> Result<Vec<ModuleSurvey>> {
    let said = own_code::run_reader(cache, python, "survey", &[], &[cache.unpacked(&release.files)?.into()])?;
    ensure!(said.success, "the modules cannot be listed\n{}", said.output);
    Ok(serde_json::from_str(said.output.lines().last().unwrap_or_default())?)
}
