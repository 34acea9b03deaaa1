//! The JVMs in which a suite runs. Every phase launches them from here, so that all runs are alike.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use anyhow::Result;

use super::outcome::Test;
use super::stage::{Change, Stage, by_class};
use crate::files;
use crate::java::channel::Channel;
use crate::java::{self, Module};
use crate::jvm::{Jvm, Kind};
use crate::subject::Classes;

/// Packages of the JDK whose objects the worker and the loop prover look into, to see whether state has changed.
const OPENED: [&str; 6] =
    ["java.lang", "java.io", "java.text", "java.util", "java.util.concurrent", "java.util.concurrent.atomic"];

/// A quarter of a short JVM's time would go to compiling. What a JVM compiles before it is copied, though, serves many.
const COMPILE_LESS: [&str; 3] =
    ["-XX:Tier3InvocationThreshold=1500", "-XX:Tier3MinInvocationThreshold=700", "-XX:Tier3CompileThreshold=10000"];

/// What watches a run from within.
#[derive(Clone, Copy)]
pub enum Plugin {
    /// Reports the use of a changed class, and each meeting with a missing member.
    Witness,
    /// Switches a mutant on, and tries to prove that a test then never ends.
    LoopProver { mutant: usize, test: usize },
}

/// All that may differ between the runs of one assessment.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub classes: Classes<'a>,
    /// Runs with different shifts have different identity hash codes.
    pub hash_shift: usize,
    /// Whether each test's coverage is reported by itself.
    pub apart: bool,
    /// Whether the JVM is made ready to be frozen and copied.
    pub copyable: bool,
    pub plugin: Option<Plugin>,
}

impl<'a> Launch<'a> {
    pub fn of(classes: Classes<'a>) -> Self {
        Self { classes, hash_shift: 0, apart: false, copyable: false, plugin: None }
    }
}

impl<'a> Stage<'a> {
    /// Starts a runner, and tells it of the tests and of all in `launch`. It then waits for `run`.
    pub fn runner(&self, launch: Launch, tests: &[Test]) -> Result<Channel> {
        let Parts { mut jvm, own, whole, tool } = self.begin(Module::Runner, launch.classes)?;
        jvm.classpath.extend(whole);
        if !launch.copyable {
            // First, so that the subject's own arguments overrule them.
            jvm.options.splice(..0, COMPILE_LESS.map(str::to_owned));
        }
        if self.mockito || launch.copyable || launch.plugin.is_some() {
            jvm.options.push(format!("-javaagent:{}", jvm.classpath[0]));
        }
        let mut commands = vec![words(["shift_hashes", &launch.hash_shift.to_string()])];
        match launch.classes {
            Classes::Coverage | Classes::Schema => commands.push(self.probes_command()),
            // The class file is the mutant already. This has the runner watch for its report.
            Classes::Mutant(_) => {
                commands.extend([self.probes_command(), activate(0, &[self.subject.mutants.own_site])])
            }
            Classes::Fixed | Classes::Buggy | Classes::Stubbed(_) => {}
        }
        commands.extend(launch.apart.then(|| words(["apart"])));
        if launch.copyable {
            let library = jvm.layout.show(&java::copier(&self.site.cache)?, "/joust/libcopier.so");
            commands.extend([words(["copier", &library]), words(["pause"])]);
            commands.extend(self.mockito.then(|| words(["warm_up"])));
        }
        match launch.plugin {
            Some(Plugin::Witness) => {
                let (Change { classes, missing, .. }, jars) = (&self.change, self.plugin(Module::Witness, &mut jvm)?);
                commands.push(words([
                    "plugin",
                    "joust.witness.Witness",
                    &jars,
                    &classes.join(" "),
                    &missing.join(" "),
                ]));
            }
            Some(Plugin::LoopProver { mutant, test }) => {
                let jars = self.plugin(Module::Worker, &mut jvm)?;
                self.open_jdk(&mut jvm);
                commands.push(words(["plugin", "joust.worker.LoopProver", &jars, &test.to_string(), &own.join(":")]));
                commands.push(activate(mutant, &self.subject.mutants.list[mutant].infections));
            }
            None => {}
        }
        let mut channel = self.launch(jvm, &tool, tests)?;
        commands.into_iter().for_each(|command| channel.send(command));
        Ok(channel)
    }

    /// Starts a worker, which runs the suite once without a mutant.
    pub fn worker(&self, tests: &[Test]) -> Result<Channel> {
        let Parts { mut jvm, whole, tool, .. } = self.begin(Module::Worker, Classes::Schema)?;
        // The worker compiles much that it runs only a few times.
        jvm.options.push("-XX:-Inline".into());
        // Reflection would generate a class for each test that is called often, or on later JDKs, at all.
        jvm.options.push(format!("-Dsun.reflect.inflationThreshold={}", i32::MAX));
        jvm.options.push("-Djdk.reflect.useNativeAccessorOnly=true".into());
        self.open_jdk(&mut jvm);
        let mut channel = self.launch(jvm, &tool, tests)?;
        channel.send(self.probes_command());
        channel.send(["baseline", &self.instrumented_limit().as_millis().to_string(), &whole.join(":")]);
        Ok(channel)
    }

    fn probes_command(&self) -> Vec<String> {
        let mutants = &self.subject.mutants;
        ["probes".to_owned(), mutants.sites.to_string()]
            .into_iter()
            .chain(mutants.probe_counts.iter().map(usize::to_string))
            .collect()
    }

    /// Returns its class path.
    fn plugin(&self, module: Module, jvm: &mut Jvm) -> Result<String> {
        Ok(module.build(&self.site.cache, &self.subject.frozen.jdk)?.show(&mut jvm.layout).join(":"))
    }

    fn open_jdk(&self, jvm: &mut Jvm) {
        if self.subject.frozen.jdk.release > 8 {
            jvm.options.extend(OPENED.map(|package| format!("--add-opens=java.base/{package}=ALL-UNNAMED")));
        }
    }

    fn begin(&self, module: Module, classes: Classes) -> Result<Parts<'a>> {
        self.check_time()?;
        let (jdk, without_junit) = (&self.subject.frozen.jdk, !self.has_usual_junit);
        let kind = Kind { jdk, module, jupiter: self.jupiter, without_junit };
        let (mut jvm, mut own) = self.subject.jvm(self.site, kind, classes, self.submission.tool)?;
        let mut show = |name: &str, place: &str| jvm.layout.show(&self.folder.path().join(name), place);
        own.push(show("compiled/tests.jar", "/joust/tests.jar"));
        let tool = show("tool", "/joust/tool");
        // The order is what keeps the tool from replacing a class of the subject's.
        let mut whole: Vec<String> =
            self.has_resources.then(|| show("resources", "/joust/resources")).into_iter().collect();
        whole.push(own[0].clone());
        if without_junit {
            whole.extend(self.frameworks(&show("frameworks", "/joust/frameworks")));
        }
        whole.extend(own[1..].iter().cloned().chain(self.tool_classpath(&tool, None)));
        self.submission.mounts.iter().for_each(|(host, inner)| drop(jvm.layout.show(host, inner)));
        Ok(Parts { jvm, own, whole, tool })
    }

    fn launch(&self, jvm: Jvm, tool: &str, tests: &[Test]) -> Result<Channel> {
        // Jars are most of a tool's bulk, and there can be a JVM for each mutant: they are linked, not copied.
        let place = |source: &Path, target: &Path, relative: &Path| {
            if relative.extension().is_some_and(|end| end == "jar") {
                symlink(Path::new(tool).join(relative), target)
            } else {
                fs::copy(source, target).map(drop)
            }
        };
        let mut channel = jvm.start(|home| files::overlay(&self.folder.path().join("tool"), home, place))?;
        self.plan(&mut channel, tests);
        Ok(channel)
    }

    /// Tells a JVM which tests it is to run.
    pub fn plan(&self, jvm: &mut Channel, tests: &[Test]) {
        for class in by_class(tests) {
            let (name, methods) = (&class[0].class, class.iter().map(|test| test.method.as_str()));
            jvm.send(["class", name, self.styles.get(name).map_or("junit", String::as_str)].into_iter().chain(methods));
        }
    }
}

/// A JVM that is about to start, and the paths in its sandbox.
struct Parts<'a> {
    jvm: Jvm<'a>,
    /// The class path of the subject and the tests.
    own: Vec<String>,
    /// All that follows the JVM's own jars on the class path.
    whole: Vec<String>,
    /// The tool's folder.
    tool: String,
}

fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(str::to_owned).into()
}

/// The runner's command to switch a mutant on, and to report when one of these sites is reached.
pub fn activate(mutant: usize, sites: &[usize]) -> Vec<String> {
    ["activate".to_owned()].into_iter().chain([&mutant].into_iter().chain(sites).map(usize::to_string)).collect()
}
