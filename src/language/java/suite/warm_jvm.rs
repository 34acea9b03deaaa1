//! Starts JVMs that have rehearsed a suite's frameworks, and gives a run a copy of one.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::launch::{FRAMEWORKS, RESOURCES, RunnerPlugin, RunnerSetup, SuiteJvmSpec, TESTS, TOOL};
use super::workspace::SuiteWorkspace;
use crate::assess::Test;
use crate::language::ClasspathEntry;
use crate::language::java::modules::JavaModule;
use crate::language::java::subject::SubjectClasses;
use crate::language::java::wire::runner::{CopierReply, RunnerRequest};
use crate::language::world::WORKDIR;
use crate::sandbox::channel::{self, Received};
use crate::sandbox::{FrozenProcess, RunnerProcess, Stage};
use crate::util::files::{self, Links};

/// Serves the second of the five runs, and all runs after them.
const MAIN: usize = 1;

/// In the workspace: what a warm JVM sees of the tool's folder.
const LASTING: &str = "lasting";

/// A JVM rehearses once for every two suites that it will serve, and the main one so many times as often.
const MAIN_REHEARSALS: usize = 4;
/// More would compile little further code.
const MAX_REHEARSALS: usize = 40;

impl SuiteWorkspace<'_> {
    /// A warm JVM starts in an empty home, and has never seen the suite. So neither may have a part in its start.
    pub fn allow_warm_runs(&self) -> Result<()> {
        let subject = &self.subject.frozen;
        let may_read_home = |argument: &String| subject.world.workdir.is_some() || argument.contains(WORKDIR);
        let is_agent = |argument: &String| argument.starts_with("-javaagent") || argument.starts_with("-agent");
        if subject.jvm_args.iter().any(|argument| may_read_home(argument) || is_agent(argument))
            || subject.world.may_configure_start()
            || subject.jvm_per_class
            || self.has_other_engines
        {
            return Ok(());
        }
        self.warm.allow(|| {
            self.lay_out_lasting_files()?;
            let seen = [LASTING, "resources", "frameworks"].map(|name| files::checksums(&self.path(name)));
            let frameworks = (self.uses_jupiter, self.uses_mockito, self.has_usual_junit, self.has_resources);
            let submission = self.submission;
            let uncopied = Vec::from_iter(submission.placeholders.names.iter().map(|it| submission.layers[0].join(it)));
            let tool = (submission.tool, &self.classpath, &submission.mounts, format!("{uncopied:?}"));
            Ok(files::fingerprint(&(subject, tool, frameworks, seen.into_iter().collect::<Result<Vec<_>>>()?)))
        })
    }

    /// The class path, and the tool's own files. All else is the trial's, and must not reach the next.
    fn lay_out_lasting_files(&self) -> Result<()> {
        let is_on_classpath = |file: &Path| {
            self.classpath.iter().any(|entry| match entry {
                ClasspathEntry::Tool(path) => Path::new(".").join(file).starts_with(Path::new(".").join(path)),
                ClasspathEntry::System(_) => false,
            })
        };
        fs::create_dir(self.path(LASTING))?;
        for item in files::walk(&self.path("tool"), Links::Keep) {
            let (file, entry) = item?;
            let is_tools_own = self.submission.layers.first().is_some_and(|own| own.join(&file).exists());
            if !entry.file_type().is_dir() && (is_tools_own || is_on_classpath(&file)) {
                let link = self.path(LASTING).join(&file);
                fs::create_dir_all(link.parent().unwrap_or(&link))?;
                fs::hard_link(entry.path(), link)?;
            }
        }
        Ok(())
    }

    /// Whether this run, in a new JVM, is to show what a warm JVM should load.
    pub fn wants_loaded_classes(&self, tests: &[Test]) -> bool {
        self.loaded_classes.get().is_none() && self.warm.would_start(MAIN, !self.suits_worker(tests))
    }

    /// Like [`Self::start_runner`]. `None` if a new JVM is needed.
    pub fn start_warm_runner(&self, setup: RunnerSetup, tests: &[Test]) -> Result<Option<RunnerProcess>> {
        let number = setup.hash_shift.max(MAIN);
        let mut requests = self.run_requests(setup, tests);
        let SuiteJvmSpec { mut jvm, subject_and_tests, .. } =
            self.jvm_spec(JavaModule::Runner, SubjectClasses::Fixed)?;
        match setup.plugin {
            Some(RunnerPlugin::Witness) if !self.version_change()?.reaches_beyond_classes => {
                requests.push(self.witness_request(self.mount_plugin(JavaModule::Witness, &mut jvm)?)?);
            }
            Some(_) => return Ok(None),
            None => {}
        }
        if self.warm.has_seen_any(self.test_classes()?) {
            return Ok(None);
        }
        let prepare = |stage: &mut Stage, home: &Path| {
            stage.show(&subject_and_tests[0], &self.subject.container(self.host, setup.classes)?)?;
            stage.show(TESTS.1, &self.path(TESTS.0))?;
            self.fill_home(home, &self.path(LASTING), TOOL)
        };
        let is_busy = number == MAIN && !self.suits_worker(tests);
        let start = |stage: &mut Stage| self.start_and_freeze(number, stage);
        let mut copy = self.warm.lend((number, is_busy), &self.submission.placeholders, start, prepare)?;
        if let Some(copy) = &mut copy {
            requests.iter().for_each(|request| copy.send(request));
        }
        Ok(copy)
    }

    fn test_classes(&self) -> Result<Vec<String>> {
        let jar = files::open_zip(&self.path(TESTS.0))?;
        Ok(jar.file_names().filter_map(|file| Some(file.strip_suffix(".class")?.replace('/', "."))).collect())
    }

    fn start_and_freeze(&self, number: usize, stage: &mut Stage) -> Result<Result<FrozenProcess, String>> {
        let SuiteJvmSpec { mut jvm, subject_and_tests, classpath, .. } =
            self.jvm_spec(JavaModule::Runner, SubjectClasses::Fixed)?;
        jvm.classpath.extend(classpath);
        jvm.add_own_agent();
        if self.subject.frozen.buggy.is_some() {
            self.mount_plugin(JavaModule::Witness, &mut jvm)?;
        }
        self.mount_uncopied(&mut jvm, &self.path(LASTING), TOOL)?;
        let no_tests = self.path("no-tests.jar");
        files::pack(self.host.cache.scratch()?.path(), &no_tests, Links::Keep, |_| true)?;
        let staged = [
            (&*subject_and_tests[0], self.subject.container(self.host, SubjectClasses::Fixed)?),
            (TESTS.1, no_tests),
            (TOOL, self.path(LASTING)),
            (RESOURCES, self.path("resources")),
            (FRAMEWORKS, self.path("frameworks")),
        ];
        jvm.spec.put_on_stage(stage, &staged)?;

        let tests: HashSet<String> = self.test_classes()?.into_iter().collect();
        let changes_with_run = |class: &&String| {
            tests.contains(*class) || self.subject.classes.join(class.replace('.', "/") + ".class").exists()
        };
        let classes = self.loaded_classes.get().into_iter().flatten().filter(|class| !changes_with_run(class));
        let per_suite = if number == MAIN { MAIN_REHEARSALS } else { 1 };
        let rounds = (self.warm.expected_suites() * per_suite).div_ceil(2).min(MAX_REHEARSALS);
        let requests = [
            RunnerRequest::ShiftHashes { shift: number },
            self.copier_request(&mut jvm)?,
            RunnerRequest::PreloadClasses { classes: classes.cloned().collect() },
            RunnerRequest::Rehearse { rounds, jupiter: self.uses_jupiter, mockito: self.uses_mockito },
            RunnerRequest::ListClasses,
            RunnerRequest::CloseJars { paths: vec![subject_and_tests[0].clone(), TESTS.1.into()] },
            RunnerRequest::Freeze,
        ];
        let mut channel = jvm.start(|_| Ok(()))?;
        requests.iter().for_each(|request| channel.send(request));
        loop {
            match channel.receive(channel::STARTUP)? {
                Received::Message(CopierReply::Frozen(pid)) => return Ok(Ok(FrozenProcess { channel, pid })),
                Received::Message(CopierReply::Loaded(classes)) => match classes.iter().find(changes_with_run) {
                    Some(class) => return Ok(Err(format!("the frameworks use {class}"))),
                    None if classes.is_empty() => return Ok(Err("an agent has been attached".into())),
                    None => self.warm.note_seen(classes),
                },
                Received::Message(CopierReply::CannotFreeze(reason)) => return Ok(Err(reason)),
                _ => return Ok(Err(channel.failure("the JVM", None).to_string())),
            }
        }
    }
}
