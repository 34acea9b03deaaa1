//! joust's own Python side, which the binary carries, and the releases that it uses.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use include_dir::{Dir, File};
use subjects::Requirement;

use super::interpreter::Python;
use super::wheels;
use crate::cache::Cache;
use crate::sandbox::{HelperOutput, run_helper_in};
use crate::util::exit::refuse;
use crate::util::{carried, files};

const RUNNER: &str = "joust_runner";

pub fn text(file: &str) -> &'static str {
    carried::get().python.get_file(file).and_then(File::contents_utf8).expect("the binary carries it")
}

fn pinned(file: &str) -> Vec<Requirement> {
    text(file)
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.parse().expect("the pins are valid"))
        .collect()
}

/// pytest and coverage.py.
pub fn measuring_releases() -> Vec<Requirement> {
    pinned("toolchain.txt")
}

pub fn mutator_releases() -> Vec<Requirement> {
    pinned("mutator.txt")
}

/// For a plan. A wheel's checksum depends on the machine, so each subject has those.
pub fn toolchain() -> BTreeMap<String, String> {
    let all = [measuring_releases(), mutator_releases()].concat();
    all.iter().map(|release| (release.to_string(), "pypi".to_owned())).collect()
}

fn runner_files() -> impl Iterator<Item = &'static File<'static>> {
    carried::get().python.get_dir(RUNNER).into_iter().flat_map(Dir::files)
}

pub fn runner_checksum() -> String {
    files::fingerprint(
        &runner_files().map(|file| (file.path(), files::digest(file.contents()))).collect::<BTreeMap<_, _>>(),
    )
}

/// A folder for `sys.path`.
pub fn runner(cache: &Cache, python: &Python) -> Result<PathBuf> {
    cache.entry("python", &files::fingerprint(&(runner_checksum(), &python.platform)), |folder| {
        runner_files().try_for_each(|file| files::write(&folder.join(file.path()), file.contents()))?;
        wheels::compile(python, folder)
    })
}

/// Runs a module of the runner's that only reads sources, outside any sandbox. `sites` have what it imports.
pub fn run_reader(
    cache: &Cache,
    python: &Python,
    module: &str,
    sites: &[PathBuf],
    arguments: &[OsString],
) -> Result<HelperOutput> {
    let runner = runner(cache, python)?;
    let path = std::env::join_paths([&runner].into_iter().chain(sites))?;
    let words = ["-B", "-S", "-P", "-m", &format!("{RUNNER}.{module}")].map(OsString::from);
    let environment = [
        ("PYTHONPATH", Some(path)),
        ("PYTHONHOME", None),
        ("PYTHONOPTIMIZE", None),
        ("PYTHONHASHSEED", Some("1".into())),
    ];
    run_helper_in(&runner, &python.program, &[&words, arguments].concat(), &environment)
}

/// What the `pyproject.toml` of a plug-in of the 2024 competition depends on.
pub fn plugin_requirements(cache: &Cache, python: &Python, plugin: &Path) -> Result<Vec<Requirement>> {
    let said = run_reader(cache, python, "plugin_project", &[], &[std::path::absolute(plugin)?.into()])?;
    match said.output.lines().map(str::parse).collect() {
        _ if !said.success => refuse!("{}", said.output.trim()),
        Ok(requirements) => Ok(requirements),
        Err(problem) => refuse!("{}: {problem}", plugin.join("pyproject.toml").display()),
    }
}
