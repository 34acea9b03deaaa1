//! `joust verify`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::EngineChoice;
use super::round::Machine;
use crate::analysis::Analysis;
use crate::exit::Finding;
use crate::round::{self, Work};
use crate::store::Store;
use crate::verify::Difference;
use crate::{console, verify, views};

#[derive(Args)]
pub struct Verify {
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
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: EngineChoice,
    #[command(flatten)]
    machine: Machine,
}

impl Verify {
    pub fn execute(self) -> Result<()> {
        let store = Store::read(&self.results)?;
        let verify::Checked { mut differences, generated, sound: mut sample } = verify::check(&store);
        fastrand::Rng::with_seed(self.seed).shuffle(&mut sample);
        sample.truncate(if self.all { usize::MAX } else { self.sample });
        sample.sort_by_key(|(trial, _)| (trial.subject.release(), trial.path()));
        let again = || {
            let (site, lanes) = self.machine.open(&store.plan.limits)?;
            let subjects = round::resume(&site, &store, &sample.iter().map(|(trial, _)| *trial).collect::<Vec<_>>())?;
            verify::assess_again(
                &Work { site: &site, store: &store, subjects: &subjects, lanes: &lanes },
                &sample,
                self.engine.engine(),
            )
        };
        // What the checksums have shown is told even if this machine cannot assess.
        let (assessed, failure) = match if sample.is_empty() { Ok(Vec::new()) } else { again() } {
            Ok(found) => {
                differences.extend(found);
                (sample.iter().map(|(trial, _)| trial.path()).collect(), None)
            }
            Err(error) => (Vec::new(), Some(error)),
        };

        let analysis = Analysis::of(&self.results)?;
        let digest = store.digest()?;
        if self.json {
            console::json(&json!({
                "verified": differences.is_empty() && failure.is_none(), "differences": differences, "checked": generated,
                "assessed_again": assessed, "digest": digest, "tools": analysis.leaderboard.tools,
                "complete": analysis.complete,
            }))?;
        } else {
            let mut lines = vec![views::standings(&analysis, false) + "\n"];
            for Difference { place, problem, corrected_rule } in &differences {
                let cause = corrected_rule.as_ref().map(|rule| format!(" (owed to a corrected rule: {rule})"));
                lines.push(console::inline(&format!("DIFFERS: {place} {problem}{}", cause.unwrap_or_default())));
            }
            let (anew, count) = (assessed.len(), differences.len());
            lines.push(format!(
                "{generated} trial(s) checked, {anew} assessed anew, {count} difference(s).\nDigest {digest}"
            ));
            console::result(&lines.join("\n"))?;
        }
        match failure {
            Some(error) => Err(error.context("the suites could not be assessed anew")),
            None if differences.is_empty() => Ok(()),
            None if differences.iter().all(|it| it.corrected_rule.is_some()) => Err(Finding(format!(
                "{0} is intact, but was measured under rules that have since been corrected; `joust redo {0} \
                 --outdated`, then `joust assess {0}`, measures it again",
                self.results.display()
            ))
            .into()),
            None => Err(Finding(format!("{} is not verified", self.results.display())).into()),
        }
    }
}
