//! The round file, and all that can be checked without doing any work.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use scoring::Rules;
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer};
use serde_untagged::UntaggedEnumVisitor;
use subjects::yaml::Document;
use subjects::{JdkChoice, Subject};

use super::tools::ToolLine;
use crate::exit::refuse;
use crate::process::Limits;
use crate::store::MAX_TRIALS;
use crate::subject::{Finder, check_paths};
use crate::tool::{Builtin, Description};
use crate::units::{Count, Seconds};

const DEFAULT_BUDGETS: [u64; 4] = [60, 120, 240, 480];
const DEFAULT_RUNS: u32 = 6;
/// The only release on which EvoSuite 1.0.6 runs, and one on which all later ones do.
const EVOSUITE_JDK: u32 = 8;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a round, with the keys tools and subjects")]
struct RoundFile {
    rules: Option<String>,
    budgets: Option<Vec<Seconds>>,
    runs: Option<Count>,
    jdk: Option<JdkChoice>,
    #[serde(default)]
    limits: Limits,
    benchmarks: Option<PathBuf>,
    tools: Vec<ToolLine>,
    subjects: Vec<SubjectLine>,
    #[serde(default)]
    jvm_args: Vec<String>,
}

/// An entry under `subjects`: a name, or a name with arguments for all subjects that it stands for.
#[derive(Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
struct SubjectLine {
    from: String,
    #[serde(default)]
    jvm_args: Vec<String>,
}

impl<'de> Deserialize<'de> for SubjectLine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let named = |from: String| Ok(Self { from, jvm_args: Vec::new() });
        UntaggedEnumVisitor::new()
            .expecting("a subject's name, or {from: NAME, jvm_args: [...]}")
            .string(|name| named(name.to_owned()))
            .u64(|number| named(number.to_string()))
            .map(|map| Self::deserialize(MapAccessDeserializer::new(map)))
            .deserialize(deserializer)
    }
}

pub struct Round {
    pub document: Document,
    pub rules: Rules,
    /// Ascending.
    pub budgets: Vec<u64>,
    pub runs: u32,
    pub jdk: Option<JdkChoice>,
    pub limits: Limits,
    /// Each with the index of its entry, which the variants of a sweep share.
    pub tools: Vec<(usize, Description)>,
    pub subjects: Vec<Subject>,
}

impl Round {
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        let file: RoundFile = document.parse()?;
        let here = document.resolve("");
        let at = |key: &str, error| super::placed(error, |problem| document.error(key, problem));

        let rules = file
            .rules
            .map(|rules| find_rules(&rules.replace('\\', "/"), &here))
            .transpose()
            .map_err(|error| at("rules", error))?;
        let mut budgets =
            file.budgets.map_or(DEFAULT_BUDGETS.into(), |list| list.iter().map(|time| time.0).collect::<Vec<_>>());
        refuse_repeats(
            &document,
            "budgets",
            budgets.iter().map(|budget| format!("{budget} s")).zip(0..),
            "remove one",
        )?;
        budgets.sort_unstable();

        let finder = Finder { base: here.clone(), benchmarks: file.benchmarks.map(|folder| document.resolve(folder)) };
        let check_arguments = |key: &str, arguments| {
            subjects::check_jvm_args(arguments)
                .map_err(|(index, problem)| document.error(&format!("{key}[{index}]"), problem))
        };
        check_arguments("jvm_args", &file.jvm_args)?;
        let mut subjects = Vec::new();
        for (index, entry) in file.subjects.iter().enumerate() {
            check_arguments(&format!("subjects[{index}].jvm_args"), &entry.jvm_args)?;
            for mut subject in finder.all(&entry.from).map_err(|error| at(&format!("subjects[{index}]"), error))? {
                // A JVM heeds the last of two arguments.
                subject.jvm_args.splice(..0, file.jvm_args.iter().chain(&entry.jvm_args).cloned());
                subjects.push((subject, index));
            }
        }
        let ids = subjects.iter().map(|(subject, index)| (subject.id.to_string(), *index));
        refuse_repeats(&document, "subjects", ids, "give each its own `id`")?;
        subjects.iter().try_for_each(|(subject, _)| check_paths(subject))?;

        let subjects: Vec<Subject> = subjects.into_iter().map(|(subject, _)| subject).collect();

        let mut tools = Vec::new();
        for (index, line) in file.tools.into_iter().enumerate() {
            tools.extend(line.describe(&document, index, &subjects)?.into_iter().map(|tool| (index, tool)));
        }
        // A sweep goes by its tool's own name.
        let sweeps = tools
            .iter()
            .filter_map(|(index, tool)| Some((tool.variant.as_ref().filter(|it| it.default)?.of.to_string(), *index)));
        refuse_repeats(
            &document,
            "tools",
            tools.iter().map(|(index, tool)| (tool.name.to_string(), *index)).chain(sweeps),
            "give each its own `name`",
        )?;

        let needed = tools.iter().any(|(_, tool)| tool.builtin() == Some(Builtin::EvoSuite)).then_some(EVOSUITE_JDK);
        let round = Self {
            rules: rules.unwrap_or_default(),
            budgets,
            runs: file.runs.map_or(DEFAULT_RUNS, |runs| runs.0),
            jdk: file.jdk.map(|jdk| jdk.within(&document)).or(needed.map(JdkChoice::Release)),
            limits: file.limits,
            tools,
            subjects,
            document,
        };
        if round.trial_count() > MAX_TRIALS {
            let problem =
                format!("that makes {} trials, over the limit of {MAX_TRIALS}; split the round", round.trial_count());
            return Err(round.document.error("runs", problem).into());
        }
        for subject in &round.subjects {
            if let Some(JdkChoice::Release(release)) = subject.jdk.as_ref().or(round.jdk.as_ref()) {
                round.check_jdk(subject, *release)?;
            }
        }
        Ok(round)
    }

    pub fn trial_count(&self) -> u64 {
        (self.tools.len() * self.subjects.len() * self.budgets.len()) as u64 * u64::from(self.runs)
    }

    /// The first tool of each entry, which has the files of all its variants.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &Description)> {
        self.tools.chunk_by(|a, b| a.0 == b.0).map(|variants| (variants[0].0, &variants[0].1))
    }

    /// Refuses a JDK on which some tool's tests could only fail.
    pub fn check_jdk(&self, subject: &Subject, release: u32) -> Result<()> {
        for (_, tool) in &self.tools {
            if tool.builtin() == Some(Builtin::EvoSuite) && tool.jar.is_none() && release != EVOSUITE_JDK {
                let problem = format!(
                    "{} and its tests run only on JDK {EVOSUITE_JDK}, not {release}; write `jdk: {EVOSUITE_JDK}`",
                    tool.name
                );
                let error = if subject.jdk.is_some() {
                    subject.error("jdk", problem)
                } else {
                    self.document.error("jdk", problem)
                };
                return Err(error.into());
            }
        }
        Ok(())
    }
}

/// Also refuses an empty list. Letter case makes no difference: results may be copied to a disk where it makes none.
fn refuse_repeats(
    document: &Document,
    key: &str,
    items: impl Iterator<Item = (String, usize)>,
    remedy: &str,
) -> Result<()> {
    let mut seen = HashSet::new();
    for (name, index) in items {
        if !seen.insert(name.to_lowercase()) {
            return Err(document.error(&format!("{key}[{index}]"), format!("{name} is there twice; {remedy}")).into());
        }
    }
    if seen.is_empty() { Err(document.error(key, "the list is empty; add at least one").into()) } else { Ok(()) }
}

/// A built-in rule set, or a file relative to `base`.
pub fn find_rules(name: &str, base: &Path) -> Result<Rules> {
    match Rules::named(name.trim()) {
        Some(rules) => Ok(rules),
        None if base.join(name).is_file() => Ok(Document::read(&base.join(name))?.parse()?),
        None => refuse!("there are no rules {name:?}; choose {}, or name a YAML file", Rules::NAMES.join(" or ")),
    }
}
