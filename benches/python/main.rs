//! Assessment of Pynguin's suites by joust beside pytest, coverage.py, cosmic-ray and mutmut, on one core in one run.
//! `docs/speed.md` gives the method.

mod joust;
mod mutmut;
mod report;
#[path = "../common/series.rs"]
mod series;
mod stock;
#[path = "../common/timing.rs"]
mod timing;

use std::path::Path;

use anyhow::Result;
use clap::Parser;

const SUBJECTS: &str = "humanize-filesize,humanize-metric,semver-version,boltons-dictutils,boltons-strutils";

#[derive(Parser)]
struct Options {
    /// The ids of bundled modules
    #[arg(long, value_delimiter = ',', default_value = SUBJECTS)]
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
    timing::keep_to_one_core()?;

    let mut rows = Vec::new();
    for id in &options.only {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python").join(id);
        std::fs::create_dir_all(&root)?;
        let workload = joust::Workload::generate(&root, id)?;
        let measured = workload.cold_measure()?;
        let round = workload.mean_trial()?;
        let stock = stock::run(&root, &workload, &measured)?;
        let reference = options.reference.then(|| workload.measure(&["--reference"])).transpose()?;
        let row = report::Row { id: id.clone(), measured, round, stock, reference };
        row.print();
        rows.push(row);
    }
    report::summary(&rows);
    report::beside_mutmut(&rows);
    Ok(())
}
