//! `joust regress`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde::Serialize;
use serde_json::json;
use subjects::JdkChoice;
use wildmatch::WildMatch;

use super::round::Machine;
use crate::assess::{Bench, Engine};
use crate::exit::{Exit, Finding, refuse};
use crate::java::maven;
use crate::process::Limits;
use crate::process::cores::Lane;
use crate::regress::{self, ApiChange, Builds, Tested};
use crate::round::{self, Halves, Round, Work};
use crate::site::Site;
use crate::store::{Role, Store};
use crate::subject::{self, Finder, InBuggyVersion, Prepared, SubjectFile, VersionEntry, locate};
use crate::tool::Builtin;
use crate::units::{Count, Seconds};
use crate::{console, files, views};

#[derive(Args)]
pub struct Regress {
    /// Maven coordinates, a built Maven project, a folder of classes or a jar
    old: String,
    /// The same for the new version
    new: String,
    /// Only these classes, by simple or full name. `*` and `?` are wildcards
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    classes: Vec<String>,
    /// Also test the classes that use a changed one
    #[arg(long)]
    users: bool,
    /// Built-in tools, or the folders of wrappers
    #[arg(long, value_name = "TOOL,...", value_delimiter = ',', default_value = "guided")]
    tools: Vec<String>,
    /// For each tool and class
    #[arg(long, value_name = "TIME", default_value = "60")]
    budget: Seconds,
    /// How often each tool tries each class
    #[arg(long, value_name = "N", default_value = "1")]
    runs: Count,
    /// Jars and folders that both versions need, separated by colons
    #[arg(long, value_name = "PATHS", value_delimiter = ':')]
    classpath: Vec<PathBuf>,
    /// The JDK of the tests, by release or folder [default: 8 with evosuite]
    #[arg(long)]
    jdk: Option<JdkChoice>,
    /// Keep the results folder, with every suite
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// If --out holds the results of other versions or tools, set those aside and go on
    #[arg(long, requires = "out")]
    update: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Machine,
}

#[derive(Default, Serialize)]
struct Outcome {
    api: Vec<ApiChange>,
    tested: Vec<Tested>,
    /// The classes that load in the old version only, and why.
    unloadable: BTreeMap<String, String>,
    /// Why, by class.
    untested: BTreeMap<String, String>,
}

impl Regress {
    pub fn execute(self) -> Result<()> {
        let tools = BTreeSet::from_iter(&self.tools).into_iter().map(|tool| entry(tool)).collect::<Result<Vec<_>>>()?;
        if let Some(path) = self.classpath.iter().find(|path| !path.exists()) {
            refuse!("--classpath: there is no {}; check its name", path.display());
        }
        let (site, lanes) = self.machine.open(&Limits::default())?;
        let evosuite = self.tools.iter().any(|tool| tool.parse() == Ok(Builtin::EvoSuite));
        let jdk = site.jdks.choose(self.jdk.clone().or(evosuite.then_some(JdkChoice::Release(8))).as_ref())?;
        let mut bench = Bench::new(&site)?;
        let mut read = |from: &str| {
            let (version, classes) = locate(&site.cache, from, None, &self.classpath)?;
            let mut found = BTreeMap::new();
            for (name, class) in bench.fingerprints(&jdk, &site.cache.unpacked(&classes)?)? {
                let Some(class) = class else {
                    refuse!("{from} holds {name:?}, which is damaged or for too new a Java; build it again");
                };
                found.insert(name, class);
            }
            if found.is_empty() {
                refuse!("{from} holds no class file; build it first, or name the root of its packages");
            }
            Ok::<_, anyhow::Error>((version, found))
        };
        let ((fixed, old), (changed, new)) = (read(&self.old)?, read(&self.new)?);
        let builds = Builds { old, new };
        let is_known = |pattern: &&String| {
            builds.old.keys().chain(builds.new.keys()).any(|class| fits(pattern, builds.outer(class)))
        };
        if let Some(pattern) = self.classes.iter().find(|pattern| !is_known(pattern)) {
            refuse!("--classes: neither version has a class {pattern:?}; name one that is not nested");
        }
        let is_chosen = |class: &str| {
            self.classes.is_empty() || self.classes.iter().any(|pattern| fits(pattern, builds.outer(class)))
        };
        let mut outcome = Outcome { api: builds.api(), ..Outcome::default() };
        outcome.api.retain(|change| is_chosen(&change.class));

        let (scratch, changed) = (site.cache.scratch()?, whole(&site, changed)?);
        let mut subjects = Vec::new();
        for (number, class) in (1..).zip(builds.worth_testing(self.users)).filter(|(_, class)| is_chosen(class)) {
            let simple: String = class
                .rsplit('.')
                .next()
                .unwrap_or(class)
                .matches(|c: char| c.is_ascii_alphanumeric())
                .take(80)
                .collect();
            let (id, buggy) = (format!("{number}-{simple}"), Some(changed.clone()));
            let file = SubjectFile { id, class: class.into(), fixed: fixed.clone(), buggy, timezone: None };
            let path = file.write(scratch.path(), "")?;
            let choice = JdkChoice::Home(jdk.home.clone());
            match Finder::default()
                .one(&path.to_string_lossy())
                .and_then(|it| Prepared::new(&site, subject::import(&site, &it, Some(&choice))?))
            {
                Ok(_) => subjects.push(path),
                Err(error) if Exit::of(&error) == Exit::BadInput && error.is::<InBuggyVersion>() => {
                    outcome.unloadable.insert(class.into(), error.root_cause().to_string());
                }
                Err(error) if Exit::of(&error) == Exit::BadInput => {
                    let problem = error.downcast_ref::<subjects::Error>().map(|error| error.problem.clone());
                    outcome.untested.insert(class.into(), problem.unwrap_or(format!("{error:#}")));
                }
                Err(error) => return Err(error),
            }
        }
        if !subjects.is_empty() {
            let file = scratch.path().join("round.yaml");
            let round = json!({"budgets": [self.budget.0], "runs": self.runs.0, "jdk": jdk.home, "tools": tools, "subjects": subjects});
            files::write(&file, serde_yaml::to_string(&round)?)?;
            outcome.tested = self.test((&site, &lanes), &mut bench, &file, &builds)?;
        }
        outcome.untested.extend(outcome.tested.iter().filter_map(|it| Some((it.class.clone(), it.in_vain()?))));
        outcome.tested.retain(|it| !outcome.untested.contains_key(&it.class));
        self.conclude(&outcome)
    }

    fn test(
        &self,
        (site, lanes): (&Site, &[Lane]),
        bench: &mut Bench,
        file: &Path,
        builds: &Builds,
    ) -> Result<Vec<Tested>> {
        let (round, out) = (Round::read(file)?, self.out.clone().unwrap_or(file.with_file_name("results")));
        round.check_secrets(Some(&out))?;
        let (plan, subjects) = round::begin(site, &round)?;
        let store = Store::create(&out, plan, Role::Alone, self.update, |input| site.cache.path(input))?;
        let halves = Halves { generate: true, assess: Some(Engine::Default) };
        let unfinished = Work { site, store: &store, subjects: &subjects, lanes }.run(&store.plan.trials(), halves)?;
        store.conclude()?;
        ensure!(
            unfinished == 0,
            "{unfinished} trial(s) are unfinished; run this again, with --out to keep what is done"
        );
        subjects.iter().map(|subject| regress::gather(bench, &store, subject, builds)).collect()
    }

    fn conclude(&self, outcome: &Outcome) -> Result<()> {
        for (class, why) in &outcome.untested {
            console::warn(&console::inline(&format!("{class} is not tested: {why}")));
        }
        if self.json {
            console::json(outcome)
        } else {
            console::result(&views::regression(&outcome.api, &outcome.unloadable, &outcome.tested))
        }?;
        let differences = outcome.tested.iter().flat_map(|class| &class.differences).count() + outcome.unloadable.len();
        let removed = outcome.api.iter().filter(|change| change.removed).count();
        if differences + removed > 0 {
            return Err(Finding(format!(
                "{differences} change(s) of behaviour, and {removed} removal(s) from the API"
            ))
            .into());
        }
        ensure!(
            outcome.untested.is_empty() || !outcome.tested.is_empty(),
            "classes have changed, and none could be tested"
        );
        Ok(())
    }
}

fn fits(pattern: &str, class: &str) -> bool {
    let matcher = WildMatch::new(pattern.trim());
    matcher.matches(class) || class.rsplit('.').next().is_some_and(|simple| matcher.matches(simple))
}

/// A tool's line in a round file.
fn entry(tool: &str) -> Result<serde_json::Value> {
    match tool.parse() {
        Ok(builtin @ (Builtin::Random | Builtin::Guided | Builtin::EvoSuite)) => Ok(json!({"builtin": builtin})),
        _ if Path::new(tool).is_dir() => Ok(json!({"path": files::real(Path::new(tool))})),
        _ => refuse!("--tools: there is no tool {tool:?}; choose random, guided, evosuite or a wrapper's folder"),
    }
}

/// A subject file takes only the class under test from a Maven release that is its second version. Here all counts.
fn whole(site: &Site, version: VersionEntry) -> Result<VersionEntry> {
    let Some(artifact) = version.maven.as_ref().and_then(|text| text.parse().ok()) else { return Ok(version) };
    let release = maven::release(&site.cache, &artifact, &Default::default())?;
    let classpath = release.classpath.iter().map(|jar| site.cache.path(jar)).chain(version.classpath).collect();
    Ok(VersionEntry { classes: Some(site.cache.path(&release.jar)), classpath, ..VersionEntry::default() })
}
