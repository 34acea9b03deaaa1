//! The JVMs in which a suite runs. Every phase launches them from here, so that all runs are alike.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::Result;

use super::workspace::SuiteWorkspace;
use crate::assess::{Test, tests_by_class};
use crate::language::java::jvm::{JvmKind, JvmSpec};
use crate::language::java::modules::{self, JavaModule};
use crate::language::java::subject::SubjectClasses;
use crate::language::java::wire::compiler::VersionChange;
use crate::language::java::wire::runner::{PlannedClass, ProbeCounts, RunnerRequest};
use crate::language::java::wire::worker::WorkerRequest;
use crate::sandbox::channel::Channel;
use crate::util::files;
use crate::util::units::millis;

/// The compiled suite in the workspace, and in a sandbox.
pub const TESTS: (&str, &str) = ("compiled/tests.jar", "/joust/tests.jar");
pub const TOOL: &str = "/joust/tool";
pub const RESOURCES: &str = "/joust/resources";
pub const FRAMEWORKS: &str = "/joust/frameworks";

/// With the usual thresholds, a short JVM spends a quarter of its time compiling. A JVM that is copied keeps the usual
/// ones, because what it compiles serves all its copies.
const COMPILE_LESS: [&str; 3] =
    ["-XX:Tier3InvocationThreshold=1500", "-XX:Tier3MinInvocationThreshold=700", "-XX:Tier3CompileThreshold=10000"];

/// What watches a run from within.
#[derive(Clone, Copy)]
pub enum RunnerPlugin {
    /// Reports the use of a changed class, and each meeting with a missing member.
    Witness,
    /// Switches a mutant on, and tries to prove that a test then never ends.
    LoopProver { mutant: usize, test: usize },
}

/// All that may differ between the runs of one assessment.
#[derive(Clone, Copy)]
pub struct RunnerSetup<'a> {
    pub classes: SubjectClasses<'a>,
    /// Runs with different shifts have different identity hash codes.
    pub hash_shift: usize,
    /// Whether each test's coverage is reported by itself.
    pub coverage_by_test: bool,
    /// Whether the JVM is made ready to be frozen and copied.
    pub copyable: bool,
    /// Whether it can be asked afterwards which classes it has loaded.
    pub lists_classes: bool,
    pub plugin: Option<RunnerPlugin>,
}

impl<'a> RunnerSetup<'a> {
    pub fn of(classes: SubjectClasses<'a>) -> Self {
        Self { classes, hash_shift: 0, coverage_by_test: false, copyable: false, lists_classes: false, plugin: None }
    }
}

impl<'a> SuiteWorkspace<'a> {
    /// Starts a runner, and tells it the plan and the setup. It then waits for [`RunnerRequest::Run`].
    pub fn start_runner(&self, setup: RunnerSetup, tests: &[Test]) -> Result<Channel> {
        let SuiteJvmSpec { mut jvm, subject_and_tests, classpath, tool_folder } =
            self.jvm_spec(JavaModule::Runner, setup.classes)?;
        jvm.classpath.extend(classpath);
        if !setup.copyable {
            // First, so that the subject's own arguments overrule them.
            jvm.options.splice(..0, COMPILE_LESS.map(str::to_owned));
        }
        if self.uses_mockito || setup.copyable || setup.lists_classes || setup.plugin.is_some() {
            jvm.add_own_agent();
        }
        let mut requests = vec![RunnerRequest::ShiftHashes { shift: setup.hash_shift }];
        requests.extend(self.run_requests(setup, tests));
        if setup.copyable {
            requests.push(self.copier_request(&mut jvm)?);
            requests.extend(self.uses_mockito.then_some(RunnerRequest::Rehearse {
                rounds: 1,
                jupiter: false,
                mockito: true,
            }));
        }
        match setup.plugin {
            Some(RunnerPlugin::Witness) => {
                requests.push(self.witness_request(self.mount_plugin(JavaModule::Witness, &mut jvm)?)?)
            }
            Some(RunnerPlugin::LoopProver { mutant, test }) => {
                let jars = self.mount_plugin(JavaModule::Worker, &mut jvm)?;
                requests.push(RunnerRequest::InstallLoopProver { jars, test, classpath: subject_and_tests });
                requests.push(self.activate_request(mutant));
            }
            None => {}
        }
        let mut channel = self.start(jvm, &tool_folder)?;
        requests.iter().for_each(|request| channel.send(request));
        Ok(channel)
    }

    /// What a new JVM and a warm one are told alike.
    pub fn run_requests(&self, setup: RunnerSetup, tests: &[Test]) -> Vec<RunnerRequest> {
        let mut requests: Vec<RunnerRequest> = self.plan(tests).map(RunnerRequest::PlanClass).collect();
        match setup.classes {
            SubjectClasses::Coverage | SubjectClasses::Schema => {
                requests.push(RunnerRequest::AllocateProbes(self.probe_counts()))
            }
            // The placebo runs as a mutant does, so that a test which looks for joust's switches is code-bound.
            SubjectClasses::Mutant(_) | SubjectClasses::Placebo => requests.extend([
                RunnerRequest::AllocateProbes(self.probe_counts()),
                // The class file is the mutant already. This only has the runner watch for its report.
                RunnerRequest::ActivateMutant { mutant: 0, sites: vec![self.subject.mutants.own_site] },
            ]),
            SubjectClasses::Fixed
            | SubjectClasses::Buggy
            | SubjectClasses::BuggyPlacebo
            | SubjectClasses::Stubbed(_) => {}
        }
        requests.extend(setup.coverage_by_test.then_some(RunnerRequest::ReportCoverageByTest));
        requests.extend(setup.copyable.then_some(RunnerRequest::PauseAfterFailures));
        requests
    }

    pub fn copier_request(&self, jvm: &mut JvmSpec) -> Result<RunnerRequest> {
        let library = jvm.spec.mount_read_only(&modules::copier(&self.host.cache)?, "/joust/libcopier.so");
        Ok(RunnerRequest::LoadCopier { library })
    }

    pub fn witness_request(&self, jars: Vec<String>) -> Result<RunnerRequest> {
        let VersionChange { classes, missing, .. } = self.version_change()?;
        Ok(RunnerRequest::InstallWitness { jars, changed_classes: classes.clone(), missing_members: missing.clone() })
    }

    /// Starts a worker, and has it run the suite once without a mutant.
    pub fn start_worker(&self, tests: &[Test]) -> Result<Channel> {
        let SuiteJvmSpec { mut jvm, classpath, tool_folder, .. } =
            self.jvm_spec(JavaModule::Worker, SubjectClasses::Schema)?;
        // The worker compiles much that it runs only a few times.
        jvm.options.push("-XX:-Inline".into());
        // Reflection would generate a class for each test that is called often, or on later JDKs, at all.
        jvm.options.push(format!("-Dsun.reflect.inflationThreshold={}", i32::MAX));
        jvm.options.push("-Djdk.reflect.useNativeAccessorOnly=true".into());
        jvm.add_own_agent();
        let mut channel = self.start(jvm, &tool_folder)?;
        for class in self.plan(tests) {
            channel.send(&WorkerRequest::PlanClass(class));
        }
        channel.send(&WorkerRequest::AllocateProbes(self.probe_counts()));
        channel.send(&WorkerRequest::RunBaseline { test_limit_ms: millis(self.instrumented_limit()), classpath });
        Ok(channel)
    }

    pub fn plan(&self, tests: &[Test]) -> impl Iterator<Item = PlannedClass> {
        tests_by_class(tests).map(|class| PlannedClass {
            name: class[0].class.clone(),
            style: self.styles.get(&class[0].class).copied().unwrap_or_default(),
            tests: class.iter().map(|test| test.method.clone()).collect(),
        })
    }

    /// Switches on a mutant of the schema.
    pub fn activate_request(&self, mutant: usize) -> RunnerRequest {
        RunnerRequest::ActivateMutant { mutant, sites: self.subject.mutants.list[mutant].infections.clone() }
    }

    fn probe_counts(&self) -> ProbeCounts {
        ProbeCounts { sites: self.subject.mutants.sites, probes: self.subject.mutants.probe_counts.clone() }
    }

    /// Returns its class path.
    pub fn mount_plugin(&self, module: JavaModule, jvm: &mut JvmSpec) -> Result<Vec<String>> {
        Ok(module.build(&self.host.cache, &self.subject.frozen.jdk)?.mount(&mut jvm.spec))
    }

    pub fn jvm_spec(&self, module: JavaModule, classes: SubjectClasses) -> Result<SuiteJvmSpec<'a>> {
        self.check_time()?;
        let (jdk, without_junit) = (&self.subject.frozen.jdk, !self.has_usual_junit);
        let kind = JvmKind { jdk, module, jupiter: self.uses_jupiter, without_junit };
        let (mut jvm, mut subject_and_tests) = self.subject.jvm(self.host, kind, classes, self.submission.tool)?;
        let mut mount = |name: &str, target: &str| jvm.spec.mount_read_only(&self.path(name), target);
        let tests = if self.is_recompiled && classes.is_buggy() { "recompiled/tests.jar" } else { TESTS.0 };
        subject_and_tests.push(mount(tests, TESTS.1));
        let tool_folder = mount("tool", TOOL);
        // This order keeps the tool from replacing a class of the subject's.
        let mut classpath = Vec::new();
        if self.has_resources {
            classpath.push(mount("resources", RESOURCES));
        }
        classpath.push(subject_and_tests[0].clone());
        if without_junit {
            classpath.extend(self.frameworks(&mount("frameworks", FRAMEWORKS)));
        }
        classpath.extend(subject_and_tests[1..].iter().cloned().chain(self.tool_classpath(&tool_folder, None)));
        for (source, target) in &self.submission.mounts {
            jvm.spec.mount_read_only(source, target);
        }
        Ok(SuiteJvmSpec { jvm, subject_and_tests, classpath, tool_folder })
    }

    /// Its home is a copy of the tool's folder, which is mounted at `tool`.
    fn start(&self, mut jvm: JvmSpec, tool: &str) -> Result<Channel> {
        jvm.spec.placeholders = self.submission.placeholders.clone();
        self.mount_uncopied(&mut jvm, &self.path("tool"), tool)?;
        jvm.start(|home| self.fill_home(home, &self.path("tool"), tool))
    }

    /// A jar's manifest may add a folder that has a placeholder to the class path. `source` is mounted at `tool`.
    pub fn mount_uncopied(&self, jvm: &mut JvmSpec, source: &Path, tool: &str) -> Result<()> {
        for name in &self.submission.placeholders.names {
            let folder = self.submission.layers[0].join(name);
            if folder.is_dir() {
                fs::create_dir_all(source.join(name))?;
                jvm.spec.mount_read_only(&folder, &format!("{tool}/{}", name.display()));
            }
        }
        Ok(())
    }

    /// Code is most of a tool's bulk, and there can be a JVM for each mutant. So what `mounted` has of it is linked to
    /// `tool`, where the sandbox sees that folder.
    pub fn fill_home(&self, home: &Path, mounted: &Path, tool: &str) -> Result<()> {
        let place = |source: &Path, target: &Path, relative: &Path| {
            if relative.extension().is_some_and(|end| end == "jar" || end == "class") && mounted.join(relative).exists()
            {
                symlink(Path::new(tool).join(relative), target)
            } else {
                fs::copy(source, target).map(drop)
            }
        };
        files::overlay_part(&self.path("tool"), home, |path| !self.submission.placeholders.hide(path), place)
    }
}

/// A JVM that is about to start, and the paths in its sandbox.
pub struct SuiteJvmSpec<'a> {
    pub jvm: JvmSpec<'a>,
    /// The class path of the subject and the tests.
    pub subject_and_tests: Vec<String>,
    /// All that follows the JVM's own jars on the class path.
    pub classpath: Vec<String>,
    pub tool_folder: String,
}
