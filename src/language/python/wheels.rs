//! Has pip fetch wheels and install them. pip reads the user's settings, so their mirror applies.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use subjects::Requirement;
use tracing::info;

use super::interpreter::Python;
use crate::cache::{Cache, InputFile};
use crate::sandbox::{run_helper, run_helper_in};
use crate::util::exit::{BadInput, Problem, refuse};
use crate::util::files;

/// How many of pip's last lines an error shows.
const SHOWN_LINES: usize = 16;

/// Exactly these releases, without what they depend on.
pub fn fetch(cache: &Cache, python: &Python, wanted: &[Requirement]) -> Result<Vec<InputFile>> {
    cached(cache, wanted, &(wanted, false, &python.platform), |folder| {
        download(python, folder, wanted, &["--no-deps".into()])?.map_err(|said| not_found(python, wanted, &said))
    })
}

/// The same `request` gives the same wheels for as long as the cache has them.
pub(super) fn cached(
    cache: &Cache,
    wanted: &[Requirement],
    request: &impl Serialize,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<Vec<InputFile>> {
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let folder = cache.entry("pypi", &files::fingerprint(request), |folder| {
        info!("fetching {}", names(wanted));
        fill(folder)
    })?;
    let wheels = files::listing(&[folder])?.into_iter();
    wheels.map(|(name, file)| cache.add_file(&name.to_string_lossy(), &file)).collect()
}

/// The inner error is what pip has said.
pub(super) fn download(
    python: &Python,
    folder: &Path,
    wanted: &[Requirement],
    options: &[OsString],
) -> Result<Result<(), String>> {
    let arguments =
        ["download", "--only-binary", ":all:", "--dest", "."].into_iter().chain(wanted.iter().map(Requirement::as_str));
    pip(python, folder, arguments.map(OsString::from).chain(options.iter().cloned()))
}

pub(super) fn not_found(python: &Python, wanted: &[Requirement], said: &str) -> anyhow::Error {
    let (names, version) = (names(wanted), &python.version);
    let remedy = "check the names, the versions and the network, or choose another `python`";
    BadInput(format!("pip finds no wheels of {names} for Python {version} on this machine; {remedy}\n{said}")).into()
}

fn names(wanted: &[Requirement]) -> String {
    let mut all: Vec<&str> =
        wanted.iter().map(|it| if it.as_str().contains(';') { it.project() } else { it.as_str() }).collect();
    all.dedup();
    all.join(", ")
}

/// A wheel's name begins with its project and its version.
pub fn release(wheel: &InputFile) -> Option<Requirement> {
    wheel.name.split('-').take(2).collect::<Vec<_>>().join("==").parse().ok()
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
/// `folder` must hold no module, since Python would import it.
pub(super) fn pip(
    python: &Python,
    folder: &Path,
    arguments: impl Iterator<Item = OsString>,
) -> Result<Result<(), String>> {
    let has_own = run_helper(&python.program, ["-I", "-c", "import pip"])?.success;
    let for_python = || ["--python".into(), python.program.clone().into_os_string()];
    let (program, mut words): (PathBuf, Vec<OsString>) = match (which::which("pip3"), which::which("uv")) {
        _ if has_own => (python.program.clone(), vec!["-m".into(), "pip".into()]),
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
    Ok(if said.success { Ok(()) } else { Err(last_lines(&said.output)) })
}

pub(super) fn last_lines(output: &str) -> String {
    let lines: Vec<String> = output.lines().map(|line| line.chars().take(300).collect()).collect();
    lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n")
}

#[test]
fn a_wheel_is_known_by_any_spelling_of_its_project() {
    let wheel = InputFile { name: "python_dateutil-2.9.0-py3-none-any.whl".into(), sha256: String::new() };
    assert_eq!(
        ["Python.DateUtil", "python", "python-dateutil-2"].map(|name| is_of(&wheel, name)),
        [true, false, false]
    );
}
