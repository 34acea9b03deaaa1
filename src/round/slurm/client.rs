//! Slurm's commands. A round's jobs are known by their name, and by the clusters that have taken them.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};
use tracing::warn;

use crate::results::store::layout;
use crate::sandbox;
use crate::util::exit::BadInput;
use crate::util::pause;

/// How long Slurm's controller may fail to answer, and the longest pause between two tries.
const OUTAGE: Duration = Duration::from_secs(600);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Slurm's commands exit with 1 whatever the cause, so only their words tell these two from a wrong request.
const NO_ANSWER: [&str; 6] = [
    "Socket timed out",
    "Unable to contact slurm controller",
    "Zero Bytes were transmitted",
    "Resource temporarily unavailable",
    "Communication connection failure",
    "backup controller in standby mode",
];
const TOO_MANY_JOBS: [&str; 2] = ["MaxSubmitJob", "GrpSubmitJob"];

/// Users set such variables to narrow what they see, which would hide the round's jobs.
const FILTERS: [&str; 3] = ["SQUEUE_", "SCANCEL_", "SINFO_"];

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
#[derive(Debug, PartialEq)]
pub struct SlurmTask {
    /// Names its file of batches.
    pub array: String,
    pub index: usize,
    /// Why it has not started, if it has not.
    pub waiting: Option<String>,
}

/// All jobs of one round.
pub struct RoundJobs {
    pub name: String,
    /// `None` stands for the cluster that Slurm's commands talk to by themselves.
    pub clusters: BTreeSet<Option<String>>,
}

pub enum Submitted {
    Job {
        id: String,
        cluster: Option<String>,
    },
    /// The user or the account has as many jobs as the cluster allows.
    NoRoom,
    /// The job may have been taken even so.
    NoAnswer(anyhow::Error),
}

fn ask(program: &str, arguments: &[&str]) -> Result<String> {
    let path = which::which(program)
        .ok()
        .with_context(|| format!("{program} is not on PATH; run this on a node from which jobs are submitted"))?;
    let names: Vec<String> = env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
    let filters = names.iter().filter(|name| FILTERS.iter().any(|start| name.starts_with(start)));
    let removed: Vec<_> = filters.map(|name| (name.as_str(), None)).collect();
    sandbox::ask_helper(&path, arguments, &removed)
        .map_err(|error| SlurmError::new(program, format!("{error:#}")).into())
}

/// A command of Slurm's has failed.
#[derive(Debug, thiserror::Error)]
#[error("{program} failed: {output}")]
pub struct SlurmError {
    program: String,
    output: String,
    kind: SlurmErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum SlurmErrorKind {
    /// The controller is down or overloaded.
    NoAnswer,
    TooManyJobs,
    Other,
}

impl SlurmError {
    fn new(program: &str, output: String) -> Self {
        let says = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
        let kind = if says(&TOO_MANY_JOBS) {
            SlurmErrorKind::TooManyJobs
        } else if says(&NO_ANSWER) {
            SlurmErrorKind::NoAnswer
        } else {
            SlurmErrorKind::Other
        };
        Self { program: program.to_owned(), output, kind }
    }
}

fn kind_of(error: &anyhow::Error) -> SlurmErrorKind {
    error.downcast_ref::<SlurmError>().map_or(SlurmErrorKind::Other, |error| error.kind)
}

/// Tries again for as long as an outage of the controller may last.
pub fn despite_outages<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let (start, mut pause) = (Instant::now(), Duration::from_secs(1));
    loop {
        match attempt() {
            Err(error) if kind_of(&error) == SlurmErrorKind::NoAnswer && start.elapsed() < OUTAGE => {
                warn!("{error:#}; trying again");
            }
            outcome => return outcome,
        }
        thread::sleep(pause::length(pause));
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}

impl RoundJobs {
    /// The tasks that are waiting or running. Slurm lists every job until some time after its end.
    pub fn tasks(&self) -> Result<Vec<SlurmTask>> {
        let listing =
            self.ask_each("squeue", &["--noheader", "--array", "--all", "--states=all", "--format=%k|%K|%T|%r"])?;
        Ok(read_tasks(&listing))
    }

    pub fn cancel(&self) -> Result<()> {
        self.ask_each("scancel", &[]).map(drop)
    }

    fn ask_each(&self, program: &str, arguments: &[&str]) -> Result<String> {
        let ask_one = |cluster: &Option<String>| {
            let cluster = cluster.as_ref().map(|name| format!("--clusters={name}"));
            ask(program, &[arguments, &["--name", &self.name], cluster.as_deref().as_slice()].concat())
        };
        self.clusters.iter().map(ask_one).collect()
    }
}

fn read_tasks(listing: &str) -> Vec<SlurmTask> {
    let task = |line: &str| {
        let [array, index, state, reason] = line.trim().splitn(4, '|').collect::<Vec<_>>()[..] else { return None };
        let waiting = (state == "PENDING").then(|| reason.to_owned());
        (!OVER.contains(&state)).then_some(SlurmTask { array: array.into(), index: index.parse().ok()?, waiting })
    };
    // A task is listed twice if the local cluster was also asked by its name.
    listing.lines().collect::<BTreeSet<_>>().into_iter().filter_map(task).collect()
}

/// How many tasks one array may have.
pub fn max_array_size() -> Result<usize> {
    let settings = despite_outages(|| ask("scontrol", &["show", "config"]))?;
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

/// The most that a task can have.
#[derive(Debug, PartialEq)]
pub struct PartitionLimits {
    /// In MiB.
    pub memory: Option<u64>,
    /// `None` if there is no limit.
    pub minutes: Option<u64>,
}

/// Of the partitions with these names, or else of the default one.
pub fn partition_limits(partition: Option<&str>) -> Result<PartitionLimits> {
    let option = partition.map(|name| format!("--partition={name}"));
    let arguments = [&["--noheader", "--exact", "--format=%P|%m|%l"], option.as_deref().as_slice()].concat();
    Ok(read_largest(&despite_outages(|| ask("sinfo", &arguments))?, partition.is_none()))
}

fn read_largest(listing: &str, only_default: bool) -> PartitionLimits {
    let mut rows: Vec<Vec<&str>> = listing.lines().map(|line| line.trim().split('|').collect()).collect();
    rows.retain(|row| row.len() == 3 && (!only_default || row[0].ends_with('*')));
    // As [days-][hours:]minutes:seconds.
    let minutes = |time: &str| -> Option<u64> {
        let parts = time.rsplit([':', '-']).skip(1).zip([1, 60, 24 * 60]);
        parts.map(|(part, worth)| Some(part.parse::<u64>().ok()? * worth)).sum::<Option<u64>>().filter(|&all| all > 0)
    };
    PartitionLimits {
        memory: rows.iter().filter_map(|row| row[1].parse().ok()).max(),
        minutes: rows
            .iter()
            .map(|row| minutes(row[2]))
            .collect::<Option<Vec<_>>>()
            .and_then(|all| all.into_iter().max()),
    }
}

/// Runs `command` in `folder` for each task of an array.
pub fn submit(folder: &Path, options: &[String], command: &str) -> Result<Submitted> {
    // A task that loses its node is submitted anew at once. Slurm would hold it back for minutes.
    let fixed = [
        "--parsable",
        "--no-requeue",
        &format!("--output={}/%A_%a.log", layout::slurm::LOGS),
        "--chdir",
        &folder.to_string_lossy(),
        "--wrap",
        command,
    ];
    let arguments: Vec<&str> = fixed.into_iter().chain(options.iter().map(String::as_str)).collect();
    match ask("sbatch", &arguments) {
        Ok(answer) => {
            let mut parts = answer.trim().lines().last().unwrap_or_default().split(';').map(str::to_owned);
            Ok(Submitted::Job { id: parts.next().unwrap_or_default(), cluster: parts.next() })
        }
        Err(error) if kind_of(&error) == SlurmErrorKind::TooManyJobs => Ok(Submitted::NoRoom),
        Err(error) if kind_of(&error) == SlurmErrorKind::NoAnswer => Ok(Submitted::NoAnswer(error)),
        Err(error) => {
            let remedy = "Check --partition, --account, --time and --mem; a larger --batch makes fewer jobs.";
            Err(BadInput(format!("{error:#}\n{remedy}")).into())
        }
    }
}

#[test]
fn the_largest_task_is_that_of_the_partitions_that_it_can_go_to() {
    let listing = "short*|4000|30:00\nshort*|8000|30:00\nlong|64000|2-01:10:00\n";
    assert_eq!(read_largest(listing, true), PartitionLimits { memory: Some(8000), minutes: Some(30) });
    assert_eq!(read_largest(listing, false), PartitionLimits { memory: Some(64000), minutes: Some(2950) });
    assert_eq!(read_largest("p*|100|infinite\n", true).minutes, None);
}

#[test]
fn a_task_is_alive_until_slurm_says_that_it_has_ended() {
    let listing = "a|0|RUNNING|None\na|0|RUNNING|None\na|1|PENDING|Resources|x\na|2|SUSPENDED|None\na|3|TIMEOUT|TimeLimit\n\
                   a|4|COMPLETING|None\nCLUSTER: other\nb|0|SOME_NEW_STATE|None\n";
    let tasks = read_tasks(listing);
    let alive: Vec<_> = tasks.iter().map(|task| (&*task.array, task.index, task.waiting.as_deref())).collect();
    assert_eq!(alive, [("a", 0, None), ("a", 1, Some("Resources|x")), ("a", 2, None), ("b", 0, None)]);
}

#[test]
fn an_outage_and_a_full_queue_are_told_from_a_wrong_request() {
    let kind =
        |output: &str| kind_of(&anyhow::Error::new(SlurmError::new("sbatch", output.into())).context("submitting"));
    assert_eq!(kind("error: Socket timed out on send/recv operation"), SlurmErrorKind::NoAnswer);
    assert_eq!(kind("error: QOSMaxSubmitJobPerUserLimit"), SlurmErrorKind::TooManyJobs);
    assert_eq!(kind("error: invalid partition specified: gpu"), SlurmErrorKind::Other);
}
