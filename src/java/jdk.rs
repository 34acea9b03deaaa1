//! Finds JDKs.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use subjects::JdkChoice;

use crate::sandbox::{self, SandboxSpec};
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

fn of_release(release: u32) -> Result<Jdk> {
    find(|jdk| jdk.release == release).with_context(|| {
        format!(
            "JDK {release} is not installed. Install it (apt install openjdk-{release}-jdk-headless, or micromamba \
                 create -p ~/.jdks/{release} -c conda-forge openjdk={release}), or name its folder in JOUST_JDKS"
        )
    })
}

fn find(wanted: impl Fn(&Jdk) -> bool) -> Option<Jdk> {
    let preferred = PREFERRED.get_or_init(|| {
        let on_path = || Jdk::at(which::which("javac").ok()?.parent()?.parent()?);
        env::var_os("JAVA_HOME").and_then(|home| Jdk::at(Path::new(&home))).or_else(on_path)
    });
    preferred
        .as_ref()
        .filter(|jdk| wanted(jdk))
        .or_else(|| OTHERS.get_or_init(installed).iter().find(|jdk| wanted(jdk)))
        .cloned()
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
