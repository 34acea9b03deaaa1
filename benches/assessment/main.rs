//! Assessment by joust beside the stock tools, on one core in one run. `docs/speed.md` gives the method.

mod joust;
mod maven;
mod report;
#[path = "../common/series.rs"]
mod series;
mod stock;
mod suites;
#[path = "../common/timing.rs"]
mod timing;
mod workload;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
struct Options {
    /// Folders of further workloads: each a folder or .tar.gz with subject.yaml, tests/ and perhaps libraries.txt
    folders: Vec<PathBuf>,
    /// Run only these workloads. `scale` is the comparison of 5,000 and 50,000 tests
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Also compare every verdict with --reference, which takes long
    #[arg(long)]
    reference: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let wanted = |name: &str| options.only.is_empty() || options.only.iter().any(|only| only == name);
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("assessment");
    std::fs::create_dir_all(&root)?;
    timing::keep_to_one_core()?;
    let joust = joust::Joust::new(&root);

    let mut all = suites::own(&joust, &root, &wanted)?;
    for folder in &options.folders {
        all.extend(suites::from_folder(folder, &root, &wanted)?);
    }
    let mut rows = Vec::new();
    for workload in &all {
        let scratch = tempfile::tempdir_in(&root)?;
        joust.warm_up(workload, scratch.path())?;
        let round = joust.round(workload, scratch.path())?;
        let (cold, measured) = joust.cold_measure(workload)?;
        let stock = stock::run(&root, workload, &round, false, scratch.path())?;
        let tuned = stock::run(&root, workload, &round, true, scratch.path())?;
        let reference = options.reference.then(|| joust.measure(workload, &["--reference"])).transpose()?;
        let row = report::Row { name: workload.name.clone(), group: workload.group, round, cold, stock, tuned };
        row.print(&measured, reference.as_ref().map(|(_, document)| document));
        rows.push(row);
    }
    report::summary(&rows);
    if wanted("scale") {
        let [small, large] = [5_000, 50_000].map(|tests| joust.measure(&suites::sized(&joust, &root, tests)?, &[]));
        report::scale(&small?, &large?);
    }
    Ok(())
}
