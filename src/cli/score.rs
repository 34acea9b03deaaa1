//! `joust score`, and the options that it shares with `joust report`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ValueEnum, value_parser};
use scoring::Missing;
use scoring::statistics::Settings;
use serde_json::json;

use super::console;
use super::shared_args::SelectionArgs;
use crate::results::analysis::{Analysis, AnalysisOptions, TrialPool};
use crate::results::tables;
use crate::results::tables::scores;
use crate::round;
use crate::util::text;

#[derive(Args)]
pub struct ScoringArgs {
    /// Results folders or JUGE transcripts
    #[arg(value_name = "DIR|FILE", required = true)]
    sources: Vec<PathBuf>,
    /// The tool of a transcript that has no tool column. Give one for all such files, or one for each
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    tool: Vec<String>,
    /// sbst2016, sbst2017, reveal, extend or a YAML file [default: the round's own, or the task's for a transcript]
    #[arg(long, value_name = "RULES")]
    rules: Option<String>,
    /// A CSV file that rates tools or their trials, with the columns tool, rater and one for each metric. Repeatable
    #[arg(long, value_name = "FILE")]
    ratings: Vec<PathBuf>,
    /// What a lost trial counts as
    #[arg(long, value_enum, default_value = "zero", ignore_case = true)]
    missing: MissingChoice,
    /// Change one weight or switch of the rules, as in mutants=2
    #[arg(long, value_name = "KEY=VALUE", help_heading = "What if")]
    set: Vec<String>,
    /// Show what moves against these rules [default: the round's own, or --rules for a transcript]
    #[arg(long, value_name = "RULES", help_heading = "What if")]
    against: Option<String>,
    #[command(flatten, next_help_heading = "What if")]
    selection: SelectionArgs,
    /// The level of significance
    #[arg(long, default_value_t = Settings::default().alpha, value_parser = level, help_heading = "Statistics")]
    alpha: f64,
    /// The bootstrap's seed
    #[arg(long, default_value_t = Settings::default().seed, help_heading = "Statistics")]
    seed: u64,
    /// How many rounds the bootstrap draws
    #[arg(long, value_name = "N", default_value_t = Settings::default().resamples, value_parser = value_parser!(u32).range(100..=1_000_000), help_heading = "Statistics")]
    resamples: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum MissingChoice {
    /// A score of 0
    Zero,
    /// Nothing: it is left out of its mean
    Drop,
}

pub fn level(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|alpha| (1e-6..=0.5).contains(alpha))
        .ok_or("give a number from 0.000001 to 0.5, such as 0.05")
}

impl ScoringArgs {
    pub fn analyse(self) -> Result<Analysis> {
        self.analyse_suites(false)
    }

    fn analyse_suites(self, before_salvage: bool) -> Result<Analysis> {
        let pool = TrialPool::read(&self.sources, &self.tool)?;
        let find = |name: Option<String>| name.map(|it| round::find_rules(&it, Path::new(""), pool.task)).transpose();
        let mut settings = Settings::default();
        (settings.alpha, settings.seed, settings.resamples) = (self.alpha, self.seed, self.resamples);
        let options = AnalysisOptions {
            rules: find(self.rules)?,
            changes: self.set,
            against: find(self.against)?,
            selection: self.selection.into(),
            missing: match self.missing {
                MissingChoice::Zero => Missing::Zero,
                MissingChoice::Drop => Missing::Drop,
            },
            settings,
            before_salvage,
            ratings: self.ratings,
        };
        Analysis::new(pool, &options)
    }
}

#[derive(Args)]
pub struct ScoreArgs {
    /// Print JSON, unrounded
    #[arg(long)]
    json: bool,
    /// Print one trial's arithmetic. Choose it with --tools, --subjects, --budgets and --runs
    #[arg(long)]
    explain: bool,
    /// Score the suites as the tools left them, in a round with `salvage: true`
    #[arg(long)]
    before_salvage: bool,
    /// Also print JUGE's own statistics: its mean ranks, and its tests over blocks. The JSON always has them
    #[arg(long)]
    juge: bool,
    #[command(flatten)]
    scoring: ScoringArgs,
}

impl ScoreArgs {
    pub fn execute(self) -> Result<()> {
        let analysis = self.scoring.analyse_suites(self.before_salvage)?;
        if self.explain {
            return explain(&analysis, self.json);
        }
        print(&analysis, self.json, true)?;
        for table in tables::juge::all(&analysis).iter().filter(|_| self.juge && !self.json) {
            console::result(&format!("\n{}", table.titled()))?;
        }
        Ok(())
    }
}

pub fn warn(analysis: &Analysis) {
    analysis.leaderboard.warnings.iter().for_each(|warning| console::warn(&text::escape_line(warning)));
}

pub fn print(analysis: &Analysis, json: bool, statistics: bool) -> Result<()> {
    warn(analysis);
    if json { console::json(analysis) } else { console::result(&tables::standings(analysis, statistics)) }
}

fn explain(analysis: &Analysis, json: bool) -> Result<()> {
    let (trials, rules) = (&analysis.pool.trials, &analysis.leaderboard.rules);
    if trials.len() > 1 {
        let choices = "--tools, --subjects, --budgets and --runs";
        console::note(&format!("this is the first of {} trials; choose another with {choices}", trials.len()));
    } else {
        warn(analysis);
    }
    let trial = &trials[0];
    let steps = trial.measures.as_ref().map(|measures| scoring::explain(rules, trial.budget, measures));
    let score = trial.measures.as_ref().map(|measures| scoring::points(rules, trial.budget, measures).score);
    if json {
        let scoring::Trial { tool, subject, budget, run, .. } = trial;
        return console::json(&json!({
            "tool": tool, "subject": subject, "budget": budget, "run": run, "rules": rules, "steps": steps, "score": score,
        }));
    }
    let body = steps.zip(score).map_or("This trial is lost: it has no measurement.".to_owned(), |(steps, score)| {
        format!("{}\n\nScore {score:.4}", scores::arithmetic(&steps).plain())
    });
    console::result(&format!("{}\n\n{body}", text::escape_line(&format!("{trial}, under the rules {}", rules.name))))
}
