//! Writes assessments in the formats of JaCoCo, PIT and mutation-testing-elements.

use std::path::Path;

use anyhow::{Context, Result};

use crate::assess::{Details, Mutant};
use crate::language::{ReadySubject, Workbench};
use crate::results::analysis::{StoredTrial, TrialPool};
use crate::results::export::mutation_report;
use crate::results::store::PlannedTrial;
use crate::round::{PreparedRound, prepare_stored};
use crate::sandbox::Host;
use crate::util::{files, progress};

/// One assessment.
pub struct FormatSource<'a> {
    /// What the reports call it.
    pub name: &'a str,
    pub subject: &'a dyn ReadySubject,
    pub mutants: &'a [Mutant],
    pub details: &'a Details,
}

impl FormatSource<'_> {
    pub fn write(&self, bench: &Workbench, folder: &Path) -> Result<()> {
        let Self { name, subject, mutants, details } = self;
        for (file, text) in subject.reports(bench, name, mutants, details)? {
            files::replace(&folder.join(file), text)?;
        }
        let file = details.lines.first().map_or_else(|| subject.source_file(), |line| line.file.clone());
        let source = subject.source(&|input| bench.host.cache.path(input))?;
        let report = mutation_report(subject.language().name, &file, source.as_deref(), mutants, &details.mutants);
        files::replace(&folder.join("mutation-report.json"), serde_json::to_string_pretty(&report)? + "\n")
    }
}

/// The trials that can be written so: those that joust has assessed.
pub fn assessed_trials(pool: &TrialPool) -> Vec<StoredTrial<'_>> {
    let stored = pool.rows().filter_map(|(trial, origin)| pool.stored(trial, origin));
    stored.filter(|trial| trial.record.assessment.is_some()).collect()
}

/// Gives each trial a folder under `out`.
pub fn write_all(host: &Host, trials: &[StoredTrial], out: &Path) -> Result<()> {
    let bench = Workbench::new(host)?;
    let progress = progress::start("exporting", trials.len(), trials.len() as u64);
    for of_store in trials.chunk_by(|a, b| a.store.root == b.store.root) {
        let store = of_store[0].store;
        let subjects = prepare_stored(host, store, &of_store.iter().map(|it| it.planned).collect::<Vec<_>>())?;
        let round = PreparedRound { host, store, subjects: &subjects };
        for trial in of_store {
            let PlannedTrial { tool, subject, budget, run, .. } = trial.planned;
            let (name, details) = (trial.planned.to_string(), trial.details()?.context("it is not assessed")?);
            let mutants = trial.mutants()?;
            let source = FormatSource {
                name: &name,
                subject: round.subject(&trial.planned)?,
                mutants: &mutants,
                details: &details,
            };
            source.write(&bench, &out.join(format!("{}/{}/{budget}s/{run}", tool.name, subject.id())))?;
            progress.advance(1, &name);
        }
    }
    Ok(())
}
