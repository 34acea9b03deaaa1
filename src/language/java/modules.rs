//! joust's Java side. The binary carries its sources, and each JDK compiles what it is to run, once.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Result, ensure};
use include_dir::{Dir, DirEntry, File};

use super::jars::{self, ASM, ASM_TREE, JACOCO, JACOCO_REPORT, JUNIT, JUPITER, PIT, PinnedJar, pinned_jars};
use super::jdk::Jdk;
use super::maven;
use super::tokens::{TokenKind, tokens};
use crate::cache::Cache;
use crate::sandbox::SandboxSpec;
use crate::util::carried;
use crate::util::files::{self, Links};

static COPIER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libcopier.so"));

fn sources() -> &'static Dir<'static> {
    &carried::get().java
}

/// Identifies the Java side and the jars under it.
pub fn checksum() -> &'static str {
    static CHECKSUM: LazyLock<String> = LazyLock::new(|| {
        let mut all: Vec<_> = files_under(sources()).iter().map(|file| (file.path(), file.contents_utf8())).collect();
        all.sort();
        files::fingerprint(&(all, jars::toolchain()))
    });
    &CHECKSUM
}

/// The native library with which a runner freezes itself to be copied.
pub fn copier(cache: &Cache) -> Result<PathBuf> {
    const NAME: &str = "libcopier.so";
    Ok(cache.entry("native", &files::digest(COPIER), |folder| files::write(&folder.join(NAME), COPIER))?.join(NAME))
}

/// The source of a small test class.
pub fn rehearsal() -> &'static [u8] {
    sources().get_file("java/joust/runner/Rehearsal.java").expect("the binary carries it").contents()
}

/// The name and the text of each source of `builtin: llm`, which compiles them itself.
pub fn llm_sources() -> impl Iterator<Item = (&'static OsStr, &'static [u8])> {
    let folders = ["java/joust/llm", "java/joust/salvage", "java/joust/javac"].map(|it| sources().get_dir(it));
    let files =
        folders.into_iter().flatten().flat_map(files_under).chain(sources().get_file("java/joust/wire/Json.java"));
    files.filter_map(|file| Some((file.path().file_name()?, file.contents())))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JavaModule {
    /// Called by instrumented classes.
    Probes,
    /// Runs a suite once.
    Runner,
    /// Tries many mutants on plain classes in one JVM. It also has the runner's plugin that proves loops endless.
    Worker,
    /// The runner's plugin for the buggy version. It has no main class.
    Witness,
    /// Lets the runner run JUnit 5. It has no main class.
    Jupiter,
    /// Compiles suites and counts coverage.
    Compiler,
    /// Makes a subject's mutants.
    Mutator,
    /// The baseline tool.
    Generator,
}

impl JavaModule {
    fn name(self) -> &'static str {
        match self {
            Self::Probes => "probes",
            Self::Runner => "runner",
            Self::Jupiter => "jupiter",
            Self::Worker => "worker",
            Self::Witness => "witness",
            Self::Compiler => "compiler",
            Self::Mutator => "mutator",
            Self::Generator => "generator",
        }
    }

    /// Its sources and resources.
    fn files(self) -> Vec<&'static File<'static>> {
        let folders: &[&str] = match self {
            Self::Probes => &["java/java/joust"],
            Self::Runner => &["java/joust/runner", "java/joust/wire", "resources"],
            Self::Jupiter => &["java/joust/jupiter"],
            Self::Worker => &["java/joust/worker", "java/joust/runner", "java/joust/wire", "resources"],
            Self::Witness => &["java/joust/witness"],
            Self::Compiler => {
                &["java/joust/compiler", "java/joust/javac", "java/joust/salvage", "java/org/jacoco", "java/joust/wire"]
            }
            Self::Mutator => &["java/joust/mutator", "java/joust/wire"],
            Self::Generator => &["java/joust/generator"],
        };
        folders.iter().filter_map(|folder| sources().get_dir(folder)).flat_map(files_under).collect()
    }

    fn libraries(self) -> Vec<PinnedJar<'static>> {
        pinned_jars(match self {
            Self::Probes => &[],
            Self::Runner => &[JUNIT],
            Self::Jupiter => &[JUNIT, JUPITER],
            Self::Worker => &[JUNIT, ASM, ASM_TREE],
            Self::Compiler => &[ASM, ASM_TREE, JACOCO, JACOCO_REPORT],
            Self::Mutator => &[ASM, ASM_TREE, JACOCO, PIT],
            Self::Witness | Self::Generator => &[ASM],
        })
    }

    /// Identifies what the module does. Comments and layout make no difference.
    pub fn code_checksum(self) -> String {
        let code: BTreeMap<_, _> =
            self.files().iter().map(|file| (file.path(), code_of(file.contents_utf8().unwrap_or_default()))).collect();
        files::fingerprint(&(code, self.libraries().iter().map(|jar| jar.sha256).collect::<Vec<_>>()))
    }

    pub fn main_class(self) -> String {
        format!("joust.{}.Main", self.name())
    }

    /// A folder with the module's jar and its libraries.
    pub fn build(self, cache: &Cache, jdk: &Jdk) -> Result<BuiltModule> {
        let name = self.name();
        let mut jars = vec![format!("{name}.jar")];
        let libraries = self.libraries().iter().map(maven::input).collect::<Result<Vec<_>>>()?;
        jars.extend(libraries.iter().map(|library| library.name.clone()));
        let folder = cache.entry("java", &files::fingerprint(&(name, jdk, checksum())), |folder| {
            // One call of Maven for all modules is quicker than one for each.
            maven::pinned(cache, &[jars::measuring_jars(), pinned_jars(&[JACOCO_REPORT])].concat())?;
            libraries
                .iter()
                .try_for_each(|library| fs::copy(cache.path(library), folder.join(&library.name)).map(drop))?;
            self.compile(cache, jdk, folder, &jars)
        })?;
        Ok(BuiltModule { name, folder, jars })
    }

    fn compile(self, cache: &Cache, jdk: &Jdk, folder: &Path, jars: &[String]) -> Result<()> {
        let (sources, classes) = (cache.scratch()?, cache.scratch()?);
        let mut classpath: Vec<PathBuf> = jars[1..].iter().map(|jar| folder.join(jar)).collect();
        classpath.push(jdk.home.join("lib/tools.jar"));
        if matches!(self, Self::Runner | Self::Worker | Self::Witness) {
            classpath.extend(Self::Probes.build(cache, jdk)?.on_host());
        }
        let mut arguments: Vec<OsString> =
            ["-encoding", "UTF-8", "-nowarn", "-XDstringConcat=inline", "-d"].map(OsString::from).into();
        arguments.extend([classes.path().into(), "-cp".into(), env::join_paths(classpath)?]);
        // One build of the generator runs on every subject's JDK.
        if self == Self::Generator && jdk.release > 8 {
            arguments.extend(["--release".into(), "8".into()]);
        }
        for file in self.files() {
            if file.path().extension().is_some_and(|end| end == "java") {
                let path = sources.path().join(file.path());
                files::write(&path, file.contents())?;
                arguments.push(path.into());
            } else {
                files::write(&classes.path().join(file.path().iter().skip(1).collect::<PathBuf>()), file.contents())?;
            }
        }
        let javac = jdk.javac(arguments)?;
        ensure!(javac.success, "JDK {} cannot compile joust's {self:?}:\n{}", jdk.version, javac.output);
        files::pack(classes.path(), &folder.join(&jars[0]), Links::Keep, |_| true)
    }
}

/// A compiled module.
pub struct BuiltModule {
    name: &'static str,
    folder: PathBuf,
    jars: Vec<String>,
}

impl BuiltModule {
    pub fn on_host(&self) -> Vec<PathBuf> {
        self.jars.iter().map(|jar| self.folder.join(jar)).collect()
    }

    /// Makes the module visible in a sandbox, and returns its class path there. Its own jar comes first.
    pub fn mount(&self, spec: &mut SandboxSpec) -> Vec<String> {
        let folder = spec.mount_read_only(&self.folder, &format!("/joust/{}", self.name));
        self.jars.iter().map(|jar| format!("{folder}/{jar}")).collect()
    }
}

fn files_under(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    let inside = |entry: &'static DirEntry| match entry {
        DirEntry::Dir(folder) => files_under(folder),
        DirEntry::File(file) => vec![file],
    };
    folder.entries().iter().flat_map(inside).collect()
}

/// The literals, words and signs of Java source.
fn code_of(source: &str) -> Vec<&str> {
    tokens(source).filter(|token| token.kind != TokenKind::Comment).map(|token| token.text).collect()
}

#[test]
fn comments_and_layout_are_no_tokens_but_literals_are() {
    assert_eq!(code_of("a /* b\n c */ = // d\n 1;"), code_of("a=1;"));
    assert_eq!(code_of(r#"'"' + "// \" /*" + x"#), [r#"'"'"#, "+", r#""// \" /*""#, "+", "x"]);
}
