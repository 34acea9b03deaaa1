//! `joust check`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use runtool_protocol::{Harness, Task};
use subjects::{Subject, SubjectLanguage};

use super::shared_args::{LimitsArgs, RuntimeArgs, SandboxArgs};
use super::tool_args::ToolArgs;
use super::{console, views};
use crate::language::{self, ReadySubject, SubjectFinder};
use crate::model;
use crate::results::store::layout;
use crate::results::tables::scores;
use crate::sandbox::{EndCause, cores};
use crate::tasks::check::{CheckReport, ToolCheck};
use crate::tool::generation::{SeenSubject, ToolSandbox, TraceLine};
use crate::tool::{checks, keys};
use crate::util::checklist::failures;
use crate::util::exit::{CheckFailed, refuse};
use crate::util::units::Seconds;
use crate::util::{files, text};

/// How many of the log's last lines follow a failure.
const LOG_LINES: usize = 15;

#[derive(Args)]
pub struct CheckArgs {
    /// The folder that holds `runtool`
    #[arg(value_name = "TOOL_DIR")]
    folder: PathBuf,
    /// For each class
    #[arg(long, value_name = "TIME", default_value = "10")]
    budget: Seconds,
    /// A subject file or a bundled id [default: a small class or module that joust brings along]
    #[arg(long, short)]
    subject: Option<String>,
    /// The language of that small subject: java or python
    #[arg(long, default_value_t = language::USUAL, conflicts_with = "subject")]
    language: SubjectLanguage,
    #[command(flatten)]
    runtime: RuntimeArgs,
    /// Show each line of the dialogue with its time
    #[arg(long)]
    trace: bool,
    /// Open a shell in the tool's sandbox, and check nothing
    #[arg(long, conflicts_with_all = ["trace", "json", "out"])]
    shell: bool,
    /// Salvage its tests before they are measured, as a round with `salvage: true` does
    #[arg(long)]
    salvage: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Keep the tests, the log and the tool's other files in this new folder
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitsArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,
    #[command(flatten, next_help_heading = "As on a tool's entry in a round file")]
    tool: ToolArgs,
}

impl CheckArgs {
    pub fn execute(self) -> Result<()> {
        if !self.folder.is_dir() {
            refuse!("{} is not a folder; name the one that holds `runtool`", self.folder.display());
        }
        if let Some(out) = self.out.as_ref().filter(|out| out.exists()) {
            refuse!("--out: {} is there already; name a new folder", out.display());
        }
        let origin = files::real(&self.folder);
        let named = self.subject.as_deref().map(|name| SubjectFinder::default().one(name)).transpose()?;
        let language = language::of(named.as_ref().map_or(self.language, Subject::language));
        let description = self.tool.describe(&origin, language)?;
        if let Err(problem) = checks::check_folder(&description) {
            return print(CheckReport::unstartable(&problem), self.json, false);
        }
        if let Err((_, problem)) =
            checks::check_settings(&description).and_then(|()| checks::check_placeholders(&description))
        {
            refuse!("{problem}");
        }
        keys::warn_of_keys(&description);
        let access = match description.model.as_ref().map(model::probe).transpose() {
            Ok(access) => access,
            Err(error) => return print(CheckReport::without_service(&error), self.json, false),
        };
        let limits = self.limits.read()?;
        let lanes = cores::lanes(&limits, Some(1))?;
        let host = self.sandbox.open(limits)?;
        let (bundled, scratch) = (host.cache.scratch()?, host.cache.scratch()?);
        language.small_subject.0.extract(&bundled)?;
        let small = || SubjectFinder::default().one(&bundled.path().join("subject.yaml").display().to_string());
        let prepared = language::prepare_for_scoring(&host, &named.map_or_else(small, Ok)?, &self.runtime.choice())?;
        let (subject, mut tool) = (prepared.as_ref(), description.freeze(&host)?);
        subject.equip(&host, &description.settings, &mut tool.parts)?;
        for variable in tool.model.iter().flat_map(|model| &model.service.key_env) {
            keys::refuse_key(&host.cache, &tool, variable)?;
        }
        tool.announce(&host.cache)?;
        lanes[0].enter()?;
        let second_class = if self.subject.is_some() { subject.class() } else { language.small_subject.1 };
        let trial = ToolCheck {
            host: &host,
            tool: &tool,
            origin: &origin,
            subject,
            second_class,
            budget: self.budget.0,
            access,
            salvage: self.salvage,
        };
        if self.shell {
            let seen = SeenSubject::of(&host, subject)?;
            let mut sandbox = ToolSandbox::open(&host, &tool, &seen, 1)?;
            let exchanges = layout::tool_output(scratch.path()).exchanges;
            let _gateway = trial.connection().map(|model| sandbox.connect(&host, model, &exchanges)).transpose()?;
            return shell(sandbox, subject, self.budget);
        }
        let checked = trial.run(scratch.path())?;
        self.out.iter().try_for_each(|out| files::copy_tree(scratch.path(), out))?;
        print(checked, self.json, self.trace)
    }
}

fn print(checked: CheckReport, json: bool, trace: bool) -> Result<()> {
    let failures = failures(&checked.checks);
    if json {
        let mut document = serde_json::to_value(&checked)?;
        document["passed"] = (failures == 0).into();
        console::json(&document)?;
    } else {
        let traced = |TraceLine { ms, from, line }: &TraceLine| {
            format!("{:7.3} s  {from:>5}: {}\n", *ms as f64 / 1000.0, text::escape_line(line))
        };
        let mut parts: Vec<String> = trace.then(|| checked.trace.iter().map(traced).collect()).into_iter().collect();
        parts.push(views::checklist(&checked.checks) + "\n");
        parts.extend(
            checked.steps.iter().map(|steps| format!("This trial's score:\n{}\n", scores::arithmetic(steps).plain())),
        );
        if failures > 0 && !checked.log.is_empty() {
            let lines: Vec<String> = checked
                .log
                .lines()
                .map(|line| format!("      {}\n", line.chars().take(300).collect::<String>()))
                .collect();
            parts.push(format!("The end of its log:\n{}", lines[lines.len().saturating_sub(LOG_LINES)..].concat()));
        }
        console::result(&parts.join("\n"))?;
    }
    if failures == 0 { Ok(()) } else { Err(CheckFailed(format!("{failures} check(s) failed")).into()) }
}

fn shell(mut sandbox: ToolSandbox, subject: &dyn ReadySubject, budget: Seconds) -> Result<()> {
    let greeting = Harness::open(&sandbox.benchmark)?.1;
    sandbox.environment.push(("JOUST_DIALOGUE".into(), format!("{greeting}{}\n{}", budget.0, subject.class())));
    console::note("this is the tool's sandbox, and its files are a copy; try: ./runtool <<<\"$JOUST_DIALOGUE\"");
    let terminal = console::RawTerminal::enter()?;
    // The sandbox gets a terminal of its own, so that nothing inside can type into the user's.
    let command = match &terminal {
        Some(terminal) => {
            vec!["script".into(), "-qec".into(), format!("stty {}; exec bash", terminal.size()), "/dev/null".into()]
        }
        None => vec!["bash".to_owned()],
    };
    sandbox.environment.push(("TERM".into(), std::env::var("TERM").unwrap_or("dumb".into())));
    let end = sandbox.run(command, |process, start_task| {
        start_task(&Task { budget: budget.0, class: subject.class().into() }, &[])?;
        process.attach(console::streams())
    })?;
    drop(terminal);
    match end.cause {
        EndCause::Exited(0) => Ok(()),
        cause => Err(CheckFailed(format!("the shell {cause}")).into()),
    }
}
