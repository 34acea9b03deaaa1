//! joust's side of the comparison, through its command line.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::series::{self, MeanTrial};
use crate::timing::{Cost, Timed};

/// In seconds.
const BUDGET: u32 = 60;

/// cosmic-ray's name of a mutant: its operator, and which of that operator's places it is.
pub type MutantName = (String, u64);

/// Pynguin's suite for one bundled module.
pub struct Workload {
    root: PathBuf,
    id: String,
    pub tests: PathBuf,
    /// As pip takes it.
    pub release: String,
    /// The module's source, from the root of the packages.
    pub file: String,
    pub python: PathBuf,
}

pub struct Measured {
    pub cost: Cost,
    pub document: Value,
}

impl Workload {
    /// A later run of the benchmark uses the same suite.
    pub fn generate(root: &Path, id: &str) -> Result<Self> {
        let round = format!("budgets: [{BUDGET}]\nruns: 1\ntools: [{{builtin: pynguin}}]\nsubjects: [{id}]");
        fs::write(root.join("round.yaml"), round)?;
        joust(root, &["generate", "round.yaml", "--out", id])?;
        let plan: Value = serde_json::from_slice(&fs::read(root.join(id).join("plan.json"))?)?;
        let text =
            |path: &str| plan["subjects"][0].pointer(path).and_then(Value::as_str).context("the plan lacks a field");
        Ok(Self {
            root: root.to_owned(),
            id: id.to_owned(),
            tests: root.join(format!("{id}/trials/pynguin/{id}/{BUDGET}s/1/suite")),
            release: text("/fixed/pypi")?.to_owned(),
            file: text("/file")?.to_owned(),
            python: text("/python/program")?.into(),
        })
    }

    pub fn measure(&self, flags: &[&str]) -> Result<Measured> {
        let tests = self.tests.to_string_lossy();
        let run =
            joust(&self.root, &[&["measure", "--json", "--subject", &self.id, "--tests", &tests], flags].concat())?;
        Ok(Measured { cost: run.cost, document: serde_json::from_str(&run.stdout)? })
    }

    pub fn mean_trial(&self) -> Result<MeanTrial> {
        let folder = tempfile::tempdir_in(&self.root)?;
        series::mean_trial(folder.path(), &self.root.join("cache"), &self.id, &self.tests, &[])
    }

    /// With the wheels installed, but the mutants not yet made.
    pub fn cold_measure(&self) -> Result<Measured> {
        series::forget_subjects(&self.root.join("cache"))?;
        self.measure(&[])
    }
}

impl Measured {
    pub fn details(&self, key: &str) -> &[Value] {
        self.document["details"][key].as_array().map_or(&[], Vec::as_slice)
    }

    /// As pytest names them.
    pub fn broken_tests(&self) -> Vec<String> {
        let name = |test: &Value| Some(format!("{}::{}", test["class"].as_str()?, test["method"].as_str()?));
        self.details("broken").iter().filter_map(name).collect()
    }

    /// Each mutant's line, and whether it is killed.
    pub fn verdicts(&self) -> BTreeMap<MutantName, (u64, bool)> {
        let verdict = |verdict: &Value| {
            let mutant = &verdict["mutant"];
            let name = (mutant["operator"].as_str()?.to_owned(), mutant["indexes"][0].as_u64()?);
            Some((name, (mutant["line"].as_u64()?, matches!(verdict["status"].as_str()?, "killed" | "timed_out"))))
        };
        self.details("mutants").iter().filter_map(verdict).collect()
    }
}

fn joust(root: &Path, arguments: &[&str]) -> Result<Timed> {
    series::joust(root, &root.join("cache"), arguments)
}
