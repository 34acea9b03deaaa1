//! `joust verify`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::console;
use super::shared_args::{EngineArgs, MachineArgs};
use crate::results::analysis::Analysis;
use crate::results::store::Store;
use crate::results::tables;
use crate::tasks::verify::{self, Discrepancy, Verification, VerifyOptions};
use crate::util::exit::CheckFailed;
use crate::util::text;

#[derive(Args)]
pub struct VerifyArgs {
    /// The results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
    /// How many suites to assess anew. With 0, no JDK is needed
    #[arg(long, value_name = "N", default_value_t = 10)]
    sample: usize,
    /// Assess every suite anew
    #[arg(long, conflicts_with = "sample")]
    all: bool,
    /// Chooses the sample
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// For a package: the results folder that it was made from, to compare it with
    #[arg(long, value_name = "DIR")]
    original: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl VerifyArgs {
    pub fn execute(self) -> Result<()> {
        let store = Store::read(&self.results)?;
        let sample = if self.all { usize::MAX } else { self.sample };
        let options = VerifyOptions { sample, seed: self.seed, engine: self.engine.engine() };
        let compare = |folder: &PathBuf| verify::compare_with_original(&store, &Store::read(folder)?);
        let against_original = self.original.as_ref().map(compare).transpose()?;
        let Verification { discrepancies: mut differences, checked: generated, assessed_again: assessed, failure } =
            verify::verify(&store, &options, || self.machine.open(&store.plan.limits));
        let analysis = Analysis::of(&self.results)?;
        differences.extend(against_original.into_iter().flatten());
        let (digest, original) = (store.digest()?, store.publication.as_ref().map(|it| &it.original_digest));
        if self.json {
            console::json(&json!({
                "verified": differences.is_empty() && failure.is_none(), "differences": differences, "checked": generated,
                "assessed_again": assessed, "digest": digest, "tools": analysis.leaderboard.tools,
                "complete": analysis.complete, "original_digest": original,
            }))?;
        } else {
            let mut lines = vec![tables::standings(&analysis, false) + "\n"];
            for Discrepancy { place, problem, corrected_rule } in &differences {
                let cause = corrected_rule.as_ref().map(|rule| format!(" (owed to a corrected rule: {rule})"));
                lines.push(text::escape_line(&format!("DIFFERS: {place} {problem}{}", cause.unwrap_or_default())));
            }
            let (anew, count) = (assessed.len(), differences.len());
            lines.push(format!(
                "{generated} trial(s) checked, {anew} assessed anew, {count} difference(s).\nDigest {digest}"
            ));
            lines.extend(original.map(|digest| text::escape_line(&format!("Published from {digest}"))));
            console::result(&lines.join("\n"))?;
        }
        match failure {
            Some(error) => Err(error.context("the suites could not be assessed anew")),
            None if differences.is_empty() => Ok(()),
            None if differences.iter().all(|it| it.corrected_rule.is_some()) => Err(CheckFailed(format!(
                "{0} is intact, but was measured under rules that have since been corrected; `joust redo {0} \
                 --outdated`, then `joust assess {0}`, measures it again",
                self.results.display()
            ))
            .into()),
            None => Err(CheckFailed(format!("{} is not verified", self.results.display())).into()),
        }
    }
}
