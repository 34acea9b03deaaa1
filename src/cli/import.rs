//! `joust import`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use subjects::{JdkChoice, Subject};
use wildmatch::WildMatch;

use super::console;
use super::shared_args::{LimitsArgs, SandboxArgs, TestLibraryArgs, absent_tool};
use crate::language::{self, RuntimeChoice, SubjectFinder, check_paths};
use crate::results::store::Store;
use crate::round;
use crate::sandbox::{Host, Isolation};
use crate::tasks::import::{self, JugeTrial};
use crate::util::exit::refuse;

#[derive(Args)]
pub struct ImportArgs {
    /// JUGE's results_<tool>_<budget> folders, or folders that hold them
    #[arg(value_name = "DIR", required = true)]
    sources: Vec<PathBuf>,
    /// The results folder to make
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// sbst2016, sbst2017 or a YAML file
    #[arg(long, default_value = "sbst2016")]
    rules: String,
    /// Only the subjects with these ids. `*` and `?` are wildcards
    #[arg(long, value_name = "ID,...", value_delimiter = ',', default_value = "*")]
    only: Vec<String>,
    /// The round's benchmarks.list, a set such as sbst2022, or subject files. With them, the suites are to be assessed anew
    #[arg(long, value_name = "FILE", help_heading = "To assess anew")]
    subjects: Vec<String>,
    /// Where /var/benchmarks really is
    #[arg(long, value_name = "DIR", requires = "subjects", help_heading = "To assess anew")]
    benchmarks: Option<PathBuf>,
    /// The JDK for the tests, by release or folder
    #[arg(long, requires = "subjects", help_heading = "To assess anew")]
    jdk: Option<JdkChoice>,
    #[command(flatten, next_help_heading = "To assess anew")]
    libraries: TestLibraryArgs,
    #[command(flatten)]
    limits: LimitsArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl ImportArgs {
    pub fn execute(self) -> Result<()> {
        Store::inspect(&self.out)?;
        let rules = round::find_rules(&self.rules, Path::new(""), scoring::Task::Regression)?;
        let mut found = import::trials(&self.sources)?;
        let patterns: Vec<_> = self.only.iter().map(|pattern| WildMatch::new_case_insensitive(pattern)).collect();
        found.retain(|trial| patterns.iter().any(|pattern| pattern.matches(trial.subject.as_str())));
        if found.is_empty() {
            refuse!("--only: no trial has such a subject; choose more widely");
        }
        let subjects = (!self.subjects.is_empty()).then(|| self.describe(&found)).transpose()?;
        // Without subjects nothing is run.
        let host = if subjects.is_some() {
            self.sandbox.open(self.limits.read()?)?
        } else {
            Host::open(Isolation::None, self.limits.read()?)?
        };
        let mut runtime = RuntimeChoice { jdk: self.jdk.clone(), ..RuntimeChoice::default() };
        let tool = absent_tool(language::of(language::OF_JUGE), self.libraries.keys(), &mut runtime)?;
        let mut parts = tool.freeze(&host)?.parts;
        let freeze = |subject: &Subject| {
            let ready = language::prepare_for_scoring(&host, subject, &runtime)?;
            ready.equip(&host, &tool.settings, &mut parts).map(|()| ready.stored())
        };
        let subjects = subjects.map(|all| language::prepare_each(&all, freeze)).transpose()?;
        let next = if subjects.is_some() { "assess" } else { "score" };
        import::JugeImport { host: &host, rules, subjects, tool }.run(&found, &self.out)?;
        console::note(&format!("imported {} trial(s); next: joust {next} {}", found.len(), self.out.display()));
        Ok(())
    }

    /// The subjects of the trials.
    fn describe(&self, found: &[JugeTrial]) -> Result<Vec<Subject>> {
        let finder = SubjectFinder { benchmarks: self.benchmarks.clone(), ..SubjectFinder::default() };
        let listed = finder.all_of(&self.subjects)?;
        let describe = |id: &subjects::Name| {
            let Some(subject) = listed.iter().find(|subject| subject.id == *id) else {
                refuse!("--subjects has no {id}; add it, or leave its trials out with --only");
            };
            if subject.language() != language::OF_JUGE {
                let (own, only) = (language::of(subject.language()), language::OF_JUGE);
                let problem = format!("it is a {} {}, and this command serves only {only}", own.name, own.unit);
                return Err(subject.error(own.unit, problem).into());
            }
            check_paths(subject).map(|()| subject.clone())
        };
        BTreeSet::from_iter(found.iter().map(|trial| &trial.subject)).into_iter().map(describe).collect()
    }
}
