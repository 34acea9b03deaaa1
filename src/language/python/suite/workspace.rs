//! One suite with one module, and how an interpreter is started for them.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use tempfile::TempDir;

use super::home::TestHome;
use super::wire::{PlacedMutant, RunnerMode, RunnerStart, SuspectTest};
use crate::assess::{AssessmentTooLong, Test};
use crate::cache::InputFile;
use crate::language::python::subject::{ModuleSites, PreparedModule};
use crate::language::python::{own_code, tools, wheels};
use crate::language::{Submission, SuiteOrigin};
use crate::sandbox::channel::Channel;
use crate::sandbox::{Host, SandboxSpec, WarmProcesses, WarmRuns};
use crate::util::files;
use crate::util::units::millis;

/// As `python3 -P -m joust_runner`, which Python 3.10 lacks: the working directory is not on the path.
const START: &str = "import sys; del sys.path[0]; from joust_runner.program import main; main()";
/// How many times as long as at first it may take to collect the suite again.
const COLLECTION_FACTOR: u32 = 3;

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
    pub(super) home: TestHome,
    /// What it took to find the tests.
    pub(super) collection_time: Duration,
    /// The fixed version, with the last mutant that was asked for.
    mutated: OnceCell<TempDir>,
    runner: PathBuf,
    pub(super) libraries: PathBuf,
    pub warm: WarmRuns<'a>,
    /// What the first run has imported of the subject's requirements.
    pub(super) imported: OnceCell<Vec<String>>,
    start: Instant,
}

impl<'a> ModuleWorkspace<'a> {
    pub fn new(
        host: &'a Host,
        warm: &'a WarmProcesses,
        subject: &'a PreparedModule,
        submission: &'a Submission<'a>,
    ) -> Result<Self> {
        let (cache, python) = (&host.cache, &subject.frozen.python);
        let home = TestHome::new(cache, &subject.frozen, submission)?;
        let of_project = subject.frozen.own_tests.as_ref().filter(|_| home.chosen.is_some());
        let libraries = of_project.map_or(&[][..], |tests| &tests.requirements);
        let is_new = |own: &&InputFile| !libraries.iter().any(|it| wheels::is_of(it, wheels::project(own)));
        let libraries = libraries.iter().chain(tools::wheels_of(submission.parts, python).tests.iter().filter(is_new));
        Ok(Self {
            host,
            subject,
            submission,
            home,
            collection_time: Duration::ZERO,
            mutated: OnceCell::new(),
            runner: own_code::runner(cache, python)?,
            libraries: wheels::install(cache, python, &Vec::from_iter(libraries.cloned()))?,
            warm: WarmRuns::new(host, warm),
            imported: OnceCell::new(),
            start: Instant::now(),
        })
    }

    pub fn check_time(&self) -> Result<()> {
        self.submission.check_placeholders()?;
        let limit = self.host.limits().assessment;
        ensure!(self.start.elapsed() < limit.duration(), AssessmentTooLong(limit));
        Ok(())
    }

    /// Each run collects the suite again, which for a large one takes more than `limits.test`.
    pub fn load_limit(&self) -> Duration {
        let needed = COLLECTION_FACTOR * self.collection_time;
        if needed > self.host.limits().test.duration() { needed } else { Duration::ZERO }
    }

    /// A new interpreter, which has been told what to do.
    pub fn start(&self, setup: &InterpreterSetup) -> Result<Channel> {
        let mut version = setup.version.unwrap_or(&self.subject.fixed).clone();
        if let Some(number) = setup.mutant {
            version.root = self.place_mutant(number)?;
        }
        let mut sandbox = self.sandbox(&version, setup.hash_seed)?;
        sandbox.spec.placeholders = self.submission.placeholders.clone();
        let file = &self.subject.frozen.file;
        let own_copy = setup.is_copyable.then(|| self.host.cache.scratch()).transpose()?;
        if let Some(copy) = own_copy.as_ref().map(|folder| folder.path().join("module.py")) {
            // The runner watches who opens it, so no other sandbox may share it.
            files::copy(&version.root.join(file), &copy).and_then(|()| files::open_up(&copy))?;
            sandbox.spec.mount_read_only(&copy, &format!("{}/{file}", sandbox.root));
        }
        let (request, root) = (self.request(setup, &mut sandbox), PathBuf::from(&sandbox.root));
        let mut channel = sandbox.start(|home| self.home.copy_to(home, &version.root, &root))?;
        channel.send_json(&request);
        Ok(channel)
    }

    pub(super) fn sandbox(&self, version: &ModuleSites, hash_seed: usize) -> Result<InterpreterSandbox<'a>> {
        self.check_time()?;
        let Self { host, subject, submission, .. } = self;
        let mut spec = host.sandbox_spec(submission.tool)?;
        let own = [(&subject.toolchain, "toolchain"), (&self.runner, "runner"), (&self.libraries, "libraries")];
        let own = own.map(|(folder, name)| spec.mount_read_only(folder, &format!("/joust/{name}/site-packages")));
        let (mut environment, [root, requirements]) = subject.mount(&host.cache, &mut spec, version, &own)?;
        // With CI set, Hypothesis draws the same examples in each run, and has no deadline.
        environment.insert(0, ("CI".into(), "true".into()));
        environment.push(("PYTHONHASHSEED".into(), (hash_seed + 1).to_string()));
        for (source, target) in &submission.mounts {
            spec.mount_read_only(source, target);
        }
        Ok(InterpreterSandbox { spec, environment, root, requirements })
    }

    /// Also mounts the files that it names.
    pub(super) fn request<'r>(
        &'r self,
        setup: &InterpreterSetup<'r>,
        sandbox: &mut InterpreterSandbox,
    ) -> RunnerStart<'r> {
        let (subject, spec) = (self.subject, &mut sandbox.spec);
        let mutant = setup.mutant.map(|number| &subject.mutants.list[number]);
        let difference = subject.buggy.as_ref().filter(|_| setup.mode == RunnerMode::Buggy);
        let home = PathBuf::from(spec.home());
        RunnerStart {
            mode: setup.mode,
            root: sandbox.root.clone(),
            module: &subject.frozen.module,
            file: &subject.frozen.file,
            suite: home.join(&self.home.place).components().collect(),
            packages: home.join(&self.home.packages).components().collect(),
            home,
            is_project: self.submission.origin != SuiteOrigin::Tool || self.home.chosen.is_some(),
            chosen: self.home.chosen.as_deref(),
            is_addition: self.submission.lent_tests(&subject.frozen.world).is_some(),
            tests: setup.tests,
            left_out: setup.left_out.clone(),
            code_bound: setup.code_bound.clone(),
            requirements: sandbox.requirements.clone(),
            preloaded: Vec::new(),
            difference: difference.map(|(_, file)| spec.mount_read_only(file, "/joust/difference.json")),
            mutant: mutant.map(|it| PlacedMutant { statement: it.statement, acts_at_import: it.acts_at_import }),
            suspect: setup.suspect.map(|(test, delay)| SuspectTest { test, after_ms: millis(delay) }),
            mutants: setup.is_copyable.then(|| spec.mount_read_only(&subject.mutants.folder, "/joust/mutants")),
        }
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

/// An interpreter that is about to start.
pub(super) struct InterpreterSandbox<'a> {
    pub spec: SandboxSpec<'a>,
    environment: Vec<(String, String)>,
    /// Of the subject's version, inside.
    pub root: String,
    requirements: String,
}

impl InterpreterSandbox<'_> {
    pub fn start(self, fill_home: impl FnOnce(&Path) -> Result<()>) -> Result<Channel> {
        let process = self.spec.open()?;
        // The error becomes plain text, or else a full home would count as a full disk of the host's.
        fill_home(&process.home())
            .map_err(|error| anyhow!("the tests' home cannot be filled; check limits.disk. {error:#}"))?;
        Channel::open(process, ["python3", "-c", START].map(String::from).into(), self.environment)
    }
}
