//! What `builtin: developers` enters for a subject: some of its project's own tests.
//!
//! The chosen test classes are the suite. Their helpers, resources and libraries are the tool's class path, so a test
//! class that only lends a helper to a chosen one earns nothing.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use subjects::{ProjectTests, Subject};

use super::helpers::SUITE;
use super::source_graph::SourceGraph;
use super::suite::BuildSettings;
use super::{JavaLane, declares_class};
use crate::cache::InputFile;
use crate::language::TestSources;
use crate::language::java::is_class;
use crate::language::java::subject::PreparedClass;
use crate::util::encoding;
use crate::util::files::{self, Links};

/// Where Maven and Gradle have these, since tests read them there by relative paths.
const RESOURCES: &str = "src/test/resources";
const SOURCES: &str = "src/test/java";
/// Where Maven puts the compiled tests, and Gradle. Tests start other JVMs with these as their class path.
const COMPILED: &str = "target/test-classes";
const COMPILED_BY_GRADLE: [&str; 2] = ["build/classes/java/test", "build/resources/test"];

/// Each project is read once, however many subjects it has. The key is its tests, and the classes that they test.
pub type PackedProjects = RefCell<HashMap<(ProjectTests, PathBuf), Rc<PackedTests>>>;

pub struct PackedTests {
    graph: SourceGraph,
    /// The part of the tool's folder that all subjects of the project share.
    files: InputFile,
}

pub struct DeveloperTests<'a> {
    pub lane: &'a JavaLane<'a>,
    pub subject: &'a Subject,
    pub class: &'a PreparedClass,
}

impl DeveloperTests<'_> {
    fn tests(&self) -> Option<&ProjectTests> {
        self.subject.java()?.tests.as_ref()
    }

    pub fn all(&self) -> Result<TestSources> {
        let mut sources = files::listing(self.tests().map(|tests| &tests.sources).as_slice())?;
        sources.retain(|file, _| declares_class(file));
        Ok(sources)
    }

    pub fn reaching(&self, changed: Option<&[PathBuf]>) -> Result<TestSources> {
        let Some(tests) = self.tests() else { return Ok(TestSources::new()) };
        let (mut sources, graph) = (self.all()?, &self.pack(tests)?.graph);
        let own = graph.source_of(self.class.class()).context("the class under test has no source")?;
        let reaches_class = graph.reaching([own]);
        let reaches_change = changed.map(|changed| graph.reaching(changed.iter().map(PathBuf::as_path)));
        sources.retain(|file, _| reaches_class(file) && reaches_change.as_ref().is_none_or(|reaches| reaches(file)));
        Ok(sources)
    }

    /// What to lay over the tool's folder, so that it enters `sources`.
    pub fn files(&self, sources: &TestSources) -> Result<Vec<InputFile>> {
        let shared = self.tests().map(|tests| self.pack(tests)).transpose()?;
        let cache = &self.lane.compiler.host.cache;
        let own = cache.scratch()?;
        self.write_in_utf8(sources, &own.path().join(SUITE).join(SOURCES))?;
        if let Some(tests) = self.tests() {
            // A trigger may be a changed copy of a test.
            let is_own = |(name, file): (&PathBuf, &PathBuf)| {
                files::read(&tests.sources.join(name)).ok() == files::read(file).ok()
            };
            let settings = BuildSettings { is_built: sources.iter().all(is_own), selection: tests.selection.clone() };
            files::write_json(&own.path().join(BuildSettings::FILE), &settings)?;
        }
        let own = cache.add_folder("tests.zip", own.path(), Links::Keep, |_| true)?;
        Ok(shared.map(|packed| packed.files.clone()).into_iter().chain([own]).collect())
    }

    /// All of them, as one archive.
    pub fn sources(&self) -> Result<InputFile> {
        let cache = &self.lane.compiler.host.cache;
        let folder = cache.scratch()?;
        self.write_in_utf8(&self.all()?, folder.path())?;
        cache.add_folder("test-sources.zip", folder.path(), Links::Keep, |_| true)
    }

    fn write_in_utf8(&self, sources: &TestSources, root: &Path) -> Result<()> {
        let encoding = self.subject.java().and_then(|it| it.encoding.as_deref());
        for (relative, file) in sources {
            let text = to_utf8(files::read(file)?, encoding.filter(|_| declares_class(relative)))
                .map_err(|problem| self.subject.error("encoding", problem))?;
            files::write(&root.join(relative), text)?;
        }
        Ok(())
    }

    fn pack(&self, tests: &ProjectTests) -> Result<Rc<PackedTests>> {
        let (JavaLane { compiler, project_tests }, class) = (self.lane, self.class);
        let (key, cache) = ((tests.clone(), class.classes.clone()), &compiler.host.cache);
        if let Some(packed) = project_tests.borrow().get(&key) {
            return Ok(Rc::clone(packed));
        }
        let compiled = cache.unpacked(&cache.add_folder("tests.jar", &tests.classes, Links::Follow, |_| true)?)?;
        let graph = SourceGraph::read(compiler, &class.frozen.jdk, &[&compiled, &class.classes])?;
        let folder = cache.scratch()?;
        lay_out(tests, &compiled, &class.file_names(cache)?, folder.path())?;
        let files = cache.add_folder("project-tests.zip", folder.path(), Links::Keep, |_| true)?;
        Ok(Rc::clone(project_tests.borrow_mut().entry(key).or_insert(Rc::new(PackedTests { graph, files }))))
    }
}

/// `of_subject` names the files on the subject's class path.
fn lay_out(tests: &ProjectTests, compiled: &Path, of_subject: &HashSet<PathBuf>, root: &Path) -> Result<()> {
    let copy_all = |from: &Path, to: &Path| {
        files::listing(&[from])?.iter().try_for_each(|(name, file)| files::copy(file, &to.join(name)))
    };
    tests.workdir.iter().try_for_each(|workdir| copy_all(workdir, root))?;

    let link = |place: &Path, target: &Path| -> Result<()> {
        let (link, up) = (root.join(place), PathBuf::from_iter(place.iter().skip(1).map(|_| "..")));
        fs::create_dir_all(link.parent().unwrap_or(root))?;
        files::remove(&link)?;
        Ok(symlink(up.join(target), link)?)
    };
    for (name, file) in &files::listing(&[compiled])? {
        if is_class(name) {
            files::copy(file, &root.join(COMPILED).join(name))?;
            continue;
        }
        files::copy(file, &root.join(RESOURCES).join(name))?;
        link(&Path::new(COMPILED).join(name), &Path::new(RESOURCES).join(name))?;
        // Only a suite's own resources come before the subject's, as all of them do in the project's build.
        if of_subject.contains(name) {
            files::copy(file, &root.join(SUITE).join(RESOURCES).join(name))?;
        }
    }
    [RESOURCES, COMPILED, "lib"].iter().try_for_each(|folder| fs::create_dir_all(root.join(folder)))?;
    COMPILED_BY_GRADLE.iter().try_for_each(|place| link(place.as_ref(), COMPILED.as_ref()))?;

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
fn to_utf8(source: Vec<u8>, encoding: Option<&str>) -> Result<Vec<u8>, String> {
    let Some(label) = encoding.filter(|_| !source.is_ascii()) else { return Ok(source) };
    let unknown = || format!("joust cannot read tests in the encoding {label}; save them as UTF-8");
    Ok(encoding::decode(&source, label).ok_or_else(unknown)?.into_owned().into())
}
