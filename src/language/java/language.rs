//! Java as a [`Language`].

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::yaml::Document;
use subjects::{JdkChoice, Subject};

use super::jdk::{self, Jdk};
use super::subject::{self, PIT_RELEASE};
use super::tools::JavaToolSettings;
use super::{diagnosis, facts, jars, maven, project, project_subjects, suite_size};
use crate::cache::Cache;
use crate::language::{
    BuildOptions, ChangedPart, Comparison, FixCheckout, KeyProblem, Language, LanguageFacts, Origin, RuntimeChoice,
    StoredSubject, SubjectFolderDraft, SuiteSize, Survey, ToolBasics, ToolKeys, ToolSettings, Workbench,
};
use crate::sandbox::Host;
use crate::util::checklist::{CheckItem, CheckResult};
use crate::util::exit::locate_refusal;

pub struct Java;

impl Deref for Java {
    type Target = LanguageFacts;

    fn deref(&self) -> &LanguageFacts {
        &facts::FACTS
    }
}

impl Language for Java {
    fn toolchain(&self) -> BTreeMap<String, String> {
        jars::toolchain()
    }

    fn examine(&self, cache: Option<&Cache>, _: &RuntimeChoice) -> Vec<CheckItem> {
        let describe =
            |found: Result<Jdk>| CheckResult::of(found.map(|jdk| format!("{} in {}", jdk.version, jdk.home.display())));
        let old_jdk = match describe(jdk::choose(Some(&JdkChoice::Release(8)))) {
            CheckResult::Failed { .. } => CheckResult::warning(
                "It is not installed. EvoSuite and most of JUGE's tools need it.",
                "micromamba create -p ~/.jdks/8 -c conda-forge openjdk=8",
            ),
            found => found,
        };
        let fetch = |cache| {
            let version = maven::version()?;
            maven::pinned(cache, &jars::measuring_jars())?;
            Ok(format!("{version}, and the jars that measure are fetched"))
        };
        CheckItem::list([
            ("jdk", "JDK", describe(jdk::choose(None))),
            ("jdk_for_mutants", "JDK for making mutants", describe(jdk::at_least(PIT_RELEASE))),
            ("jdk_8", "JDK 8", old_jdk),
            ("maven", "Maven", cache.map(fetch).map_or(CheckResult::Skipped, CheckResult::of)),
        ])
    }

    fn freeze(&self, host: &Host, subject: &Subject, runtime: &RuntimeChoice) -> Result<StoredSubject> {
        subject::import(host, subject, runtime.jdk.as_ref()).map(StoredSubject::Java)
    }

    fn tool_settings(&self, tool: ToolBasics, keys: ToolKeys) -> Result<ToolSettings, KeyProblem> {
        JavaToolSettings::new(tool, keys).map(ToolSettings::Java)
    }

    fn suite_size(&self, source: &str) -> SuiteSize {
        suite_size::suite_size(source)
    }

    fn files_beside(&self, tests: &Path) -> Option<(PathBuf, &'static str)> {
        let resources = tests.with_file_name("resources");
        (tests.ends_with("src/test/java") && resources.is_dir()).then_some((resources, "src/test/resources"))
    }

    fn diagnose(&self, said: &str, is_of_tests: bool) -> Option<(String, String)> {
        let for_tool = "name a JDK for the tool alone (--tool-jdk, and `jdk` on its entry in a round)";
        diagnosis::too_new(said, if is_of_tests { "ask for a newer JDK for the tests (--jdk)" } else { for_tool })
    }

    fn check_runtime(&self, runtime: &RuntimeChoice, round: &Document) -> Result<()> {
        let chosen = runtime.jdk.iter().try_for_each(|jdk| jdk::choose(Some(jdk)).map(drop));
        chosen.map_err(|error| locate_refusal(error, |problem| round.error("jdk", problem)))
    }

    fn survey(&self, bench: &Workbench, origin: &Origin) -> Result<Survey> {
        subject::survey(&bench.java.compiler, origin)
    }

    fn compare(&self, bench: &Workbench, old_and_new: [&Origin; 2]) -> Result<Comparison> {
        subject::compare(&bench.java.compiler, old_and_new)
    }

    fn is_chosen_by(&self, options: &BuildOptions) -> bool {
        options.jdk.is_some() || options.program.is_some()
    }

    fn has_project_in(&self, folder: &Path) -> bool {
        project::has_build_file(folder)
    }

    fn survey_project(
        &self,
        bench: &Workbench,
        draft: &SubjectFolderDraft,
        folder: &Path,
        names: &[String],
        options: &BuildOptions,
    ) -> Result<Survey> {
        project_subjects::survey(&bench.java.compiler, draft, folder, names, options)
    }

    fn build_fix(
        &self,
        bench: &Workbench,
        draft: &SubjectFolderDraft,
        fix: &FixCheckout,
        options: &BuildOptions,
    ) -> Result<Vec<ChangedPart>> {
        project_subjects::build_fix(&bench.java.compiler, draft, fix, options)
    }
}
