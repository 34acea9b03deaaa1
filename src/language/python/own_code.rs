//! joust's own Python side, which the binary carries, and the releases that it uses.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use include_dir::{Dir, File};
use serde::de::DeserializeOwned;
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

/// For a plan. Each subject has its wheels' checksums, and any release that only an older Python needs.
pub fn toolchain() -> BTreeMap<String, String> {
    let all = [measuring_releases(), mutator_releases()].concat();
    let usual = all.iter().map(Requirement::as_str).filter(|release| !release.contains("python_version <"));
    usual
        .filter_map(|release| release.split(';').next())
        .map(|release| (release.to_owned(), "pypi".to_owned()))
        .collect()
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
    let words = ["-B", "-S", "-m", &format!("{RUNNER}.{module}")].map(OsString::from);
    let environment = [
        ("PYTHONPATH", Some(path)),
        ("PYTHONHOME", None),
        ("PYTHONOPTIMIZE", None),
        ("PYTHONHASHSEED", Some("1".into())),
    ];
    run_helper_in(&runner, &python.program, &[&words, arguments].concat(), &environment)
}

/// Like [`run_reader`], with pytest and what that needs, for one that prints JSON. The inner error is what it has said.
pub fn ask_reader<T: DeserializeOwned>(
    cache: &Cache,
    python: &Python,
    module: &str,
    arguments: &[&Path],
) -> Result<Result<T, String>> {
    let arguments: Vec<OsString> = arguments.iter().map(OsString::from).collect();
    let said = run_reader(cache, python, module, &[installed_toolchain(cache, python)?], &arguments)?;
    let last = said.output.lines().last().unwrap_or_default();
    Ok(if said.success { Ok(serde_json::from_str(last)?) } else { Err(last.to_owned()) })
}

fn installed_toolchain(cache: &Cache, python: &Python) -> Result<PathBuf> {
    wheels::install(cache, python, &wheels::fetch(cache, python, &measuring_releases())?)
}

/// What the `pyproject.toml` of a plug-in of the 2024 competition depends on.
pub fn plugin_requirements(cache: &Cache, python: &Python, plugin: &Path) -> Result<Vec<Requirement>> {
    let said = run_reader(
        cache,
        python,
        "plugin_project",
        &[installed_toolchain(cache, python)?],
        &[std::path::absolute(plugin)?.into()],
    )?;
    match said.output.lines().map(str::parse).collect() {
        _ if !said.success => refuse!("{}", said.output.trim()),
        Ok(requirements) => Ok(requirements),
        Err(problem) => refuse!("{}: {problem}", plugin.join("pyproject.toml").display()),
    }
}
