//! `joust status`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use indicatif::HumanDuration;

use super::console;
use crate::model::{Amount, Spending};
use crate::results::store::Store;
use crate::results::tables::{Cell, Table};
use crate::round::RoundStatus;
use crate::util::text::escape_line;

/// How many running and failed trials are named. The JSON has them all.
const SHOWN: usize = 20;

#[derive(Args)]
pub struct StatusArgs {
    /// The results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl StatusArgs {
    pub fn execute(self) -> Result<()> {
        let status = RoundStatus::of(&Store::read(&self.results)?);
        if self.json { console::json(&status) } else { console::result(&text(&status)) }
    }
}

fn text(status: &RoundStatus) -> String {
    let RoundStatus { trials, done, generated, waiting, running, failed, .. } = status;
    let mut lines = vec![format!(
        "{done} of {trials} trial(s) done, {} running, {generated} awaiting assessment, {waiting} not begun, {} failed.",
        running.len(),
        failed.len()
    )];
    if !status.complete {
        let left = HumanDuration(Duration::from_secs(status.seconds_left));
        lines.push(if running.is_empty() {
            format!("Nothing is running. On one core, about {left} are left.")
        } else {
            format!("About {left} left.")
        });
    }
    lines.extend(
        status
            .slurm
            .iter()
            .map(|queue| format!("Slurm has {} task(s) running and {} waiting.", queue.running, queue.waiting)),
    );
    lines.extend(status.spending.map(|spent| spending(spent, status.max_cost)));
    let mut list = |title: &str, items: Vec<String>| {
        lines.extend((!items.is_empty()).then(|| format!("\n{title}:")));
        lines.extend(items.iter().take(SHOWN).map(|item| format!("  {}", escape_line(item))));
        lines.extend((items.len() > SHOWN).then(|| format!("  and {} more (see --json)", items.len() - SHOWN)));
    };
    list(
        "Running",
        running.iter().map(|it| format!("{}: {} on {} since {}", it.trial, it.phase, it.host, it.since)).collect(),
    );
    list(
        "Failed in the harness",
        failed.iter().map(|it| format!("{}: {} on {}: {}", it.trial, it.phase, it.host, it.reason)).collect(),
    );
    let outcomes = status
        .tool_failures
        .iter()
        .flat_map(|(tool, counts)| counts.iter().map(move |(outcome, count)| format!("{tool}: {count} {outcome}")));
    list("Tools' own failures, which count as results", outcomes.collect());
    if !status.standings.is_empty() {
        let row = |tool: &scoring::Standing| {
            [Cell::count(tool.place), Cell::text(&tool.name), Cell::points(tool.score), Cell::points(tool.mean_rank)]
        };
        let table = Table::new("standings", "Standings", ["#", "tool", "score", "mean rank"])
            .rows(status.standings.iter().map(row));
        lines.push(format!(
            "\nStandings over the {} trial(s) of runs that all tools have finished:\n{}",
            status.standings_trials,
            table.plain()
        ));
    }
    lines.join("\n")
}

fn spending(Spending { answers, usage, cost, without_price, estimated }: Spending, cap: Option<Amount>) -> String {
    let (input, output) = (usage.input_tokens, usage.output_tokens);
    let parts = [
        Some(format!(
            "Over all attempts, the models gave {answers} answer(s), with {input} tokens in and {output} out."
        )),
        (without_price < answers).then(|| format!("They cost {}.", Cell::money(cost).text)),
        cap.map(|cap| format!("The round stops at {}.", cap.0)),
        (without_price > 0).then(|| format!("{without_price} had no price.")),
        (estimated > 0).then(|| format!("{estimated} came without usage, and are estimated from their size.")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
