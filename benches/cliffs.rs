//! Ordinary things that must not make an assessment much slower, each beside the same work without it.

#[path = "common/timing.rs"]
mod timing;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

/// It enters the files of its folder `suite`.
const TOOL: &str = r#"#!/bin/bash
read -r _; read -r _; read -r _; read -r n; for ((; n >= 0; n--)); do read -r _; done
cp suite/* temp/testcases
echo READY; read -r _; read -r _; echo READY
"#;
const JAVA: [&str; 3] = [
    "check",
    "T.java",
    "public class T { @org.junit.Before public void up() {} @org.junit.Test public void t() { new demo.Tank().fill(1); } }",
];
const PYTHON: [&str; 3] = ["check-python", "test_t.py", "from demo.tank import Tank\ndef test_t(): Tank().fill(1)\n"];
const UNAME: &str = "import subprocess\ndef test_uname(): subprocess.check_call(['uname'])\n";

fn main() -> Result<()> {
    timing::keep_to_one_core()?;
    println!("| Input | Without | With | Ratio |\n|---|--:|--:|--:|");
    let row =
        |name: &str, without: f64, with: f64| println!("| {name} | {without:.1} | {with:.1} | {:.1} |", with / without);
    for (language, suite) in [("Java", JAVA), ("Python", PYTHON)] {
        // The first builds what all later ones use.
        assess(suite, "", 0)?;
        let usual = assess(suite, "", 0)?;
        row(
            &format!("{language}: 20,000 unused files of 10 kB in the tool's folder"),
            usual,
            assess(suite, "", 20_000)?,
        );
        if suite == PYTHON {
            row("Python: one more test, which runs `uname`", usual, assess(suite, UNAME, 0)?);
        }
    }
    row("Python: making the mutants of ten times as many functions", prepare(20)?, prepare(200)?);
    Ok(())
}

/// The CPU seconds of three trials.
fn assess([example, file, tests]: [&str; 3], further_tests: &str, unused: usize) -> Result<f64> {
    let desk = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let tool = desk.path().join("tool");
    ["suite", "unused"].iter().try_for_each(|folder| fs::create_dir_all(tool.join(folder)))?;
    (0..unused).try_for_each(|number| fs::write(tool.join(format!("unused/{number}")), [0; 10_000]))?;
    fs::write(tool.join("suite").join(file), format!("{tests}{further_tests}"))?;
    fs::write(tool.join("runtool"), TOOL)?;
    fs::set_permissions(tool.join("runtool"), Permissions::from_mode(0o755))?;
    let subject = format!("{}/examples/{example}/subject.yaml", env!("CARGO_MANIFEST_DIR"));
    let round = format!("budgets: [60]\nruns: 3\ntools: [{{path: tool}}]\nsubjects: [{subject:?}]");
    fs::write(desk.path().join("round.yaml"), round)?;
    joust(desk.path(), "generate round.yaml --out out")?;
    joust(desk.path(), "assess out")
}

/// The CPU seconds to measure an empty suite on a module that is new to the cache.
fn prepare(functions: usize) -> Result<f64> {
    let desk = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let function = |number| format!("def f{number}(a, b):\n    return a + 1 if a < b else b * 2\n");
    let module = format!("# {}\n", desk.path().display()) + &(0..functions).map(function).collect::<String>();
    ["src", "tests"].iter().try_for_each(|folder| fs::create_dir(desk.path().join(folder)))?;
    fs::write(desk.path().join("src/m.py"), module)?;
    fs::write(desk.path().join("s.yaml"), "id: m\nmodule: m\nfixed: {sources: src}")?;
    joust(desk.path(), "measure --subject s.yaml --tests tests")
}

fn joust(desk: &Path, arguments: &str) -> Result<f64> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_joust"));
    Ok(timing::timed(command.args(arguments.split(' ')).current_dir(desk))?.checked()?.cost.cpu)
}
