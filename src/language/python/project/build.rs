//! Has pip build a project's wheel, and choose the releases that it and its tests need.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use subjects::Requirement;
use tempfile::TempDir;
use tracing::info;

use crate::cache::InputFile;
use crate::language::BuildOptions;
use crate::language::project_files::{Listing, ProjectFiles};
use crate::language::python::interpreter::Python;
use crate::language::python::resolver::{ProjectNeeds, resolve};
use crate::language::python::{own_code, wheels};
use crate::sandbox::Host;
use crate::util::exit::{refusal_reason, refuse};
use crate::util::{files, progress};

const PROJECT: &str = "project";
const WHEEL: &str = "wheel";

pub(super) struct PythonBuild {
    /// Holds the project's files as they were before the build, and its unpacked wheel.
    scratch: TempDir,
    pub python: Python,
    /// Each is one release.
    pub requirements: Vec<Requirement>,
    pub for_tests: Vec<Requirement>,
    pub env: BTreeMap<String, String>,
    pub not_carried_over: Vec<String>,
}

impl PythonBuild {
    /// The build runs in a copy, so it leaves nothing in the user's folder, and takes nothing from an earlier build.
    pub fn of(host: &Host, folder: &Path, label: &str, options: &BuildOptions) -> Result<Self> {
        let (cache, python, scratch) = (&host.cache, Python::choose(options.python.as_ref())?, host.cache.scratch()?);
        let [copy, wheel] = [PROJECT, WHEEL].map(|name| scratch.path().join(name));
        let root = files::real(folder);
        let is_output =
            |path: &Path| ["build", "dist", ".tox", ".nox", "node_modules"].iter().any(|it| path == root.join(it));
        let listing = ProjectFiles::new(&root).list(|path| !is_output(path))?;
        files::copy_listing(&listing, &copy)?;
        if ProjectNeeds::of(cache, &python, &copy, None)?.is_package {
            info!("building {label} with pip; this runs the project's own build, outside the sandbox");
            let work = cache.scratch()?;
            let build = || build_wheel(&python, &root, &listing, work.path(), options);
            match progress::with_heartbeat(&format!("building {label}"), build)? {
                Ok(file) => files::unpack(&file, &wheel)?,
                Err(said) => refuse!(
                    "the build of {label} fails on Python {}; mend it, choose another --python, or pass pip arguments after --\n{said}",
                    python.version
                ),
            }
        }
        let ProjectNeeds { requirements, for_tests, locked, env, mut not_carried_over, .. } =
            ProjectNeeds::of(cache, &python, &copy, wheel.exists().then_some(&*wheel))?;
        let own = [&requirements[..], &options.requirements].concat();
        let all = [&own[..], if options.without_tests { &[] } else { &for_tests }].concat();
        let all = match resolve(host, &python, &all, &locked) {
            Err(error) if !locked.is_empty() && refusal_reason(&error).is_some() => {
                not_carried_over.push("its lock file, whose releases cannot be had for this Python".into());
                resolve(host, &python, &all, &[])?
            }
            chosen => chosen?,
        };
        not_carried_over.extend(other_pytest(&all));
        let mut for_tests = releases(&all);
        let requirements = releases(&resolve(host, &python, &own, &for_tests)?);
        for_tests.retain(|release| !requirements.contains(release));
        Ok(Self { scratch, python, requirements, for_tests, env, not_carried_over })
    }

    pub fn folder(&self) -> PathBuf {
        self.scratch.path().join(PROJECT)
    }

    /// It is not there if the project has no build.
    pub fn wheel(&self) -> PathBuf {
        self.scratch.path().join(WHEEL)
    }
}

/// The inner error is what pip has said.
fn build_wheel(
    python: &Python,
    root: &Path,
    listing: &Listing,
    work: &Path,
    options: &BuildOptions,
) -> Result<Result<PathBuf, String>> {
    // A build may ask git for its version, or for its files.
    let top = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    let (clone, out) = (work.join("clone"), work.join("out"));
    let copy = clone.join(root.strip_prefix(top)?);
    files::copy_listing(listing, &copy)?;
    if top.join(".git").exists() {
        symlink(top.join(".git"), clone.join(".git"))?;
    }
    let arguments = ["wheel".into(), "--no-deps".into(), "--wheel-dir".into(), out.clone().into(), copy.into()];
    if let Err(said) =
        wheels::pip(python, work, arguments.into_iter().chain(options.arguments.iter().map(OsString::from)))?
    {
        return Ok(Err(said));
    }
    Ok(Ok(files::listing(&[out])?.into_values().next().context("pip has built no wheel")?))
}

fn releases(all: &[InputFile]) -> Vec<Requirement> {
    all.iter().filter_map(wheels::release).collect()
}

/// Only another major release is worth a word.
fn other_pytest(chosen: &[InputFile]) -> Option<String> {
    let major = |release: &Requirement| release.as_str().split('.').next().map(str::to_owned);
    let [own, theirs] = [own_code::measuring_releases(), releases(chosen)]
        .map(|all| all.into_iter().find(|it| it.project() == "pytest"));
    let (own, theirs) = own.zip(theirs)?;
    (major(&own) != major(&theirs)).then(|| format!("{theirs}, since tests run on {own}"))
}
