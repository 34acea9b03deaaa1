//! `joust minimize`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::console;
use super::measure::SuiteArgs;
use crate::assess::{AssessedSuite, Goal, GoalMatrix, Summary};
use crate::language::{ReadySubject, Workbench};
use crate::results::tables::{Cell, Table};
use crate::round;
use crate::tasks::minimize::{MinimizeOptions, Minimized, describe, minimize};
use crate::util::exit::refuse;
use crate::util::units::Seconds;
use crate::util::{files, text};

#[derive(Args)]
pub struct MinimizeArgs {
    #[command(flatten)]
    suite: SuiteArgs,
    /// A new folder for the smaller suite
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Keep at most this many tests: those that score most
    #[arg(long, value_name = "K")]
    size: Option<NonZeroUsize>,
    /// The weights for --size: sbst2016, sbst2017 or a YAML file
    #[arg(long, value_name = "RULES", default_value = "sbst2016")]
    rules: String,
    /// How long the solver may search for the best choice
    #[arg(long, value_name = "TIME", default_value = "30")]
    time_limit: Seconds,
    /// Also write which test kills which mutant, as CSV
    #[arg(long, value_name = "FILE")]
    matrix: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl MinimizeArgs {
    pub fn execute(self) -> Result<()> {
        if self.out.exists() && !self.out.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            refuse!("{} is there already; give --out a new or empty folder", self.out.display());
        }
        if let Some(folder) = self.matrix.as_ref().filter(|file| file.is_dir()) {
            refuse!("{} is a folder; give --matrix the name of a file", folder.display());
        }
        let rules = round::find_rules(&self.rules, Path::new(""), self.suite.task)?;
        let engine = self.suite.engine.engine();
        self.suite.with(|host, subject, submission| {
            let bench = Workbench::new(host)?;
            let whole = subject.assess_and_keep(&bench, submission, Some(engine))?;
            for source in &whole.assessment.details.uncompilable {
                let file = text::escape_line(&source.file);
                console::warn(&format!("{file} does not compile, and is left out; `joust measure` shows why"));
            }
            let matrix = whole.matrix(engine)?;
            if let Some(file) = &self.matrix {
                files::write(file, kills(subject, &whole, &matrix)?)?;
            }
            let size = self.size.map(|size| (size.get(), rules));
            let options = MinimizeOptions { subject, submission, engine, size, limit: self.time_limit.duration() };
            let found = minimize(&bench, &whole, &matrix, &options)?;
            files::copy_tree(found.folder.path(), &self.out)?;
            let by_chance = matrix.goals.iter().filter(|(_, reach)| reach.is_random());
            let by_chance: Vec<String> = by_chance.map(|(goal, _)| describe(goal, subject)).collect();
            self.print(&whole.assessment.summary, &found, &by_chance)
        })
    }

    fn print(&self, before: &Summary, found: &Minimized, by_chance: &[String]) -> Result<()> {
        let Minimized { optimal, cut_short, needed, assessment, .. } = found;
        let after = &assessment.summary;
        if *cut_short {
            console::warn(
                "this is the best choice found, and is not proven best; a longer --time-limit may improve it",
            );
        }
        if !by_chance.is_empty() {
            console::warn(&format!(
                "both suites reach these only by chance, so their figures vary: {}",
                by_chance.join("; ")
            ));
        }
        if *needed > 0 {
            console::note(&format!("{needed} of the tests stay only because others need them"));
        }
        for broken in &assessment.details.broken {
            console::warn(&text::escape_line(&format!("{} fails, and stays since others need its code", broken.test)));
        }
        if self.json {
            return console::json(
                &json!({"before": before, "after": after, "optimal": optimal, "needed": needed, "by_chance": by_chance}),
            );
        }
        let row = |(name, it): (&str, &Summary)| {
            let counts = [it.tests.total, it.tests.broken, it.lines.covered, it.branches.covered, it.mutants.killed];
            let fault = Cell::text(it.fault_found.map_or("none", |found| if found { "found" } else { "missed" }));
            [vec![Cell::text(name)], counts.map(|count| Cell::count(count as usize)).into(), vec![fault]].concat()
        };
        let table = Table::new("minimized", "", ["suite", "tests", "broken", "lines", "branches", "kills", "fault"]);
        if after.gain.is_some() {
            console::note(&format!("beside the project's own tests, {}", after.one_line()));
        }
        console::result(&table.rows([("whole", before), ("minimised", after)].map(row)).plain())
    }
}

fn kills(subject: &dyn ReadySubject, whole: &AssessedSuite, matrix: &GoalMatrix) -> Result<Vec<u8>> {
    let text = scoring::transcript::text;
    let mutants = subject.mutants();
    let names =
        mutants.iter().enumerate().map(|(number, it)| text(&format!("{number}: line {}: {}", it.line, it.description)));
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["test".to_owned()].into_iter().chain(names))?;
    for (index, test) in whole.stable.iter().enumerate() {
        let cell = |number| match matrix.goals.get(&Goal::Mutant(number)) {
            Some(killers) if killers.seen.contains(&index) => "1",
            _ if matrix.partial.contains(&number) => "",
            _ => "0",
        };
        writer.write_field(text(&test.to_string()))?;
        writer.write_record((0..mutants.len()).map(cell))?;
    }
    Ok(writer.into_inner()?)
}
