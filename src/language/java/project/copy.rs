//! The copy of a module that its subjects name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tracing::warn;

use super::drivers;
use super::module::ProjectModule;
use super::workdir::is_in_other_language;
use crate::language::SubjectFolderDraft;
use crate::language::java::jars::FRAMEWORK_PACKAGES;
use crate::language::java::subject::{SubjectYaml, TestsYaml, VersionYaml};
use crate::language::java::{is_source, jar_file};
use crate::language::project_files::Listing;
use crate::util::files;

impl ProjectModule {
    /// Copies it into a folder of subjects. Returns what all its subjects have in common. `of_fix` are the files that
    /// their fix touches.
    pub fn copy_into(&self, draft: &SubjectFolderDraft, with_tests: bool, of_fix: &[PathBuf]) -> Result<SubjectYaml> {
        // A project may have its tests below the root of its sources. Tools must not see them.
        let mut sources = files::listing(&self.sources)?;
        sources
            .retain(|relative, file| is_source(relative) && !self.tests.sources.iter().any(|it| file.starts_with(it)));
        let ((named, of_tests), mut env) = (self.named_files(of_fix)?, self.jvm.env.clone());
        Ok(SubjectYaml {
            fixed: VersionYaml {
                maven: None,
                sources: Some(self.keep_built(draft, "sources", sources)?),
                classes: Some(self.keep_built(draft, "classes", files::listing(&self.classes)?)?),
                classpath: self.copy_classpath(draft, &self.classpath_with_agents()?)?,
            },
            tests: if with_tests { self.copy_tests(draft, of_tests)? } else { None },
            jdk: Some(self.jdk),
            jvm_args: self.jvm.arguments.clone(),
            jvm_per_class: self.jvm.is_per_class,
            timezone: env.remove("TZ"),
            env,
            workdir: (!named.is_empty()).then(|| self.keep_built(draft, "workdir", named)).transpose()?,
            encoding: self.encoding.clone().filter(|name| !name.eq_ignore_ascii_case("UTF-8")),
            parameter_names: self.tests.parameter_names,
            ..SubjectYaml::default()
        })
    }

    /// An agent watches every tool's tests, so it joins the subject's libraries, with those of the tests' that it needs.
    fn classpath_with_agents(&self) -> Result<Vec<PathBuf>> {
        let is_framework = |jar: &Path| {
            jar_file::classes(jar).keys().any(|it| FRAMEWORK_PACKAGES.iter().any(|own| it.starts_with(own)))
        };
        let mut classpath = self.classpath.clone();
        for agent in &self.jvm.agents {
            let candidates = self.tests.classpath.iter().filter(|jar| !is_framework(jar)).collect();
            for jar in [agent].into_iter().chain(jar_file::libraries_of(agent, candidates)?) {
                if !classpath.contains(jar) {
                    classpath.push(jar.clone());
                }
            }
        }
        Ok(classpath)
    }

    /// `None` if it has none.
    fn copy_tests(&self, draft: &SubjectFolderDraft, mut data: Listing) -> Result<Option<TestsYaml>> {
        let tests = &self.tests;
        let mut all = files::listing(&tests.sources)?;
        all.retain(|relative, _| is_source(relative));
        let sources = drivers::with_members(all, tests.filter.compile()?)?;
        data.extend(self.test_data()?);
        let mut not_carried_over = [&self.jvm.not_carried_over[..], &tests.filter.not_carried_over()].concat();
        if let Some(file) = data.keys().find(|file| is_in_other_language(file)) {
            warn!("{} has {}, and joust runs only the tests that are written in Java", self.name, file.display());
            not_carried_over.push("its tests in other languages than Java".into());
        }
        if sources.is_empty() {
            return Ok(None);
        }
        Ok(Some(TestsYaml {
            sources: self.keep_built(draft, "test-sources", sources)?,
            classes: self.keep_built(draft, "test-classes", files::listing(&tests.classes)?)?,
            classpath: self.copy_classpath(draft, &tests.classpath)?,
            workdir: (!data.is_empty()).then(|| draft.keep_files("test-workdir", data)).transpose()?,
            selection: tests.filter.selection(),
            not_carried_over,
        }))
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
