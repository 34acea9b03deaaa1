//! The sandbox in which a tool works.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use runtool_protocol::Benchmark;
use tempfile::TempDir;

use crate::java::jdk;
use crate::java::subject::{PreparedSubject, SubjectClasses};
use crate::language::{InLanguage, ReadySubject, RuntimeVersion};
use crate::model::{Gateway, MODEL_PLACEHOLDERS, ModelConnection};
use crate::python::subject::PreparedModule;
use crate::python::wheels;
use crate::sandbox::{Host, Isolation, SandboxProcess, SandboxSpec};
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
    pub runtime: RuntimeVersion,
    _no_sources: TempDir,
}

impl ToolSandbox {
    pub fn open(host: &Host, tool: &FrozenTool, subject: &dyn ReadySubject, run: u32) -> Result<Self> {
        let original = tool.folder(&host.cache, subject.id())?;
        let no_sources = host.cache.scratch()?;
        let mut spec = host.sandbox_spec(tool.user())?;
        let ShownSubject { benchmark, mut environment, runtime } = match subject.in_language() {
            InLanguage::Java(class) => show_class(host, tool, class, [&original, no_sources.path()], &mut spec)?,
            InLanguage::Python(module) => show_module(host, tool, module, &mut spec)?,
        };
        let mounts = tool.unpacked_mounts(&host.cache)?;
        for (source, target) in &mounts {
            spec.mount_read_only(source, target);
        }
        environment.extend([("JOUST_RUN".into(), run.to_string()), ("JOUST_SUBJECT".into(), subject.id().to_string())]);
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
        Ok(Self { process, benchmark, environment, home, original, mounts, runtime, _no_sources: no_sources })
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

/// A subject as a tool gets it.
struct ShownSubject {
    benchmark: Benchmark,
    environment: Vec<(String, String)>,
    runtime: RuntimeVersion,
}

fn show_class(
    host: &Host,
    tool: &FrozenTool,
    subject: &PreparedSubject,
    [tool_folder, empty]: [&Path; 2],
    spec: &mut SandboxSpec,
) -> Result<ShownSubject> {
    let jdk = tool.jdk.as_ref().map(jdk::for_plan).transpose()?.unwrap_or(subject.frozen.jdk.clone());
    let sources = subject.frozen.sources.as_ref().map(|sources| host.cache.unpacked(sources)).transpose()?;
    let classpath = subject.mount(host, spec, SubjectClasses::Fixed)?;
    let classes = subject.mount_class_folder(spec, &classpath);
    let sources = spec.mount_read_only(sources.as_deref().unwrap_or(empty), "/subject/sources");
    let mut jdk_at = missing_jdk_homes(tool_folder);
    jdk_at.retain(|home| tool.mounts.iter().all(|mount| !home.as_str().starts_with(mount.at.as_str())));
    for home in jdk_at.iter().chain(&tool.jdk_at) {
        spec.mount_read_only(&jdk.home, home.as_str());
    }
    let mut environment = subject.environment(&jdk.mount(spec));
    let mut options = format!("-XX:MaxRAM={}", host.limits().memory.0);
    // Another release may refuse the subject's arguments.
    if jdk.release == subject.frozen.jdk.release && !subject.frozen.jvm_args.is_empty() {
        options = format!("{options} {}", subject.tool_options(&classpath)?);
    }
    environment.push(("JAVA_TOOL_OPTIONS".into(), options));
    let runtime = RuntimeVersion { jdk: Some(jdk.version), python: None };
    Ok(ShownSubject { benchmark: Benchmark { sources, classes, classpath, tasks: 1 }, environment, runtime })
}

fn show_module(
    host: &Host,
    tool: &FrozenTool,
    subject: &PreparedModule,
    spec: &mut SandboxSpec,
) -> Result<ShownSubject> {
    let own = tool.wheels_for(subject).map_or(&[][..], |wheels| &wheels.tool);
    let site =
        spec.mount_read_only(&wheels::install(&host.cache, &subject.frozen.python, own)?, "/joust/tool/site-packages");
    let (mut environment, folders) = subject.mount(&host.cache, spec, &subject.fixed, std::slice::from_ref(&site))?;
    for (_, path) in environment.iter_mut().filter(|(name, _)| name == "PATH") {
        *path = format!("{site}/bin:{path}");
    }
    let benchmark =
        Benchmark { sources: folders[0].clone(), classes: folders[0].clone(), classpath: folders.into(), tasks: 1 };
    Ok(ShownSubject { benchmark, environment, runtime: subject.runtime() })
}
