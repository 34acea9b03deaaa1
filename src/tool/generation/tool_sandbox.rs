//! The sandbox in which a tool works.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use runtool_protocol::{Benchmark, Task};
use tempfile::TempDir;

use crate::language::{LLM, ReadySubject, RuntimeVersion, ShownTool, SubjectView};
use crate::model::{Gateway, ModelConnection};
use crate::sandbox::{Host, Isolation, SandboxProcess, StreamWiring};
use crate::tool::folder::{TESTS, move_virtualenvs};
use crate::tool::frozen::FrozenTool;
use crate::tool::test_command::{TestServer, ToolTask};
use crate::tool::variant::Variant;
use crate::util::files;

const PROMPT: &str = "prompt.md";

/// Tells the sandbox that the tool's time starts. It takes the tool's reply to `CLASSPATH` too.
pub type TaskStart<'a> = &'a dyn Fn(&Task, &[String]) -> Result<()>;

/// A sandbox that holds the tool's files and the subject, and runs no program yet.
pub struct ToolSandbox<'a> {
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
    test_server: TestServer<'a>,
    /// Holds the prompt and `joust-test`.
    task_folder: TempDir,
    _no_sources: TempDir,
}

impl<'a> ToolSandbox<'a> {
    pub fn open(host: &'a Host, tool: &'a FrozenTool, subject: &'a dyn ReadySubject, run: u32) -> Result<Self> {
        let original = tool.folder(&host.cache, &**subject)?;
        let (no_sources, task_folder) = (host.cache.scratch()?, host.cache.scratch()?);
        let mut spec = host.sandbox_spec(tool.user())?;
        let mounts = tool.unpacked_mounts(&host.cache)?;
        let shown = ShownTool { parts: &tool.parts, folder: &original, mounts: &mounts };
        let SubjectView { benchmark, mut environment, runtime } =
            subject.show(host, &mut spec, Some(shown), no_sources.path())?;
        let program = spec.mount_read_only(&std::env::current_exe()?, "/joust/program");
        environment.extend((tool.builtin == Some(LLM)).then(|| ("JOUST_PROGRAM".into(), program.clone())));
        for (source, target) in &mounts {
            spec.mount_read_only(source, target);
        }
        let task = spec.mount_read_only(task_folder.path(), "/joust/task");
        let mut programs = format!("{task}/bin");
        if let Some(agent) = &tool.agent {
            let (variable, own_programs) = agent.mount(&host.cache, &mut spec)?;
            environment.push(variable);
            programs = format!("{programs}:{own_programs}");
        }
        let prompt = format!("{task}/{PROMPT}");
        environment.extend([("JOUST_RUN".into(), run.to_string()), ("JOUST_SUBJECT".into(), subject.id().to_string())]);
        environment.push(("JOUST_PROMPT".into(), prompt.clone()));
        // Within a longer value, it is mostly part of a template of the tool's own.
        let filled = |value: &String| if value == "{prompt}" { prompt.clone() } else { value.clone() };
        environment.extend(tool.env.iter().map(|(name, value)| (name.clone(), filled(value))));
        environment.extend(tool.variant.iter().flat_map(Variant::environment));
        for (_, path) in environment.iter_mut().filter(|(name, _)| name == "PATH") {
            *path = format!("{programs}:{path}");
        }
        let home = spec.home().to_owned();
        let mut process = spec.open()?;
        let fill_home = || -> Result<()> {
            files::copy_tree(&original, &process.home())?;
            move_virtualenvs(&process.home(), &home)?;
            Ok([TESTS, "temp/data"].iter().try_for_each(|folder| fs::create_dir_all(process.home().join(folder)))?)
        };
        // The error becomes plain text, or else a full home would count as a full disk of the host's, and stop the round.
        fill_home().map_err(|error| anyhow!("{}'s home cannot be filled; check limits.disk. {error:#}", tool.name))?;

        let (listener, token) = (process.listen()?, format!("{:032x}", fastrand::u128(..)));
        let test_server =
            TestServer { host, tool, subject, listener, token, home: home.clone(), task: Default::default() };
        files::write_program(&task_folder.path().join("bin/joust-test"), &test_server.script(&program)?)?;
        files::open_up(task_folder.path())?;
        Ok(Self {
            process,
            benchmark,
            environment,
            home,
            original,
            mounts,
            runtime,
            test_server,
            task_folder,
            _no_sources: no_sources,
        })
    }

    /// Starts a gateway on the sandbox's loopback, and tells the tool of it. The exchanges are stored in `exchanges`.
    pub fn connect(&mut self, host: &Host, model: ModelConnection, exchanges: &Path) -> Result<Gateway> {
        let placeholders = model.model.service.api.placeholders();
        let gateway = Gateway::start(self.process.listen()?, host.isolation() != Isolation::None, model, exchanges)?;
        for (placeholder, variable) in placeholders {
            for (_, value) in &mut self.environment {
                *value = value.replace(&format!("{{{placeholder}}}"), &gateway.environment[variable]);
            }
        }
        self.environment.extend(gateway.environment.clone());
        Ok(gateway)
    }

    /// Launches a program, which `attend` must see to its end. The prompt and `joust-test` come only with the task, since
    /// the time before that is free.
    pub fn run<T>(
        &mut self,
        command: Vec<String>,
        attend: impl FnOnce(&mut SandboxProcess, TaskStart) -> Result<T>,
    ) -> Result<T> {
        let Self { process, benchmark, environment, home, test_server, task_folder, .. } = self;
        process.launch(command, environment.clone(), StreamWiring::Standard)?;
        let (started, file) = (SystemTime::now(), task_folder.path().join(PROMPT));
        let start_task = |Task { class, budget }: &Task, classpath: &[String]| {
            test_server.task.get_or_init(|| ToolTask { started, classpath: classpath.into() });
            let prompt = test_server.tool.prompt.clone().unwrap_or_default();
            files::write(
                &file,
                prompt.filled(&**test_server.subject, benchmark, &format!("{home}/{TESTS}"), class, *budget),
            )?;
            files::open_up(&file)
        };
        test_server.serve_during(|| attend(process, &start_task))
    }
}
