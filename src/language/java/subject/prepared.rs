//! A subject that has been checked, with all that its trials share.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::checks::{check_changes, names_like};
use super::frozen::FrozenClass;
use super::mutants::MutantSchema;
use super::{jvm_args, placebo, versions};
use crate::cache::{Cache, InputFile};
use crate::language::InBuggyVersion;
use crate::language::java::jars::FRAMEWORK_PACKAGES;
use crate::language::java::jvm::{JvmKind, JvmSpec};
use crate::language::java::{jdk, modules};
use crate::language::world::WORKDIR;
use crate::sandbox::{Host, SandboxSpec};
use crate::util::exit::refuse;
use crate::util::files::{self, Links};

const CLASS_FOLDER: &str = "/subject/classes";
/// A version as a folder and as a jar, within the folder that holds it.
pub const TREE: &str = "classes";
const JAR: &str = "classes.jar";

/// The subject's classes in one run. Every version is whole, and is seen at the same place, in the same form.
#[derive(Clone, Copy)]
pub enum SubjectClasses<'a> {
    Fixed,
    /// With JaCoCo's probes.
    Coverage,
    /// With those probes, and with every mutant behind a switch.
    Schema,
    /// The fixed version with one mutant, as [`PreparedClass::pack_for_classpath`] gives it.
    Mutant(&'a Path),
    /// With other code and the same behaviour.
    Placebo,
    Buggy,
    BuggyPlacebo,
    /// The buggy version with stubs for the members that it lacks, likewise.
    Stubbed(&'a Path),
}

impl SubjectClasses<'_> {
    pub fn is_buggy(self) -> bool {
        matches!(self, Self::Buggy | Self::BuggyPlacebo | Self::Stubbed(_))
    }
}

pub struct PreparedClass {
    pub frozen: FrozenClass,
    /// The fixed version's classes, as a folder.
    pub classes: PathBuf,
    /// What the buggy version lays over them.
    pub buggy_changes: Option<PathBuf>,
    pub mutants: MutantSchema,
    /// What the placebo lays over them.
    pub placebo_changes: PathBuf,
    /// Likewise the placebo of the buggy version, if tools see that.
    pub buggy_placebo_changes: Option<PathBuf>,
    /// Whether each version goes on the class path as a jar.
    is_jar: bool,
}

impl PreparedClass {
    /// Refuses a subject that could not be measured: no budget is spent on one.
    pub fn new(host: &Host, mut frozen: FrozenClass) -> Result<Self> {
        frozen.jdk = jdk::for_plan(&frozen.jdk)?;
        let classes = versions::fixed_classes(&host.cache, &frozen)?;
        let mutants = MutantSchema::make(host, &frozen, &classes, &names_like(&frozen.class, &classes, "fixed")?)?;
        let mut buggy_changes = None;
        if let Some(buggy) = &frozen.buggy {
            let changes = versions::buggy_changes(&host.cache, &frozen, buggy, &classes, &mutants.types)?;
            check_changes(&frozen, buggy, &changes, &classes)?;
            buggy_changes = Some(changes);
        }
        if !mutants.list.is_empty() && mutants.list.iter().all(|it| it.mutant.line == 0) {
            refuse!(
                "{} has no line numbers, so its coverage cannot be measured; compile it with javac -g",
                frozen.class
            );
        }
        let placebo_changes = placebo::changes(host, &frozen, &classes, &mutants, buggy_changes.as_deref())?;
        let is_jar = versions::is_jar(&host.cache, &frozen.fixed)?;
        let seen = buggy_changes.as_deref().filter(|_| frozen.world.task.before_fix().is_some());
        let buggy_placebo_changes = seen.map(|buggy| placebo::of_buggy(host, &frozen, &classes, buggy)).transpose()?;
        let mut prepared =
            Self { frozen, classes, buggy_changes, mutants, placebo_changes, buggy_placebo_changes, is_jar };
        let key = files::fingerprint(&(&prepared.frozen, host.limits(), modules::checksum()));
        let checked = host.cache.entry("checked", &key, |folder| {
            prepared.check_loads_and_correct_zone(host, SubjectClasses::Fixed)?;
            if prepared.frozen.buggy.is_some() {
                prepared.check_loads_and_correct_zone(host, SubjectClasses::Buggy).context(InBuggyVersion)?;
            }
            // Otherwise every test would fail on it, and so be code-bound.
            prepared.check_loads_and_correct_zone(host, SubjectClasses::Placebo).context("in its placebo")?;
            if prepared.buggy_placebo_changes.is_some() {
                let checked = prepared.check_loads_and_correct_zone(host, SubjectClasses::BuggyPlacebo);
                checked.context("in the placebo of its buggy version")?;
            }
            files::write(&folder.join("timezone"), &prepared.frozen.timezone)
        })?;
        prepared.frozen.timezone = fs::read_to_string(checked.join("timezone"))?;
        Ok(prepared)
    }

    /// Makes the subject visible in a sandbox, and returns its class path there. The classes come first.
    pub fn mount(&self, host: &Host, spec: &mut SandboxSpec, version: SubjectClasses) -> Result<Vec<String>> {
        let place =
            if self.is_jar { format!("/subject/{}", self.frozen.fixed.classes.name) } else { CLASS_FOLDER.into() };
        let mut classpath = vec![spec.mount_read_only(&self.container(host, version)?, &place)];
        // The fixed version's jars have the same places in every run.
        let mut by_age = self.libraries(SubjectClasses::Fixed);
        by_age.extend(self.libraries(version).into_iter().filter(|jar| !self.frozen.fixed.classpath.contains(jar)));
        for jar in self.libraries(version) {
            let earlier =
                by_age.iter().take_while(|other| **other != jar).filter(|other| other.name == jar.name).count();
            let folder = if earlier == 0 { "/subject/lib".into() } else { format!("/subject/lib/{earlier}") };
            classpath.push(spec.mount_read_only(&host.cache.path(jar), &format!("{folder}/{}", jar.name)));
        }
        Ok(classpath)
    }

    /// A version's jars in the order of its class path, each once.
    fn libraries(&self, version: SubjectClasses) -> Vec<&InputFile> {
        let buggy = self.frozen.buggy.iter().filter(|_| version.is_buggy()).flat_map(|buggy| &buggy.classpath);
        let mut seen = HashSet::new();
        buggy.chain(&self.frozen.fixed.classpath).filter(|jar| seen.insert((&jar.name, &jar.sha256))).collect()
    }

    /// The protocol gives a tool a folder of classes, also where the class path begins with a jar of them.
    pub fn mount_class_folder(&self, spec: &mut SandboxSpec, classpath: &[String]) -> String {
        if self.is_jar { spec.mount_read_only(&self.classes, CLASS_FOLDER) } else { classpath[0].clone() }
    }

    /// Where a version is on the host, in the form in which it goes on the class path.
    pub fn container(&self, host: &Host, version: SubjectClasses) -> Result<PathBuf> {
        let changes = match version {
            SubjectClasses::Mutant(container) | SubjectClasses::Stubbed(container) => return Ok(container.to_owned()),
            SubjectClasses::Fixed if !self.is_jar => return Ok(self.classes.clone()),
            SubjectClasses::Fixed => None,
            SubjectClasses::Coverage => Some(self.mutants.folder.join("coverage")),
            SubjectClasses::Schema => Some(self.mutants.folder.join("schema")),
            SubjectClasses::Placebo => Some(self.placebo_changes.clone()),
            SubjectClasses::Buggy => self.buggy_changes.clone(),
            SubjectClasses::BuggyPlacebo => self.buggy_placebo_changes.clone(),
        };
        let key = files::fingerprint(&(&self.classes, &changes, self.is_jar));
        let entry = host.cache.entry("versions", &key, |entry| {
            [&self.classes]
                .into_iter()
                .chain(&changes)
                .try_for_each(|tree| files::link_tree(tree, &entry.join(TREE)))?;
            if self.pack_for_classpath(entry)? != entry.join(TREE) {
                files::remove(&entry.join(TREE))?;
            }
            Ok(())
        })?;
        Ok(entry.join(if self.is_jar { JAR } else { TREE }))
    }

    /// Returns the path for the class path of the version in [`TREE`] under a folder. For a jar, it packs the tree anew.
    pub fn pack_for_classpath(&self, folder: &Path) -> Result<PathBuf> {
        if !self.is_jar {
            return Ok(folder.join(TREE));
        }
        files::remove(&folder.join(JAR))?;
        files::pack(&folder.join(TREE), &folder.join(JAR), Links::Keep, |_| true)?;
        files::open_up(&folder.join(JAR))?;
        Ok(folder.join(JAR))
    }

    /// The paths of the files on the fixed version's class path.
    pub fn file_names(&self, cache: &Cache) -> Result<HashSet<PathBuf>> {
        let mut names = HashSet::new();
        for jar in [&self.frozen.fixed.classes].into_iter().chain(&self.frozen.fixed.classpath) {
            names.extend(files::open_zip(&cache.path(jar))?.file_names().map(PathBuf::from));
        }
        Ok(names)
    }

    /// Whether it has classes in the packages of JUnit or Hamcrest, so that it must come before those on a class path.
    pub fn overlaps_junit(&self) -> bool {
        FRAMEWORK_PACKAGES.iter().any(|package| self.classes.join(package).exists())
    }

    /// A JVM in which the subject can run, and the subject's class path there. Every phase starts from this.
    pub fn jvm<'a>(
        &self,
        host: &'a Host,
        kind: JvmKind,
        version: SubjectClasses,
        user: &str,
    ) -> Result<(JvmSpec<'a>, Vec<String>)> {
        let mut jvm = JvmSpec::new(host, kind, user)?;
        let classpath = self.mount(host, &mut jvm.spec, version)?;
        let (zone, home) = (&self.frozen.timezone, jvm.spec.home());
        jvm.options.extend(["-ea".into(), format!("-Duser.timezone={zone}"), format!("-Duser.home={home}")]);
        // Otherwise reflection generates a class for the constructor of each test class.
        jvm.options.push("-Dsun.reflect.inflationThreshold=1000".into());
        jvm.options.extend(self.jvm_args(&classpath, version, home)?);
        jvm.environment = self.environment(&jvm.home, home);
        Ok((jvm, classpath))
    }

    /// The subject's own arguments, as `JAVA_TOOL_OPTIONS` takes them. `classpath` is the fixed version's.
    pub fn tool_options(&self, classpath: &[String], home: &str) -> Result<String> {
        Ok(jvm_args::joined(&self.jvm_args(classpath, SubjectClasses::Fixed, home)?))
    }

    fn jvm_args(&self, classpath: &[String], version: SubjectClasses, home: &str) -> Result<Vec<String>> {
        let named = self.libraries(version).into_iter().zip(&classpath[1..]);
        let named = named.filter(|(jar, _)| self.frozen.fixed.classpath.contains(jar));
        let jars: Vec<(&str, &str)> = named.map(|(jar, path)| (jar.name.as_str(), path.as_str())).collect();
        self.frozen.jvm_args.iter().map(|argument| jvm_args::expand(&argument.replace(WORKDIR, home), &jars)).collect()
    }

    /// For tools and tests alike. `jdk` is the JDK's folder in the sandbox, and `home` the working directory.
    pub fn environment(&self, jdk: &str, home: &str) -> Vec<(String, String)> {
        let path = format!("{jdk}/bin:/usr/local/bin:/usr/bin:/bin");
        let pairs = [("JAVA_HOME", jdk), ("PATH", &path), ("TZ", &self.frozen.timezone)];
        [self.frozen.world.variables(home), pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).into()]
            .concat()
    }
}
