//! Python as a [`Language`].

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::Path;

use anyhow::Result;
use subjects::Subject;
use subjects::yaml::Document;

use super::interpreter::Python;
use super::tools::PythonToolSettings;
use super::{facts, own_code, project, subject, suite_size, wheels};
use crate::cache::Cache;
use crate::language::{
    BuildOptions, ChangedPart, Comparison, FixCheckout, KeyProblem, Language, LanguageFacts, Origin, RuntimeChoice,
    StoredSubject, SubjectFolderDraft, SuiteSize, Survey, ToolBasics, ToolKeys, ToolSettings, Workbench,
};
use crate::sandbox::Host;
use crate::util::checklist::{CheckItem, CheckResult};
use crate::util::exit::locate_refusal;

pub struct PythonLanguage;

impl Deref for PythonLanguage {
    type Target = LanguageFacts;

    fn deref(&self) -> &LanguageFacts {
        &facts::FACTS
    }
}

impl Language for PythonLanguage {
    fn toolchain(&self) -> BTreeMap<String, String> {
        own_code::toolchain()
    }

    fn examine(&self, cache: Option<&Cache>, runtime: &RuntimeChoice) -> Vec<CheckItem> {
        let python = Python::choose(runtime.python.as_ref());
        let fetch = |(cache, python)| {
            wheels::fetch(cache, python, &own_code::measuring_releases())?;
            Ok("the wheels that measure are fetched".into())
        };
        let pip = cache.zip(python.as_ref().ok()).map(fetch).map_or(CheckResult::Skipped, CheckResult::of);
        let found = CheckResult::of(python.map(|it| format!("{} at {}", it.version, it.program.display())));
        CheckItem::list([("python", "Python", found), ("pip", "pip", pip)])
    }

    fn freeze(&self, host: &Host, subject: &Subject, runtime: &RuntimeChoice) -> Result<StoredSubject> {
        subject::import(host, subject, runtime.python.as_ref()).map(StoredSubject::Python)
    }

    fn tool_settings(&self, tool: ToolBasics, keys: ToolKeys) -> Result<ToolSettings, KeyProblem> {
        let ToolKeys { requirements, test_requirements, .. } = keys;
        Ok(ToolSettings::Python(PythonToolSettings { tool, requirements, test_requirements }))
    }

    fn suite_size(&self, source: &str) -> SuiteSize {
        suite_size::suite_size(source)
    }

    /// By pytest's default patterns.
    fn is_test_file(&self, file: &Path) -> bool {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        self.is_source(file) && (name.starts_with("test_") || name.ends_with("_test"))
    }

    fn check_runtime(&self, runtime: &RuntimeChoice, round: &Document) -> Result<()> {
        let chosen = runtime.python.iter().try_for_each(|python| Python::choose(Some(python)).map(drop));
        chosen.map_err(|error| locate_refusal(error, |problem| round.error("python", problem)))
    }

    fn recognises(&self, origin: &Origin) -> bool {
        origin.from.contains("==") || origin.runtime.python.is_some() || !origin.requirements.is_empty()
    }

    fn survey(&self, bench: &Workbench, origin: &Origin) -> Result<Survey> {
        subject::survey(bench.host, origin)
    }

    fn compare(&self, bench: &Workbench, old_and_new: [&Origin; 2]) -> Result<Comparison> {
        subject::compare(bench.host, old_and_new)
    }

    fn is_chosen_by(&self, options: &BuildOptions) -> bool {
        options.python.is_some() || !options.requirements.is_empty()
    }

    fn has_project_in(&self, folder: &Path) -> bool {
        ["pyproject.toml", "setup.py", "requirements.txt"].iter().any(|name| folder.join(name).is_file())
    }

    fn survey_project(
        &self,
        bench: &Workbench,
        draft: &SubjectFolderDraft,
        folder: &Path,
        _: &[String],
        options: &BuildOptions,
    ) -> Result<Survey> {
        project::survey(bench.host, draft, folder, options)
    }

    fn build_fix(
        &self,
        bench: &Workbench,
        draft: &SubjectFolderDraft,
        fix: &FixCheckout,
        options: &BuildOptions,
    ) -> Result<Vec<ChangedPart>> {
        Ok(vec![project::build_fix(bench.host, draft, fix, options)?])
    }
}
