//! What the harness adds to a trial's generation, and how it copes with a large results folder.

#[path = "common/timing.rs"]
mod timing;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use sha2::{Digest, Sha256};
use timing::{Timed, timed};

/// It takes no time of its own, so all that is recorded is the harness's.
const TOOL: &str = r#"#!/bin/bash
read -r _; read -r _; read -r _; read -r n; for ((; n >= 0; n--)); do read -r _; done
echo 'public class T { @org.junit.Test public void t() { new demo.Tank().fill(1); } }' >temp/testcases/T.java
echo READY; read -r _; read -r _; echo READY
"#;

const TRIALS: u32 = 200;
const TOOLS: [&str; 4] = ["a", "b", "c", "d"];
const BUDGETS: [u32; 4] = [60, 120, 240, 480];
const SUBJECTS: u32 = 68;
const RUNS: u32 = 60;

fn main() -> Result<()> {
    timing::keep_to_one_core()?;
    let desk = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let desk = desk.path();
    fs::create_dir(desk.join("tool"))?;
    fs::write(desk.join("tool/runtool"), TOOL)?;
    fs::set_permissions(desk.join("tool/runtool"), Permissions::from_mode(0o755))?;
    fs::create_dir(desk.join("subjects"))?;
    for number in 0..SUBJECTS {
        let sources = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/check");
        fs::write(
            desk.join(format!("subjects/s{number}.yaml")),
            format!("id: s{number}\nclass: demo.Tank\nfixed: {{sources: {sources:?}}}"),
        )?;
    }
    overhead(desk)?;
    large_folder(desk)
}

fn joust(desk: &Path, arguments: &str) -> Result<Timed> {
    timed(Command::new(env!("CARGO_BIN_EXE_joust")).args(arguments.split(' ')).current_dir(desk))?.checked()
}

fn overhead(desk: &Path) -> Result<()> {
    let round = |runs| {
        fs::write(
            desk.join("round.yaml"),
            format!("budgets: [60]\nruns: {runs}\ntools: [{{path: tool}}]\nsubjects: [subjects/s0.yaml]"),
        )
    };
    round(1)?;
    joust(desk, "run round.yaml --out one")?;
    round(TRIALS)?;
    let cost = joust(desk, "generate round.yaml --out many")?.cost;
    let recorded = |run| {
        let record: Value =
            serde_json::from_slice(&fs::read(desk.join(format!("many/trials/tool/s0/60s/{run}/record.json")))?)?;
        record["generation"]["generation_ms"].as_u64().context("the record has no time")
    };
    let mut times = (1..=TRIALS).map(recorded).collect::<Result<Vec<u64>>>()?;
    times.sort_unstable();
    println!("generating: {:.0} ms of wall time for each of {TRIALS} trials", 1000.0 * cost.wall / f64::from(TRIALS));
    println!("recorded generation time: median {} ms, at most {} ms", times[times.len() / 2], times[times.len() - 1]);
    Ok(())
}

/// Its records are copies of a real one.
fn large_folder(desk: &Path) -> Result<()> {
    let tools: Vec<String> = TOOLS.iter().map(|name| format!("{{name: {name}, path: tool}}")).collect();
    fs::write(
        desk.join("round.yaml"),
        format!("budgets: {BUDGETS:?}\nruns: {RUNS}\ntools: [{}]\nsubjects: [subjects]", tools.join(", ")),
    )?;
    joust(desk, "generate round.yaml --out large --shard 999999/999999")?;
    let mut record: Value = serde_json::from_slice(&fs::read(desk.join("one/trials/tool/s0/60s/1/record.json"))?)?;
    record.as_object_mut().and_then(|fields| fields.remove("sha256"));
    let mut random = fastrand::Rng::with_seed(1);
    let count = TOOLS.len() * BUDGETS.len() * (SUBJECTS * RUNS) as usize;
    for index in 0..count {
        let (tool, budget) = (TOOLS[index % 4], BUDGETS[index / 4 % 4]);
        let (subject, run) = (format!("s{}", index as u32 / 16 % SUBJECTS), index as u32 / 16 / SUBJECTS + 1);
        let folder = desk.join(format!("large/trials/{tool}/{subject}/{budget}s/{run}"));
        (record["tool"], record["subject"], record["budget"], record["run"]) =
            (tool.into(), subject.into(), budget.into(), run.into());
        record["assessment"]["mutants"]["killed"] = random.u32(..10).into();
        let rest = serde_json::to_string_pretty(&record)?.split_off(2);
        fs::create_dir_all(&folder)?;
        fs::write(
            folder.join("record.json"),
            format!("{{\n  \"sha256\": \"{}\",\n{rest}", hex::encode(Sha256::digest(&rest))),
        )?;
    }
    for command in ["status large", "score large", "run round.yaml --out large"] {
        let Timed { cost, stderr, .. } = joust(desk, command)?;
        ensure!(!stderr.contains("warning") && !stderr.contains("generating"), "{stderr}");
        println!("{command}, {count} trials: {:.2} s CPU, {:.2} s wall, {:.0} MiB", cost.cpu, cost.wall, cost.peak);
    }
    Ok(())
}
