//! Generates tests on an old version, and finds those that fail on a new one. `docs/regression.md` describes it.
//!
//! It runs a round in which each changed class is a subject, and the new version plays the part of the buggy one.

mod behaviour;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use scoring::Rules;
use serde::Serialize;
use subjects::yaml::Document;
use subjects::{JdkChoice, Subject, Version};

pub use behaviour::TestedClass;

use crate::assess::Engine;
use crate::cache::Cache;
use crate::java::builds::{ApiChange, Builds, ClassFingerprints, read_classes};
use crate::java::class_names::{fits, simple_name};
use crate::java::jdk::{self, Jdk};
use crate::java::subject::{self, InBuggyVersion, PreparedSubject, check_paths, locate};
use crate::java::{CompilerJvm, maven};
use crate::language::RuntimeChoice;
use crate::results::store::{Store, WriterRole};
use crate::round::{
    self, EVOSUITE_JDK, Execution, Executor, Implied, LocalExecutor, ModelAccess, Phases, PreparedRound, Round,
};
use crate::sandbox::Host;
use crate::sandbox::cores::Lane;
use crate::tool::{Builtin, ToolDescription};
use crate::util::exit::{refusal_reason, refuse};

/// Errors name this in place of a round file.
const ORIGIN: &str = "the command line";

pub struct RegressOptions {
    /// Each is Maven coordinates, a built Maven project, a folder of classes or a jar.
    pub old: String,
    pub new: String,
    /// What both versions need.
    pub classpath: Vec<PathBuf>,
    /// Patterns for the classes to test. With none, all are chosen.
    pub classes: Vec<String>,
    /// Whether to test the classes that use a changed one, too.
    pub users: bool,
    pub tools: Vec<ToolDescription>,
    pub budget: u64,
    pub runs: u32,
    pub jdk: Option<JdkChoice>,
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
    let has_evosuite = options.tools.iter().any(|tool| tool.builtin() == Some(Builtin::EvoSuite));
    let jdk = jdk::choose(options.jdk.clone().or(has_evosuite.then_some(JdkChoice::Release(EVOSUITE_JDK))).as_ref())?;
    let compiler = CompilerJvm::new(host)?;
    let (old_version, old) = read_build(&compiler, &jdk, &options.old, &options.classpath)?;
    let (new_version, new) = read_build(&compiler, &jdk, &options.new, &options.classpath)?;
    let builds = Builds { old, new };
    let is_known =
        |pattern: &str| builds.old.keys().chain(builds.new.keys()).any(|class| fits(pattern, builds.outer(class)));
    if let Some(pattern) = options.classes.iter().find(|pattern| !is_known(pattern)) {
        refuse!("--classes: neither version has a class {pattern:?}; name one that is not nested");
    }
    let is_chosen = |class: &str| {
        options.classes.is_empty() || options.classes.iter().any(|pattern| fits(pattern, builds.outer(class)))
    };
    let mut report = RegressionReport { api: builds.api(), ..RegressionReport::default() };
    report.api.retain(|change| is_chosen(&change.class));

    let (jdk, new_version) = (JdkChoice::Home(jdk.home), as_whole_build(&host.cache, new_version)?);
    let mut subjects = Vec::new();
    for (number, class) in (1..).zip(builds.worth_testing(options.users)).filter(|(_, class)| is_chosen(class)) {
        let describe = || -> Result<Subject> {
            let mut subject = Subject::without_file(&subject_id(number, class), class, old_version.clone(), ORIGIN)?;
            subject.buggy = Some(new_version.clone());
            check_paths(&subject)?;
            PreparedSubject::new(host, subject::import(host, &subject, Some(&jdk))?)?;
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
        rules: Rules::default(),
        budgets: vec![options.budget],
        runs: options.runs,
        runtime: RuntimeChoice { jdk: Some(jdk), python: None },
        limits: host.limits().clone(),
        tools: options.tools.iter().cloned().enumerate().collect(),
        subjects,
        requires_mutants: false,
        salvage: false,
        max_cost: None,
        implied: Implied::default(),
    };
    for tested in run_round(&compiler, lanes, &round, &builds, options)? {
        match tested.why_inconclusive() {
            Some(reason) => {
                report.untested.insert(tested.class, reason);
            }
            None => report.tested.push(tested),
        }
    }
    Ok(report)
}

fn read_build(
    compiler: &CompilerJvm,
    jdk: &Jdk,
    from: &str,
    classpath: &[PathBuf],
) -> Result<(Version, ClassFingerprints)> {
    let (version, classes) = locate(&compiler.host.cache, from, None, classpath)?;
    Ok((version, read_classes(compiler, jdk, &classes, from)?))
}

/// Of a Maven release that is a subject's buggy version, only the class under test is used. Here all of it must be.
fn as_whole_build(cache: &Cache, version: Version) -> Result<Version> {
    let Version::Maven { artifact, classpath, dependencies, .. } = version else { return Ok(version) };
    let release = maven::release(cache, &artifact, &dependencies)?;
    let classpath = release.classpath.iter().map(|jar| cache.path(jar)).chain(classpath).collect();
    Ok(Version::built(cache.path(&release.jar), None, classpath))
}

fn run_round(
    compiler: &CompilerJvm,
    lanes: &[Lane],
    round: &Round,
    builds: &Builds,
    options: &RegressOptions,
) -> Result<Vec<TestedClass>> {
    let host = compiler.host;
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
    subjects.iter().map(|subject| behaviour::gather(compiler, &store, subject.java("regress")?, builds)).collect()
}

fn subject_id(number: usize, class: &str) -> String {
    format!("{number}-{}", simple_name(class).chars().filter(char::is_ascii_alphanumeric).take(80).collect::<String>())
}
