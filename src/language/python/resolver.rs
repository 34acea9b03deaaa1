//! Gets releases with all that they depend on. One that has no wheel is built in the sandbox, since that runs its code.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Deserialize;
use subjects::Requirement;
use tracing::info;

use super::interpreter::Python;
use super::{own_code, wheels};
use crate::cache::{Cache, InputFile};
use crate::sandbox::{EndCause, FileListing, Host, ProcessEvent, StreamWiring};
use crate::util::exit::{BadInput, refuse};
use crate::util::{files, progress};

/// `sdist_finder.py` depends on its insides.
const PIP: &str = "pip==26.3.1";
/// For one request. Without a limit, a conflict would have pip try every old release.
const MAX_BUILDS: usize = 20;
/// The time of the files in a wheel, so that the same sources give the same bytes.
const BUILD_TIME: &str = "315532800";

/// What `project_needs.py` says of a project.
#[derive(Deserialize)]
pub struct ProjectNeeds {
    /// Whether it has a build that makes a wheel.
    pub is_package: bool,
    pub to_build: Vec<Requirement>,
    pub requirements: Vec<Requirement>,
    pub for_tests: Vec<Requirement>,
    /// The releases in its lock file.
    pub locked: Vec<Requirement>,
    pub env: BTreeMap<String, String>,
    pub not_carried_over: Vec<String>,
}

impl ProjectNeeds {
    /// `built` is its unpacked wheel.
    pub fn of(cache: &Cache, python: &Python, folder: &Path, built: Option<&Path>) -> Result<Self> {
        let arguments = Vec::from_iter([folder].into_iter().chain(built));
        let unreadable =
            |said| BadInput(format!("what the project needs cannot be read; mend its files: {said}")).into();
        own_code::ask_reader(cache, python, "project_needs", &arguments)?.map_err(unreadable)
    }
}

/// If pip takes a project that `constraints` name, it takes such a release.
pub fn resolve(
    host: &Host,
    python: &Python,
    wanted: &[Requirement],
    constraints: &[Requirement],
) -> Result<Vec<InputFile>> {
    let cache = &host.cache;
    wheels::cached(cache, wanted, &(wanted, constraints, &python.platform), |folder| {
        let scratch = cache.scratch()?;
        let [listed, built, sources] = ["constraints.txt", "built", "sources"].map(|name| scratch.path().join(name));
        files::write(&listed, constraints.iter().map(|it| format!("{it}\n")).collect::<String>())?;
        let constrained: [OsString; 2] = ["--constraint".into(), listed.into()];
        let Err(mut said) = wheels::download(python, folder, wanted, &constrained)? else { return Ok(()) };
        let pip = pinned_pip(cache, python).map_err(|_| wheels::not_found(python, wanted, &said))?;
        std::fs::create_dir(&built)?;
        let words = ["download", "--quiet", "--no-input", "--disable-pip-version-check", "--prefer-binary"];
        let mut arguments: Vec<OsString> = vec![sources.clone().into()];
        arguments.extend(words.into_iter().chain(wanted.iter().map(Requirement::as_str)).map(OsString::from));
        arguments.extend(["--dest".into(), folder.into(), "--find-links".into(), built.clone().into()]);
        arguments.extend(constrained);
        for _ in 0..MAX_BUILDS {
            let outcome = own_code::run_reader(cache, python, "sdist_finder", std::slice::from_ref(&pip), &arguments)?;
            said = wheels::last_lines(&outcome.output);
            if outcome.success {
                return Ok(());
            } else if !sources.exists() {
                break;
            }
            let wheel = build_wheel(host, python, &sources, said.lines().last().unwrap_or_default())?;
            files::copy(&cache.path(&wheel), &built.join(&wheel.name))?;
            files::remove(&sources)?;
        }
        Err(wheels::not_found(python, wanted, &said))
    })
}

/// In the sandbox, without a network. `label` names the sources in messages.
pub fn build_wheel(host: &Host, python: &Python, sources: &Path, label: &str) -> Result<InputFile> {
    let (cache, scratch) = (&host.cache, host.cache.scratch()?);
    let mut to_build = ProjectNeeds::of(cache, python, sources, None)?.to_build;
    // An older setuptools asks for this only once it runs.
    to_build.extend("wheel".parse().ok());
    for wheel in resolve(host, python, &to_build, &[])? {
        files::copy(&cache.path(&wheel), &scratch.path().join(&wheel.name))?;
    }
    files::open_up(scratch.path())?;
    info!("building {label} in the sandbox");
    let mut spec = host.sandbox_spec("build")?;
    let pip = spec.mount_read_only(&pinned_pip(cache, python)?, "/joust/pip");
    let mut environment = python.mount(cache, &mut spec, &[pip])?;
    environment.push(("SOURCE_DATE_EPOCH".into(), BUILD_TIME.into()));
    let at_hand = spec.mount_read_only(scratch.path(), "/joust/wheels");
    let command =
        "python3 -m pip --isolated wheel ./sources --quiet --no-deps --no-cache-dir --wheel-dir built --no-index";
    let command = command.split(' ').chain(["--find-links", &at_hand]).map(str::to_owned).collect();
    let mut process = spec.open()?;
    files::copy_tree(sources, &process.home().join("sources"))?;
    process.launch(command, environment, StreamWiring::Standard)?;
    process.close_input()?;
    let (limit, remedy) = (host.limits().suite_time, "name a release that has a wheel, or choose another `python`");
    let deadline = Instant::now() + limit.duration();
    progress::with_heartbeat(&format!("building {label}"), || {
        loop {
            match process.next(deadline)? {
                ProcessEvent::Line(_) => {}
                ProcessEvent::Ended(end) if end.cause == EndCause::Exited(0) => return anyhow::Ok(()),
                ProcessEvent::Ended(_) => {
                    refuse!("{label} cannot be built in the sandbox; {remedy}\n{}", process.log.excerpt())
                }
                ProcessEvent::Silence => {
                    refuse!("{label} is not built within limits.suite_time, {limit}; raise that, or {remedy}")
                }
            }
        }
    })?;
    process.stop()?;
    let out = cache.scratch()?;
    FileListing::make_readable_and_list(&process.home(), host.limits())?
        .split_off("built")
        .copy(out.path(), host.limits().disk.0)?;
    let (name, file) = files::listing(&[out.path()])?.pop_first().context("pip has built no wheel")?;
    cache.add_file(&name.to_string_lossy(), &file)
}

fn pinned_pip(cache: &Cache, python: &Python) -> Result<PathBuf> {
    wheels::install(cache, python, &wheels::fetch(cache, python, &[PIP.parse().map_err(BadInput)?])?)
}
