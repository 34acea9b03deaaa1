//! Finds JDKs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};
use std::{env, fs, iter};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use subjects::JdkChoice;

use crate::sandbox::{self, HelperOutput, SandboxSpec};
use crate::util::exit::{Problem, refuse};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Jdk {
    /// The feature release, such as 17.
    pub release: u32,
    /// The exact version, such as 17.0.15.
    pub version: String,
    pub home: PathBuf,
}

impl Jdk {
    /// The JDK in a folder, or the one whose `javac` the folder links to, as a conda environment does.
    fn at(folder: &Path) -> Option<Self> {
        let home = folder.join("bin/javac").canonicalize().ok()?.parent()?.parent()?.to_owned();
        let declared = fs::read_to_string(home.join("release")).unwrap_or_default();
        let version = match declared.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=")) {
            Some(quoted) => quoted.trim_matches('"').to_owned(),
            // Builds of JDK 8 often lack that file.
            None => {
                let output = sandbox::run_helper(&home.join("bin/java"), ["-version"]).ok()?.output;
                output.split_once("version \"")?.1.split('"').next()?.to_owned()
            }
        };
        let digits = version.strip_prefix("1.").unwrap_or(&version).split(|c: char| !c.is_ascii_digit()).next()?;
        Some(Self { release: digits.parse().ok().filter(|&release| release >= 8)?, version, home })
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }

    /// It lives for seconds, so the optimising compiler would cost more than it gains.
    pub fn javac(&self, arguments: Vec<OsString>) -> Result<HelperOutput> {
        let quick = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"].map(OsString::from);
        sandbox::run_helper(&self.program("javac"), quick.into_iter().chain(arguments))
    }

    /// What makes a helper run on this JDK.
    pub fn environment(&self) -> Result<Vec<(&'static str, Option<OsString>)>> {
        let path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([self.home.join("bin")].into_iter().chain(env::split_paths(&path)))?;
        Ok(vec![("JAVA_HOME", Some(self.home.clone().into())), ("PATH", Some(path))])
    }

    /// Makes the JDK visible in a sandbox, and returns its home there.
    pub fn mount(&self, spec: &mut SandboxSpec) -> String {
        if sandbox::is_visible(&self.home) {
            self.home.to_string_lossy().into_owned()
        } else {
            spec.mount_read_only(&self.home, "/joust/jdk")
        }
    }
}

const INSTALL_ONE: &str = "install one (apt install default-jdk-headless)";

/// That of `JAVA_HOME`, or else of `PATH`.
static PREFERRED: OnceLock<Option<Jdk>> = OnceLock::new();
/// Those in the usual folders, looked for when first needed.
static OTHERS: OnceLock<Vec<Jdk>> = OnceLock::new();
/// Those that the user has named by their folders.
static NAMED: Mutex<Vec<Jdk>> = Mutex::new(Vec::new());

/// The JDK that the user chose, or else the machine's usual one.
pub fn choose(choice: Option<&JdkChoice>) -> Result<Jdk> {
    match choice {
        None => find(|_| true).context(Problem::new("no JDK is installed", INSTALL_ONE)),
        Some(JdkChoice::Release(release)) => of_release(*release),
        Some(JdkChoice::Home(home)) => match Jdk::at(home) {
            Some(jdk) => {
                if let Ok(mut named) = NAMED.lock() {
                    named.push(jdk.clone());
                }
                Ok(jdk)
            }
            None => refuse!(
                "{} is neither a release such as 17, nor a folder with bin/javac of JDK 8 or later",
                home.display()
            ),
        },
    }
}

/// The JDK that a plan names, or else one of the same release. A plan may come from anyone, so its folder is
/// taken only if this machine offers it anyway.
pub fn for_plan(planned: &Jdk) -> Result<Jdk> {
    let same = |jdk: &Jdk| jdk.home == planned.home && jdk.release == planned.release;
    let named = NAMED.lock().ok().and_then(|named| named.iter().find(|jdk| same(jdk)).cloned());
    named.or_else(|| find(same)).map_or_else(|| of_release(planned.release), Ok)
}

pub fn at_least(release: u32) -> Result<Jdk> {
    find(|jdk| jdk.release >= release).with_context(|| {
        Problem::new(format!("making mutants needs JDK {release} or later beside the tests' JDK"), INSTALL_ONE)
    })
}

/// A JDK that compiles for this release of Java: the machine's usual one, or else the nearest.
pub fn for_language_level(level: u32) -> Result<Jdk> {
    let usual = choose(None)?;
    if compiles_for(usual.release, level) {
        return Ok(usual);
    }
    let nearest = all().filter(|jdk| compiles_for(jdk.release, level)).min_by_key(|jdk| jdk.release);
    nearest.cloned().map_or_else(|| of_release(level.max(8)), Ok)
}

/// javac drops the oldest language levels from time to time.
fn compiles_for(release: u32, level: u32) -> bool {
    let oldest = match release {
        ..=8 => 1,
        9..=11 => 6,
        12..=19 => 7,
        _ => 8,
    };
    (oldest..=release).contains(&level)
}

fn of_release(release: u32) -> Result<Jdk> {
    find(|jdk| jdk.release == release).with_context(|| {
        format!(
            "JDK {release} is not installed. Install it (apt install openjdk-{release}-jdk-headless, or micromamba \
                 create -p ~/.jdks/{release} -c conda-forge openjdk={release}), or name its folder in JOUST_JDKS"
        )
    })
}

fn find(wanted: impl Fn(&Jdk) -> bool) -> Option<Jdk> {
    all().find(|jdk| wanted(jdk)).cloned()
}

/// Those of this machine, the usual one first.
pub fn all() -> impl Iterator<Item = &'static Jdk> {
    let preferred = PREFERRED.get_or_init(|| {
        let on_path = || Jdk::at(which::which("javac").ok()?.parent()?.parent()?);
        env::var_os("JAVA_HOME").and_then(|home| Jdk::at(Path::new(&home))).or_else(on_path)
    });
    preferred.iter().chain(iter::once_with(|| OTHERS.get_or_init(installed)).flatten())
}

fn installed() -> Vec<Jdk> {
    let mut folders: Vec<PathBuf> = env::split_paths(&env::var_os("JOUST_JDKS").unwrap_or_default()).collect();
    let home = env::home_dir().unwrap_or_default();
    for parent in
        [PathBuf::from("/usr/lib/jvm"), home.join(".jdks"), home.join(".sdkman/candidates/java"), "/opt".into()]
    {
        let mut inside: Vec<PathBuf> =
            fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        inside.sort();
        folders.extend(inside);
    }
    folders.iter().filter(|folder| folder.is_absolute()).filter_map(|folder| Jdk::at(folder)).collect()
}

#[test]
fn a_jdk_compiles_for_its_own_release_and_some_older_ones() {
    let levels = |release| (5..=25).filter(|&level| compiles_for(release, level)).collect::<Vec<_>>();
    assert_eq!([levels(8), levels(11)], [Vec::from_iter(5..=8), Vec::from_iter(6..=11)]);
    assert_eq!([levels(17), levels(21)], [Vec::from_iter(7..=17), Vec::from_iter(8..=21)]);
}
