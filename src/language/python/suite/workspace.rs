//! One suite with one module, and how an interpreter is started for them.

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use tempfile::TempDir;

use super::wire::{PlacedMutant, RunnerMode, RunnerStart, SuspectTest};
use crate::assess::{AssessmentTooLong, Test};
use crate::language::Submission;
use crate::language::python::subject::{ModuleSites, PreparedModule};
use crate::language::python::{own_code, tools, wheels};
use crate::sandbox::Host;
use crate::sandbox::channel::Channel;
use crate::util::files;
use crate::util::units::millis;

/// Where the suite is in the tests' home.
const SUITE: &str = "tests";

/// What one interpreter is to do.
#[derive(Default)]
pub struct InterpreterSetup<'a> {
    pub mode: RunnerMode,
    /// In place of the fixed one.
    pub version: Option<&'a ModuleSites>,
    pub tests: &'a [Test],
    /// The number of a mutant that is put on the disk.
    pub mutant: Option<usize>,
    /// A test that may loop without end, and after how long a proof is tried.
    pub suspect: Option<(usize, Duration)>,
    pub is_copyable: bool,
    pub code_bound: Vec<usize>,
    pub left_out: Vec<String>,
    pub hash_seed: usize,
}

pub struct ModuleWorkspace<'a> {
    pub host: &'a Host,
    pub subject: &'a PreparedModule,
    pub submission: &'a Submission<'a>,
    /// The tests' home, as each run begins with it.
    home: TempDir,
    /// The fixed version, with the last mutant that was asked for.
    mutated: OnceCell<TempDir>,
    runner: PathBuf,
    libraries: PathBuf,
    start: Instant,
}

impl<'a> ModuleWorkspace<'a> {
    pub fn new(host: &'a Host, subject: &'a PreparedModule, submission: &'a Submission<'a>) -> Result<Self> {
        let (cache, python) = (&host.cache, &subject.frozen.python);
        let home = cache.scratch()?;
        submission.layers.iter().try_for_each(|layer| files::copy_tree(layer, home.path()))?;
        let is_inside =
            |file: &PathBuf| files::real(file.parent().unwrap_or(file)).starts_with(files::real(home.path()));
        let names = submission.deleted.iter().map(String::as_str).chain([SUITE, "pytest.ini"]);
        names.map(|name| home.path().join(name)).filter(is_inside).try_for_each(|file| files::remove(&file))?;
        // pytest looks for settings above the suite too, where it would find the tool's.
        files::write(&home.path().join("pytest.ini"), "")?;
        fs::create_dir(home.path().join(SUITE))?;
        files::copy_tree(&submission.suite, &home.path().join(SUITE))?;
        Ok(Self {
            host,
            subject,
            submission,
            home,
            mutated: OnceCell::new(),
            runner: own_code::runner(cache, python)?,
            libraries: wheels::install(cache, python, &tools::wheels_of(submission.parts, python).tests)?,
            start: Instant::now(),
        })
    }

    pub fn check_time(&self) -> Result<()> {
        let limit = self.host.limits().assessment;
        ensure!(self.start.elapsed() < limit.duration(), AssessmentTooLong(limit));
        Ok(())
    }

    pub fn start(&self, setup: &InterpreterSetup) -> Result<Channel> {
        self.check_time()?;
        let Self { host, subject, submission, .. } = self;
        let mut spec = host.sandbox_spec(submission.tool)?;
        let mut version = setup.version.unwrap_or(&subject.fixed).clone();
        if let Some(number) = setup.mutant {
            version.root = self.place_mutant(number)?;
        }
        let own = [(&subject.toolchain, "toolchain"), (&self.runner, "runner"), (&self.libraries, "libraries")];
        let own = own.map(|(folder, name)| spec.mount_read_only(folder, &format!("/joust/{name}/site-packages")));
        let (mut environment, [root, _]) = subject.mount(&host.cache, &mut spec, &version, &own)?;
        // With CI set, Hypothesis draws the same examples in each run, and has no deadline.
        environment
            .extend([("PYTHONHASHSEED".into(), (setup.hash_seed + 1).to_string()), ("CI".into(), "true".into())]);
        for (source, target) in &submission.mounts {
            spec.mount_read_only(source, target);
        }
        let mutant = setup.mutant.map(|number| &subject.mutants.list[number]);
        let difference = subject.buggy.as_ref().filter(|_| setup.mode == RunnerMode::Buggy);
        let request = RunnerStart {
            mode: setup.mode,
            root,
            module: &subject.frozen.module,
            file: &subject.frozen.file,
            suite: format!("{}/{SUITE}", spec.home()),
            tests: setup.tests,
            left_out: setup.left_out.clone(),
            code_bound: setup.code_bound.clone(),
            difference: difference.map(|(_, file)| spec.mount_read_only(file, "/joust/difference.json")),
            mutant: mutant.map(|it| PlacedMutant { statement: it.statement, acts_at_import: it.acts_at_import }),
            suspect: setup.suspect.map(|(test, delay)| SuspectTest { test, after_ms: millis(delay) }),
            mutants: setup.is_copyable.then(|| spec.mount_read_only(&subject.mutants.folder, "/joust/mutants")),
        };
        let process = spec.open()?;
        // The error becomes plain text, or else a full home would count as a full disk of the host's.
        files::copy_tree(self.home.path(), &process.home())
            .map_err(|error| anyhow!("the tests' home cannot be filled; check limits.disk. {error:#}"))?;
        let mut channel =
            Channel::open(process, ["python3", "-P", "-m", "joust_runner"].map(String::from).into(), environment)?;
        channel.send_json(&request);
        Ok(channel)
    }

    fn place_mutant(&self, number: usize) -> Result<PathBuf> {
        let root = match self.mutated.get() {
            Some(root) => root,
            None => {
                let root = self.host.cache.scratch()?;
                files::link_tree(&self.subject.fixed.root, root.path())?;
                files::open_up(root.path())?;
                self.mutated.get_or_init(|| root)
            }
        };
        let file = root.path().join(&self.subject.frozen.file);
        files::remove(&file)?;
        files::write(&file, self.subject.mutants.source(number)?)?;
        files::open_up(&file)?;
        Ok(root.path().to_owned())
    }
}
