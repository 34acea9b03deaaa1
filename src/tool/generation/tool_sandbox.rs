//! The sandbox in which a tool works.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use runtool_protocol::Benchmark;
use tempfile::TempDir;

use crate::java::jdk::{self, Jdk};
use crate::java::subject::{PreparedSubject, SubjectClasses};
use crate::model::{Gateway, MODEL_PLACEHOLDERS, ModelConnection};
use crate::sandbox::{Host, Isolation, SandboxProcess};
use crate::tool::folder::move_virtualenvs;
use crate::tool::frozen::FrozenTool;
use crate::tool::mount::missing_jdk_homes;
use crate::tool::variant::Variant;
use crate::util::files;

/// Where in its folder a tool writes its tests.
pub const TESTS: &str = "temp/testcases";

/// A sandbox that holds the tool's files and the subject, and runs no program yet.
pub struct ToolSandbox {
    pub process: SandboxProcess,
    /// The greeting, for one class.
    pub benchmark: Benchmark,
    pub environment: Vec<(String, String)>,
    /// The tool's folder inside.
    pub home: String,
    /// The tool's folder as it was frozen.
    pub original: PathBuf,
    /// On the host, and inside.
    pub mounts: Vec<(PathBuf, String)>,
    pub jdk: Jdk,
    _no_sources: TempDir,
}

impl ToolSandbox {
    pub fn open(host: &Host, tool: &FrozenTool, subject: &PreparedSubject, run: u32) -> Result<Self> {
        let original = tool.folder(&host.cache, &subject.frozen.id)?;
        let jdk = tool.jdk.as_ref().map(jdk::for_plan).transpose()?.unwrap_or(subject.frozen.jdk.clone());
        let no_sources = host.cache.scratch()?;
        let sources = subject.frozen.sources.as_ref().map(|sources| host.cache.unpacked(sources)).transpose()?;

        let mut spec = host.sandbox_spec(tool.user())?;
        let classpath = subject.mount(host, &mut spec, SubjectClasses::Fixed)?;
        let classes = subject.mount_class_folder(&mut spec, &classpath);
        let sources = spec.mount_read_only(sources.as_deref().unwrap_or(no_sources.path()), "/subject/sources");
        let mut jdk_at = missing_jdk_homes(&original);
        jdk_at.retain(|home| tool.mounts.iter().all(|mount| !home.as_str().starts_with(mount.at.as_str())));
        jdk_at.extend(tool.jdk_at.iter().cloned());
        let mounts = tool.unpacked_mounts(&host.cache)?;
        for home in &jdk_at {
            spec.mount_read_only(&jdk.home, home.as_str());
        }
        for (source, target) in &mounts {
            spec.mount_read_only(source, target);
        }

        let mut environment = subject.environment(&jdk.mount(&mut spec));
        let mut options = format!("-XX:MaxRAM={}", host.limits().memory.0);
        // Another release may refuse the subject's arguments.
        if jdk.release == subject.frozen.jdk.release && !subject.frozen.jvm_args.is_empty() {
            options = format!("{options} {}", subject.tool_options(&classpath)?);
        }
        environment.extend([
            ("JOUST_RUN".into(), run.to_string()),
            ("JOUST_SUBJECT".into(), subject.frozen.id.to_string()),
            ("JAVA_TOOL_OPTIONS".into(), options),
        ]);
        environment.extend(tool.env.clone());
        environment.extend(tool.variant.iter().flat_map(Variant::environment));
        let home = spec.home().to_owned();
        let process = spec.open()?;
        let fill_home = || -> Result<()> {
            files::copy_tree(&original, &process.home())?;
            move_virtualenvs(&process.home(), &home)?;
            Ok([TESTS, "temp/data"].iter().try_for_each(|folder| fs::create_dir_all(process.home().join(folder)))?)
        };
        // The error becomes plain text, or else a full home would count as a full disk of the host's, and stop the round.
        fill_home().map_err(|error| anyhow!("{}'s home cannot be filled; check limits.disk. {error:#}", tool.name))?;
        let benchmark = Benchmark { sources, classes, classpath, tasks: 1 };
        Ok(Self { process, benchmark, environment, home, original, mounts, jdk, _no_sources: no_sources })
    }

    /// Starts a gateway on the sandbox's loopback, and tells the tool of it. The exchanges are stored in `exchanges`.
    pub fn connect(&mut self, host: &Host, model: ModelConnection, exchanges: &Path) -> Result<Gateway> {
        let gateway = Gateway::start(self.process.listen()?, host.isolation() != Isolation::None, model, exchanges)?;
        for (placeholder, variable) in MODEL_PLACEHOLDERS {
            for (_, value) in &mut self.environment {
                *value = value.replace(&format!("{{{placeholder}}}"), &gateway.environment[variable]);
            }
        }
        self.environment.extend(gateway.environment.clone());
        Ok(gateway)
    }
}
