//! Finds a Python, and shows it in a sandbox.

use std::env;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::PythonChoice;

use crate::cache::Cache;
use crate::sandbox::{SandboxSpec, ask_helper, is_visible};
use crate::util::exit::{BadInput, refuse};
use crate::util::files;

/// For a `.pth` file. The runner sets the variable while it counts coverage.
const RECORD_ARCS: &str =
    "\nimport os; 'JOUST_ARCS' in os.environ and __import__('joust_runner.child_arcs').child_arcs.record_as_asked()";
/// For a virtual environment, it describes the Python that this was made from.
const DESCRIBE: &str = "import json, os, platform, sys, sysconfig
print(json.dumps({'release': sys.version_info[1], 'version': platform.python_version(),
    'platform': sysconfig.get_config_var('SOABI'), 'program': os.path.realpath(sys._base_executable),
    'home': os.path.realpath(sys.base_prefix)}))";

/// Where pyenv, uv and conda keep theirs, under the user's home.
const INSTALLED: [&str; 4] = [".pyenv/versions", ".local/share/uv/python", ".conda/envs", "micromamba/envs"];

/// Those that this process has found, or that the user has named.
static KNOWN: Mutex<Vec<Python>> = Mutex::new(Vec::new());

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Python {
    /// The minor number, as 11 for 3.11.
    pub release: u32,
    pub version: String,
    /// Which wheels it can use, as in `cpython-311-x86_64-linux-gnu`.
    pub platform: String,
    pub program: PathBuf,
    home: PathBuf,
}

impl Python {
    /// Without a choice, it is `python3` on the `PATH`, or if that is too old, the first other one that is not.
    pub fn choose(choice: Option<&PythonChoice>) -> Result<Self> {
        let wanted = match choice {
            Some(PythonChoice::Program(program)) => {
                let remedy = format!("name the program of CPython 3.{} or later", PythonChoice::OLDEST);
                return Ok(
                    Self::at(program).ok_or(BadInput(format!("{} cannot be used; {remedy}", program.display())))?
                );
            }
            Some(PythonChoice::Release(release)) => Some(*release),
            None => None,
        };
        let mut found = candidates(wanted).into_iter().filter_map(|program| Self::at(&program));
        match found.find(|python| wanted.is_none_or(|release| release == python.release)) {
            Some(python) => Ok(python),
            None => {
                let release = wanted.unwrap_or(PythonChoice::OLDEST);
                refuse!(
                    "Python 3.{release} is not installed; get it with `uv python install 3.{release}`, or name its path"
                )
            }
        }
    }

    /// The same release on this machine. A plan may come from anyone, so the program that it names is not run on trust.
    pub fn for_plan(&self) -> Result<Self> {
        if KNOWN.lock().is_ok_and(|known| known.contains(self)) {
            return Ok(self.clone());
        }
        let is_known = |program: &PathBuf| files::real(program) == self.program;
        match candidates(Some(self.release)).into_iter().find(is_known).and_then(|program| Self::at(&program)) {
            Some(same) if same.release == self.release => Ok(same),
            _ => Self::choose(Some(&PythonChoice::Release(self.release))),
        }
    }

    /// As in `3.12`.
    pub fn release_name(&self) -> String {
        PythonChoice::Release(self.release).to_string()
    }

    fn at(program: &Path) -> Option<Self> {
        let python: Self = serde_json::from_str(&ask_helper(program, &["-I", "-c", DESCRIBE], &[]).ok()?).ok()?;
        (python.release >= PythonChoice::OLDEST && python.platform.starts_with("cpython")).then_some(())?;
        KNOWN.lock().ok()?.push(python.clone());
        Some(python)
    }

    /// Makes it `python3` in a sandbox, with the packages of these `sites` there, and none of its own. Returns the
    /// variables for that.
    pub fn mount(&self, cache: &Cache, spec: &mut SandboxSpec, sites: &[String]) -> Result<Vec<(String, String)>> {
        let (mut program, mut environment) = (self.program.clone(), Vec::new());
        if !is_visible(&self.home) {
            let home = spec.mount_read_only(&self.home, "/joust/python");
            program = Path::new(&home).join(self.program.strip_prefix(&self.home)?);
            environment.push(("LD_LIBRARY_PATH".to_owned(), format!("{home}/lib")));
            // conda's Python looks for time zones only where it was installed.
            environment.push(("PYTHONTZPATH".to_owned(), format!("{home}/share/zoneinfo:/usr/share/zoneinfo")));
        }
        let own_environment =
            cache.entry("python", &files::fingerprint(&(&program, sites, RECORD_ARCS)), |folder| {
                let home = program.parent().unwrap_or(&program).display();
                files::write(
                    &folder.join("pyvenv.cfg"),
                    format!("home = {home}\ninclude-system-site-packages = false\n"),
                )?;
                // A test may start Python with another PYTHONPATH.
                files::write(
                    &folder.join(format!("lib/python{}/site-packages/sites.pth", self.release_name())),
                    sites.join("\n") + RECORD_ARCS,
                )?;
                std::fs::create_dir(folder.join("bin"))?;
                Ok(["python", "python3"]
                    .iter()
                    .try_for_each(|name| symlink(&program, folder.join("bin").join(name)))?)
            })?;
        let programs = spec.mount_read_only(&own_environment, "/joust/environment");
        environment.push(("PATH".into(), format!("{programs}/bin:/usr/local/bin:/usr/bin:/bin")));
        environment.push(("PYTHONPATH".into(), sites.join(":")));
        environment.push(("PYTHONDONTWRITEBYTECODE".into(), "1".into()));
        Ok(environment)
    }
}

fn candidates(release: Option<u32>) -> Vec<PathBuf> {
    let releases: Vec<u32> = release.map_or((PythonChoice::OLDEST..20).collect(), |release| vec![release]);
    let names: Vec<String> = releases.iter().map(|release| format!("python3.{release}")).collect();
    let on_path = ["python3"].into_iter().chain(names.iter().map(String::as_str)).flat_map(which::which_all).flatten();
    let homes = INSTALLED.iter().flat_map(|folder| env::home_dir().unwrap_or_default().join(folder).read_dir());
    let mut homes: Vec<PathBuf> = homes.flatten().flatten().map(|entry| entry.path()).collect();
    homes.sort();
    homes.push("/usr".into());
    let installed = names.iter().flat_map(|name| homes.iter().map(move |home| home.join("bin").join(name)));
    on_path.chain(installed.filter(|program| program.exists())).collect()
}
