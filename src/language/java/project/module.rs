//! One module of a project, as its build has left it, and the copy of it that subjects name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use tracing::warn;

use super::drivers;
use super::outside_values::OutsideValues;
use super::test_filter::TestFilter;
use crate::language::SubjectFolderDraft;
use crate::language::java::is_source;
use crate::language::java::jdk::Jdk;
use crate::language::java::subject::{SubjectYaml, TestsYaml, VersionYaml};
use crate::util::files;

const TEST_TREE: &str = "src/test";

pub struct BuiltProject {
    /// The one on which the build tool ran.
    pub jdk: Jdk,
    pub modules: Vec<ProjectModule>,
}

/// All paths are absolute. Some may not exist.
#[derive(Deserialize)]
pub struct ProjectModule {
    pub name: String,
    pub(super) folder: PathBuf,
    /// The roots, those of generated sources included.
    pub(super) sources: Vec<PathBuf>,
    /// The folders with its classes and its resources.
    pub(super) classes: Vec<PathBuf>,
    pub(super) classpath: Vec<PathBuf>,
    pub(super) encoding: Option<String>,
    /// The release of the JDK on which the build would run its tests.
    pub(super) jdk: u32,
    /// What the build would give the JVM of its tests.
    pub jvm_args: Vec<String>,
    pub(super) tests: BuiltTests,
    #[serde(skip)]
    pub(super) outside: OutsideValues,
}

#[derive(Deserialize)]
pub(super) struct BuiltTests {
    pub sources: Vec<PathBuf>,
    /// The roots of the resources, as they are before the build.
    pub resources: Vec<PathBuf>,
    pub classes: Vec<PathBuf>,
    /// What the module itself does without.
    pub classpath: Vec<PathBuf>,
    pub parameter_names: bool,
    #[serde(flatten)]
    pub filter: TestFilter,
}

impl ProjectModule {
    pub(super) fn has_classes(&self) -> bool {
        let is_class = |file: &PathBuf| file.extension().is_some_and(|end| end == "class");
        files::listing(&self.classes).is_ok_and(|found| found.keys().any(is_class))
    }

    /// If a file is a source, a resource or data of its tests, its path from the root that it lies under.
    pub fn test_file<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        let below = |roots: &[PathBuf]| roots.iter().find_map(|root| file.strip_prefix(root).ok());
        // A root of resources may be the whole module, of which the build takes only a licence.
        let is_built = |relative: &&Path| self.tests.classes.iter().any(|built| built.join(relative).exists());
        let resource = || below(&self.tests.resources).filter(is_built);
        below(&self.tests.sources).or_else(resource).or_else(|| below(&[self.folder.join(TEST_TREE)]))
    }

    /// Copies it into a folder of subjects. Returns what all its subjects have in common.
    pub fn copy_into(&self, draft: &SubjectFolderDraft, with_tests: bool) -> Result<SubjectYaml> {
        // A project may have its tests below the root of its sources. Tools must not see them.
        let mut sources = files::listing(&self.sources)?;
        sources
            .retain(|relative, file| is_source(relative) && !self.tests.sources.iter().any(|it| file.starts_with(it)));
        Ok(SubjectYaml {
            fixed: VersionYaml {
                maven: None,
                sources: Some(self.keep_built(draft, "sources", sources)?),
                classes: Some(self.keep_built(draft, "classes", files::listing(&self.classes)?)?),
                classpath: self.copy_classpath(draft, &self.classpath)?,
            },
            tests: if with_tests { self.copy_tests(draft)? } else { None },
            jdk: Some(self.jdk),
            jvm_args: self.jvm_args.clone(),
            encoding: self.encoding.clone().filter(|name| !name.eq_ignore_ascii_case("UTF-8")),
            parameter_names: self.tests.parameter_names,
            ..SubjectYaml::default()
        })
    }

    /// `None` if it has none.
    fn copy_tests(&self, draft: &SubjectFolderDraft) -> Result<Option<TestsYaml>> {
        let tests = &self.tests;
        let mut all = files::listing(&tests.sources)?;
        all.retain(|relative, _| is_source(relative));
        let sources = drivers::with_members(all, tests.filter.compile()?)?;
        let data = self.test_data()?;
        let is_other_language =
            |file: &&PathBuf| file.extension().is_some_and(|end| ["kt", "groovy", "scala"].iter().any(|it| end == *it));
        if let Some(file) = data.keys().find(is_other_language) {
            warn!("{} has {}, and joust runs only the tests that are written in Java", self.name, file.display());
        }
        if sources.is_empty() {
            return Ok(None);
        }
        let is_testng = |jar: &PathBuf| jar.file_name().is_some_and(|it| it.to_string_lossy().starts_with("testng-"));
        if tests.classpath.iter().any(is_testng) {
            warn!("{} has TestNG, and joust runs only JUnit's tests", self.name);
        }
        Ok(Some(TestsYaml {
            sources: self.keep_built(draft, "test-sources", sources)?,
            classes: self.keep_built(draft, "test-classes", files::listing(&tests.classes)?)?,
            classpath: self.copy_classpath(draft, &tests.classpath)?,
            workdir: (!data.is_empty()).then(|| draft.keep_files("test-workdir", data)).transpose()?,
        }))
    }

    /// What lies in `src/test` beside sources and resources. Other files of a module may hold secrets, and results are
    /// published.
    fn test_data(&self) -> Result<BTreeMap<PathBuf, PathBuf>> {
        let usual = Path::new(TEST_TREE);
        let is_data = |(relative, _): &(PathBuf, PathBuf)| !relative.starts_with("resources") && !is_source(relative);
        let data = files::listing(&[self.folder.join(usual)])?.into_iter().filter(is_data);
        Ok(data.map(|(relative, file)| (usual.join(relative), file)).collect())
    }

    /// Copies files that the build may have written, without the values that it took from outside the project.
    fn keep_built(&self, draft: &SubjectFolderDraft, name: &str, built: BTreeMap<PathBuf, PathBuf>) -> Result<PathBuf> {
        draft.keep(name, |folder| {
            std::fs::create_dir_all(folder)?;
            built.iter().try_for_each(|(relative, file)| {
                files::copy(file, &folder.join(relative))?;
                self.outside.remove_from(&folder.join(relative), file)
            })
        })
    }

    /// Leaves out what is neither a jar nor a folder, such as a POM, or the output of a module without code.
    fn copy_classpath(&self, draft: &SubjectFolderDraft, classpath: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut copies = Vec::new();
        for entry in classpath {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            if entry.is_dir() {
                copies.push(self.keep_built(draft, &name, files::listing(&[entry])?)?);
            } else if files::open_zip(entry).is_ok() {
                copies.push(draft.keep(&name, |copy| {
                    files::copy(entry, copy).and_then(|()| self.outside.remove_from_jar(copy, entry))
                })?);
            }
        }
        Ok(copies)
    }
}
