//! A module with all that its trials share.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::frozen::{FrozenModule, ModuleRelease};
use super::mutants::ModuleMutants;
use crate::cache::{Cache, InputFile};
use crate::python::interpreter::Python;
use crate::python::{own_code, wheels};
use crate::sandbox::SandboxSpec;
use crate::util::exit::refuse;
use crate::util::files;

type Variables = Vec<(String, String)>;

/// The folders of one version, on the host.
#[derive(Clone)]
pub struct ModuleSites {
    /// The root of its packages.
    pub root: PathBuf,
    /// What it depends on.
    pub requirements: PathBuf,
}

pub struct PreparedModule {
    pub frozen: FrozenModule,
    pub fixed: ModuleSites,
    /// With the file that lists the names which it lacks.
    pub buggy: Option<(ModuleSites, PathBuf)>,
    pub mutants: ModuleMutants,
    /// Has pytest and coverage.py.
    pub toolchain: PathBuf,
    /// The entries of the cache that need pip, or much time, to make.
    pub cache_entries: Vec<PathBuf>,
}

impl PreparedModule {
    /// `frozen.python` is one of this machine's.
    pub fn new(cache: &Cache, frozen: FrozenModule) -> Result<Self> {
        let python = &frozen.python;
        ensure!(
            Path::new(&frozen.file).is_relative() && !frozen.file.contains(".."),
            "the plan is not as joust wrote it"
        );
        let fixed = ModuleSites {
            root: root_of(cache, python, &frozen.fixed)?,
            requirements: wheels::install(cache, python, &frozen.fixed.requirements)?,
        };
        let mutants = ModuleMutants::make(cache, &frozen, &fixed.root)?;
        let toolchain = wheels::install(cache, python, &frozen.toolchain)?;
        let mut cache_entries =
            vec![fixed.root.clone(), fixed.requirements.clone(), toolchain.clone(), mutants.folder.clone()];
        let buggy = frozen.buggy.as_ref().map(|buggy| buggy_version(cache, &frozen, buggy, &fixed.root)).transpose()?;
        cache_entries.extend(buggy.iter().map(|(sites, _)| sites.requirements.clone()));
        Ok(Self { frozen, fixed, buggy, mutants, toolchain, cache_entries })
    }

    /// Shows Python and a version in a sandbox, at the same places for tools and tests. `before_requirements` and
    /// `after` are further folders for `sys.path`. Returns the variables, and the version's two folders inside.
    pub fn mount(
        &self,
        cache: &Cache,
        spec: &mut SandboxSpec,
        version: &ModuleSites,
        before_requirements: &[String],
        after: &[String],
    ) -> Result<(Variables, [String; 2])> {
        // Hypothesis takes examples from the sources of all modules outside a site-packages, and so would from a mutant.
        let root = spec.mount_read_only(&version.root, "/subject/site-packages");
        let requirements = spec.mount_read_only(&version.requirements, "/subject/lib/site-packages");
        let path = [std::slice::from_ref(&root), before_requirements, std::slice::from_ref(&requirements), after];
        let mut environment = self.frozen.python.mount(cache, spec)?;
        environment
            .extend([("PYTHONPATH".into(), path.concat().join(":")), ("TZ".into(), self.frozen.timezone.clone())]);
        Ok((environment, [root, requirements]))
    }
}

fn root_of(cache: &Cache, python: &Python, release: &ModuleRelease) -> Result<PathBuf> {
    if release.pypi.is_some() {
        return wheels::install(cache, python, std::slice::from_ref(&release.files));
    }
    cache.entry("python", &files::fingerprint(&(&release.files, &python.platform)), |root| {
        files::unpack(&cache.path(&release.files), root)?;
        wheels::compile(python, root)
    })
}

fn buggy_version(
    cache: &Cache,
    frozen: &FrozenModule,
    buggy: &ModuleRelease,
    fixed: &Path,
) -> Result<(ModuleSites, PathBuf)> {
    let FrozenModule { python, file, .. } = frozen;
    let key =
        files::fingerprint(&(&frozen.fixed.files, &buggy.files, file, &python.platform, own_code::runner_checksum()));
    let entry = cache.entry("versions", &key, |entry| {
        let (root, mut changes) = (entry.join("root"), files::listing(&[cache.unpacked(&buggy.files)?])?);
        changes.retain(|name, _| buggy.pypi.is_none() || name == Path::new(file));
        if buggy.pypi.is_some() && changes.is_empty() {
            refuse!("the buggy version has no {file}; choose a release that has the module");
        }
        changes.retain(|name, own| files::checksum(own).ok() != files::checksum(&fixed.join(name)).ok());
        if !changes.keys().any(|name| fixed.join(name).exists()) {
            refuse!("the buggy version changes no file of the fixed one, such as {file}; check which is which, and their roots");
        }
        files::copy_tree(fixed, &root)?;
        changes.iter().try_for_each(|(name, own)| files::copy(own, &root.join(name)))?;
        wheels::compile(python, &root)?;
        let arguments = [fixed.into(), root.into(), entry.join("difference.json").into()];
        let said = own_code::run_reader(cache, python, "versions", &[], &arguments)?;
        if !said.success {
            refuse!("the buggy version cannot be parsed; mend it\n{}", said.output.lines().last().unwrap_or_default());
        }
        Ok(())
    })?;
    // Where both versions need a project, the fixed one's release is taken, so that only the module differs.
    let project = |wheel: &InputFile| wheel.name.split('-').next().unwrap_or_default().to_owned();
    let is_new =
        |wheel: &&InputFile| !frozen.fixed.requirements.iter().any(|known| wheels::is_of(known, &project(wheel)));
    let needed: Vec<InputFile> =
        frozen.fixed.requirements.iter().chain(buggy.requirements.iter().filter(is_new)).cloned().collect();
    let sites = ModuleSites { root: entry.join("root"), requirements: wheels::install(cache, python, &needed)? };
    Ok((sites, entry.join("difference.json")))
}
