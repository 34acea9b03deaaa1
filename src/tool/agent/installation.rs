//! Fetches an agent into the cache, and shows it in a sandbox. A results folder never holds it: it is large, its licence
//! may forbid that, and no assessment needs it.

use std::collections::BTreeSet;
use std::env::consts::ARCH;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::description::{Installer, Package};
use crate::cache::Cache;
use crate::sandbox::{self, SandboxSpec};
use crate::util::exit::{Problem, refuse};
use crate::util::{files, progress};

/// Every sandbox sees it. `tools/python-launcher.sh` names it too.
const PYTHON: &str = "/usr/bin/python3";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InstalledAgent {
    #[serde(flatten)]
    pub package: Package,
    /// Each package that came with it, and its release.
    installed: BTreeSet<String>,
}

impl InstalledAgent {
    pub fn fetch(cache: &Cache, package: &Package) -> Result<Self> {
        let installed = installed_in(&folder_of(cache, package)?, package.installer)?;
        Ok(Self { package: package.clone(), installed })
    }

    /// Its entry in the cache.
    pub fn folder(&self, cache: &Cache) -> Result<PathBuf> {
        let Self { package, installed } = self;
        let folder = folder_of(cache, package)?;
        let is_same = installed_in(&folder, package.installer)? == *installed;
        ensure!(is_same, "here, {package} comes with other packages than the plan has; run the round on this machine");
        Ok(folder)
    }

    /// Returns the variable that names its folder, and the folders for `PATH`.
    pub fn mount(&self, cache: &Cache, spec: &mut SandboxSpec) -> Result<((String, String), String)> {
        let folder = spec.mount_read_only(&self.folder(cache)?, "/joust/agent");
        let programs = match self.package.installer {
            Installer::Npm => {
                spec.mount_read_only(&files::real(&find("node", "Node.js")?), "/joust/node/node");
                format!("{folder}/node_modules/.bin:/joust/node")
            }
            Installer::Pip => format!("{folder}/launchers"),
        };
        Ok((("JOUST_AGENT".into(), folder), programs))
    }
}

fn find(program: &str, what: &str) -> Result<PathBuf> {
    which::which(program).ok().context(Problem::new(format!("the agent needs {program}"), format!("install {what}")))
}

/// None of a package's own code runs outside a sandbox: there are no install scripts, and only wheels.
fn folder_of(cache: &Cache, package: &Package) -> Result<PathBuf> {
    // Its target names its release.
    let python = (package.installer == Installer::Pip).then(|| files::real(PYTHON.as_ref()));
    cache.entry("agents", &files::fingerprint(&(package, ARCH, python)), |folder| {
        let packages = folder.join("packages");
        let (program, words, target) = match package.installer {
            Installer::Npm => {
                (find("npm", "Node.js and npm")?, "install --ignore-scripts --no-audit --no-fund --prefix", folder)
            }
            Installer::Pip => (
                find(PYTHON, "python3 and python3-pip")?,
                "-I -m pip install --quiet --no-input --only-binary=:all: --target",
                &*packages,
            ),
        };
        let arguments = words.split(' ').map(PathBuf::from).chain([target.to_owned(), package.to_string().into()]);
        let fetched =
            progress::with_heartbeat(&format!("fetching {package}"), || sandbox::run_helper(&program, arguments))?;
        if !fetched.success {
            let said = sandbox::shortened(fetched.output.trim().as_bytes(), 1000);
            refuse!(
                "{package} cannot be fetched; check its `version`, and the network\n{}",
                String::from_utf8_lossy(&said)
            );
        }
        for script in packages.join("bin").read_dir().into_iter().flatten() {
            let launcher = folder.join("launchers").join(script?.file_name());
            files::write_program(&launcher, include_str!("../../../tools/python-launcher.sh"))?;
        }
        Ok(())
    })
}

fn installed_in(folder: &Path, installer: Installer) -> Result<BTreeSet<String>> {
    Ok(match installer {
        Installer::Npm => {
            let lock: Value = files::read_json(&folder.join("node_modules/.package-lock.json"))?;
            let release = |(path, package): (&String, &Value)| {
                Some(format!("{}@{}", path.rsplit("node_modules/").next()?, package["version"].as_str()?))
            };
            lock["packages"].as_object().into_iter().flatten().filter_map(release).collect()
        }
        Installer::Pip => {
            let names = folder.join("packages").read_dir()?.flatten().map(|entry| entry.file_name());
            names.filter_map(|name| Some(name.to_str()?.strip_suffix(".dist-info")?.to_owned())).collect()
        }
    })
}
