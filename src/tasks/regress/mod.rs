//! Generates tests on an old version, and finds those that fail on a new one. `docs/regression.md` describes it.
//!
//! It runs a round in which each changed class is a subject, and the new version plays the part of the buggy one.

mod behaviour;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use scoring::Rules;
use serde::Serialize;
use subjects::Subject;
use subjects::yaml::Document;

pub use behaviour::TestedClass;

use crate::assess::Engine;
use crate::language::names::{fits, simple_name};
use crate::language::{ApiChange, Builds, Comparison, InBuggyVersion, Language, Origin, Workbench, check_paths};
use crate::results::store::{Store, WriterRole};
use crate::round::{self, Execution, Executor, Implied, LocalExecutor, ModelAccess, Phases, PreparedRound, Round};
use crate::sandbox::Host;
use crate::sandbox::cores::Lane;
use crate::tool::ToolDescription;
use crate::util::exit::{refusal_reason, refuse};

/// Errors name this in place of a round file.
const ORIGIN: &str = "the command line";

pub struct RegressOptions {
    pub language: &'static dyn Language,
    pub old: Origin,
    pub new: Origin,
    /// Patterns for the classes to test. With none, all are chosen.
    pub classes: Vec<String>,
    /// Whether to test the classes that use a changed one, too.
    pub users: bool,
    pub tools: Vec<ToolDescription>,
    pub budget: u64,
    pub runs: u32,
    /// Where to keep the results folder.
    pub out: Option<PathBuf>,
    /// See [`Store::create`].
    pub update: bool,
}

#[derive(Default, Serialize)]
pub struct RegressionReport {
    pub api: Vec<ApiChange>,
    pub tested: Vec<TestedClass>,
    /// The classes that load in the old version only, and why.
    pub unloadable: BTreeMap<String, String>,
    /// The classes that could not be tested, and why.
    pub untested: BTreeMap<String, String>,
}

pub fn regress(host: &Host, lanes: &[Lane], options: &RegressOptions) -> Result<RegressionReport> {
    let RegressOptions { language, old, new, .. } = options;
    let bench = Workbench::new(host)?;
    let Comparison { builds, template } = language.compare(&bench, [old, new])?;
    let is_known =
        |pattern: &str| builds.old.keys().chain(builds.new.keys()).any(|class| fits(pattern, builds.outer(class)));
    if let Some(pattern) = options.classes.iter().find(|pattern| !is_known(pattern)) {
        refuse!("--classes: neither version has a {} {pattern:?}; name one that is not nested", language.unit);
    }
    let is_chosen = |class: &str| {
        options.classes.is_empty() || options.classes.iter().any(|pattern| fits(pattern, builds.outer(class)))
    };
    let mut report = RegressionReport { api: builds.api(), ..RegressionReport::default() };
    report.api.retain(|change| is_chosen(&change.class));

    let mut subjects = Vec::new();
    for (number, class) in (1..).zip(builds.worth_testing(options.users)).filter(|(_, class)| is_chosen(class)) {
        let describe = || -> Result<Subject> {
            let subject = template.for_unit(subject_id(number, class), class).subject(ORIGIN)?;
            check_paths(&subject)?;
            language.freeze(host, &subject, &old.runtime)?.ready(host)?;
            Ok(subject)
        };
        match describe() {
            Ok(subject) => subjects.push(subject),
            Err(error) => {
                let Some(reason) = refusal_reason(&error) else { return Err(error) };
                if error.is::<InBuggyVersion>() {
                    report.unloadable.insert(class.into(), error.root_cause().to_string());
                } else {
                    report.untested.insert(class.into(), reason);
                }
            }
        }
    }
    if subjects.is_empty() {
        return Ok(report);
    }
    let round = Round {
        document: Document::new(ORIGIN, ""),
        task: Default::default(),
        rules: Rules::default(),
        budgets: vec![options.budget],
        runs: options.runs,
        runtime: old.runtime.clone(),
        limits: host.limits().clone(),
        tools: options.tools.iter().cloned().enumerate().collect(),
        subjects,
        requires_mutants: false,
        salvage: false,
        max_cost: None,
        implied: Implied::default(),
    };
    for tested in run_round(&bench, lanes, &round, &builds, options)? {
        match tested.why_inconclusive() {
            Some(reason) => {
                report.untested.insert(tested.class, reason);
            }
            None => report.tested.push(tested),
        }
    }
    Ok(report)
}

fn run_round(
    bench: &Workbench,
    lanes: &[Lane],
    round: &Round,
    builds: &Builds,
    options: &RegressOptions,
) -> Result<Vec<TestedClass>> {
    let host = bench.host;
    let scratch = host.cache.scratch()?;
    let out = options.out.as_deref().unwrap_or(scratch.path());
    round.check()?;
    round.check_secrets(Some(out))?;
    let (plan, subjects) = round::prepare_round(host, round)?;
    let store = Store::create(out, plan, WriterRole::Exclusive, options.update, |input| host.cache.path(input))?;
    // Mutants say nothing about a regression. But a folder that is kept can be scored, so it must be complete.
    let phases = Phases { skip_mutation: options.out.is_none(), ..Phases::new(true, Some(Engine::Default)) };
    let models = &ModelAccess::new(out, None)?;
    let executor = LocalExecutor { round: PreparedRound { host, store: &store, subjects: &subjects }, lanes, models };
    let execution = executor.execute(&store.plan.trials(), phases)?;
    store.rewrite_transcript()?;
    if let Execution::Ended { unfinished } = execution {
        ensure!(
            unfinished == 0,
            "{unfinished} trial(s) are unfinished; run this again, with --out to keep what is done"
        );
    }
    round.subjects.iter().map(|it| behaviour::gather(bench, &store, subjects.get(host, &it.id)?, builds)).collect()
}

fn subject_id(number: usize, class: &str) -> String {
    format!("{number}-{}", simple_name(class).chars().filter(char::is_ascii_alphanumeric).take(80).collect::<String>())
}
