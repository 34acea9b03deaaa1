//! The files of one assessment: the suite, the tool's folder, the libraries and the versions of the subject.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::console::StatusLine;
use crate::files;
use crate::site::Site;
use crate::subject::{Prepared, TREE};

use super::TooLong;
use super::compile::Styles;
use super::frameworks::{self, Frameworks, Library};
use super::outcome::Test;
use super::resources::{self, Root};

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
    /// The true names of those entries that are kept under another.
    pub jar_names: &'a BTreeMap<String, String>,
    /// On the host, and inside.
    pub mounts: Vec<(PathBuf, String)>,
}

/// How the buggy version differs from the fixed one.
#[derive(Default, Deserialize)]
pub struct Change {
    /// Internal names.
    pub classes: Vec<String>,
    /// The members that it lacks.
    pub missing: Vec<String>,
    /// Whether a resource or a library differs too.
    #[serde(rename = "other_files")]
    pub reaches_beyond_classes: bool,
}

pub struct Stage<'a> {
    pub site: &'a Site,
    pub subject: &'a Prepared,
    pub(super) submission: &'a Submission<'a>,
    /// Holds `suite/`, `tool/`, `frameworks/`, `resources/`, `compiled/tests.jar` and `stubs/`.
    pub folder: TempDir,
    pub styles: Styles,
    /// Whether the suite names JUnit 5.
    pub jupiter: bool,
    pub(super) mockito: bool,
    /// The tool's, with each jar under its true name.
    classpath: Vec<Entry>,
    /// The jars of JUnit and Hamcrest, within `frameworks/`.
    frameworks: Vec<String>,
    /// Whether those are joust's own, and the subject has none of their packages.
    pub(super) has_usual_junit: bool,
    pub(super) has_resources: bool,
    /// About the suite and its libraries.
    pub warnings: Vec<String>,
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
        let classpath = restore_names(submission, &tool)?;
        let mut stage = Self {
            site,
            subject,
            submission,
            folder,
            styles: Styles::new(),
            jupiter,
            mockito,
            classpath,
            frameworks: Vec::new(),
            has_usual_junit: true,
            has_resources: false,
            warnings: Vec::new(),
            change: Change::default(),
            status,
            mutated: OnceCell::new(),
            began: Instant::now(),
        };
        stage.choose_frameworks()?;
        files::open_up(stage.folder.path())?;
        Ok(stage)
    }

    fn choose_frameworks(&mut self) -> Result<()> {
        let (cache, fixed, tool) = (&self.site.cache, &self.subject.frozen.fixed, self.folder.path().join("tool"));
        let on_host = self.tool_classpath(&tool.to_string_lossy(), Some(&|path| path.to_string_lossy().into_owned()));
        // A link in the tool's folder could lead to any file of the host's.
        let is_readable = |path: &&Path| !path.starts_with(&tool) || files::real(path).starts_with(files::real(&tool));
        let library = |path: &Path| Library::new(&path.file_name().unwrap_or_default().to_string_lossy(), path);
        let brought: Vec<Library> = on_host.iter().map(Path::new).filter(is_readable).map(library).collect();
        let of_subject: Vec<Library> =
            fixed.classpath.iter().map(|jar| Library::new(&jar.name, &cache.path(jar))).collect();

        let Frameworks { jars, are_pinned } = Frameworks::choose(cache, &brought, &of_subject, self.jupiter)?;
        self.has_usual_junit = are_pinned && !self.subject.overlaps_junit();
        for (index, jar) in jars.iter().enumerate() {
            let name = format!("{index}/{}", jar.name);
            files::write(&self.folder.path().join("frameworks").join(&name), files::read(&jar.path)?)?;
            self.frameworks.push(name);
        }
        if !brought.is_empty() {
            let own = Library::new("the subject", &cache.path(&fixed.classes));
            let all: Vec<&Library> = [&own].into_iter().chain(&jars).chain(&of_subject).chain(&brought).collect();
            self.warnings = frameworks::hidden_classes(&all, all.len() - brought.len());
        }
        Ok(())
    }

    /// Puts the suite's other files on its class path. `roots` are those that its sources show.
    pub fn lay_out_resources(&mut self, roots: &BTreeSet<Root>) -> Result<()> {
        let [suite, classpath, home] = ["suite", "resources", "tool"].map(|name| self.folder.path().join(name));
        self.has_resources = resources::lay_out(&suite, roots, &classpath, &home)?;
        [classpath, home].iter().filter(|_| self.has_resources).try_for_each(|folder| files::open_up(folder))
    }

    /// The jars of JUnit and Hamcrest, given where `frameworks/` is seen.
    pub fn frameworks(&self, folder: &str) -> impl Iterator<Item = String> {
        self.frameworks.iter().map(move |name| format!("{folder}/{name}"))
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
        self.classpath.iter().map(path).collect()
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

    /// Whether the worker can run these tests: they need no runner of JUnit's, and it has no other JUnit than joust's.
    pub fn suits_worker(&self, tests: &[Test]) -> bool {
        let is_plain = |class: &[Test]| self.styles.get(&class[0].class).is_some_and(|style| style.starts_with("by_"));
        self.has_usual_junit && by_class(tests).all(is_plain)
    }

    /// The fixed version with one mutant. It has that mutant until the next is placed.
    pub fn place_mutant(&self, number: usize) -> Result<PathBuf> {
        let classes = &self.subject.classes;
        let folder = match self.mutated.get() {
            Some(folder) => folder.path(),
            None => {
                let folder = self.site.cache.scratch()?;
                files::link_tree(classes, &folder.path().join(TREE))?;
                files::open_up(folder.path())?;
                self.mutated.get_or_init(|| folder).path()
            }
        };
        let (mutated, bytes) = self.subject.mutants.class_file(number)?;
        for file in self.subject.types.iter().map(|name| format!("{name}.class")) {
            let target = folder.join(TREE).join(&file);
            // It may be a link to the cache's own file.
            fs::remove_file(&target)?;
            files::write(&target, if file == mutated { bytes.clone() } else { files::read(&classes.join(&file))? })?;
            files::open_up(&target)?;
        }
        self.subject.contain(folder)
    }

    /// The buggy version with stand-ins for the members that it lacks, if it lacks any.
    pub fn stubbed(&self) -> Result<Option<PathBuf>> {
        let [stubs, folder] = ["stubs", "stubbed"].map(|name| self.folder.path().join(name));
        if stubs.read_dir()?.next().is_none() {
            return Ok(None);
        }
        for tree in [&self.subject.classes].into_iter().chain(&self.subject.buggy_changes) {
            files::link_tree(tree, &folder.join(TREE))?;
        }
        files::copy_tree(&stubs, &folder.join(TREE))?;
        files::open_up(&folder)?;
        self.subject.contain(&folder).map(Some)
    }
}

/// Gives the jars that are kept under other names their true ones, which some look themselves up by.
fn restore_names(submission: &Submission, tool: &Path) -> Result<Vec<Entry>> {
    let restore = |(index, entry): (usize, &Entry)| {
        let Entry::Tool(kept) = entry else { return Ok(entry.clone()) };
        let name = submission
            .jar_names
            .get(kept)
            .filter(|name| !name.contains(['/', ':']) && !name.contains(char::is_control));
        let Some(name) = name.filter(|_| tool.join(kept).symlink_metadata().is_ok_and(|file| file.is_file())) else {
            return Ok(entry.clone());
        };
        let folder = format!(".named-{index}");
        files::remove(&tool.join(&folder))?;
        fs::create_dir(tool.join(&folder))?;
        fs::copy(tool.join(kept), tool.join(&folder).join(name))?;
        Ok(Entry::Tool(format!("{folder}/{name}")))
    };
    submission.classpath.iter().enumerate().map(restore).collect()
}

/// The tests of each class. Tests are always kept sorted.
pub fn by_class(tests: &[Test]) -> impl Iterator<Item = &[Test]> {
    tests.chunk_by(|a, b| a.class == b.class)
}
