//! The stock tools, one after the other: five runs of pytest, coverage.py, and cosmic-ray. Then mutmut, apart.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::joust::{Measured, MutantName, Workload};
use crate::mutmut::{self, Mutmut};
use crate::timing::{Cost, Timed, timed};

/// joust's default for `limits.test`, in seconds.
const TIME_LIMIT: u32 = 10;

/// A filter of cosmic-ray's session. Its dump needs a test outcome even for what is skipped.
const SKIP_OTHER_MUTANTS: &str = r#"
import json, pathlib
from cosmic_ray.work_db import use_db
from cosmic_ray.work_item import TestOutcome, WorkerOutcome, WorkResult
kept = json.loads(pathlib.Path("kept.json").read_text())
with use_db("session.sqlite") as session:
    for item in session.work_items:
        if [item.mutations[0].operator_name, item.mutations[0].occurrence] not in kept:
            session.set_result(item.job_id, WorkResult(WorkerOutcome.SKIPPED, test_outcome=TestOutcome.INCOMPETENT))
"#;

pub struct Stock {
    pub cost: Cost,
    /// Covered lines and branches.
    pub coverage: [Option<u64>; 2],
    /// Each mutant's line, and whether it is killed.
    pub verdicts: BTreeMap<MutantName, (u64, bool)>,
    /// Or why it has failed.
    pub mutmut: Result<Mutmut>,
}

/// The tests that joust found broken are left out, or else every mutant would count as killed. So are the mutants that
/// joust leaves out, so that both do the same work.
pub fn run(root: &Path, workload: &Workload, measured: &Measured) -> Result<Stock> {
    let (programs, scratch) = (install_tools(root, &workload.python)?, tempfile::tempdir_in(root)?);
    let folder = scratch.path();
    let call = |line: &str| -> Result<Timed> {
        let words = shlex::split(line).context("the command cannot be split")?;
        let path = format!("{}:/usr/bin:/bin", programs.display());
        timed(
            Command::new(&words[0])
                .args(&words[1..])
                .current_dir(folder)
                .env("PATH", path)
                .env("PYTHONPATH", "subject"),
        )
    };
    call(&format!("pip install --quiet --no-compile --target subject {}", workload.release))?.checked()?;
    timed(Command::new("cp").arg("-r").arg(&workload.tests).arg(folder.join("tests")))?.checked()?;
    fs::write(folder.join("pytest.ini"), "")?;

    fs::write(folder.join("subject/stable.py"), only_stable_tests(&measured.broken_tests()))?;
    let kept: Vec<MutantName> = measured.verdicts().into_keys().collect();
    fs::write(folder.join("kept.json"), serde_json::to_vec(&kept)?)?;
    fs::write(folder.join("skip.py"), SKIP_OTHER_MUTANTS)?;
    let (file, pytest) = (format!("subject/{}", workload.file), "pytest -q -x -p stable tests");
    let settings = format!(
        "[cosmic-ray]\nmodule-path = {file:?}\ntimeout = {TIME_LIMIT}\nexcluded-modules = []\ntest-command = {pytest:?}\n\
         [cosmic-ray.distributor]\nname = \"local\"\n"
    );
    fs::write(folder.join("cosmic-ray.toml"), settings)?;
    let mut steps = vec![pytest.to_owned(); 5];
    steps.push(format!("coverage run --branch --include {file} -m {pytest}"));
    steps.push("coverage json".into());
    // Python would take the compiled original for a mutant that has its size and time.
    steps.push(format!(
        "find subject -name {}.*.pyc -delete",
        Path::new(&file).file_stem().unwrap_or_default().display()
    ));
    let [init, exec] = ["init", "exec"].map(|verb| format!("cosmic-ray {verb} cosmic-ray.toml session.sqlite"));
    steps.extend([init, "python skip.py".into(), exec]);
    let cost = steps.iter().map(|step| Ok(call(step)?.checked()?.cost)).sum::<Result<Cost>>()?;

    let coverage: Value = serde_json::from_slice(&fs::read(folder.join("coverage.json"))?)?;
    let dump = call("cosmic-ray dump session.sqlite")?.checked()?.stdout;
    Ok(Stock {
        cost,
        coverage: ["covered_lines", "covered_branches"].map(|key| coverage["totals"][key].as_u64()),
        verdicts: dump
            .lines()
            .filter(|line| !line.contains(r#""worker_outcome": "skipped""#))
            .map(|line| verdict(line).context("cosmic-ray's dump has another form"))
            .collect::<Result<_>>()?,
        mutmut: mutmut::run(folder, &workload.file, call),
    })
}

/// A plug-in for pytest. `--deselect` would also take the tests whose names only begin with these.
fn only_stable_tests(broken: &[String]) -> String {
    let is_stable = format!("it.nodeid.removeprefix('tests/') not in {broken:?}");
    format!("def pytest_collection_modifyitems(items):\n    items[:] = [it for it in items if {is_stable}]\n")
}

fn verdict(line: &str) -> Option<(MutantName, (u64, bool))> {
    let [job, result]: [Value; 2] = serde_json::from_str(line).ok()?;
    let mutation = &job["mutations"][0];
    let name = (mutation["operator_name"].as_str()?.to_owned(), mutation["occurrence"].as_u64()?);
    Some((name, (mutation["start_pos"][0].as_u64()?, result["test_outcome"] != "survived")))
}

/// The releases that joust pins, in a virtual environment. Returns the folder of its programs.
fn install_tools(root: &Path, python: &Path) -> Result<PathBuf> {
    let (environment, pins) = (root.join("stock"), Path::new(env!("CARGO_MANIFEST_DIR")).join("python"));
    timed(Command::new(python).args(["-m", "venv"]).arg(&environment))?.checked()?;
    let mut pip = Command::new(environment.join("bin/pip"));
    timed(
        pip.args(["install", "--quiet", "-r", "toolchain.txt", "-r", "mutator.txt", mutmut::RELEASE]).current_dir(pins),
    )?
    .checked()?;
    Ok(environment.join("bin"))
}
