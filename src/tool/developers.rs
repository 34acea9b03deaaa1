//! What `builtin: developers` enters for a subject: some of its project's own tests.
//!
//! The chosen test classes are the suite. Their helpers, resources and libraries are the tool's class path, so a test
//! class that only lends a helper to a chosen one earns nothing.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use subjects::{ProjectTests, Subject};

use crate::cache::InputFile;
use crate::java::class_names::{class_of_file, declares_class, fits, simple_name};
use crate::java::subject::PreparedSubject;
use crate::java::{CompilerJvm, SourceGraph};
use crate::util::encoding;
use crate::util::exit::BadInput;
use crate::util::files::{self, Links};

/// In a pattern, it stands for the simple name of the class under test.
const PLACEHOLDER: &str = "{class}";
/// Where Maven and Gradle have these, since tests read them there by relative paths.
const RESOURCES: &str = "src/test/resources";
const SOURCES: &str = "src/test/java";
/// Where `tools/developers.sh` finds the suite.
const SUITE: &str = "suite";

/// Each file by its path from the root of the packages.
pub type TestSources = BTreeMap<PathBuf, PathBuf>;

/// Reads each project once, however many subjects it has.
pub struct DeveloperTests<'a> {
    pub compiler: &'a CompilerJvm<'a>,
    /// By the tests, and the folder of the classes that they test.
    projects: RefCell<HashMap<(ProjectTests, PathBuf), Rc<PackedTests>>>,
}

struct PackedTests {
    graph: SourceGraph,
    /// The part of the tool's folder that all subjects of the project share.
    files: InputFile,
}

impl<'a> DeveloperTests<'a> {
    pub fn new(compiler: &'a CompilerJvm<'a>) -> Self {
        Self { compiler, projects: RefCell::default() }
    }

    /// All that a choice is made from.
    pub fn all(tests: &ProjectTests) -> Result<TestSources> {
        let mut sources = files::listing(&[&tests.sources])?;
        sources.retain(|file, _| declares_class(file));
        Ok(sources)
    }

    /// The test classes that fit any of the patterns. Without patterns, those that reach the class under test.
    pub fn choose(&self, tests: &ProjectTests, subject: &PreparedSubject, patterns: &[String]) -> Result<TestSources> {
        let (mut sources, class) = (Self::all(tests)?, &subject.frozen.class);
        if patterns.is_empty() {
            let graph = &self.pack(tests, subject)?.graph;
            let reaching = graph.reaching([graph.source_of(class).context("the class under test has no source")?]);
            sources.retain(|file, _| reaching(file));
        } else {
            let outermost = simple_name(class).split('$').next().unwrap_or_default();
            let patterns: Vec<String> = patterns.iter().map(|it| it.replace(PLACEHOLDER, outermost)).collect();
            sources.retain(|file, _| patterns.iter().any(|pattern| fits(pattern, &class_of_file(file))));
        }
        Ok(sources)
    }

    /// Keeps of `sources` those that are among the files `used`, or use one of them.
    pub fn keep_users(
        &self,
        tests: &ProjectTests,
        subject: &PreparedSubject,
        used: &[&Path],
        sources: &mut TestSources,
    ) -> Result<()> {
        let packed = self.pack(tests, subject)?;
        let reaching = packed.graph.reaching(used.iter().copied());
        sources.retain(|file, _| reaching(file));
        Ok(())
    }

    /// What to lay over the tool's folder, so that it enters `sources`.
    pub fn files(
        &self,
        subject: &Subject,
        prepared: &PreparedSubject,
        sources: &TestSources,
    ) -> Result<Vec<InputFile>> {
        let shared = subject.tests.as_ref().map(|tests| self.pack(tests, prepared)).transpose()?;
        let cache = &self.compiler.host.cache;
        let own = cache.scratch()?;
        for (relative, file) in sources {
            let text = to_utf8(files::read(file)?, subject.encoding.as_deref().filter(|_| declares_class(relative)))?;
            files::write(&own.path().join(SUITE).join(SOURCES).join(relative), text)?;
        }
        let own = cache.add_folder("tests.zip", own.path(), Links::Keep, |_| true)?;
        Ok(shared.map(|packed| packed.files.clone()).into_iter().chain([own]).collect())
    }

    fn pack(&self, tests: &ProjectTests, subject: &PreparedSubject) -> Result<Rc<PackedTests>> {
        let key = (tests.clone(), subject.classes.clone());
        if let Some(packed) = self.projects.borrow().get(&key) {
            return Ok(Rc::clone(packed));
        }
        let cache = &self.compiler.host.cache;
        let compiled = cache.unpacked(&cache.add_folder("tests.jar", &tests.classes, Links::Follow, |_| true)?)?;
        let graph = SourceGraph::read(self.compiler, &subject.frozen.jdk, &[&compiled, &subject.classes])?;
        let folder = cache.scratch()?;
        lay_out(tests, &compiled, &subject.file_names(cache)?, folder.path())?;
        let files = cache.add_folder("project-tests.zip", folder.path(), Links::Keep, |_| true)?;
        Ok(Rc::clone(self.projects.borrow_mut().entry(key).or_insert(Rc::new(PackedTests { graph, files }))))
    }
}

/// `of_subject` names the files on the subject's class path.
fn lay_out(tests: &ProjectTests, compiled: &Path, of_subject: &HashSet<PathBuf>, root: &Path) -> Result<()> {
    let copy_all = |from: &Path, to: &Path| {
        files::listing(&[from])?.iter().try_for_each(|(name, file)| files::copy(file, &to.join(name)))
    };
    tests.workdir.iter().try_for_each(|workdir| copy_all(workdir, root))?;

    let is_class = |file: &Path| file.extension().is_some_and(|end| end == "class");
    for (name, file) in files::listing(&[compiled])?.iter().filter(|(name, _)| !is_class(name)) {
        files::copy(file, &root.join(RESOURCES).join(name))?;
        // Only a suite's own resources come before the subject's, as all of them do in the project's build.
        if of_subject.contains(name) {
            files::copy(file, &root.join(SUITE).join(RESOURCES).join(name))?;
        }
    }
    [RESOURCES, "target", "lib"].iter().try_for_each(|folder| fs::create_dir_all(root.join(folder)))?;
    files::remove(&root.join("target/test-classes"))?;
    symlink(Path::new("..").join(RESOURCES), root.join("target/test-classes"))?;

    // As a jar, since each JVM gets a copy of every other file in a tool's folder.
    let mut classpath = vec!["lib/test-classes.jar".to_owned(), RESOURCES.into()];
    files::pack(compiled, &root.join(&classpath[0]), Links::Keep, is_class)?;
    for (index, entry) in tests.classpath.iter().enumerate() {
        let place =
            format!("lib/{index}/{}", entry.file_name().unwrap_or_default().to_string_lossy().replace(':', "_"));
        if entry.is_dir() {
            fs::create_dir_all(root.join(&place))?;
            copy_all(entry, &root.join(&place))?;
        } else {
            files::copy(entry, &root.join(&place))?;
        }
        classpath.push(place);
    }
    files::write(&root.join("classpath"), classpath.join("\n") + "\n")
}

/// Every suite is compiled as UTF-8.
fn to_utf8(source: Vec<u8>, encoding: Option<&str>) -> Result<Vec<u8>> {
    let Some(label) = encoding.filter(|_| !source.is_ascii()) else { return Ok(source) };
    let unknown = || BadInput(format!("joust cannot read tests in the encoding {label}; save them as UTF-8"));
    Ok(encoding::decode(&source, label).ok_or_else(unknown)?.into_owned().into())
}
