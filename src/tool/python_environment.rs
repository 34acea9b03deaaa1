//! What a tool for Python has installed, apart from what measures its tests.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::Requirement;
use tracing::warn;

use super::builtin::Builtin;
use crate::cache::{Cache, InputFile};
use crate::python::wheels::{self, WithDependencies};
use crate::python::{self, Python};

const PYNGUIN: &str = "pynguin==0.48.0";
const HYPOTHESIS: &str = "hypothesis==6.179.0";
/// The ghostwriter formats its tests with it.
const BLACK: &str = "black==26.12.0";
const PYTEST: &str = "pytest==9.2.0";
/// It has the classes that a plug-in imports. Its other dependencies only measure, and one has no wheel.
const COMPETITION: &str = "python-tool-competition-2024==0.2.0";
/// Up to Python 3.11 a virtual environment comes with setuptools, so some packages import its `pkg_resources`
/// undeclared. That module is gone from setuptools 82.
const FOR_COMPETITION: [&str; 6] = ["click", "pytest", "rich", "setuptools<81", "toml", "typing-extensions"];

/// What a tool's description says of its environment.
pub struct WantedWheels<'a> {
    pub builtin: Option<Builtin>,
    pub folder: Option<&'a Path>,
    pub requirements: &'a [Requirement],
    pub test_requirements: &'a [Requirement],
}

/// For one release of Python.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolWheels {
    pub tool: Vec<InputFile>,
    pub tests: Vec<InputFile>,
}

impl ToolWheels {
    pub fn fetch(cache: &Cache, tool: &WantedWheels, python: &Python) -> Result<Self> {
        let (of_tool, of_tests): (&[&str], &[&str]) = match tool.builtin {
            Some(Builtin::Pynguin) => (&[PYNGUIN], &[]),
            Some(Builtin::Ghostwriter) => (&[HYPOTHESIS, BLACK], &[HYPOTHESIS]),
            Some(Builtin::Llm) => (&[PYTEST], &[]),
            Some(Builtin::Plugin2024) => (&FOR_COMPETITION, &[]),
            _ => (&[], &[]),
        };
        let (mut of_plugin, mut competition) = (Vec::new(), Vec::new());
        if let Some(plugin) = tool.folder.filter(|_| tool.builtin == Some(Builtin::Plugin2024)) {
            of_plugin = python::plugin_requirements(cache, python, plugin)?;
            competition = wheels::fetch(cache, python, &with_defaults(&[], &[COMPETITION]), WithDependencies::No)?;
        }
        let mut for_tool = with_defaults(&[tool.requirements, &of_plugin].concat(), of_tool);
        // The competition ran a plug-in's tests in the plug-in's own environment.
        let for_tests = with_defaults(&[tool.test_requirements, &of_plugin].concat(), of_tests);
        if tool.builtin == Some(Builtin::Llm) {
            for_tool.extend(for_tests.clone());
        }
        let [tool, tests] =
            [for_tool, for_tests].map(|wanted| wheels::fetch(cache, python, &wanted, WithDependencies::Yes));
        let fetched = Self { tool: [tool?, competition].concat(), tests: tests? };
        // What cannot be installed shows now, and not in a trial.
        [&fetched.tool, &fetched.tests].iter().try_for_each(|set| wheels::install(cache, python, set).map(drop))?;
        Ok(fetched)
    }

    /// A tool must see the releases that will measure its tests, so a subject's come before its own.
    pub fn warn_of_hidden(&self, tool: &str, of_subject: &[InputFile]) {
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
