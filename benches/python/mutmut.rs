//! mutmut, the fastest peer. It has mutants of its own, so only the time for one can be compared.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::timing::Timed;

pub const RELEASE: &str = "mutmut==3.10.0";

pub struct Mutmut {
    pub cpu: f64,
    pub mutants: u64,
}

/// `folder` has the subject in `subject`, and the suite in `tests`. `call` runs a command line there.
pub fn run(folder: &Path, file: &str, call: impl Fn(&str) -> Result<Timed>) -> Result<Mutmut> {
    // It knows packages in `src`, and puts its mutated copy of that folder first on the path.
    fs::rename(folder.join("subject"), folder.join("src"))?;
    let settings = format!(
        "[mutmut]\nsource_paths = src\nonly_mutate = src/{file}\nalso_copy = pytest.ini\n\
         pytest_add_cli_args = -pstable\npytest_add_cli_args_test_selection = tests\n"
    );
    fs::write(folder.join("setup.cfg"), settings)?;
    let cpu = call("mutmut run --max-children 1")?.checked()?.cost.cpu;
    call("mutmut export-cicd-stats")?.checked()?;
    let counts: Value = serde_json::from_slice(&fs::read(folder.join("mutants/mutmut-cicd-stats.json"))?)?;
    Ok(Mutmut { cpu, mutants: counts["total"].as_u64().context("mutmut's counts have another form")? })
}
