//! A round in which one tool hands in six variants of a suite for one subject, and what a trial of it costs.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::timing::{Cost, Timed, timed};

const RUNS: u32 = 6;

/// Each run moves the lines of every source by its number, so that no two suites compile alike.
const REPLAY: &str = r#"#!/bin/bash
read -r _; read -r _; read -r _; read -r n; for ((; n >= 0; n--)); do read -r _; done
shopt -s nullglob globstar; jars=(lib/*)
((${#jars[@]})) && printf '%s\n' CLASSPATH "${#jars[@]}" "${jars[@]}"
echo READY; read -r _; read -r _
for ((n = 0; n < JOUST_RUN; n++)); do sed -i '1s/^/\n/' tests/**/*.java tests/**/*.py; done
mv tests/* temp/testcases; echo READY
"#;

/// A sixth of all that `joust assess` takes, from a cache that knows nothing of the subject's mutants.
pub struct MeanTrial {
    pub cost: Cost,
    pub phases: Vec<(String, Cost)>,
}

/// `subject` is an id or a file. The results are left in `out` under `folder`.
pub fn mean_trial(
    folder: &Path,
    cache: &Path,
    subject: &str,
    tests: &Path,
    libraries: &[PathBuf],
) -> Result<MeanTrial> {
    fs::create_dir_all(folder.join("replay/lib"))?;
    timed(Command::new("cp").arg("-r").arg(tests).arg(folder.join("replay/tests")))?.checked()?;
    fs::write(folder.join("replay/runtool"), REPLAY)?;
    fs::set_permissions(folder.join("replay/runtool"), Permissions::from_mode(0o755))?;
    for (index, jar) in libraries.iter().enumerate() {
        fs::copy(jar, folder.join(format!("replay/lib/{index:02}.jar")))?;
    }
    let round = format!("budgets: [60]\nruns: {RUNS}\ntools: [{{path: replay}}]\nsubjects: [{subject:?}]");
    fs::write(folder.join("round.yaml"), round)?;
    joust(folder, cache, &["generate", "round.yaml", "--out", "out"])?;
    forget_subjects(cache)?;
    let whole = joust(folder, cache, &["assess", "out"])?.cost;

    let share = |cost: Cost| Cost { cpu: cost.cpu / f64::from(RUNS), wall: cost.wall / f64::from(RUNS), ..cost };
    let mut phases: Vec<(String, Cost)> = Vec::new();
    for file in glob::glob(&format!("{}/out/trials/*/*/*/*/details.json", folder.display()))? {
        let details: Value = serde_json::from_slice(&fs::read(file?)?)?;
        for (index, phase) in details["phases"].as_array().into_iter().flatten().enumerate() {
            if index == phases.len() {
                phases.push((phase["name"].as_str().context("a phase lacks its name")?.to_owned(), Cost::default()));
            }
            let seconds = |field: &str| phase[field].as_f64().unwrap_or(0.0) / 1000.0;
            let cost = share(Cost { cpu: seconds("cpu_ms"), wall: seconds("ms"), peak: 0.0 });
            phases[index].1 = [phases[index].1, cost].into_iter().sum();
        }
    }
    Ok(MeanTrial { cost: share(whole), phases })
}

/// What was fetched, and joust's own Java side, stay.
pub fn forget_subjects(cache: &Path) -> Result<()> {
    let made = ["mutants", "checked", "unpacked"].map(|kind| cache.join(kind));
    Ok(made.iter().filter(|folder| folder.exists()).try_for_each(fs::remove_dir_all)?)
}

pub fn joust(folder: &Path, cache: &Path, arguments: &[&str]) -> Result<Timed> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_joust"));
    timed(command.args(arguments).current_dir(folder).env("JOUST_CACHE", cache))?.checked()
}
