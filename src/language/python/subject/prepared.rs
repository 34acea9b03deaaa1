//! A module with all that its trials share.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::frozen::FrozenModule;
use super::mutants::ModuleMutants;
use super::versions::{self, ModuleSites};
use crate::assess::LineCoverage;
use crate::cache::Cache;
use crate::language::python::{own_code, wheels};
use crate::sandbox::SandboxSpec;
use crate::util::files;

type Variables = Vec<(String, String)>;

pub struct PreparedModule {
    pub frozen: FrozenModule,
    pub fixed: ModuleSites,
    /// With the file that lists the names which it lacks.
    pub buggy: Option<(ModuleSites, PathBuf)>,
    pub placebo: ModuleSites,
    /// The placebo of the buggy version, if tools see that.
    pub buggy_placebo: Option<ModuleSites>,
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
        let fixed = versions::fixed_version(cache, &frozen)?;
        let mutants = ModuleMutants::make(cache, &frozen, &fixed.root)?;
        let toolchain = wheels::install(cache, python, &frozen.toolchain)?;
        let mut cache_entries =
            vec![fixed.root.clone(), fixed.requirements.clone(), toolchain.clone(), mutants.folder.clone()];
        let buggy = frozen
            .buggy
            .as_ref()
            .map(|buggy| versions::buggy_version(cache, &frozen, buggy, &fixed.root))
            .transpose()?;
        cache_entries.extend(buggy.iter().map(|(sites, _)| sites.requirements.clone()));
        let root = versions::placebo(cache, &frozen, &fixed.root, buggy.as_ref().map(|(sites, _)| &*sites.root))?;
        let placebo = ModuleSites { root, ..fixed.clone() };
        let of_buggy = |(sites, _): &(ModuleSites, PathBuf)| {
            let root = versions::placebo(cache, &frozen, &sites.root, Some(&fixed.root))?;
            anyhow::Ok(ModuleSites { root, ..sites.clone() })
        };
        let buggy_placebo =
            buggy.as_ref().filter(|_| frozen.world.task.before_fix().is_some()).map(of_buggy).transpose()?;
        Ok(Self { frozen, fixed, buggy, placebo, buggy_placebo, mutants, toolchain, cache_entries })
    }

    /// Has coverage.py turn each list of arcs into lines and branches, where no test has patched anything.
    pub fn count_coverage(&self, cache: &Cache, arcs: &[Vec<[i32; 2]>]) -> Result<Vec<Vec<LineCoverage>>> {
        let (FrozenModule { python, file, .. }, scratch) = (&self.frozen, cache.scratch()?);
        let [recorded, counted] = ["arcs.json", "lines.json"].map(|name| scratch.path().join(name));
        files::write_json(&recorded, &arcs)?;
        let arguments = [self.fixed.root.join(file), recorded, counted.clone(), file.into()].map(Into::into);
        let said =
            own_code::run_reader(cache, python, "line_coverage", std::slice::from_ref(&self.toolchain), &arguments)?;
        ensure!(said.success, "coverage.py has failed on {file}\n{}", said.output);
        files::read_json(&counted)
    }

    /// Shows Python and a version in a sandbox, at the same places for tools and tests. `further` folders come last on
    /// `sys.path`, so that they replace nothing of the subject's. Returns the variables, and the version's two folders
    /// inside.
    pub fn mount(
        &self,
        cache: &Cache,
        spec: &mut SandboxSpec,
        version: &ModuleSites,
        further: &[String],
    ) -> Result<(Variables, [String; 2])> {
        // Hypothesis takes examples from the sources of all modules outside a site-packages, and so would from a mutant.
        let root = spec.mount_read_only(&version.root, "/subject/site-packages");
        let requirements = spec.mount_read_only(&version.requirements, "/subject/lib/site-packages");
        let path = [&[root.clone(), requirements.clone()], further];
        let mut environment = self.frozen.python.mount(cache, spec, &path.concat())?;
        for (_, programs) in environment.iter_mut().filter(|(name, _)| name == "PATH") {
            // A tool's own programs come before the subject's.
            let sites = further.iter().chain([&root, &requirements]);
            *programs = sites.map(|site| format!("{site}/bin")).chain([programs.clone()]).collect::<Vec<_>>().join(":");
        }
        environment.extend(self.frozen.world.variables(spec.home()));
        environment.push(("TZ".into(), self.frozen.timezone.clone()));
        Ok((environment, [root, requirements]))
    }
}
