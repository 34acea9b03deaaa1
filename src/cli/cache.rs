//! `joust cache`.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, Subcommand};
use indicatif::HumanBytes;
use serde_json::json;

use super::console;
use crate::cache::{self, CacheUsage};

#[derive(Args)]
pub struct CacheArgs {
    #[command(subcommand)]
    action: Option<CacheAction>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum CacheAction {
    /// Remove what has not been used of late. Whatever is needed again is fetched or made again
    Prune {
        /// How long an entry must have been unused, as in 12h or 30d
        #[arg(long, value_name = "TIME", default_value = "30d", value_parser = humantime::parse_duration)]
        unused_for: Duration,
        /// Remove everything
        #[arg(long, conflicts_with = "unused_for")]
        all: bool,
    },
}

impl CacheArgs {
    pub fn execute(self) -> Result<()> {
        let cache = cache::Cache::open()?;
        let (usage, heading) = match self.action {
            None => (cache.usage()?, "is in"),
            Some(CacheAction::Prune { unused_for, all }) => {
                (cache.prune(if all { Duration::ZERO } else { unused_for })?, "was removed from")
            }
        };
        let bytes: u64 = usage.iter().map(|kind| kind.bytes).sum();
        if self.json {
            return console::json(&json!({"folder": cache.root(), "bytes": bytes, "kinds": usage}));
        }
        let line = |CacheUsage { kind, entries, bytes }: &CacheUsage| {
            format!("  {kind:<10}{entries:>7} entries{:>13}\n", HumanBytes(*bytes).to_string())
        };
        let lines: String = usage.iter().map(line).collect();
        console::result(&format!("{} {heading} {}\n{lines}", HumanBytes(bytes), cache.root().display()))
    }
}
