//! The time that `joust score` takes for a transcript and for ten times its rows, and the size of its report.

#[path = "common/timing.rs"]
mod timing;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Parser;
use scoring::{Measures, Share, Trial, transcript};
use timing::{Cost, timed};

const REPEATS: usize = 7;

#[derive(Parser)]
struct Options {
    /// A transcript [default: a made-up one of the 2016 round's shape]
    transcript: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let trials = match Options::parse().transcript {
        Some(file) => transcript::read(&fs::read(file)?)?,
        None => made_up(),
    };
    timing::keep_to_one_core()?;
    let folder = tempfile::tempdir()?;
    let tenfold = |change: fn(&mut Trial, u32)| {
        let copy = |number| trials.iter().cloned().map(move |mut trial| (change(&mut trial, number), trial).1);
        (0..10).flat_map(copy).collect::<Vec<_>>()
    };
    let (once, file) = (score(&trials, folder.path())?, folder.path().join("report.html"));
    println!("{} rows: {:.3} s CPU, {:.3} s wall, {:.0} MiB", trials.len(), once.cpu, once.wall, once.peak);
    timed(joust("report", folder.path()).arg("--out").arg(&file))?.checked()?;
    println!("their report: {:.2} MB", file.metadata()?.len() as f64 / 1e6);
    for (what, many) in [
        ("subjects", tenfold(|trial, copy| trial.subject += &format!("-{copy}"))),
        ("runs", tenfold(|trial, copy| trial.run += 1000 * copy)),
    ] {
        let cost = score(&many, folder.path())?;
        println!(
            "ten times the {what}: {:.3} s CPU, {:.0} MiB, {:.1} times as long",
            cost.cpu,
            cost.peak,
            cost.wall / once.wall
        );
    }
    Ok(())
}

fn joust(command: &str, folder: &Path) -> Command {
    let mut joust = Command::new(env!("CARGO_BIN_EXE_joust"));
    joust.arg(command).arg(folder.join("transcript.csv"));
    joust
}

/// The median of several runs.
fn score(trials: &[Trial], folder: &Path) -> Result<Cost> {
    transcript::write(trials, fs::File::create(folder.join("transcript.csv"))?)?;
    let run = |_| Ok(timed(joust("score", folder).arg("--json"))?.checked()?.cost);
    let mut costs = (0..REPEATS).map(run).collect::<Result<Vec<Cost>>>()?;
    costs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    Ok(costs[REPEATS / 2])
}

/// 4 tools, 68 subjects, 4 budgets and 6 runs.
fn made_up() -> Vec<Trial> {
    let mut random = fastrand::Rng::with_seed(1);
    let trial = |index: u32| {
        let mut measures = Measures::default();
        (measures.tests, measures.classes) = (10, 1);
        [measures.lines, measures.branches, measures.mutants_killed] =
            [0; 3].map(|_| Share::of(random.u64(..=200), 200));
        let (tool, subject) = (format!("tool{}", index % 4), format!("subject{}", index / 96));
        Trial {
            bug: None,
            tool,
            subject,
            class: "demo.A".into(),
            budget: 60 << (index / 4 % 4),
            run: index / 16 % 6,
            measures: Some(measures),
        }
    };
    (0..6528).map(trial).collect()
}
