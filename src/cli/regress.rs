//! `joust regress`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::console;
use super::shared_args::{MachineArgs, OriginArgs, at_flag};
use super::views::regression;
use crate::language::{Language, Origin, ToolKeys};
use crate::sandbox::Limits;
use crate::tasks::regress::{RegressOptions, RegressionReport, regress};
use crate::tool::{ToolDescription, ToolKind, checks};
use crate::util::exit::{BadInput, CheckFailed, refuse};
use crate::util::units::{Count, Seconds};
use crate::util::{files, text};

#[derive(Args)]
pub struct RegressArgs {
    /// Maven coordinates, a built Maven project, a folder of classes or a jar. For Python, a release as in
    /// humanize==4.9.0, or a folder of sources
    old: String,
    /// The same for the new version
    new: String,
    /// Only these classes or modules, by simple or full name. `*` and `?` are wildcards
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    classes: Vec<String>,
    /// Also test those that use a changed one
    #[arg(long)]
    users: bool,
    /// Built-in tools, or the folders of wrappers [default: guided, or for Python pynguin]
    #[arg(long, value_name = "TOOL,...", value_delimiter = ',')]
    tools: Vec<String>,
    /// For each tool and class
    #[arg(long, value_name = "TIME", default_value = "60")]
    budget: Seconds,
    /// How often each tool tries each class
    #[arg(long, value_name = "N", default_value = "1")]
    runs: Count,
    #[command(flatten)]
    needs: OriginArgs,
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
        let Self { old, new, classes, users, mut tools, budget, runs, needs, out, update, json, machine } = self;
        let (language, mut old) = needs.origin(old)?;
        if tools.is_empty() {
            tools.push(language.baseline.builtin.name.to_owned());
        }
        let tools = BTreeSet::from_iter(&tools)
            .into_iter()
            .map(|tool| describe_tool(tool, language))
            .collect::<Result<Vec<_>>>()?;
        tools.iter().for_each(|tool| tool.settings.imply_runtime(&mut old.runtime));
        let (new, (budget, runs)) = (Origin { from: new, ..old.clone() }, (budget.0, runs.0));
        let (host, lanes) = machine.open(&Limits::default())?;
        let options = RegressOptions { language, old, new, classes, users, tools, budget, runs, out, update };
        print(&regress(&host, &lanes, &options)?, language.unit, json)
    }
}

fn describe_tool(text: &str, language: &dyn Language) -> Result<ToolDescription> {
    let builtins = language.builtins.iter().filter(|builtin| !builtin.is_stored);
    let described = builtins.filter_map(|&builtin| ToolDescription::of_builtin(builtin, language).ok());
    let ready: Vec<ToolDescription> = described.filter(|tool| checks::check(tool).is_ok()).collect();
    if let Some(tool) = ready.iter().find(|tool| tool.name.as_str().eq_ignore_ascii_case(text)) {
        return Ok(tool.clone());
    } else if !Path::new(text).is_dir() {
        let names: Vec<&str> = ready.iter().map(|tool| tool.name.as_str()).collect();
        refuse!("--tools: there is no tool {text:?}; choose {} or a wrapper's folder", names.join(", "));
    }
    let folder = files::real(Path::new(text));
    let name = folder.file_name().unwrap_or_default().display().to_string();
    let name = name.parse().map_err(|problem| BadInput(format!("--tools: {problem}; rename the folder")))?;
    let tool =
        ToolDescription::new(name, ToolKind::Wrapper, Some(folder), language, ToolKeys::default()).map_err(at_flag)?;
    checks::check_folder(&tool).map_err(|problem| BadInput(format!("--tools: {problem}")))?;
    Ok(tool)
}

fn print(report: &RegressionReport, unit: &str, json: bool) -> Result<()> {
    let RegressionReport { api, tested, unloadable, untested } = report;
    for (class, why) in untested {
        console::warn(&text::escape_line(&format!("{class} is not tested: {why}")));
    }
    if json { console::json(report) } else { console::result(&regression(api, unloadable, tested, unit)) }?;
    let changes = tested.iter().flat_map(|class| &class.differences).count() + unloadable.len();
    let removed = api.iter().filter(|change| change.removed).count();
    if changes + removed > 0 {
        return Err(
            CheckFailed(format!("{changes} change(s) of behaviour, and {removed} removal(s) from the API")).into()
        );
    }
    ensure!(untested.is_empty() || !tested.is_empty(), "code has changed, and no changed {unit} could be tested");
    Ok(())
}
