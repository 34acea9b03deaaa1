//! The files of one assessment: the suite, the tool's folder, the libraries and the versions of the subject.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::build_settings::BuildSettings;
use super::frameworks::{self, Frameworks, Library};
use super::resources::{self, SourceRoot};
use crate::assess::{AssessmentTooLong, Test, tests_by_class};
use crate::language::java::compiler::CompilerJvm;
use crate::language::java::subject::{FrozenClass, PreparedClass, TREE};
use crate::language::java::wire::compiler::{CompareVersions, VersionChange};
use crate::language::java::wire::runner::ClassStyle;
use crate::language::java::{helpers, tool_parts};
use crate::language::{ClasspathEntry, Submission, Workbench};
use crate::sandbox::{Host, WarmRuns};
use crate::util::files;

pub struct SuiteWorkspace<'a> {
    pub host: &'a Host,
    pub compiler: &'a CompilerJvm<'a>,
    pub subject: &'a PreparedClass,
    pub submission: &'a Submission<'a>,
    /// Holds `sources/`, `tool/`, `frameworks/`, `resources/`, `compiled/`, `recompiled/`, `stubs/` and `constants/`.
    folder: TempDir,
    /// How each test class is run, if not in the default way.
    pub styles: BTreeMap<String, ClassStyle>,
    /// Whether the suite's sources name JUnit 5, or its classes inherit tests for it.
    pub uses_jupiter: bool,
    pub uses_mockito: bool,
    /// Whether it brings an engine of the JUnit Platform that is not JUnit's own.
    pub has_other_engines: bool,
    pub build_settings: BuildSettings,
    /// The tool's class path, with each jar under its true name.
    pub classpath: Vec<ClasspathEntry>,
    /// The jars of JUnit and Hamcrest, within `frameworks/`.
    frameworks: Vec<String>,
    /// Whether those are joust's own, and the subject has none of their packages.
    pub has_usual_junit: bool,
    pub has_resources: bool,
    /// Whether the buggy version gets the tests in `recompiled/`, since it has other constants.
    pub is_recompiled: bool,
    /// JaCoCo's probes from a run of the mutation phase, with its number of tests. They save a run for coverage alone.
    pub known_probes: RefCell<Option<(usize, Vec<String>)>>,
    version_change: OnceCell<VersionChange>,
    /// Holds the fixed version with the mutant that was placed last.
    mutated: OnceCell<TempDir>,
    /// The number of that mutant, and the path for the class path.
    placed_mutant: RefCell<Option<(usize, PathBuf)>>,
    pub warm: WarmRuns<'a>,
    /// What the first run in a new JVM has loaded, if a warm JVM is to be started.
    pub loaded_classes: OnceCell<Vec<String>>,
    began: Instant,
}

impl<'a> SuiteWorkspace<'a> {
    /// It is empty until [`Self::lay_out`].
    pub fn new(bench: &'a Workbench<'a>, subject: &'a PreparedClass, submission: &'a Submission) -> Result<Self> {
        let compiler = &bench.java.compiler;
        Ok(Self {
            host: compiler.host,
            compiler,
            subject,
            submission,
            folder: compiler.new_folder()?,
            styles: BTreeMap::new(),
            uses_jupiter: false,
            uses_mockito: false,
            has_other_engines: false,
            build_settings: BuildSettings::default(),
            classpath: Vec::new(),
            frameworks: Vec::new(),
            has_usual_junit: true,
            has_resources: false,
            is_recompiled: false,
            known_probes: RefCell::default(),
            version_change: OnceCell::new(),
            mutated: OnceCell::new(),
            placed_mutant: RefCell::default(),
            warm: WarmRuns::new(bench.host, &bench.warm),
            loaded_classes: OnceCell::new(),
            began: Instant::now(),
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A folder in which the compiler, as another user, can write.
    pub fn new_writable_folder(&self, name: &str) -> Result<PathBuf> {
        fs::create_dir(self.path(name))?;
        fs::set_permissions(self.path(name), Permissions::from_mode(0o777))?;
        Ok(self.path(name))
    }

    /// Copies in the suite, the tool's folder and the test frameworks. Returns warnings about the libraries.
    pub fn lay_out(&mut self) -> Result<Vec<String>> {
        let (submission, tool) = (self.submission, self.path("tool"));
        files::copy_tree(&submission.suite, &self.path("sources"))?;
        fs::create_dir(&tool)?;
        submission.copy_layers(&tool)?;
        // Tests may read data files that lie among them. Made through `overlay`, `temp` cannot be a link.
        let data = self.host.cache.scratch()?;
        fs::create_dir_all(data.path().join("temp/data"))?;
        files::overlay(&submission.suite, &data.path().join("temp/testcases"), |source, target, _| {
            if source.extension().is_some_and(|end| end == "java") {
                let text = fs::read(source)?;
                self.uses_jupiter |= memchr::memmem::find(&text, b"org.junit.jupiter").is_some();
                self.uses_mockito |= memchr::memmem::find(&text, b"org.mockito").is_some();
                Ok(())
            } else {
                fs::copy(source, target).map(drop)
            }
        })?;
        files::copy_tree(data.path(), &tool)?;
        self.build_settings = BuildSettings::of(&submission.origin, &tool)?;
        self.classpath = restore_names(submission, &tool)?;
        if let Some(tests) = submission.lent_tests(&self.subject.frozen.world) {
            let lent = helpers::lend(&tests.helpers(&self.host.cache)?, &tool)?;
            self.classpath.extend(lent.into_iter().map(ClasspathEntry::Tool));
        }
        let warnings = self.choose_frameworks()?;
        files::open_up(self.folder.path())?;
        Ok(warnings)
    }

    /// A class may inherit all its JUnit 5 tests from a library, so that only the compiler finds them.
    pub fn add_jupiter_if_inherited(&mut self) -> Result<()> {
        if !self.uses_jupiter && self.styles.values().any(|style| style.has_platform_tests()) {
            self.uses_jupiter = true;
            self.frameworks.clear();
            self.choose_frameworks()?;
            files::open_up(&self.path("frameworks"))?;
        }
        Ok(())
    }

    /// Returns a warning for each library that hides another's classes.
    fn choose_frameworks(&mut self) -> Result<Vec<String>> {
        let (cache, fixed, tool) = (&self.host.cache, &self.subject.frozen.fixed, self.path("tool"));
        let on_host = self.tool_classpath(&tool.to_string_lossy(), Some(&|path| path.to_string_lossy().into_owned()));
        // A link in the tool's folder could lead to any file of the host's.
        let is_readable = |path: &&Path| !path.starts_with(&tool) || files::real(path).starts_with(files::real(&tool));
        let library = |path: &Path| Library::new(&path.file_name().unwrap_or_default().to_string_lossy(), path);
        let brought: Vec<Library> = on_host.iter().map(Path::new).filter(is_readable).map(library).collect();
        let of_subject: Vec<Library> =
            fixed.classpath.iter().map(|jar| Library::new(&jar.name, &cache.path(jar))).collect();

        let Frameworks { jars, are_pinned, has_other_engines } =
            Frameworks::choose(cache, &brought, &of_subject, self.uses_jupiter)?;
        self.has_other_engines = has_other_engines;
        self.uses_jupiter |= has_other_engines;
        self.has_usual_junit = are_pinned && !self.subject.overlaps_junit();
        for (index, jar) in jars.iter().enumerate() {
            let name = format!("{index}/{}", jar.name);
            files::write(&self.path("frameworks").join(&name), files::read(&jar.path)?)?;
            self.frameworks.push(name);
        }
        if brought.is_empty() {
            return Ok(Vec::new());
        }
        let own = Library::new("the subject", &cache.path(&fixed.classes));
        let all: Vec<&Library> = [&own].into_iter().chain(&jars).chain(&of_subject).chain(&brought).collect();
        Ok(frameworks::hidden_classes(&all, all.len() - brought.len()))
    }

    /// Puts the suite's other files on its class path. `roots` are those that its sources show.
    pub fn lay_out_resources(&mut self, roots: &BTreeSet<SourceRoot>) -> Result<()> {
        let [suite, classpath, home] = ["sources", "resources", "tool"].map(|name| self.path(name));
        self.has_resources = resources::lay_out(&suite, roots, &classpath, &home)?;
        [classpath, home].iter().filter(|_| self.has_resources).try_for_each(|folder| files::open_up(folder))
    }

    /// The jars of JUnit and Hamcrest, given where `frameworks/` is seen.
    pub fn frameworks(&self, folder: &str) -> impl Iterator<Item = String> {
        self.frameworks.iter().map(move |name| format!("{folder}/{name}"))
    }

    /// The tool's class path, given where its folder is seen. For a JVM that lacks the tool's mounts, `view` says where
    /// that JVM sees a path of the host.
    pub fn tool_classpath(&self, tool: &str, view: Option<&dyn Fn(&Path) -> String>) -> Vec<String> {
        let path = |entry: &ClasspathEntry| match entry {
            ClasspathEntry::Tool(relative) => format!("{tool}/{relative}"),
            ClasspathEntry::System(absolute) => {
                let mounted = self
                    .submission
                    .mounts
                    .iter()
                    .find_map(|(source, at)| Some((source, Path::new(absolute).strip_prefix(at).ok()?)));
                mounted.zip(view).map_or(absolute.clone(), |((source, rest), view)| {
                    view(&source.iter().chain(rest).collect::<PathBuf>())
                })
            }
        };
        self.classpath.iter().map(path).collect()
    }

    /// As the compiler's JVM sees them: the subject with its libraries and JUnit, and the tool's own entries.
    pub fn compiler_classpaths(&self) -> (Vec<String>, Vec<String>) {
        let inside = |path: &Path| self.compiler.path_inside(path);
        let mut reserved = vec![inside(&self.subject.classes)];
        reserved.extend(self.frameworks(&inside(&self.path("frameworks"))));
        reserved.extend(self.subject.frozen.fixed.classpath.iter().map(|jar| inside(&self.host.cache.path(jar))));
        (reserved, self.tool_classpath(&inside(&self.path("tool")), Some(&inside)))
    }

    pub fn note_probes(&self, tests: &[Test], probes: Vec<String>) {
        self.known_probes.borrow_mut().get_or_insert((tests.len(), probes));
    }

    pub fn check_time(&self) -> Result<()> {
        self.submission.check_placeholders()?;
        let limit = self.host.limits().assessment;
        if self.began.elapsed() > limit.duration() { Err(AssessmentTooLong(limit).into()) } else { Ok(()) }
    }

    pub fn test_limit(&self) -> Duration {
        self.host.limits().test.duration()
    }

    /// The limit for a test in the worker or a copy. A test that ends within it would also end within `limits.test` in a
    /// new JVM, where less of the code is compiled.
    pub fn instrumented_limit(&self) -> Duration {
        self.test_limit() * 3 / 4
    }

    /// Whether the worker can run these tests: they need no runner of JUnit's, and it has no other JUnit than joust's.
    pub fn suits_worker(&self, tests: &[Test]) -> bool {
        let is_plain = |class: &[Test]| self.styles.get(&class[0].class).is_some_and(|style| style.is_plain());
        // An agent could change the worker's classes in ways that its hooks do not see.
        let has_agent = self.subject.frozen.jvm_args.iter().any(|argument| argument.starts_with("-javaagent"));
        self.has_usual_junit && !has_agent && !self.needs_several_jvms(tests) && tests_by_class(tests).all(is_plain)
    }

    pub fn needs_several_jvms(&self, tests: &[Test]) -> bool {
        self.subject.frozen.jvm_per_class && tests_by_class(tests).nth(1).is_some()
    }

    /// The fixed version with one mutant. It has that mutant until the next is placed.
    pub fn place_mutant(&self, number: usize) -> Result<PathBuf> {
        if let Some((_, path)) = self.placed_mutant.borrow().as_ref().filter(|(placed, _)| *placed == number) {
            return Ok(path.clone());
        }
        let classes = &self.subject.classes;
        let folder = match self.mutated.get() {
            Some(folder) => folder.path(),
            None => {
                let folder = self.host.cache.scratch()?;
                files::link_tree(classes, &folder.path().join(TREE))?;
                files::open_up(folder.path())?;
                self.mutated.get_or_init(|| folder).path()
            }
        };
        let (mutated, bytes) = self.subject.mutants.class_file(number)?;
        for file in self.subject.mutants.types.iter().map(|name| format!("{name}.class")) {
            let target = folder.join(TREE).join(&file);
            // It may be a link to the cache's own file.
            fs::remove_file(&target)?;
            files::write(&target, if file == mutated { bytes.clone() } else { files::read(&classes.join(&file))? })?;
            files::open_up(&target)?;
        }
        let path = self.subject.pack_for_classpath(folder)?;
        self.placed_mutant.replace(Some((number, path.clone())));
        Ok(path)
    }

    /// Compares the buggy version with the fixed one, at the first call. That also fills `stubs/` and `constants/`.
    pub fn version_change(&self) -> Result<&VersionChange> {
        if let Some(change) = self.version_change.get() {
            return Ok(change);
        }
        let FrozenClass { fixed, buggy, jdk, .. } = &self.subject.frozen;
        let buggy = buggy.as_ref().context("the subject has no buggy version")?;
        let jars = buggy.classpath.iter().chain(&fixed.classpath).map(|jar| self.host.cache.path(jar));
        let classpath = self.subject.buggy_changes.iter().chain([&self.subject.classes]).cloned().chain(jars);
        let request = CompareVersions {
            classpath: classpath.map(|path| self.compiler.path_inside(&path)).collect(),
            stubs: self.compiler.path_inside(&self.new_writable_folder("stubs")?),
            constants: self.compiler.path_inside(&self.new_writable_folder("constants")?),
        };
        let mut change = self.compiler.ask(jdk, &request)?;
        change.reaches_beyond_classes |= buggy.classpath.iter().any(|jar| !fixed.classpath.contains(jar));
        Ok(self.version_change.get_or_init(|| change))
    }

    /// Whether the buggy version lacks members, for which the compiler has written stubs.
    pub fn has_stubs(&self) -> Result<bool> {
        self.version_change()?;
        Ok(self.path("stubs").read_dir()?.next().is_some())
    }

    /// The buggy version with those stubs.
    pub fn place_stubs(&self) -> Result<PathBuf> {
        let [stubs, folder] = ["stubs", "stubbed"].map(|name| self.path(name));
        for tree in [&self.subject.classes].into_iter().chain(&self.subject.buggy_changes) {
            files::link_tree(tree, &folder.join(TREE))?;
        }
        files::copy_tree(&stubs, &folder.join(TREE))?;
        files::open_up(&folder)?;
        self.subject.pack_for_classpath(&folder)
    }
}

/// Gives the jars that are kept under other names their true ones, because some jars look themselves up by name.
fn restore_names(submission: &Submission, tool: &Path) -> Result<Vec<ClasspathEntry>> {
    let restore = |(index, entry): (usize, &ClasspathEntry)| {
        let ClasspathEntry::Tool(kept) = entry else { return Ok(entry.clone()) };
        let name = tool_parts::of(submission.parts)?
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
        Ok(ClasspathEntry::Tool(format!("{folder}/{name}")))
    };
    submission.classpath.iter().enumerate().map(restore).collect()
}
