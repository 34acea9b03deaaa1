//! Tools for Python: the built-in ones, and what any tool has installed, apart from what measures its tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use subjects::{Name, Requirement};
use tracing::warn;

use super::interpreter::Python;
use super::subject::FrozenModule;
use super::{own_code, resolver, wheels};
use crate::cache::InputFile;
use crate::language::builtin::{Builtin, LLM, ModelNeed};
use crate::language::{FrozenParts, ToolBasics, ToolNeeds, ToolParts, ToolSettings};
use crate::sandbox::Host;
use crate::util::files;

pub const PYNGUIN: Builtin = Builtin {
    model: ModelNeed::Optional,
    parameters: None,
    ..Builtin::new("pynguin", include_str!("../../../tools/pynguin.sh"))
};

pub const GHOSTWRITER: Builtin = Builtin::new("ghostwriter", include_str!("../../../tools/python.sh"));

/// Runs a plug-in of the competition of 2024.
pub const PLUGIN_2024: Builtin = Builtin {
    name: "plugin2024",
    folder: Some(("plugin", "name the one that holds the plug-in's pyproject.toml")),
    model: ModelNeed::Optional,
    ..GHOSTWRITER
};

const PYNGUIN_RELEASE: &str = "pynguin==0.48.0";
const HYPOTHESIS: [&str; 2] =
    ["hypothesis==6.179.0; python_version >= '3.11'", "hypothesis==6.168.5; python_version < '3.11'"];
/// The ghostwriter formats its tests with it.
const BLACK: [&str; 2] = ["black==26.12.0; python_version >= '3.11'", "black==26.10.1; python_version < '3.11'"];
const PYTEST: &str = "pytest==9.2.0";
/// It has the classes that a plug-in imports. Its other dependencies only measure, and one has no wheel.
const COMPETITION: &str = "python-tool-competition-2024==0.2.0";
/// Up to Python 3.11 a virtual environment comes with setuptools, so some packages import its `pkg_resources`
/// undeclared. That module is gone from setuptools 82.
const FOR_COMPETITION: [&str; 6] = ["click", "pytest", "rich", "setuptools<81", "toml", "typing-extensions"];

#[derive(Clone)]
pub struct PythonToolSettings {
    pub(super) tool: ToolBasics,
    /// What it needs itself, and what its tests need.
    pub(super) requirements: Vec<Requirement>,
    pub(super) test_requirements: Vec<Requirement>,
}

impl ToolNeeds for PythonToolSettings {
    fn lay_out(&self, _: &Host, root: &Path) -> Result<ToolParts> {
        if let Some(builtin) = self.tool.builtin.filter(|it| [GHOSTWRITER, PLUGIN_2024, LLM].contains(it)) {
            files::write(&root.join("generate.py"), own_code::text(&format!("joust_tools/{}.py", builtin.name)))?;
        }
        if self.tool.builtin == Some(LLM) {
            files::write(&root.join("joust_runner/answers.py"), own_code::text("joust_runner/answers.py"))?;
            files::write(&root.join("checker.sh"), include_str!("../../../tools/llm-python.sh"))?;
        }
        Ok(ToolParts::Python(PythonToolParts::default()))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PythonToolParts {
    /// By the release of Python, as in `3.12`.
    wheels: BTreeMap<String, ToolWheels>,
}

impl PythonToolParts {
    pub fn drop_wheels_of_tool(&mut self) {
        self.wheels.values_mut().for_each(|wheels| wheels.tool.clear());
    }
}

impl FrozenParts for PythonToolParts {
    fn inputs(&self) -> Vec<&InputFile> {
        self.wheels.values().flat_map(|it| it.tool.iter().chain(&it.tests)).collect()
    }

    fn provenance(&self, tool: &Name) -> Vec<(String, String)> {
        let describe = |(release, wheels): (&String, &ToolWheels)| {
            let names = BTreeSet::from_iter(wheels.tool.iter().chain(&wheels.tests).map(|wheel| wheel.name.as_str()));
            (format!("wheels of {tool} for {release}"), Vec::from_iter(names).join(", "))
        };
        self.wheels.iter().map(describe).filter(|(_, names)| !names.is_empty()).collect()
    }
}

pub fn wheels_of<'a>(parts: &'a ToolParts, python: &Python) -> &'a ToolWheels {
    static NONE: ToolWheels = ToolWheels { tool: Vec::new(), tests: Vec::new() };
    let ToolParts::Python(parts) = parts else { return &NONE };
    parts.wheels.get(&python.release_name()).unwrap_or(&NONE)
}

/// Gives a tool its wheels for the Python of this subject.
pub fn equip(host: &Host, subject: &FrozenModule, settings: &ToolSettings, parts: &mut ToolParts) -> Result<()> {
    let (ToolSettings::Python(settings), ToolParts::Python(parts)) = (settings, parts) else {
        bail!("the tool is not for Python")
    };
    let release = subject.python.release_name();
    if !parts.wheels.contains_key(&release) {
        parts.wheels.insert(release.clone(), ToolWheels::fetch(host, settings, &subject.python)?);
    }
    parts.wheels[&release].warn_of_hidden(settings.tool.name.as_str(), &subject.fixed.requirements);
    Ok(())
}

/// For one release of Python.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolWheels {
    pub tool: Vec<InputFile>,
    pub tests: Vec<InputFile>,
}

impl ToolWheels {
    fn fetch(host: &Host, settings: &PythonToolSettings, python: &Python) -> Result<Self> {
        let cache = &host.cache;
        let PythonToolSettings { tool, requirements, test_requirements } = settings;
        let (of_tool, of_tests): (&[&str], &[&str]) = match tool.builtin {
            Some(it) if it == PYNGUIN => (&[PYNGUIN_RELEASE], &[]),
            Some(it) if it == GHOSTWRITER => ([HYPOTHESIS, BLACK].as_flattened(), &HYPOTHESIS),
            Some(it) if it == LLM => (&[PYTEST], &[]),
            Some(it) if it == PLUGIN_2024 => (&FOR_COMPETITION, &[]),
            _ => (&[], &[]),
        };
        let (mut of_plugin, mut competition) = (Vec::new(), Vec::new());
        if let Some(plugin) = tool.folder.as_ref().filter(|_| tool.builtin == Some(PLUGIN_2024)) {
            of_plugin = own_code::plugin_requirements(cache, python, plugin)?;
            competition = wheels::fetch(cache, python, &with_defaults(&[], &[COMPETITION]))?;
        }
        let mut for_tool = with_defaults(&[&requirements[..], &of_plugin].concat(), of_tool);
        // The competition ran a plug-in's tests in the plug-in's own environment.
        let for_tests = with_defaults(&[&test_requirements[..], &of_plugin].concat(), of_tests);
        if tool.builtin == Some(LLM) {
            for_tool.extend(for_tests.clone());
        }
        let [tool, tests] = [for_tool, for_tests].map(|wanted| resolver::resolve(host, python, &wanted, &[]));
        let fetched = Self { tool: [tool?, competition].concat(), tests: tests? };
        // What cannot be installed shows now, and not in a trial.
        [&fetched.tool, &fetched.tests].iter().try_for_each(|set| wheels::install(cache, python, set).map(drop))?;
        Ok(fetched)
    }

    /// A tool must see the releases that will measure its tests, so a subject's come before its own.
    fn warn_of_hidden(&self, tool: &str, of_subject: &[InputFile]) {
        for own in &self.tool {
            if let Some(other) =
                of_subject.iter().find(|it| it.name != own.name && wheels::is_of(it, wheels::project(own)))
            {
                warn!(
                    once = true,
                    "{tool} gets a subject's {} in place of its own {}; check that it works with that",
                    other.name,
                    own.name
                );
            }
        }
    }
}

/// A project that the user or a plug-in names replaces the built-in tool's release of it.
fn with_defaults(named: &[Requirement], defaults: &[&str]) -> Vec<Requirement> {
    let defaults = defaults.iter().map(|text| text.parse::<Requirement>().expect("the pins are valid"));
    let is_named = |default: &Requirement| named.iter().any(|it| it.project().eq_ignore_ascii_case(default.project()));
    defaults.filter(|default| !is_named(default)).chain(named.iter().cloned()).collect()
}
