//! Draws a blind, seeded sample of tests for raters.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use scoring::transcript::text;
use subjects::Name;
use tracing::warn;

use super::candidates::{self, Candidate};
use super::test_text::TestText;
use crate::language::Workbench;
use crate::results::analysis::Selection;
use crate::results::store::{SampledTest, Store};
use crate::round::{PreparedRound, prepare_stored};
use crate::sandbox::Host;
use crate::util::exit::refuse;
use crate::util::{files, progress};

pub struct RatingSampleOptions {
    /// For each tool.
    pub tests: usize,
    pub seed: u64,
    /// The sheet gets a column for each.
    pub metrics: Vec<String>,
    pub scale: [f64; 2],
    pub selection: Selection,
}

struct DrawnTest<'a> {
    trial: &'a Candidate<'a>,
    test: TestText,
}

/// Writes `sheet.csv` and the tests into `out`, and the key into the results folder. Returns the number of tests.
pub fn draw(host: &Host, store: &Store, options: &RatingSampleOptions, out: &Path) -> Result<usize> {
    let mut metrics = store.metrics_to_extend()?;
    let trials = candidates::with_working_tests(store, &options.selection)?;
    let mut sample: BTreeMap<String, DrawnTest> = BTreeMap::new();
    for drawn in draw_for_each_tool(host, store, &trials, options)? {
        let (trial, record) = drawn.trial;
        let (suite, test) = (record.measured_suite(), drawn.test.name.clone());
        // A test that is drawn again keeps its id, so that it counts once.
        let id = blind_id(&files::fingerprint(&(options.scale, trial.path(), &suite, &test, &drawn.test.source)));
        let key =
            SampledTest { tool: trial.tool.name.to_string(), trial: trial.path(), suite, test, scale: options.scale };
        metrics.sampled.insert(id.clone(), key);
        sample.insert(id, drawn);
    }
    if sample.is_empty() {
        refuse!("none of these suites declares a stable test itself; choose other trials");
    }
    store.keep_metrics(&metrics)?;

    let tools: Vec<&str> = store.plan.tools.iter().flat_map(|tool| names_of(tool.name.as_str())).collect();
    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record(
        ["id", "class", "file"].into_iter().chain(options.metrics.iter().map(String::as_str)).chain(["comment"]),
    )?;
    // In the order of the ids, which says nothing of the tools.
    for (id, DrawnTest { trial: (trial, _), test }) in &sample {
        let file = format!("tests/{id}.{}", trial.subject.language().extension);
        files::write(&out.join(&file), test.anonymous(&tools)?)?;
        let blanks = vec![String::new(); options.metrics.len() + 1];
        sheet.write_record([id.clone(), text(trial.subject.class()), file].into_iter().chain(blanks))?;
    }
    files::write(&out.join("sheet.csv"), sheet.into_inner()?)?;
    Ok(sample.len())
}

/// All tools go through the subjects in one order, and give one test of each in turn.
fn draw_for_each_tool<'a>(
    host: &Host,
    store: &Store,
    trials: &'a [Candidate<'a>],
    options: &RatingSampleOptions,
) -> Result<Vec<DrawnTest<'a>>> {
    let mut by_tool: BTreeMap<&Name, BTreeMap<&Name, Vec<&Candidate>>> = BTreeMap::new();
    for trial in trials {
        by_tool.entry(&trial.0.tool.name).or_default().entry(trial.0.subject.id()).or_default().push(trial);
    }
    let mut random = fastrand::Rng::with_seed(options.seed);
    let mut order = Vec::from_iter(BTreeSet::from_iter(trials.iter().map(|(trial, _)| trial.subject.id())));
    random.shuffle(&mut order);
    // Subjects that all tools have tested come first, so that tools are compared on the same classes.
    order.sort_by_key(|subject| by_tool.values().filter(|own| !own.contains_key(subject)).count());

    let bench = Workbench::new(host)?;
    let progress = progress::start("sampling", by_tool.len(), by_tool.len() as u64);
    let mut drawn = Vec::new();
    for (tool, mut subjects) in by_tool {
        let (before, mut undrawn) = (drawn.len(), HashMap::new());
        for subject in order.iter().cycle() {
            if drawn.len() - before == options.tests || subjects.is_empty() {
                break;
            }
            while let Some(runs) = subjects.get_mut(subject) {
                let run = random.usize(..runs.len());
                let trial = runs[run];
                let tests = match undrawn.entry(trial.0.path()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(stable_tests(&bench, store, trial)?),
                };
                if !tests.is_empty() {
                    drawn.push(DrawnTest { trial, test: tests.swap_remove(random.usize(..tests.len())) });
                    break;
                }
                runs.swap_remove(run);
                subjects.retain(|_, runs| !runs.is_empty());
            }
        }
        if drawn.len() - before < options.tests {
            warn!("{tool} has only {} of the {} tests wanted", drawn.len() - before, options.tests);
        }
        progress.advance(1, tool.as_str());
    }
    Ok(drawn)
}

fn stable_tests(bench: &Workbench, store: &Store, (trial, record): &Candidate) -> Result<Vec<TestText>> {
    let subjects = prepare_stored(bench.host, store, &[*trial])?;
    let round = PreparedRound { host: bench.host, store, subjects: &subjects };
    let suite = round.copy_suite(bench, trial, &record.generation)?;
    TestText::of_stable_tests(bench, round.subject(trial)?, suite.path(), &store.details(trial)?)
}

/// The whole name, and its first word, as `utbot` is of `utbot-mocks`.
fn names_of(tool: &str) -> [&str; 2] {
    [tool, tool.split(['-', '_', '.', '+']).next().filter(|word| word.len() > 2).unwrap_or(tool)]
}

/// Only letters, so that no spreadsheet takes it for a number or a date.
fn blind_id(checksum: &str) -> String {
    const LETTERS: &[u8; 16] = b"bcdfghjkmnpqrstv";
    let letters =
        checksum.chars().filter_map(|digit| digit.to_digit(16)).map(|digit| char::from(LETTERS[digit as usize]));
    format!("test-{}", letters.take(10).collect::<String>())
}
