//! A class as a [`FrozenSubject`], and as a [`ReadySubject`].

use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use runtool_protocol::Benchmark;
use subjects::{Name, Subject, SubjectLanguage};

use super::developers::DeveloperTests;
use super::subject::{FrozenClass, PreparedClass, SubjectClasses, before_fix};
use super::suite::{self, SuiteWorkspace};
use super::{helpers, jars, jdk, maven, tool_parts, xml_reports};
use crate::assess::{Details, Mutant, SalvageStep, SuiteDriver, Test};
use crate::cache::{Cache, InputFile};
use crate::language::names::class_of_file;
use crate::language::{
    self, FrozenSubject, Language, ReadySubject, RuntimeVersion, ShownTool, SourceOutline, StoredSubject, SubjectView,
    SubjectWorld, Submission, TestSources, ToolParts, ToolSettings, Workbench,
};
use crate::sandbox::{Host, SandboxSpec};
use crate::util::{encoding, files};

impl FrozenSubject for FrozenClass {
    fn language(&self) -> &'static dyn Language {
        language::of(SubjectLanguage::Java)
    }

    fn id(&self) -> &Name {
        &self.id
    }

    fn class(&self) -> &str {
        &self.class
    }

    fn origin(&self) -> (Option<&str>, &str) {
        (self.fixed.maven.as_deref(), &self.fixed.classes.sha256)
    }

    fn has_buggy_version(&self) -> bool {
        self.buggy.is_some()
    }

    fn code_checksum(&self) -> String {
        files::fingerprint(&(&self.class, &self.fixed, &self.buggy))
    }

    fn inputs(&self) -> Vec<&InputFile> {
        let builds = [&self.fixed].into_iter().chain(&self.buggy);
        builds
            .flat_map(|build| [&build.classes].into_iter().chain(&build.classpath))
            .chain(&self.sources)
            .chain(self.world.inputs())
            .collect()
    }

    fn world(&self) -> &SubjectWorld {
        &self.world
    }

    /// By Java's convention.
    fn source_file(&self) -> String {
        format!("{}.java", self.class.split('$').next().unwrap_or_default().replace('.', "/"))
    }

    fn source(&self, input: &dyn Fn(&InputFile) -> PathBuf) -> Result<Option<String>> {
        let Some(archive) = self.sources.as_ref().map(input) else { return Ok(None) };
        Ok(files::read_source(&archive, &self.source_file())?.map(|bytes| encoding::source_text(&bytes, "utf-8")))
    }

    fn has_sources(&self) -> bool {
        self.sources.is_some()
    }

    fn runtime(&self) -> RuntimeVersion {
        RuntimeVersion::Java { jdk: self.jdk.version.clone() }
    }

    fn equip(&self, host: &Host, settings: &ToolSettings, _: &mut ToolParts) -> Result<()> {
        let ToolSettings::Java(settings) = settings else { bail!("the tool is not for Java") };
        settings.check_libraries(&host.cache, self)
    }

    fn runtime_release(&self) -> String {
        format!("JDK {}", self.jdk.release)
    }

    fn before_fix(&self, host: &Host, subject: &Subject) -> Result<StoredSubject> {
        before_fix(&host.cache, subject, self).map(StoredSubject::Java)
    }

    fn ready(&self, host: &Host) -> Result<Box<dyn ReadySubject>> {
        Ok(Box::new(PreparedClass::new(host, self.clone())?))
    }
}

impl Deref for PreparedClass {
    type Target = dyn FrozenSubject;

    fn deref(&self) -> &Self::Target {
        &self.frozen
    }
}

impl ReadySubject for PreparedClass {
    fn stored(&self) -> StoredSubject {
        StoredSubject::Java(self.frozen.clone())
    }

    fn mutants(&self) -> Vec<&Mutant> {
        self.mutants.list.iter().map(|it| &it.mutant).collect()
    }

    fn show(&self, host: &Host, spec: &mut SandboxSpec, tool: Option<ShownTool>, empty: &Path) -> Result<SubjectView> {
        let FrozenClass { sources, jdk: usual, jvm_args, .. } = &self.frozen;
        let parts = tool.map(|tool| tool_parts::of(tool.parts)).transpose()?;
        let jdk = parts.and_then(|it| it.jdk.as_ref()).map(jdk::for_plan).transpose()?.unwrap_or(usual.clone());
        let sources = sources.as_ref().map(|sources| host.cache.unpacked(sources)).transpose()?;
        let classpath = self.mount(host, spec, SubjectClasses::Fixed)?;
        let classes = self.mount_class_folder(spec, &classpath);
        let sources = spec.mount_read_only(sources.as_deref().unwrap_or(empty), "/subject/sources");
        let mut environment = self.environment(&jdk.mount(spec), spec.home());
        if let Some((tool, parts)) = tool.zip(parts) {
            for home in parts.jdk_homes(tool) {
                spec.mount_read_only(&jdk.home, home.as_str());
            }
            let mut options = format!("-XX:MaxRAM={}", host.limits().memory.0);
            // Another release may refuse the subject's arguments.
            if jdk.release == usual.release && !jvm_args.is_empty() {
                options = format!("{options} {}", self.tool_options(&classpath, spec.home())?);
            }
            environment.push(("JAVA_TOOL_OPTIONS".into(), options));
        }
        if let Some(tests) = self.frozen.world.task.existing_tests() {
            let folder = tests.helpers(&host.cache)?;
            let inside = spec.mount_read_only(&folder, "/subject/test-libraries");
            let entries = helpers::classpath(&folder)?.into_iter().map(|entry| format!("{inside}/{entry}"));
            environment.push(("JOUST_PROJECT_CLASSPATH".into(), Vec::from_iter(entries).join(":")));
        }
        let benchmark = Benchmark { sources, classes, classpath, tasks: 1 };
        Ok(SubjectView { benchmark, environment, runtime: RuntimeVersion::Java { jdk: jdk.version } })
    }

    fn open_suite<'a>(
        &'a self,
        bench: &'a Workbench<'a>,
        submission: &'a Submission<'a>,
    ) -> Result<Box<dyn SuiteDriver + 'a>> {
        Ok(Box::new(SuiteWorkspace::new(bench, self, submission)?))
    }

    fn outline(&self, bench: &Workbench, suite: &Path) -> Result<Vec<SourceOutline>> {
        bench.java.compiler.outline(&self.frozen.jdk, suite)
    }

    fn outline_key(&self, test: &Test) -> (String, String) {
        let path = test.method.split('(').next().unwrap_or_default();
        match path.rsplit_once('.') {
            Some((nested, name)) => (format!("{}${}", test.class, nested.replace('.', "$")), name.to_owned()),
            None => (test.class.clone(), path.to_owned()),
        }
    }

    fn salvage(&self, bench: &Workbench, submission: &Submission) -> Result<Vec<SalvageStep>> {
        suite::salvage(SuiteWorkspace::new(bench, self, submission)?)
    }

    fn cache_entries(&self, cache: &Cache, _: &[&ToolParts]) -> Result<Vec<PathBuf>> {
        let jars = maven::pinned(cache, &jars::measuring_jars())?;
        let placebo = Some(&self.placebo_changes).filter(|placebo| !placebo.starts_with(&self.mutants.folder));
        Ok([&self.mutants.folder]
            .into_iter()
            .chain(placebo)
            .chain(&self.buggy_placebo_changes)
            .cloned()
            .chain(jars.iter().map(|jar| cache.path(jar)))
            .collect())
    }

    fn reports(
        &self,
        bench: &Workbench,
        name: &str,
        mutants: &[Mutant],
        details: &Details,
    ) -> Result<Vec<(&'static str, String)>> {
        let file = details.lines.first().map_or_else(|| self.source_file(), |line| line.file.clone());
        Ok(vec![
            ("jacoco.xml", xml_reports::jacoco(&bench.java.compiler, self, details, name)?),
            ("mutations.xml", xml_reports::pit(&file, mutants, &details.mutants)?),
        ])
    }

    fn project_tests(&self, bench: &Workbench, subject: &Subject) -> Result<TestSources> {
        DeveloperTests { lane: &bench.java, subject, class: self }.all()
    }

    fn reaching_tests(&self, bench: &Workbench, subject: &Subject, changed: Option<&[PathBuf]>) -> Result<TestSources> {
        DeveloperTests { lane: &bench.java, subject, class: self }.reaching(changed)
    }

    fn is_in_file(&self, test: &Test, file: &Path) -> bool {
        test.class.split('$').next() == Some(&class_of_file(file))
    }

    fn project_test_sources(&self, bench: &Workbench, subject: &Subject) -> Result<InputFile> {
        DeveloperTests { lane: &bench.java, subject, class: self }.sources()
    }

    fn project_test_files(&self, bench: &Workbench, subject: &Subject, tests: &TestSources) -> Result<Vec<InputFile>> {
        DeveloperTests { lane: &bench.java, subject, class: self }.files(tests)
    }
}
