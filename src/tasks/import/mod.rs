//! Turns JUGE's results into a results folder. `docs/juge.md` explains it.

mod scan;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use scoring::Rules;
use subjects::Name;
use tracing::warn;

pub use scan::{JugeTrial, trials};

use crate::language::{ClasspathEntry, StoredSubject};
use crate::results::store::{ImportedMeasures, Plan, PlannedSubject, PlannedTrial, Record, Store, WriterRole, layout};
use crate::sandbox::{FileListing, Host, shortened};
use crate::tool::ToolDescription;
use crate::tool::generation::{Generation, GenerationOutcome, OutputChecksums, TESTS};
use crate::util::exit::refuse;
use crate::util::files;

/// What JUGE itself puts among a tool's tests, beside their class files.
const PLANTED: [&str; 3] = ["timing.txt", "mutation_results.txt", "SBSTDummyForCoverageAndMutationCalculation.java"];

pub struct JugeImport<'a> {
    pub host: &'a Host,
    pub rules: Rules,
    /// Of the trials' subjects. Without them, JUGE's figures stand.
    pub subjects: Option<Vec<StoredSubject>>,
    /// Stands for each tool, with what their tests need.
    pub tool: ToolDescription,
}

impl JugeImport<'_> {
    pub fn run(&self, found: &[JugeTrial], out: &Path) -> Result<Store> {
        let rows: Vec<Option<scoring::Trial>> = found.iter().map(JugeTrial::row).collect::<Result<_>>()?;
        let store = Store::create(out, self.plan(found, &rows)?, WriterRole::Exclusive, false, |input| {
            self.host.cache.path(input)
        })?;
        let mut untimed = Vec::new();
        for (found, row) in found.iter().zip(rows) {
            let trial = store
                .plan
                .find(found.tool.as_str(), found.subject.as_str(), found.budget, found.run)
                .context("the plan lacks a trial")?;
            let draft = store.draft()?;
            let record = self.record(&trial, found, row, draft.path())?;
            untimed.extend(record.generation.problem.as_ref().map(|_| found.folder.display()));
            match store.record(&trial)? {
                None => store.publish(&trial, draft, &record)?,
                Some(stored)
                    if (&stored.generation.checksums, stored.generation.generation_ms, &stored.imported)
                        == (&record.generation.checksums, record.generation.generation_ms, &record.imported) => {}
                Some(_) => refuse!(
                    "{} has changed since it was imported into {}; give --out a new folder",
                    found.folder.display(),
                    out.display()
                ),
            }
        }
        if let Some(first) = untimed.first() {
            warn!("JUGE took no time for {} trial(s), such as {first}; they get no time penalty", untimed.len());
        }
        store.rewrite_transcript()?;
        Ok(store)
    }

    fn plan(&self, found: &[JugeTrial], rows: &[Option<scoring::Trial>]) -> Result<Plan> {
        let mut classes: BTreeMap<&Name, String> = found.iter().map(|trial| (&trial.subject, String::new())).collect();
        classes.extend(
            found.iter().zip(rows).filter_map(|(trial, row)| Some((&trial.subject, row.as_ref()?.class.clone()))),
        );
        let subjects = match &self.subjects {
            Some(frozen) => frozen.iter().map(|subject| PlannedSubject::Whole(Box::new(subject.clone()))).collect(),
            None => classes
                .iter()
                .map(|(id, class)| PlannedSubject::Named { id: (*id).clone(), class: class.clone() })
                .collect::<Vec<_>>(),
        };
        if let Some(subject) =
            subjects.iter().find(|subject| !["", subject.class()].contains(&classes[subject.id()].as_str()))
        {
            refuse!(
                "JUGE's {} is {}, not {}; name the list of that round",
                subject.id(),
                classes[subject.id()],
                subject.class()
            );
        }
        let tool = |name: &Name| ToolDescription { name: name.clone(), ..self.tool.clone() }.freeze(self.host);
        let budgets = BTreeSet::from_iter(found.iter().map(|trial| trial.budget)).into_iter().collect();
        let runs = found.iter().map(|trial| trial.run).max().unwrap_or(1);
        let tools =
            BTreeSet::from_iter(found.iter().map(|trial| &trial.tool)).into_iter().map(tool).collect::<Result<_>>()?;
        let mut plan = Plan::new(self.rules.clone(), budgets, runs, self.host.limits().clone(), tools, subjects);
        let path = |it: &JugeTrial| Some(plan.find(it.tool.as_str(), it.subject.as_str(), it.budget, it.run)?.path());
        plan.only = Some(found.iter().filter_map(path).collect());
        Ok(plan)
    }

    /// Fills `draft` as a tool's run would have.
    fn record(
        &self,
        trial: &PlannedTrial,
        found: &JugeTrial,
        row: Option<scoring::Trial>,
        draft: &Path,
    ) -> Result<Record> {
        let (limits, output) = (self.host.limits(), layout::tool_output(draft));
        let mut left = FileListing::of(&found.folder, limits)?;
        let mut suite = left.split_off(TESTS);
        suite.retain(|file| {
            !PLANTED.iter().any(|name| file == Path::new(name)) && file.extension().is_none_or(|end| end != "class")
        });
        left.retain(|file| file.starts_with("temp"));
        let warnings =
            [suite.copy(&output.suite, limits.suite_size.0)?, left.copy(&output.left, limits.kept.0)?].concat();
        let logs = ["log.txt", "log_detailed.txt"]
            .map(|name| found.folder.join(name))
            .into_iter()
            .filter(|log| !log.is_symlink());
        let log: Vec<u8> = logs.flat_map(|log| fs::read(log).unwrap_or_default()).collect();
        files::write(&output.log, shortened(&log, limits.log.0))?;

        let measures = row.and_then(|row| row.measures);
        let times = measures.as_ref().map(|it| [it.preparation_ms, it.generation_ms]).or_else(|| found.timing());
        let [preparation_ms, generation_ms] = times.unwrap_or_default();
        let generation = Generation {
            outcome: match times {
                None => GenerationOutcome::Ended,
                Some(_) if generation_ms >= 2000 * trial.budget => GenerationOutcome::Killed,
                Some(_) => GenerationOutcome::Ready,
            },
            problem: times.is_none().then(|| "JUGE took no time for this trial".into()),
            warnings,
            preparation_ms,
            generation_ms,
            process: None,
            model: None,
            classpath: trial.tool.parts.classpath().iter().cloned().map(ClasspathEntry::Tool).collect(),
            unusable_classpath: Vec::new(),
            deleted: Vec::new(),
            checksums: OutputChecksums::record(&output)?,
            isolation: None,
            enforcement: None,
            cores: Vec::new(),
            processor: None,
            started: None,
            runtime: None,
            host: None,
            joust: env!("CARGO_PKG_VERSION").into(),
        };
        Ok(Record { imported: Some(ImportedMeasures { measures }), ..Record::new(trial, generation) })
    }
}
