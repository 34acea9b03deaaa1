//! The files of one assessment, and the sandboxes in which its tests run. Every phase launches them from here.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::files;
use crate::java::Module;
use crate::java::channel::Channel;
use crate::jvm::Jvm;
use crate::site::Site;
use crate::subject::{Overlay, Prepared};

use super::TooLong;
use super::compile::Styles;
use super::outcome::Test;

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

pub struct Stage<'a> {
    pub site: &'a Site,
    pub subject: &'a Prepared,
    submission: &'a Submission<'a>,
    /// Holds `suite/`, `tool/` and `compiled/tests.jar`.
    pub folder: TempDir,
    pub styles: Styles,
    /// Whether the suite names JUnit 5.
    pub jupiter: bool,
    began: Instant,
}

impl<'a> Stage<'a> {
    pub fn new(site: &'a Site, folder: TempDir, subject: &'a Prepared, submission: &'a Submission) -> Result<Self> {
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
        let mut jupiter = false;
        files::overlay(&submission.suite, &data.path().join("temp/testcases"), |source, target, _| {
            if source.extension().is_some_and(|end| end == "java") {
                jupiter = jupiter || memchr::memmem::find(&fs::read(source)?, b"org.junit.jupiter").is_some();
                Ok(())
            } else {
                fs::copy(source, target).map(drop)
            }
        })?;
        files::copy_tree(data.path(), &tool)?;
        files::open_up(folder.path())?;
        Ok(Self { site, subject, submission, folder, styles: Styles::new(), jupiter, began: Instant::now() })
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

    /// Starts a runner, and tells it of the tests.
    pub fn runner(&self, overlay: Overlay, tests: &[Test]) -> Result<Channel> {
        let (mut jvm, classpath, tool) = self.begin(Module::Runner, overlay)?;
        jvm.classpath.extend(classpath);
        self.launch(jvm, &tool, tests)
    }

    /// Starts a worker, and returns it with the class path from which it is to load the tests.
    pub fn worker(&self, options: Vec<String>, tests: &[Test]) -> Result<(Channel, String)> {
        let (mut jvm, classpath, tool) = self.begin(Module::Worker, Overlay::Switched)?;
        jvm.options.extend(options);
        Ok((self.launch(jvm, &tool, tests)?, classpath.join(":")))
    }

    /// Also returns the class path of the subject, the tests and the tool, and where the tool's folder is seen.
    fn begin(&self, module: Module, overlay: Overlay) -> Result<(Jvm<'a>, Vec<String>, String)> {
        self.check_time()?;
        // The order is what keeps the tool from replacing a class of the subject's.
        let (mut jvm, mut classpath) = self.subject.jvm(self.site, module, overlay, self.submission.tool)?;
        classpath.push(jvm.layout.show(&self.folder.path().join("compiled/tests.jar"), "/joust/tests.jar"));
        let tool = jvm.layout.show(&self.folder.path().join("tool"), "/joust/tool");
        classpath.extend(self.tool_classpath(&tool, None));
        self.submission.mounts.iter().for_each(|(host, inner)| drop(jvm.layout.show(host, inner)));
        if self.jupiter {
            jvm.classpath
                .extend(Module::Jupiter.build(&self.site.cache, &self.subject.frozen.jdk)?.show(&mut jvm.layout));
        }
        Ok((jvm, classpath, tool))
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
        for class in by_class(tests) {
            let (name, methods) = (&class[0].class, class.iter().map(|test| test.method.as_str()));
            channel.send(
                ["class", name, self.styles.get(name).map_or("junit", String::as_str)].into_iter().chain(methods),
            );
        }
        Ok(channel)
    }
}

/// The tests of each class. Tests are always kept sorted.
pub fn by_class(tests: &[Test]) -> impl Iterator<Item = &[Test]> {
    tests.chunk_by(|a, b| a.class == b.class)
}
