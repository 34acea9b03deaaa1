//! The files of one assessment, and the sandboxes in which its tests run. Every phase launches them from here.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::console::StatusLine;
use crate::files;
use crate::java::channel::Channel;
use crate::java::{self, Module};
use crate::jvm::{Jvm, Kind};
use crate::site::Site;
use crate::subject::{Classes, Prepared};

use super::TooLong;
use super::compile::Styles;
use super::outcome::Test;

/// Packages of the JDK whose objects the worker and the loop prover look into, to see whether state has changed.
const OPENED: [&str; 6] =
    ["java.lang", "java.io", "java.text", "java.util", "java.util.concurrent", "java.util.concurrent.atomic"];

/// A quarter of a short JVM's time would go to compiling. What a JVM compiles before it is copied, though, serves many.
const COMPILE_LESS: [&str; 3] =
    ["-XX:Tier3InvocationThreshold=1500", "-XX:Tier3MinInvocationThreshold=700", "-XX:Tier3CompileThreshold=10000"];

/// One of a tool's class path entries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// In the tool's folder.
    Tool(String),
    /// Under `/usr`, which every sandbox sees, or in one of the tool's mounts.
    System(String),
}

/// What a tool handed in.
#[derive(Clone)]
pub struct Submission<'a> {
    /// Names the tests' user and home folder.
    pub tool: &'a str,
    pub suite: PathBuf,
    /// Trees that, laid over one another, make the tool's folder as it was left.
    pub layers: Vec<PathBuf>,
    /// What the tool removed from its folder.
    pub deleted: &'a [String],
    pub classpath: &'a [Entry],
    /// On the host, and inside.
    pub mounts: Vec<(PathBuf, String)>,
}

/// How the buggy version differs from the fixed one.
#[derive(Default, Deserialize)]
pub struct Change {
    /// Internal names.
    classes: Vec<String>,
    /// The members that it lacks.
    missing: Vec<String>,
    /// Whether a resource or a library differs too.
    #[serde(rename = "other_files")]
    pub reaches_beyond_classes: bool,
}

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

pub struct Stage<'a> {
    pub site: &'a Site,
    pub subject: &'a Prepared,
    submission: &'a Submission<'a>,
    /// Holds `suite/`, `tool/`, `compiled/tests.jar` and `stubs/`.
    pub folder: TempDir,
    pub styles: Styles,
    /// Whether the suite names JUnit 5.
    pub jupiter: bool,
    mockito: bool,
    pub change: Change,
    pub status: StatusLine,
    /// The fixed version, with the mutant that was placed last.
    mutated: OnceCell<TempDir>,
    began: Instant,
}

impl<'a> Stage<'a> {
    pub fn new(
        site: &'a Site,
        folder: TempDir,
        subject: &'a Prepared,
        submission: &'a Submission,
        status: StatusLine,
    ) -> Result<Self> {
        let tool = folder.path().join("tool");
        files::copy_tree(&submission.suite, &folder.path().join("suite"))?;
        fs::create_dir(&tool)?;
        let deleted: HashSet<&Path> = submission.deleted.iter().map(Path::new).collect();
        for layer in &submission.layers {
            files::overlay(layer, &tool, |source, target, relative| {
                if deleted.contains(relative) { Ok(()) } else { fs::copy(source, target).map(drop) }
            })?;
        }
        // Tests may read data files that lie among them. Made through `overlay`, `temp` cannot be a link.
        let data = site.cache.scratch()?;
        fs::create_dir_all(data.path().join("temp/data"))?;
        let (mut jupiter, mut mockito) = (false, false);
        files::overlay(&submission.suite, &data.path().join("temp/testcases"), |source, target, _| {
            if source.extension().is_some_and(|end| end == "java") {
                let text = fs::read(source)?;
                jupiter |= memchr::memmem::find(&text, b"org.junit.jupiter").is_some();
                mockito |= memchr::memmem::find(&text, b"org.mockito").is_some();
                Ok(())
            } else {
                fs::copy(source, target).map(drop)
            }
        })?;
        files::copy_tree(data.path(), &tool)?;
        files::open_up(folder.path())?;
        Ok(Self {
            site,
            subject,
            submission,
            folder,
            styles: Styles::new(),
            jupiter,
            mockito,
            change: Change::default(),
            status,
            mutated: OnceCell::new(),
            began: Instant::now(),
        })
    }

    /// The tool's class path, given where its folder is seen, and where a folder of the host is if not at its mount.
    pub fn tool_classpath(&self, tool: &str, view: Option<&dyn Fn(&Path) -> String>) -> Vec<String> {
        let path = |entry: &Entry| match entry {
            Entry::Tool(relative) => format!("{tool}/{relative}"),
            Entry::System(absolute) => {
                let mounted = self
                    .submission
                    .mounts
                    .iter()
                    .find_map(|(host, at)| Some((host, Path::new(absolute).strip_prefix(at).ok()?)));
                mounted.zip(view).map_or(absolute.clone(), |((host, rest), view)| {
                    view(&host.iter().chain(rest).collect::<PathBuf>())
                })
            }
        };
        self.submission.classpath.iter().map(path).collect()
    }

    pub fn check_time(&self) -> Result<()> {
        let limit = self.site.limits().assessment;
        if self.began.elapsed() > limit.duration() { Err(TooLong(limit).into()) } else { Ok(()) }
    }

    /// For messages.
    pub fn label(&self) -> String {
        format!("{}'s suite for {}", self.submission.tool, self.subject.frozen.id)
    }

    pub fn test_limit(&self) -> Duration {
        self.site.limits().test.duration()
    }

    /// A test that ends within this in the worker or a copy would end in time in a new JVM, which is colder.
    pub fn instrumented_limit(&self) -> Duration {
        self.test_limit() * 3 / 4
    }

    /// Whether all these tests run without JUnit's runner.
    pub fn is_plain(&self, tests: &[Test]) -> bool {
        by_class(tests).all(|class| self.styles.get(&class[0].class).is_some_and(|style| style.starts_with("by_")))
    }

    /// A folder with the fixed version and one mutant. It has that mutant until the next is placed.
    pub fn place_mutant(&self, number: usize) -> Result<&Path> {
        let classes = &self.subject.classes;
        let folder = match self.mutated.get() {
            Some(folder) => folder.path(),
            None => {
                let folder = self.site.cache.scratch()?;
                files::link_tree(classes, folder.path())?;
                files::open_up(folder.path())?;
                self.mutated.get_or_init(|| folder).path()
            }
        };
        let (mutated, bytes) = self.subject.mutants.class_file(number)?;
        for file in self.subject.types.iter().map(|name| format!("{name}.class")) {
            // It may be a link to the cache's own file.
            fs::remove_file(folder.join(&file))?;
            files::write(
                &folder.join(&file),
                if file == mutated { bytes.clone() } else { files::read(&classes.join(&file))? },
            )?;
            files::open_up(&folder.join(&file))?;
        }
        Ok(folder)
    }

    /// A folder with the buggy version and stand-ins for the members that it lacks, if it lacks any.
    pub fn stubbed(&self) -> Result<Option<TempDir>> {
        let stubs = self.folder.path().join("stubs");
        if stubs.read_dir()?.next().is_none() {
            return Ok(None);
        }
        let folder = self.site.cache.scratch()?;
        files::link_tree(&self.subject.folder(self.site, Classes::Buggy)?, folder.path())?;
        files::copy_tree(&stubs, folder.path())?;
        files::open_up(folder.path())?;
        Ok(Some(folder))
    }

    /// Starts a runner, and tells it of the tests and of all in `launch`. It then waits for `run`.
    pub fn runner(&self, launch: Launch, tests: &[Test]) -> Result<Channel> {
        let Parts { mut jvm, own, tool_classpath, tool } = self.begin(Module::Runner, launch.classes)?;
        jvm.classpath.extend(own.iter().cloned().chain(tool_classpath));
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
        let Parts { mut jvm, own, tool_classpath, tool } = self.begin(Module::Worker, Classes::Schema)?;
        // The worker compiles much that it runs only a few times.
        jvm.options.push("-XX:-Inline".into());
        // Reflection would generate a class for each test that is called often, or on later JDKs, at all.
        jvm.options.push(format!("-Dsun.reflect.inflationThreshold={}", i32::MAX));
        jvm.options.push("-Djdk.reflect.useNativeAccessorOnly=true".into());
        self.open_jdk(&mut jvm);
        let mut channel = self.launch(jvm, &tool, tests)?;
        channel.send(self.probes_command());
        channel.send([
            "baseline",
            &self.instrumented_limit().as_millis().to_string(),
            &[own, tool_classpath].concat().join(":"),
        ]);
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
        let kind = Kind { jdk: &self.subject.frozen.jdk, module, jupiter: self.jupiter };
        // The order is what keeps the tool from replacing a class of the subject's.
        let (mut jvm, mut own) = self.subject.jvm(self.site, kind, classes, self.submission.tool)?;
        own.push(jvm.layout.show(&self.folder.path().join("compiled/tests.jar"), "/joust/tests.jar"));
        let tool = jvm.layout.show(&self.folder.path().join("tool"), "/joust/tool");
        self.submission.mounts.iter().for_each(|(host, inner)| drop(jvm.layout.show(host, inner)));
        Ok(Parts { jvm, own, tool_classpath: self.tool_classpath(&tool, None), tool })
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
    tool_classpath: Vec<String>,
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

/// The tests of each class. Tests are always kept sorted.
pub fn by_class(tests: &[Test]) -> impl Iterator<Item = &[Test]> {
    tests.chunk_by(|a, b| a.class == b.class)
}
