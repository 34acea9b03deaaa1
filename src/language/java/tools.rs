//! Tools for Java: the built-in ones, and what any tool's entry says of jars and JDKs.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use subjects::yaml::Document;
use subjects::{Coordinates, JdkChoice, Subject};

use super::jars::{self, JarSet, pinned_jars};
use super::modules::{JavaModule, llm_sources};
use super::subject::FrozenClass;
use super::tool_parts::{JavaToolParts, PinnedLibraries};
use super::wildcards::existing_classpath;
use super::{jdk, maven};
use crate::cache::Cache;
use crate::language::builtin::{Builtin, LLM, ModelNeed, ParameterRule};
use crate::language::{KeyProblem, RuntimeChoice, ToolBasics, ToolKeys, ToolNeeds, ToolParts};
use crate::sandbox::{Host, MountPoint};
use crate::util::files;

/// The only release on which EvoSuite 1.0.6 runs, and one on which all later ones do.
const EVOSUITE_JDK: u32 = 8;

pub const RANDOM: Builtin = Builtin {
    parameters: Some(&[ParameterRule::count("tests")]),
    ..Builtin::new("random", include_str!("../../../tools/baseline.sh"))
};

pub const GUIDED: Builtin = Builtin { name: "guided", ..RANDOM };

pub const EVOSUITE: Builtin = Builtin {
    model: ModelNeed::Optional,
    parameters: None,
    ..Builtin::new("evosuite", include_str!("../../../tools/evosuite.sh"))
};

pub const RANDOOP: Builtin =
    Builtin { parameters: None, ..Builtin::new("randoop", include_str!("../../../tools/randoop.sh")) };

/// The tools that take a jar, each with a file that the right jar holds, and with where users get it.
const JARS: [(Builtin, &str, &str); 2] = [
    (
        EVOSUITE,
        "org/evosuite/EvoSuite.class",
        "evosuite-VERSION.jar from https://github.com/EvoSuite/evosuite/releases",
    ),
    (RANDOOP, "randoop/main/Main.class", "randoop-all-VERSION.jar from https://github.com/randoop/randoop/releases"),
];

/// A jar on the host, and the name that it is to have.
type NamedJar = (PathBuf, String);

#[derive(Clone)]
pub struct JavaToolSettings {
    tool: ToolBasics,
    /// Of a built-in tool that joust cannot fetch.
    jar: Option<PathBuf>,
    classpath: Vec<PathBuf>,
    /// What its tests need from Maven.
    libraries: Vec<Coordinates>,
    /// The releases of the JDK that those are known to suit.
    checked: RefCell<BTreeSet<u32>>,
    needs_evosuite_runtime: bool,
    jdk: Option<JdkChoice>,
    jdk_at: Vec<MountPoint>,
}

impl JavaToolSettings {
    pub(super) fn new(tool: ToolBasics, keys: ToolKeys) -> Result<Self, KeyProblem> {
        let ToolKeys { jar, classpath, libraries, jdk, jdk_at, evosuite, .. } = keys;
        check_jar(tool.builtin, jar.as_deref()).map_err(|problem| (".jar", problem))?;
        let classpath = existing_classpath(classpath).map_err(|problem| (".classpath", problem))?;
        Ok(Self {
            tool,
            jar,
            classpath,
            libraries,
            checked: RefCell::default(),
            needs_evosuite_runtime: evosuite,
            jdk,
            jdk_at,
        })
    }

    /// Refuses a library that is too new for the subject's JDK.
    pub(super) fn check_libraries(&self, cache: &Cache, FrozenClass { id, jdk, .. }: &FrozenClass) -> Result<()> {
        let is_new = self.checked.borrow_mut().insert(jdk.release);
        if is_new { maven::check_libraries(cache, &self.libraries, id.as_str(), jdk.release) } else { Ok(()) }
    }

    /// Writes a built-in tool's sources, and returns the jars for its `lib`.
    fn builtin_jars(&self, cache: &Cache, builtin: Builtin, root: &Path) -> Result<Vec<NamedJar>> {
        Ok(if let Some(jar) = &self.jar {
            vec![(jar.clone(), format!("{}.jar", builtin.name))]
        } else if builtin == RANDOM || builtin == GUIDED {
            JavaModule::Generator.build(cache, &jdk::choose(None)?)?.on_host().into_iter().map(with_name).collect()
        } else if builtin == EVOSUITE {
            let fetched = fetch(cache, &[jars::EVOSUITE, jars::EVOSUITE_RUNTIME])?.into_iter().map(|(jar, _)| jar);
            fetched.zip(["evosuite.jar", "runtime.jar"].map(String::from)).collect()
        } else if builtin == LLM {
            llm_sources().try_for_each(|(name, text)| files::write(&root.join("src").join(name), text))?;
            files::write(&root.join("checker.sh"), include_str!("../../../tools/llm-java.sh"))?;
            fetch(cache, &[jars::JUNIT])?
        } else {
            Vec::new()
        })
    }
}

impl ToolNeeds for JavaToolSettings {
    fn lay_out(&self, host: &Host, root: &Path) -> Result<ToolParts> {
        let libraries = maven::libraries(&host.cache, &self.libraries)?;
        let mut entries: Vec<NamedJar> = self.classpath.iter().chain(&libraries).cloned().map(with_name).collect();
        if self.needs_evosuite_runtime {
            entries.extend(fetch(&host.cache, &[jars::EVOSUITE_RUNTIME])?);
        }
        // Each is the entry's place in the tool's folder, and the name that it had.
        let mut classpath = Vec::new();
        for (index, (entry, name)) in entries.into_iter().enumerate() {
            let kept = format!(".classpath-{index}{}", if entry.is_dir() { "" } else { ".jar" });
            if entry.is_dir() {
                files::copy_tree(&entry, &root.join(&kept))?;
            } else {
                copy_jar(&entry, &root.join(&kept))?;
            }
            classpath.push((kept, name));
        }
        if let Some(builtin) = self.tool.builtin {
            let jars = self.builtin_jars(&host.cache, builtin, root)?;
            jars.iter().try_for_each(|(jar, name)| copy_jar(jar, &root.join("lib").join(name)))?;
            // EvoSuite's own jar holds its runtime too.
            let runtime = jars.last().filter(|_| builtin == EVOSUITE);
            classpath.extend(runtime.map(|(_, name)| (format!("lib/{name}"), format!("evosuite-{name}"))));
        }
        Ok(ToolParts::Java(JavaToolParts {
            jar_names: classpath.iter().filter(|(kept, _)| kept.ends_with(".jar")).cloned().collect(),
            classpath: classpath.into_iter().map(|(kept, _)| kept).collect(),
            libraries: PinnedLibraries::of(&self.libraries, &libraries)?,
            jdk: self.jdk.as_ref().map(|jdk| jdk::choose(Some(jdk))).transpose()?,
            jdk_at: self.jdk_at.clone(),
        }))
    }

    fn classpath(&self) -> &[PathBuf] {
        &self.classpath
    }

    fn mount_points(&self) -> &[MountPoint] {
        &self.jdk_at
    }

    fn imply_runtime(&self, runtime: &mut RuntimeChoice) {
        if self.needs_evosuite_runtime || self.tool.builtin == Some(EVOSUITE) {
            runtime.jdk.get_or_insert(JdkChoice::Release(EVOSUITE_JDK));
        }
    }

    fn check_subject(&self, subject: &Subject, runtime: &RuntimeChoice, round: &Document) -> Result<()> {
        if self.tool.builtin != Some(EVOSUITE) || self.jar.is_some() {
            return Ok(());
        }
        let own = subject.java().and_then(|project| project.jdk.as_ref());
        let release = match own.or(runtime.jdk.as_ref()) {
            Some(JdkChoice::Release(release)) => *release,
            // A folder that holds no JDK is refused when the subject is prepared.
            other => jdk::choose(other).map_or(EVOSUITE_JDK, |jdk| jdk.release),
        };
        let name = &self.tool.name;
        let problem =
            format!("{name} and its tests run only on JDK {EVOSUITE_JDK}, not {release}; write `jdk: {EVOSUITE_JDK}`");
        match own {
            _ if release == EVOSUITE_JDK => Ok(()),
            Some(_) => Err(subject.error("jdk", problem).into()),
            None => Err(round.error("jdk", problem).into()),
        }
    }

    fn fetch_libraries(&self) -> Option<Result<String>> {
        let fetch = || {
            Ok(format!("{} jar(s) for {}", maven::libraries(&Cache::open()?, &self.libraries)?.len(), self.tool.name))
        };
        (!self.libraries.is_empty()).then(fetch)
    }
}

fn check_jar(builtin: Option<Builtin>, jar: Option<&Path>) -> Result<(), String> {
    match (JARS.into_iter().find(|(own, ..)| builtin == Some(*own)), jar) {
        (None, Some(_)) => Err("only the built-in randoop and evosuite take a jar; remove `jar`".to_owned()),
        (Some((own, _, whence)), None) if own == RANDOOP => {
            Err(format!("joust cannot fetch Randoop; get {whence}, and name it in `jar`"))
        }
        (Some((_, main, whence)), Some(jar)) => match files::open_zip(jar) {
            Ok(archive) if archive.index_for_name(main).is_some() => Ok(()),
            Ok(_) => Err(format!("{} lacks {main}; get {whence}", jar.display())),
            Err(error) => Err(format!("{error:#}; get {whence}")),
        },
        _ => Ok(()),
    }
}

fn fetch(cache: &Cache, sets: &[JarSet]) -> Result<Vec<NamedJar>> {
    Ok(maven::pinned(cache, &pinned_jars(sets))?.into_iter().map(|jar| (cache.path(&jar), jar.name)).collect())
}

fn with_name(jar: PathBuf) -> NamedJar {
    let name = jar.file_name().unwrap_or_default().display().to_string();
    (jar, name)
}

fn copy_jar(jar: &Path, target: &Path) -> Result<()> {
    fs::create_dir_all(target.parent().unwrap_or(target))?;
    fs::copy(jar, target).map(drop).with_context(|| files::cannot("copy", jar))
}
