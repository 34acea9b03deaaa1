//! Slurm's commands. A round's jobs are known by their name, so nothing about them has to be stored.

use std::path::Path;

use anyhow::{Context, Result};

use crate::exit::BadInput;
use crate::process;

/// States in which a task will do no more.
const OVER: [&str; 11] = [
    "COMPLETING",
    "COMPLETED",
    "CANCELLED",
    "FAILED",
    "TIMEOUT",
    "NODE_FAIL",
    "PREEMPTED",
    "BOOT_FAIL",
    "DEADLINE",
    "OUT_OF_MEMORY",
    "REVOKED",
];

/// One task of a job array, which is waiting or running.
pub struct Task {
    /// Names its file of batches.
    pub array: String,
    pub index: usize,
    /// Why it has not started, if it has not.
    pub waiting: Option<String>,
}

fn ask(program: &str, arguments: &[&str]) -> Result<String> {
    let path = which::which(program)
        .ok()
        .with_context(|| format!("{program} is not on PATH; run this on a node from which jobs are submitted"))?;
    process::answer(&path, arguments, &[]).with_context(|| format!("{program} failed"))
}

pub fn tasks(name: &str) -> Result<Vec<Task>> {
    let listing = ask("squeue", &["--noheader", "--array", "--all", "--name", name, "--format=%k|%K|%T|%r"])?;
    let task = |line: &str| {
        let [array, index, state, reason] = line.trim().splitn(4, '|').collect::<Vec<_>>()[..] else { return None };
        let waiting = (state == "PENDING").then(|| reason.to_owned());
        (!OVER.contains(&state)).then_some(Task { array: array.into(), index: index.parse().ok()?, waiting })
    };
    Ok(listing.lines().filter_map(task).collect())
}

/// How many tasks one array may have.
pub fn max_array_size() -> Result<usize> {
    let settings = ask("scontrol", &["show", "config"])?;
    let value = |key: &str| {
        settings
            .split_once(key)?
            .1
            .trim_start_matches([' ', '='])
            .split([',', '\n'])
            .next()?
            .trim()
            .parse::<usize>()
            .ok()
    };
    let most = [value("MaxArraySize"), value("max_array_tasks")].into_iter().flatten().min();
    most.filter(|&most| most > 0).context("this Slurm allows no job arrays; use --shard in jobs of your own")
}

/// In MiB.
pub fn largest_node_memory(partition: Option<&str>) -> Result<Option<u64>> {
    let partition = partition.map(|name| format!("--partition={name}"));
    let arguments: Vec<&str> =
        ["--noheader", "--exact", "--format=%m"].into_iter().chain(partition.as_deref()).collect();
    Ok(ask("sinfo", &arguments)?.lines().filter_map(|line| line.trim().parse().ok()).max())
}

/// Runs `command` in `folder` for each task of an array, and returns the job's id.
pub fn submit(folder: &Path, options: &[String], command: &str) -> Result<String> {
    // A task that loses its node is submitted anew at once. Slurm would hold it back for minutes.
    let fixed = [
        "--parsable",
        "--no-requeue",
        "--output=logs/%A_%a.log",
        "--chdir",
        &folder.to_string_lossy(),
        "--wrap",
        command,
    ];
    let arguments: Vec<&str> = fixed.into_iter().chain(options.iter().map(String::as_str)).collect();
    let refused = |error| {
        BadInput(format!(
            "{error:#}\nCheck --partition, --account, --time and --mem; a larger --batch makes fewer jobs."
        ))
    };
    Ok(ask("sbatch", &arguments).map_err(refused)?.trim().split(';').next().unwrap_or_default().to_owned())
}

pub fn cancel(name: &str) -> Result<()> {
    ask("scancel", &["--name", name]).map(drop)
}
