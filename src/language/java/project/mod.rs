//! Builds a user's project with its own build tool, and asks that tool what the project consists of.

mod copy;
mod drivers;
mod gradle;
mod maven;
mod module;
mod outside_values;
mod pom;
mod surefire;
mod test_filter;
mod test_jvm;
mod tool;
mod workdir;

use std::path::{Path, PathBuf};

use anyhow::Result;
use tracing::info;

use crate::language::BuildOptions;
pub use module::{BuiltProject, ProjectModule};
pub use tool::has_build_file;

use crate::cache::Cache;
use crate::util::exit::refuse;
use crate::util::{files, progress};
use outside_values::OutsideValues;
use tool::{BuildCall, BuildTool};

pub struct Project {
    tool: BuildTool,
    /// Where its build starts.
    root: PathBuf,
    /// How messages name it.
    label: String,
}

impl Project {
    /// `folder` is that of a project, or of one module in it.
    pub fn find(folder: &Path, label: &str, options: &BuildOptions) -> Result<Self> {
        let folder = files::real(folder);
        let tool = BuildTool::of(&folder, label, options)?;
        let root = match tool {
            BuildTool::Maven => maven::root(&folder),
            BuildTool::Gradle => gradle::root(&folder),
        };
        Ok(Self { tool, root, label: label.to_owned() })
    }

    /// The nearest folder above a file that has a build file. It is that of the file's module, or holds that module.
    pub fn scope_of(&self, file: &Path) -> PathBuf {
        let mut within = file.ancestors().take_while(|folder| folder.starts_with(&self.root));
        within.find(|folder| self.tool.has_build_file(folder)).unwrap_or(&self.root).to_owned()
    }

    /// Builds the modules that lie within any of `scopes`, and those that they need. Returns the former.
    pub fn build(&self, cache: &Cache, scopes: &[PathBuf], options: &BuildOptions) -> Result<BuiltProject> {
        let program = self.tool.program(&self.root, options)?;
        info!("building {} with {}; this runs the project's own build, outside the sandbox", self.label, self.tool);
        let scratch = cache.scratch()?;
        let call = BuildCall { program, root: &self.root, label: &self.label, options, scratch: scratch.path() };
        let build = || match self.tool {
            BuildTool::Maven => maven::build(&call, scopes),
            BuildTool::Gradle => gradle::build(&call, scopes),
        };
        let BuiltProject { jdk, mut modules } = progress::with_heartbeat(&format!("building {}", self.label), build)?;
        modules.retain(ProjectModule::has_classes);
        if modules.is_empty() {
            refuse!("the build of {} gives no Java class; name the folder of a module that has some", self.label);
        }
        let of_user = match self.tool {
            BuildTool::Maven => maven::user_settings(&call, &jdk)?,
            BuildTool::Gradle => gradle::user_settings(&call)?,
        };
        let (settings, is_program) =
            ([outside_values::environment(), of_user].concat(), matches!(self.tool, BuildTool::Gradle));
        let outside = OutsideValues::new(&self.root, settings, &options.arguments, is_program);
        for module in &mut modules {
            module.jvm = module.jvm.portable(&module.name, &module.folder, &outside);
            module.outside = outside.clone();
        }
        Ok(BuiltProject { jdk, modules })
    }
}
