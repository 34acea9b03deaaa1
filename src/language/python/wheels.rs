//! Has pip fetch wheels and install them. pip reads the user's settings, so their mirror applies.
//!
//! Only wheels are taken: building a release from its sources would run its code outside the sandbox.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use subjects::Requirement;
use tracing::info;

use super::interpreter::Python;
use crate::cache::{Cache, InputFile};
use crate::sandbox::{run_helper, run_helper_in};
use crate::util::exit::{Problem, refuse};
use crate::util::files;

/// How many of pip's last lines an error shows.
const SHOWN_LINES: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum WithDependencies {
    Yes,
    No,
}

/// By name. The same request gives the same wheels for as long as the cache has them.
pub fn fetch(
    cache: &Cache,
    python: &Python,
    wanted: &[Requirement],
    dependencies: WithDependencies,
) -> Result<Vec<InputFile>> {
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let names = wanted.iter().map(Requirement::as_str).collect::<Vec<_>>().join(", ");
    let key = files::fingerprint(&(wanted, dependencies == WithDependencies::Yes, &python.platform));
    let folder = cache.entry("pypi", &key, |folder| {
        info!("fetching {names}");
        let mut arguments = vec!["download", "--only-binary", ":all:", "--dest", "."];
        arguments.extend((dependencies == WithDependencies::No).then_some("--no-deps"));
        arguments.extend(wanted.iter().map(Requirement::as_str));
        if let Err(said) = pip(python, folder, arguments.into_iter().map(OsString::from))? {
            refuse!(
                "pip finds no wheels of {names} for Python {} on this machine; check the names, the versions and the \
                 network, choose another `python`, or give a project that has no wheel as `sources`\n{said}",
                python.version
            );
        }
        Ok(())
    })?;
    let wheels = files::listing(&[folder])?.into_iter();
    wheels.map(|(name, file)| cache.add_file(&name.to_string_lossy(), &file)).collect()
}

/// Whether a wheel is of this project. Its name has `_` for each run of punctuation.
pub fn is_of(wheel: &InputFile, project: &str) -> bool {
    let words =
        |name: &str| name.split(['-', '_', '.']).filter(|it| !it.is_empty()).map(str::to_lowercase).collect::<Vec<_>>();
    words(self::project(wheel)) == words(project)
}

pub fn project(wheel: &InputFile) -> &str {
    wheel.name.split('-').next().unwrap_or_default()
}

/// A folder for `sys.path` with these wheels, and with their programs in `bin`. It needs no network.
pub fn install(cache: &Cache, python: &Python, wheels: &[InputFile]) -> Result<PathBuf> {
    cache.entry("python", &files::fingerprint(&(wheels, &python.platform)), |site| {
        if wheels.is_empty() {
            return Ok(());
        }
        let named = cache.scratch()?;
        wheels.iter().try_for_each(|wheel| files::copy(&cache.path(wheel), &named.path().join(&wheel.name)))?;
        let options =
            ["install", "--no-index", "--no-deps", "--no-compile", "--no-user", "--target"].map(OsString::from);
        let paths = wheels.iter().map(|wheel| named.path().join(&wheel.name).into());
        if let Err(said) = pip(python, named.path(), options.into_iter().chain([site.into()]).chain(paths))? {
            refuse!("pip cannot install these wheels; use a machine of the kind that they were fetched for\n{said}");
        }
        make_programs_portable(&site.join("bin"))?;
        compile(python, site)
    })
}

/// Python checks each compiled file against its source, so one that is replaced later is compiled anew.
pub(super) fn compile(python: &Python, folder: &Path) -> Result<()> {
    let options = ["-I", "-W", "ignore", "-m", "compileall", "-qq", "--invalidation-mode", "checked-hash", "-s"];
    let arguments = options.map(OsString::from).into_iter().chain([folder.into(), folder.into()]);
    // A file that does not compile is no error here: libraries ship templates and examples.
    run_helper(&python.program, arguments).map(drop)
}

/// pip writes this machine's Python into the first line of each.
fn make_programs_portable(programs: &Path) -> Result<()> {
    for program in fs::read_dir(programs).into_iter().flatten() {
        let path = program?.path();
        let text = fs::read_to_string(&path).unwrap_or_default();
        if let Some((_, rest)) =
            text.split_once('\n').filter(|(first, _)| first.starts_with("#!") && first.contains("python"))
        {
            fs::write(&path, format!("#!/usr/bin/env python3\n{rest}"))?;
        }
    }
    Ok(())
}

/// The inner error has the end of what pip has said. A Python without pip is served by another's, or by uv's.
fn pip(python: &Python, folder: &Path, arguments: impl Iterator<Item = OsString>) -> Result<Result<(), String>> {
    let has_own = run_helper(&python.program, ["-I", "-c", "import pip"])?.success;
    let for_python = || ["--python".into(), python.program.clone().into_os_string()];
    let (program, mut words): (PathBuf, Vec<OsString>) = match (which::which("pip3"), which::which("uv")) {
        _ if has_own => (python.program.clone(), vec!["-P".into(), "-m".into(), "pip".into()]),
        (Ok(other), _) => (other, for_python().into()),
        (_, uv) => {
            ensure!(uv.is_ok(), Problem::new("neither pip nor uv is installed", "apt install python3-pip"));
            (uv?, ["tool", "run", "pip"].map(OsString::from).into_iter().chain(for_python()).collect())
        }
    };
    words.extend(
        ["--quiet", "--no-input", "--disable-pip-version-check"].map(OsString::from).into_iter().chain(arguments),
    );
    let environment = [("PYTHONPATH", None), ("PIP_REQUIRE_VIRTUALENV", Some("0".into()))];
    let said = run_helper_in(folder, &program, &words, &environment)?;
    let lines: Vec<String> = said.output.lines().map(|line| line.chars().take(300).collect()).collect();
    Ok(if said.success { Ok(()) } else { Err(lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n")) })
}

#[test]
fn a_wheel_is_known_by_any_spelling_of_its_project() {
    let wheel = InputFile { name: "python_dateutil-2.9.0-py3-none-any.whl".into(), sha256: String::new() };
    assert_eq!(
        ["Python.DateUtil", "python", "python-dateutil-2"].map(|name| is_of(&wheel, name)),
        [true, false, false]
    );
}
