//! The sandbox in which a tool works.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use runtool_protocol::{Benchmark, Task};
use tempfile::TempDir;

use crate::language::{ExistingTests, LLM, ReadySubject, RuntimeVersion, ShownTool, SubjectTask, SubjectView};
use crate::model::{Gateway, ModelConnection};
use crate::sandbox::{Host, Isolation, SandboxProcess, StreamWiring};
use crate::tool::folder::{TESTS, move_virtualenvs};
use crate::tool::frozen::FrozenTool;
use crate::tool::prompt::{Prompt, PromptFacts};
use crate::tool::test_command::{TestServer, ToolTask};
use crate::tool::variant::Variant;
use crate::util::files;

const PROMPT: &str = "prompt.md";
const ISSUE: &str = "issue.md";

/// Tells the sandbox that the tool's time starts. It takes the tool's reply to `CLASSPATH` too.
pub type TaskStart<'a> = &'a dyn Fn(&Task, &[String]) -> Result<()>;

/// A subject as its task shows it to tools.
pub struct SeenSubject<'a> {
    assessed: &'a dyn ReadySubject,
    other: Option<Box<dyn ReadySubject>>,
}

impl<'a> SeenSubject<'a> {
    pub fn of(host: &Host, assessed: &'a dyn ReadySubject) -> Result<Self> {
        Ok(Self { assessed, other: assessed.seen_by_tools(host)? })
    }

    fn subject(&self) -> &dyn ReadySubject {
        self.other.as_deref().unwrap_or(self.assessed)
    }
}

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
    task: &'a SubjectTask,
    /// Where the project's tests are inside, if the task shows them.
    existing_tests: Option<String>,
    test_server: TestServer<'a>,
    /// Holds the prompt and `joust-test`.
    task_folder: TempDir,
    _no_sources: TempDir,
}

impl<'a> ToolSandbox<'a> {
    pub fn open(host: &'a Host, tool: &'a FrozenTool, seen: &'a SeenSubject<'a>, run: u32) -> Result<Self> {
        let (subject, subject_task) = (seen.subject(), &seen.assessed.world().task);
        let original = tool.folder(&host.cache, &**subject)?;
        let (no_sources, task_folder) = (host.cache.scratch()?, host.cache.scratch()?);
        let mut spec = host.sandbox_spec(tool.user())?;
        let mounts = tool.unpacked_mounts(&host.cache)?;
        let shown = ShownTool { parts: &tool.parts, folder: &original, mounts: &mounts };
        let SubjectView { benchmark, mut environment, runtime } =
            subject.show(host, &mut spec, Some(shown), no_sources.path())?;
        let program = spec.mount_read_only(&host.program()?, "/joust/program");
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
        environment.push(("JOUST_TASK".into(), subject_task.kind().to_string()));
        environment.extend(subject_task.issue().map(|_| ("JOUST_ISSUE".into(), format!("{task}/{ISSUE}"))));
        let mut existing_tests = None;
        if let Some(ExistingTests { sources, closest, .. }) = subject_task.existing_tests() {
            let inside = existing_tests.insert(spec.mount_read_only(&host.cache.unpacked(sources)?, "/subject/tests"));
            environment.push(("JOUST_PROJECT_TESTS".into(), inside.clone()));
            environment
                .extend(closest.iter().map(|it| ("JOUST_CLOSEST_TEST".into(), format!("{inside}/{}", it.display()))));
        }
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
            task: subject_task,
            existing_tests,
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
        let Self { process, benchmark, environment, home, task, existing_tests, test_server, task_folder, .. } = self;
        process.launch(command, environment.clone(), StreamWiring::Standard)?;
        let (started, out) = (SystemTime::now(), &format!("{home}/{TESTS}"));
        let start_task = |Task { class, budget }: &Task, classpath: &[String]| {
            test_server.task.get_or_init(|| ToolTask { started, classpath: classpath.into() });
            let (issue, tests) = (task.issue(), existing_tests.as_deref());
            let facts = PromptFacts { seen: benchmark, out, class, budget: *budget, issue, tests };
            let prompt = test_server.tool.prompt.clone().unwrap_or_else(|| Prompt::of(task.kind()));
            files::write(&task_folder.path().join(PROMPT), prompt.filled(&**test_server.subject, &facts))?;
            issue.iter().try_for_each(|text| files::write(&task_folder.path().join(ISSUE), format!("{text}\n")))?;
            files::open_up(task_folder.path())
        };
        test_server.serve_during(|| attend(process, &start_task))
    }
}
