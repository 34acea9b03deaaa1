//! Finds a project's build tool, and calls it.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::language::BuildOptions;
use crate::language::java::jdk::Jdk;
use crate::language::java::maven;
use crate::sandbox;
use crate::util::exit::{Problem, refuse};
use crate::util::files;

#[derive(Clone, Copy)]
pub(super) enum BuildTool {
    Maven,
    Gradle,
}

pub fn has_build_file(folder: &Path) -> bool {
    [BuildTool::Maven, BuildTool::Gradle].iter().any(|tool| tool.has_build_file(folder))
}

impl BuildTool {
    /// The one that the user has named, or else the one whose build file is in the folder.
    pub fn of(folder: &Path, label: &str, options: &BuildOptions) -> Result<Self> {
        let candidates: &[Self] = match options.program.as_ref().and_then(|program| program.file_name()?.to_str()) {
            None => &[Self::Maven, Self::Gradle],
            Some(name) if name.starts_with("mvn") => &[Self::Maven],
            Some(name) if name.starts_with("gradle") => &[Self::Gradle],
            Some(name) => {
                refuse!("--build-tool: {name} is neither Maven nor Gradle; name mvn, gradle, or the path of one")
            }
        };
        let Some(tool) = candidates.iter().find(|tool| tool.has_build_file(folder)) else {
            let names: Vec<&str> = candidates.iter().flat_map(|tool| tool.build_files()).copied().collect();
            refuse!(
                "{label} has none of {}; name the folder that has the project's build file, or for Python its pyproject.toml",
                names.join(", ")
            );
        };
        Ok(*tool)
    }

    fn build_files(self) -> &'static [&'static str] {
        match self {
            Self::Maven => &["pom.xml"],
            Self::Gradle => &["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
        }
    }

    pub fn has_build_file(self, folder: &Path) -> bool {
        self.build_files().iter().any(|name| folder.join(name).is_file())
    }

    /// A project's wrapper comes before the machine's program, since it has the release that the project needs.
    pub fn program(self, root: &Path, options: &BuildOptions) -> Result<PathBuf> {
        if let Some(named) = &options.program {
            let Ok(found) = which::which(named) else {
                refuse!("--build-tool: there is no program {}; install it, or give its path", named.display());
            };
            return Ok(std::path::absolute(found)?);
        }
        let wrapper = |name| which::which(files::real(root).join(name));
        match self {
            Self::Maven => wrapper("mvnw").or_else(|_| maven::program()),
            Self::Gradle => wrapper("gradlew").or_else(|_| which::which("gradle")).ok().context(Problem::new(
                "Gradle is not installed, and the project has no gradlew that may be run",
                "install it (micromamba install -c conda-forge gradle), or name it with --build-tool",
            )),
        }
    }
}

impl fmt::Display for BuildTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Maven => "Maven",
            Self::Gradle => "Gradle",
        })
    }
}

/// All that the calls of one build share.
pub(super) struct BuildCall<'a> {
    pub program: PathBuf,
    pub root: &'a Path,
    pub label: &'a str,
    pub options: &'a BuildOptions,
    /// For what the build tool is asked to write.
    pub scratch: &'a Path,
}

impl BuildCall<'_> {
    /// `cause` takes from the tool's output what says why it has failed.
    pub fn run(&self, jdk: &Jdk, arguments: &[String], cause: fn(&str) -> String) -> Result<()> {
        let arguments: Vec<OsString> = arguments.iter().map(OsString::from).collect();
        let finished = sandbox::run_helper_in(self.root, &self.program, &arguments, &jdk.environment()?)?;
        if finished.success {
            return Ok(());
        }
        anyhow::ensure!(finished.code.is_some(), "{} was killed; check the memory", self.program.display());
        if ["requires Maven version", "RequireMavenVersion", "Detected Maven Version"]
            .iter()
            .any(|it| finished.output.contains(it))
        {
            refuse!(
                "the build of {} needs another Maven; get a newer one with `micromamba create -p ~/.local/maven -c \
                 conda-forge maven`, and name it with --build-tool ~/.local/maven/bin/mvn\n{}",
                self.label,
                cause(&finished.output)
            );
        }
        let mut remedies = vec!["name the folder of one module", "choose its JDK with --jdk"];
        remedies.extend((!self.options.without_tests).then_some("leave out its tests with --no-tests"));
        remedies.extend(self.program.starts_with(self.root).then_some("replace its wrapper with --build-tool"));
        refuse!(
            "the build of {} fails on JDK {}; mend it, {}, or pass it arguments after --\n{}",
            self.label,
            jdk.release,
            remedies.join(", "),
            cause(&finished.output)
        )
    }
}
