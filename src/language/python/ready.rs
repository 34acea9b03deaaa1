//! A module as a [`FrozenSubject`], and as a [`ReadySubject`].

use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex_lite::Regex;
use runtool_protocol::Benchmark;
use subjects::{Name, Subject, SubjectLanguage};

use super::subject::{FrozenModule, PreparedModule, before_fix};
use super::suite::{self, ModuleWorkspace};
use super::{developers, tools, wheels};
use crate::assess::{Mutant, SalvageStep, SuiteDriver, Test};
use crate::cache::{Cache, InputFile};
use crate::language::{
    self, FrozenSubject, Language, ReadySubject, RuntimeVersion, ShownTool, SourceOutline, StoredSubject, SubjectView,
    SubjectWorld, Submission, TestSources, ToolParts, ToolSettings, Workbench,
};
use crate::sandbox::{Host, SandboxSpec};
use crate::util::{encoding, files};

/// PEP 263 allows it in either of the first two lines.
const ENCODING_DECLARATION: &str = r"\A(?:[ \t]*(?:#.*)?\r?\n)??[ \t]*#.*?coding[:=][ \t]*([-\w.]+)";

impl FrozenSubject for FrozenModule {
    fn language(&self) -> &'static dyn Language {
        language::of(SubjectLanguage::Python)
    }

    fn id(&self) -> &Name {
        &self.id
    }

    fn class(&self) -> &str {
        &self.module
    }

    fn origin(&self) -> (Option<&str>, &str) {
        (self.fixed.pypi.as_deref(), &self.fixed.files.sha256)
    }

    fn has_buggy_version(&self) -> bool {
        self.buggy.is_some()
    }

    fn code_checksum(&self) -> String {
        files::fingerprint(&(&self.module, &self.fixed, &self.buggy))
    }

    fn inputs(&self) -> Vec<&InputFile> {
        let releases = [&self.fixed].into_iter().chain(&self.buggy);
        let of_releases = releases.flat_map(|it| [&it.files].into_iter().chain(&it.requirements));
        let of_tests = self.own_tests.iter().flat_map(|tests| &tests.requirements);
        of_releases.chain(&self.toolchain).chain(&self.mutator).chain(of_tests).chain(self.world.inputs()).collect()
    }

    fn world(&self) -> &SubjectWorld {
        &self.world
    }

    fn source_file(&self) -> String {
        self.file.clone()
    }

    fn source(&self, input: &dyn Fn(&InputFile) -> PathBuf) -> Result<Option<String>> {
        let Some(bytes) = files::read_source(&input(&self.fixed.files), &self.file)? else { return Ok(None) };
        let start = String::from_utf8_lossy(&bytes);
        let declared = Regex::new(ENCODING_DECLARATION)?.captures(&start);
        Ok(Some(encoding::source_text(&bytes, declared.as_ref().map_or("utf-8", |it| &it[1]))))
    }

    fn runtime(&self) -> RuntimeVersion {
        RuntimeVersion::Python { python: self.python.version.clone() }
    }

    fn equip(&self, host: &Host, settings: &ToolSettings, parts: &mut ToolParts) -> Result<()> {
        tools::equip(host, self, settings, parts)
    }

    fn runtime_release(&self) -> String {
        format!("Python {}", self.python.release_name())
    }

    fn before_fix(&self, host: &Host, _: &Subject) -> Result<StoredSubject> {
        before_fix(&host.cache, self).map(StoredSubject::Python)
    }

    fn ready(&self, host: &Host) -> Result<Box<dyn ReadySubject>> {
        let prepared = PreparedModule::new(&host.cache, Self { python: self.python.for_plan()?, ..self.clone() })?;
        suite::check_imports(host, &prepared)?;
        Ok(Box::new(prepared))
    }
}

impl Deref for PreparedModule {
    type Target = dyn FrozenSubject;

    fn deref(&self) -> &Self::Target {
        &self.frozen
    }
}

impl ReadySubject for PreparedModule {
    fn stored(&self) -> StoredSubject {
        StoredSubject::Python(self.frozen.clone())
    }

    fn mutants(&self) -> Vec<&Mutant> {
        self.mutants.list.iter().map(|it| &it.mutant).collect()
    }

    fn show(&self, host: &Host, spec: &mut SandboxSpec, tool: Option<ShownTool>, _: &Path) -> Result<SubjectView> {
        let (cache, python) = (&host.cache, &self.frozen.python);
        let site = tool.map(|tool| wheels::install(cache, python, &tools::wheels_of(tool.parts, python).tool));
        let sites =
            Vec::from_iter(site.transpose()?.map(|site| spec.mount_read_only(&site, "/joust/tool/site-packages")));
        let (environment, folders) = self.mount(cache, spec, &self.fixed, &sites)?;
        let benchmark =
            Benchmark { sources: folders[0].clone(), classes: folders[0].clone(), classpath: folders.into(), tasks: 1 };
        Ok(SubjectView { benchmark, environment, runtime: self.runtime() })
    }

    fn open_suite<'a>(
        &'a self,
        bench: &'a Workbench<'a>,
        submission: &'a Submission<'a>,
    ) -> Result<Box<dyn SuiteDriver + 'a>> {
        Ok(Box::new(ModuleWorkspace::new(bench.host, &bench.warm, self, submission)?))
    }

    fn outline(&self, bench: &Workbench, suite: &Path) -> Result<Vec<SourceOutline>> {
        suite::outline(bench.host, self, suite)
    }

    fn outline_key(&self, test: &Test) -> (String, String) {
        let module = test.class.trim_end_matches(".py").replace('/', ".");
        let path = format!("{module}${}", test.method.split('[').next().unwrap_or_default().replace("::", "$"));
        path.rsplit_once('$').map(|(class, name)| (class.to_owned(), name.to_owned())).unwrap_or_default()
    }

    fn salvage(&self, bench: &Workbench, submission: &Submission) -> Result<Vec<SalvageStep>> {
        suite::salvage(&ModuleWorkspace::new(bench.host, &bench.warm, self, submission)?)
    }

    fn cache_entries(&self, cache: &Cache, tools: &[&ToolParts]) -> Result<Vec<PathBuf>> {
        let (python, mut entries) = (&self.frozen.python, self.cache_entries.clone());
        for own in tools.iter().map(|parts| tools::wheels_of(parts, python)) {
            entries.extend([wheels::install(cache, python, &own.tool)?, wheels::install(cache, python, &own.tests)?]);
        }
        for tests in self.frozen.own_tests.iter() {
            entries.push(wheels::install(cache, python, &tests.requirements)?);
        }
        Ok(entries)
    }

    fn project_tests(&self, bench: &Workbench, subject: &Subject) -> Result<TestSources> {
        developers::test_files(&bench.host.cache, self, subject, &[])
    }

    fn reaching_tests(&self, bench: &Workbench, subject: &Subject, changed: Option<&[PathBuf]>) -> Result<TestSources> {
        let wanted = [&[self.fixed.root.join(&self.frozen.file)], changed.unwrap_or_default()].concat();
        developers::test_files(&bench.host.cache, self, subject, &wanted)
    }

    fn project_test_sources(&self, bench: &Workbench, subject: &Subject) -> Result<InputFile> {
        bench.host.cache.add_listing("test-sources.zip", &developers::project_files(subject)?)
    }

    fn project_test_files(&self, bench: &Workbench, subject: &Subject, tests: &TestSources) -> Result<Vec<InputFile>> {
        developers::tool_files(&bench.host.cache, subject, tests)
    }
}
