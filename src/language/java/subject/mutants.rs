//! A subject's mutants and instrumented classes, made once and shared by all its trials.

use std::env;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::frozen::FrozenClass;
use crate::assess::Mutant;
use crate::language::java::modules::JavaModule;
use crate::language::java::{jdk, jvm};
use crate::sandbox::{self, Host};
use crate::util::exit::refuse;
use crate::util::files;

/// PIT's library needs this JDK, whichever the tests run on.
pub const PIT_RELEASE: u32 = 11;
/// The mutator's exit code for classes that it cannot process.
const UNFIT: i32 = 65;

/// A mutant, and its place in the schema.
#[derive(Deserialize)]
pub struct SchemaMutant {
    #[serde(flatten)]
    pub mutant: Mutant,
    /// The sites that report reaching it.
    pub sites: Vec<usize>,
    /// The sites that report an execution in which it would act otherwise than the original.
    pub infections: Vec<usize>,
    /// False if only PIT's own class file has it.
    pub switched: bool,
    /// Whether it mutates the `if` that guards a cache which javac has generated. The worker does not watch such caches.
    pub guards_cache: bool,
    /// Whether its own class file reports reaching it. The largest methods have no room for that.
    pub reports_use: bool,
}

/// All of a subject's mutants in one set of classes, each behind a switch (mutant schemata).
/// A site is a place in those classes that reports when it is reached.
#[derive(Deserialize)]
pub struct MutantSchema {
    /// The internal names of the class under test and those nested in it.
    pub types: Vec<String>,
    /// The number of sites.
    pub sites: usize,
    /// The site at which each mutant's own class file reports.
    pub own_site: usize,
    /// How many of JaCoCo's probes each class under test has.
    pub probe_counts: Vec<usize>,
    #[serde(rename = "mutants")]
    pub list: Vec<SchemaMutant>,
    #[serde(skip)]
    pub folder: PathBuf,
}

impl MutantSchema {
    /// `candidates` are the internal names that the classes under test may have, which are in the folder `classes`.
    pub(super) fn make(host: &Host, subject: &FrozenClass, classes: &Path, candidates: &[String]) -> Result<Self> {
        let maker = JavaModule::Mutator.code_checksum();
        let key = files::fingerprint(&(&subject.fixed, &subject.class, subject.jdk.release, maker));
        let folder = host.cache.entry("mutants", &key, |folder| {
            let jars = subject.fixed.classpath.iter().map(|input| host.cache.path(input));
            // Some of JDK 8's classes are in no later JDK.
            let jdk8 = Some(subject.jdk.home.join("jre/lib/rt.jar")).filter(|jar| jar.exists());
            let classpath = env::join_paths([classes.to_owned()].into_iter().chain(jars).chain(jdk8))?;
            let mut arguments = vec![folder.into(), classpath, subject.class.replace('.', "/").into()];
            arguments.extend(candidates.iter().map(OsString::from));
            run_mutator(host, subject, &JavaModule::Mutator.main_class(), arguments)
        })?;
        Ok(Self { folder: folder.clone(), ..files::read_json(&folder.join("mutants.json"))? })
    }

    /// The class file of a mutant, and its path from the root of the classes.
    pub fn class_file(&self, number: usize) -> Result<(String, Vec<u8>)> {
        let mut bytes = Vec::new();
        files::open_zip(&self.folder.join("mutants.zip"))?
            .by_name(&format!("{number}.class"))?
            .read_to_end(&mut bytes)?;
        Ok((self.list[number].mutant.class.replace('.', "/") + ".class", bytes))
    }
}

/// Runs one of the mutator's programs. They read classes and run none, so they need no sandbox.
pub(super) fn run_mutator(host: &Host, subject: &FrozenClass, main: &str, arguments: Vec<OsString>) -> Result<()> {
    let jdk = jdk::at_least(subject.jdk.release.max(PIT_RELEASE))?;
    let classpath = env::join_paths(JavaModule::Mutator.build(&host.cache, &jdk)?.on_host())?;
    let options = jvm::common_options(host.limits()).into_iter().map(OsString::from);
    let words = options.chain(["-cp".into(), classpath, main.into()]).chain(arguments);
    let java = sandbox::run_helper(&jdk.program("java"), words)?;
    let start = java.output.lines().take(8).collect::<Vec<_>>().join("\n");
    if java.code == Some(UNFIT) {
        refuse!("PIT and JaCoCo cannot process {}; check that the class path is whole\n{start}", subject.class);
    }
    ensure!(java.success, "the JVM that makes mutants has failed; check the memory and the disk\n{start}");
    Ok(())
}
