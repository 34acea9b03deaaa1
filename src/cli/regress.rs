//! `joust regress`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use subjects::JdkChoice;

use super::console;
use super::shared_args::{MachineArgs, existing_classpath};
use super::views::regression;
use crate::sandbox::Limits;
use crate::tasks::regress::{RegressOptions, RegressionReport, regress};
use crate::tool::{Builtin, ToolDescription, ToolKind, checks};
use crate::util::exit::{BadInput, CheckFailed, refuse};
use crate::util::units::{Count, Seconds};
use crate::util::{files, text};

#[derive(Args)]
pub struct RegressArgs {
    /// Maven coordinates, a built Maven project, a folder of classes or a jar
    old: String,
    /// The same for the new version
    new: String,
    /// Only these classes, by simple or full name. `*` and `?` are wildcards
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    classes: Vec<String>,
    /// Also test the classes that use a changed one
    #[arg(long)]
    users: bool,
    /// Built-in tools, or the folders of wrappers
    #[arg(long, value_name = "TOOL,...", value_delimiter = ',', default_value = "guided")]
    tools: Vec<String>,
    /// For each tool and class
    #[arg(long, value_name = "TIME", default_value = "60")]
    budget: Seconds,
    /// How often each tool tries each class
    #[arg(long, value_name = "N", default_value = "1")]
    runs: Count,
    /// Jars and folders that both versions need, separated by colons
    #[arg(long, value_name = "PATHS", value_delimiter = ':')]
    classpath: Vec<PathBuf>,
    /// The JDK of the tests, by release or folder [default: 8 with evosuite]
    #[arg(long)]
    jdk: Option<JdkChoice>,
    /// Keep the results folder, with every suite
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// If --out holds the results of other versions or tools, set those aside and go on
    #[arg(long, requires = "out")]
    update: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineArgs,
}

impl RegressArgs {
    pub fn execute(self) -> Result<()> {
        let tools =
            BTreeSet::from_iter(&self.tools).into_iter().map(|tool| describe_tool(tool)).collect::<Result<_>>()?;
        let classpath = existing_classpath(&self.classpath)?;
        let (host, lanes) = self.machine.open(&Limits::default())?;
        let Self { old, new, classes, users, budget, runs, jdk, out, update, json, .. } = self;
        let options = RegressOptions {
            old,
            new,
            classpath,
            classes,
            users,
            tools,
            budget: budget.0,
            runs: runs.0,
            jdk,
            out,
            update,
        };
        print(&regress(&host, &lanes, &options)?, json)
    }
}

fn describe_tool(text: &str) -> Result<ToolDescription> {
    let folder = files::real(Path::new(text));
    let (name, kind, folder) = match text.parse() {
        Ok(builtin @ (Builtin::Random | Builtin::Guided | Builtin::EvoSuite)) => {
            (builtin.name().to_owned(), ToolKind::Builtin(builtin), None)
        }
        _ if Path::new(text).is_dir() => {
            (folder.file_name().unwrap_or_default().display().to_string(), ToolKind::Wrapper, Some(folder))
        }
        _ => refuse!("--tools: there is no tool {text:?}; choose random, guided, evosuite or a wrapper's folder"),
    };
    let name = name.parse().map_err(|problem| BadInput(format!("--tools: {problem}; rename the folder")))?;
    let tool = ToolDescription { folder, ..ToolDescription::new(name, kind) };
    checks::check_folder(&tool).map_err(|problem| BadInput(format!("--tools: {problem}")))?;
    Ok(tool)
}

fn print(report: &RegressionReport, json: bool) -> Result<()> {
    let RegressionReport { api, tested, unloadable, untested } = report;
    for (class, why) in untested {
        console::warn(&text::escape_line(&format!("{class} is not tested: {why}")));
    }
    if json { console::json(report) } else { console::result(&regression(api, unloadable, tested)) }?;
    let changes = tested.iter().flat_map(|class| &class.differences).count() + unloadable.len();
    let removed = api.iter().filter(|change| change.removed).count();
    if changes + removed > 0 {
        return Err(
            CheckFailed(format!("{changes} change(s) of behaviour, and {removed} removal(s) from the API")).into()
        );
    }
    ensure!(untested.is_empty() || !tested.is_empty(), "classes have changed, and none could be tested");
    Ok(())
}
