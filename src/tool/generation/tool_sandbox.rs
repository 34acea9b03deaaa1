//! The sandbox in which a tool works.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use runtool_protocol::Benchmark;
use tempfile::TempDir;

use crate::language::{LLM, ReadySubject, RuntimeVersion, ShownTool, SubjectView};
use crate::model::{Gateway, MODEL_PLACEHOLDERS, ModelConnection};
use crate::sandbox::{Host, Isolation, SandboxProcess};
use crate::tool::folder::move_virtualenvs;
use crate::tool::frozen::FrozenTool;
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
        let original = tool.folder(&host.cache, &**subject)?;
        let no_sources = host.cache.scratch()?;
        let mut spec = host.sandbox_spec(tool.user())?;
        let mounts = tool.unpacked_mounts(&host.cache)?;
        let shown = ShownTool { parts: &tool.parts, folder: &original, mounts: &mounts };
        let SubjectView { benchmark, mut environment, runtime } =
            subject.show(host, &mut spec, Some(shown), no_sources.path())?;
        if tool.builtin == Some(LLM) {
            environment
                .push(("JOUST_PROGRAM".into(), spec.mount_read_only(&std::env::current_exe()?, "/joust/program")));
        }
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
