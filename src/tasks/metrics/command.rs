//! Runs a command on each suite, in the sandbox, and stores the numbers that it prints.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

use super::candidates::{self, Candidate};
use super::printed;
use crate::cache::InputFile;
use crate::language::{ReadySubject, SubjectView, Workbench};
use crate::results::analysis::Selection;
use crate::results::store::{CommandMetric, Store, SuiteValues};
use crate::round::{PreparedRound, in_lanes, prepare_stored};
use crate::sandbox::cores::Lane;
use crate::sandbox::{EndCause, Host, ProcessEvent, SandboxProcess, StreamWiring};
use crate::util::exit::refuse;
use crate::util::files::{self, Links};
use crate::util::progress;
use crate::util::units::Seconds;

/// The values are stored after so many suites, so that an interrupted command loses little.
const BATCH: usize = 64;
/// In bytes, for one suite.
const MAX_OUTPUT: usize = 1 << 16;

pub struct MetricCommand {
    pub name: String,
    /// The program and its arguments, with placeholders.
    pub words: Vec<String>,
    /// The command starts in a copy of it.
    pub folder: Option<PathBuf>,
    /// For one suite.
    pub time_limit: Seconds,
    /// Whether the stored values of this name are dropped first.
    pub replace: bool,
    pub selection: Selection,
}

/// What the command has printed of one suite, or how it has failed.
type CommandOutcome = Result<BTreeMap<String, f64>, String>;

/// Goes on where an earlier call has stopped. Returns a sentence for each suite on which the command has failed.
pub fn run(host: &Host, lanes: &[Lane], store: &Store, command: &MetricCommand) -> Result<Vec<String>> {
    let folder =
        command.folder.as_ref().map(|it| host.cache.add_folder("metric.zip", it, Links::Keep, |_| true)).transpose()?;
    let new = CommandMetric {
        command: command.words.clone(),
        folder_sha256: folder.as_ref().map(|input| input.sha256.clone()),
        trials: BTreeMap::new(),
    };
    let mut metrics = store.metrics_to_extend()?;
    let earlier = metrics.commands.remove(&command.name).filter(|it| !command.replace && !it.trials.is_empty());
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_made_like(&new)) {
        refuse!("{} was measured with another command or folder; give --replace, or another --name", command.name);
    }
    let mut metric = earlier.unwrap_or(new);
    let mut trials = candidates::with_working_tests(store, &command.selection)?;
    trials.retain(|(trial, record)| {
        metric.trials.get(&trial.path()).is_none_or(|it| it.suite != record.measured_suite())
    });

    let subjects = prepare_stored(host, store, &trials.iter().map(|(trial, _)| *trial).collect::<Vec<_>>())?;
    let round = PreparedRound { host, store, subjects: &subjects };
    let progress = progress::start("measuring", trials.len(), trials.len() as u64);
    let on_suite = |bench: &mut Workbench, (trial, record): &Candidate| -> Result<CommandOutcome> {
        let suite = round.copy_suite(bench, trial, &record.generation)?;
        let outcome = command.on_suite(host, round.subject(trial)?, suite.path(), folder.as_ref())?;
        progress.advance(1, &trial.to_string());
        Ok(outcome)
    };
    let mut failures = Vec::new();
    for batch in trials.chunks(BATCH) {
        for ((trial, record), outcome) in batch.iter().zip(in_lanes(lanes, batch, || Workbench::new(host), on_suite)?) {
            match outcome? {
                Ok(values) => {
                    drop(metric.trials.insert(trial.path(), SuiteValues { suite: record.measured_suite(), values }))
                }
                Err(problem) => failures.push(format!("on the suite of {trial}, the command {problem}")),
            }
        }
        // A command that has never worked does not replace what is stored, and is not tried on every suite.
        if metric.trials.is_empty() {
            break;
        }
        metrics.refuse_taken_names(&metric)?;
        metrics.commands.insert(command.name.clone(), metric.clone());
        store.keep_metrics(&metrics)?;
        metrics.commands.remove(&command.name);
    }
    Ok(failures)
}

impl MetricCommand {
    fn on_suite(
        &self,
        host: &Host,
        subject: &dyn ReadySubject,
        suite: &Path,
        folder: Option<&InputFile>,
    ) -> Result<CommandOutcome> {
        let no_sources = host.cache.scratch()?;
        let mut spec = host.sandbox_spec("metric")?;
        let SubjectView { benchmark, mut environment, .. } = subject.show(host, &mut spec, None, no_sources.path())?;
        let places = [
            ("{suite}", spec.mount_read_only(suite, "/suite")),
            ("{sources}", benchmark.sources),
            ("{classpath}", benchmark.classpath.join(":")),
            ("{class}", subject.class().to_owned()),
        ];
        let fill = |word: &String| places.iter().fold(word.clone(), |word, (name, value)| word.replace(name, value));
        // A script that a shell reads takes these, since a placeholder in it would be read as code.
        let variable = |name: &str| format!("JOUST_{}", name.trim_matches(['{', '}']).to_uppercase());
        environment.extend(places.iter().map(|(name, value)| (variable(name), value.clone())));
        let mut process = spec.open()?;
        folder.iter().try_for_each(|folder| files::copy_tree(&host.cache.unpacked(folder)?, &process.home()))?;
        process.launch(self.words.iter().map(fill).collect(), environment, StreamWiring::Standard)?;
        process.close_input()?;
        Ok(self.output(&mut process)?.and_then(|output| printed::values(&self.name, &output)))
    }

    /// The inner error says how the command has failed.
    fn output(&self, process: &mut SandboxProcess) -> Result<Result<String, String>> {
        let (deadline, mut output) = (Instant::now() + self.time_limit.duration(), String::new());
        while output.len() <= MAX_OUTPUT {
            match process.next(deadline)? {
                ProcessEvent::Line(line) => output += &(line + "\n"),
                ProcessEvent::Silence => {
                    return Ok(Err(format!("did not end within {}; raise --timeout", self.time_limit)));
                }
                ProcessEvent::Ended(end) if end.cause == EndCause::Exited(0) => return Ok(Ok(output)),
                ProcessEvent::Ended(end) => return Ok(Err(format!("{}\n{}", end.cause, process.log.excerpt()))),
            }
        }
        Ok(Err(format!("printed over {} KiB; print only its numbers", MAX_OUTPUT >> 10)))
    }
}
