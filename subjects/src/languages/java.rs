//! The subject file of a Java class.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;

use super::check_class_name;
use crate::model::{check_env, check_fault_keys, present};
use crate::yaml::{Document, Error};
use crate::{
    Coordinates, Date, Dependencies, JavaProject, JdkChoice, Name, Project, ProjectTests, Subject, TestSelection,
    Trigger, Version, check_jvm_args,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a subject, with the keys id, class and fixed")]
struct SubjectFile {
    id: Name,
    class: String,
    fixed: VersionEntry,
    /// The inner `None` is a key with nothing after it.
    #[serde(default, deserialize_with = "present")]
    buggy: Option<Option<VersionEntry>>,
    fixed_on: Option<Date>,
    bug: Option<Name>,
    issue: Option<PathBuf>,
    issue_url: Option<String>,
    trigger: Option<PathBuf>,
    tests: Option<TestsEntry>,
    jdk: Option<JdkChoice>,
    #[serde(default)]
    jvm_args: Vec<String>,
    timezone: Option<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    workdir: Option<PathBuf>,
    encoding: Option<String>,
    #[serde(default)]
    parameter_names: bool,
    #[serde(default)]
    jvm_per_class: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{sources: FOLDER}, {classes: FOLDER} or {maven: \"group:artifact:version\"}")]
struct VersionEntry {
    sources: Option<PathBuf>,
    classes: Option<PathBuf>,
    #[serde(default)]
    classpath: Vec<PathBuf>,
    maven: Option<Coordinates>,
    patch: Option<PathBuf>,
    #[serde(default)]
    reverse: bool,
    #[serde(default)]
    pin: Vec<Coordinates>,
    #[serde(default)]
    exclude: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{sources: FOLDER, classes: FOLDER, classpath: [...]}")]
struct TestsEntry {
    sources: PathBuf,
    classes: PathBuf,
    #[serde(default)]
    classpath: Vec<PathBuf>,
    workdir: Option<PathBuf>,
    #[serde(default)]
    include_tags: Vec<String>,
    #[serde(default)]
    exclude_tags: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
    #[serde(default)]
    not_carried_over: Vec<String>,
}

pub(crate) fn subject(document: &Document) -> Result<Subject, Error> {
    let file: SubjectFile = document.parse()?;
    check_class_name(&file.class).map_err(|problem| document.error("class", problem))?;
    check_jvm_args(&file.jvm_args)
        .map_err(|(index, problem)| document.error(&format!("jvm_args[{index}]"), problem))?;
    check_env(document, &file.env)?;
    check_fault_keys(document, file.buggy.as_ref().map(Option::is_some))?;
    let resolve = |path: PathBuf| document.resolve(path);
    let project = JavaProject {
        tests: file.tests.map(|tests| ProjectTests {
            sources: resolve(tests.sources),
            classes: resolve(tests.classes),
            classpath: tests.classpath.into_iter().map(resolve).collect(),
            workdir: tests.workdir.map(resolve),
            selection: TestSelection {
                include_tags: tests.include_tags,
                exclude_tags: tests.exclude_tags,
                exclude: tests.exclude,
            },
            not_carried_over: tests.not_carried_over,
        }),
        buggy: file.buggy.flatten().map(|entry| version(document, "buggy", entry)).transpose()?,
        jdk: file.jdk.map(|jdk| jdk.within(document)),
        jvm_args: file.jvm_args,
        encoding: file.encoding,
        parameter_names: file.parameter_names,
        jvm_per_class: file.jvm_per_class,
        ..JavaProject::new(version(document, "fixed", file.fixed)?)
    };
    Ok(Subject {
        fixed_on: file.fixed_on,
        bug: file.bug,
        issue: file.issue.map(|file| document.resolve(file)),
        issue_url: file.issue_url,
        trigger: file.trigger.map(resolve).map(Trigger::Folder),
        timezone: file.timezone,
        env: file.env,
        workdir: file.workdir.map(|folder| document.resolve(folder)),
        ..Subject::new(file.id, file.class, Project::Java(project), Arc::new(document.clone()))
    })
}

fn version(document: &Document, key: &str, entry: VersionEntry) -> Result<Version, Error> {
    let resolve = |path: PathBuf| document.resolve(path);
    if (!entry.pin.is_empty() || !entry.exclude.is_empty()) && (key != "fixed" || entry.maven.is_none()) {
        return Err(document.error(key, "`pin` and `exclude` are for a fixed version from `maven`; remove them"));
    }
    let is_library = |text: &String| format!("{text}:1").parse::<Coordinates>().is_ok();
    if let Some(index) = entry.exclude.iter().position(|text| !is_library(text)) {
        return Err(document.error(&format!("{key}.exclude[{index}]"), "write a library as group:artifact"));
    }
    if entry.patch.is_some() || entry.reverse {
        return match entry {
            VersionEntry { patch: Some(patch), reverse, sources: None, classes: None, maven: None, .. }
                if key == "buggy" && entry.classpath.is_empty() =>
            {
                Ok(Version::Patch { patch: resolve(patch), reverse })
            }
            _ => {
                Err(document
                    .error(key, "a patch makes the buggy version from the fixed one; write `buggy: {patch: FILE}`"))
            }
        };
    }
    let classpath = entry.classpath.into_iter().map(resolve).collect();
    match (entry.maven, entry.sources.map(resolve), entry.classes.map(resolve)) {
        (Some(artifact), None, None) => Ok(Version::Maven {
            artifact,
            classpath,
            dependencies: Dependencies { pin: entry.pin, exclude: entry.exclude, lock: None },
        }),
        (Some(_), _, _) => Err(document.error(key, "`maven` brings its own sources and classes; remove the others")),
        (None, sources, Some(classes)) => Ok(Version::Built { sources, classes, classpath }),
        (None, Some(sources), None) => Ok(Version::Sources { sources, classpath }),
        (None, None, None) => Err(document.error(key, "give `sources`, `classes` or `maven`")),
    }
}
