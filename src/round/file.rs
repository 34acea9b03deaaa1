//! Reads a round file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use scoring::Task;
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer};
use serde_untagged::UntaggedEnumVisitor;
use subjects::yaml::Document;
use subjects::{Date, JdkChoice, Name, PythonChoice, Subject, SubjectLanguage};
use tracing::warn;

use super::definition::{Implied, Round, refuse_repeats};
use super::rules::find_rules;
use super::stored_suites::StoredSamples;
use super::tool_entry::ToolEntry;
use crate::language::{self, REPLAY, RuntimeChoice, SubjectFinder, TaskChoice, check_paths, keep_fixed_between};
use crate::model::{Amount, ModelService};
use crate::sandbox::Limits;
use crate::tool::Prompt;
use crate::util::exit::locate_refusal;
use crate::util::units::{Count, Seconds};

const DEFAULT_BUDGETS: [u64; 4] = [60, 120, 240, 480];
const DEFAULT_RUNS: u32 = 6;
/// Stored suites are the same at every budget. This one names their trials, and is ample for copying.
const STORED_SUITES_BUDGET: u64 = 60;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a round, with the keys tools and subjects")]
struct RoundFile {
    #[serde(default)]
    task: Task,
    issues: Option<bool>,
    rules: Option<String>,
    budgets: Option<Vec<Seconds>>,
    runs: Option<Count>,
    jdk: Option<JdkChoice>,
    python: Option<PythonChoice>,
    #[serde(default)]
    limits: Limits,
    benchmarks: Option<PathBuf>,
    tools: Vec<ToolEntry>,
    subjects: Vec<SubjectEntry>,
    #[serde(default)]
    jvm_args: Vec<String>,
    #[serde(default)]
    models: BTreeMap<Name, ModelService>,
    max_cost: Option<Amount>,
    prompt: Option<PathBuf>,
    #[serde(default)]
    salvage: bool,
}

/// An entry under `subjects`: a name, or a name with settings for all subjects that it stands for.
#[derive(Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
struct SubjectEntry {
    from: String,
    #[serde(default)]
    jvm_args: Vec<String>,
    fixed_after: Option<Date>,
    fixed_before: Option<Date>,
}

impl SubjectEntry {
    fn find(&self, finder: &SubjectFinder) -> Result<Vec<Subject>> {
        let mut subjects = finder.all(&self.from)?;
        keep_fixed_between(&mut subjects, self.fixed_after.as_ref(), self.fixed_before.as_ref())?;
        Ok(subjects)
    }
}

impl<'de> Deserialize<'de> for SubjectEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let named = |from: String| Ok(Self { from, jvm_args: Vec::new(), fixed_after: None, fixed_before: None });
        UntaggedEnumVisitor::new()
            .expecting("a subject's name, or {from: NAME, jvm_args: [...]}")
            .string(|name| named(name.to_owned()))
            .u64(|number| named(number.to_string()))
            .map(|map| Self::deserialize(MapAccessDeserializer::new(map)))
            .deserialize(deserializer)
    }
}

impl Round {
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        let file: RoundFile = document.parse()?;
        let here = document.resolve("");
        let at = |key: &str, error| locate_refusal(error, |problem| document.error(key, problem));

        let rules = file
            .rules
            .map(|rules| find_rules(&rules.replace('\\', "/"), &here, file.task))
            .transpose()
            .map_err(|error| at("rules", error))?
            .unwrap_or_else(|| file.task.rules());
        if file.issues.is_some() && file.task != Task::Reveal {
            return Err(document.error("issues", "only the task reveal shows issues; add `task: reveal`").into());
        }
        let task = TaskChoice { withholds_issues: file.issues == Some(false), ..TaskChoice::new(file.task, &rules) };
        let is_all_stored = file.tools.iter().all(ToolEntry::is_stored);
        let implied =
            Implied { budgets: is_all_stored && file.budgets.is_none(), runs: is_all_stored && file.runs.is_none() };
        let usual = if is_all_stored { vec![STORED_SUITES_BUDGET] } else { DEFAULT_BUDGETS.into() };
        let mut budgets = file.budgets.map_or(usual, |list| list.iter().map(|time| time.0).collect());
        refuse_repeats(
            &document,
            "budgets",
            budgets.iter().map(|budget| format!("{budget} s")).zip(0..),
            "remove one",
        )?;
        budgets.sort_unstable();

        let finder =
            SubjectFinder { base: here.clone(), benchmarks: file.benchmarks.map(|folder| document.resolve(folder)) };
        let check_arguments = |key: &str, arguments| {
            subjects::check_jvm_args(arguments)
                .map_err(|(index, problem)| document.error(&format!("{key}[{index}]"), problem))
        };
        check_arguments("jvm_args", &file.jvm_args)?;
        let (mut subjects, mut has_foreign_jvm_args) = (Vec::new(), false);
        for (index, entry) in file.subjects.iter().enumerate() {
            check_arguments(&format!("subjects[{index}].jvm_args"), &entry.jvm_args)?;
            for mut subject in entry.find(&finder).map_err(|error| at(&format!("subjects[{index}]"), error))? {
                has_foreign_jvm_args |= !subject.add_jvm_args([&file.jvm_args[..], &entry.jvm_args].concat());
                subjects.push((subject, index));
            }
        }
        let ids = subjects.iter().map(|(subject, index)| (subject.id.to_string(), *index));
        refuse_repeats(&document, "subjects", ids, "give each its own `id`")?;
        subjects.iter().try_for_each(|(subject, _)| check_paths(subject))?;

        let language = one_language(&document, &subjects)?;
        let mut runtime = RuntimeChoice {
            jdk: file.jdk.map(|jdk| jdk.within(&document)),
            python: file.python.map(|python| python.within(&document)),
        };
        if let Some((key, problem)) = runtime.foreign_key(language, has_foreign_jvm_args) {
            return Err(document.error(key, problem).into());
        }
        let subjects: Vec<Subject> = subjects.into_iter().map(|(subject, _)| subject).collect();

        let prompt = file.prompt.map(|file| Prompt::read(&document.resolve(file))).transpose();
        let prompt = prompt.map_err(|problem| document.error("prompt", problem))?;
        let (mut tools, mut stored) = (Vec::new(), Vec::new());
        for (index, line) in file.tools.into_iter().enumerate() {
            tools.extend(
                line.describe(&document, index, &file.models, language::of(language), prompt.as_ref())?
                    .into_iter()
                    .map(|tool| (index, tool)),
            );
        }
        for (index, tool) in tools.iter_mut().filter(|(_, tool)| tool.builtin() == Some(REPLAY)) {
            let samples = StoredSamples::find(tool, &subjects, language::of(language))
                .map_err(|problem| document.error(&format!("tools[{index}].path"), problem))?;
            stored.push((tool.name.clone(), samples));
        }
        let highest = stored.iter().map(|(_, samples)| samples.highest_run()).fold(1, u32::max);
        let runs = file.runs.map_or(if is_all_stored { highest } else { DEFAULT_RUNS }, |runs| runs.0);

        for (_, agent) in tools.iter_mut().filter(|(_, tool)| tool.kind.agent().is_some()) {
            agent.prompt.get_or_insert_with(|| Prompt::of(task.task));
        }
        tools.iter().for_each(|(_, tool)| tool.settings.imply_runtime(&mut runtime));
        let round = Self {
            task,
            rules,
            budgets,
            runs,
            runtime,
            limits: file.limits,
            tools,
            subjects,
            document,
            requires_mutants: true,
            salvage: file.salvage,
            max_cost: file.max_cost,
            implied,
        };
        round.check()?;
        round.warn_of_unseen_issues();
        for warning in stored.iter().flat_map(|(tool, samples)| samples.warnings(tool, runs)) {
            warn!("{warning}");
        }
        Ok(round)
    }
}

/// Each subject comes with the index of its entry, and there is at least one.
fn one_language(document: &Document, subjects: &[(Subject, usize)]) -> Result<SubjectLanguage> {
    let (first, language) = (&subjects[0].0.id, subjects[0].0.language());
    match subjects.iter().find(|(subject, _)| subject.language() != language) {
        Some((other, index)) => {
            let problem = format!(
                "{} is in {}, and {first} in {language}; give each language its own round",
                other.id,
                other.language()
            );
            Err(document.error(&format!("subjects[{index}]"), problem).into())
        }
        None => Ok(language),
    }
}
