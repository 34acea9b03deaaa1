//! The subject file.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;

use crate::model::check_class_name;
use crate::yaml::{Document, Error};
use crate::{Coordinates, JdkChoice, Name, Subject, Version};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a subject, with the keys id, class and fixed")]
struct SubjectFile {
    id: Name,
    class: String,
    fixed: VersionEntry,
    buggy: Option<VersionEntry>,
    jdk: Option<JdkChoice>,
    #[serde(default)]
    jvm_args: Vec<String>,
    timezone: Option<String>,
    encoding: Option<String>,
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
}

pub(crate) fn subject(document: &Document) -> Result<Subject, Error> {
    let file: SubjectFile = document.parse()?;
    check_class_name(&file.class).map_err(|problem| document.error("class", problem))?;
    if let Some(index) = file.jvm_args.iter().position(|argument| !argument.starts_with('-')) {
        let problem = "each argument starts with a dash; write one with a value as --add-opens=VALUE";
        return Err(document.error(&format!("jvm_args[{index}]"), problem));
    }
    Ok(Subject {
        buggy: file.buggy.map(|entry| version(document, "buggy", entry)).transpose()?,
        jdk: file.jdk.map(|jdk| jdk.within(document)),
        jvm_args: file.jvm_args,
        timezone: file.timezone,
        encoding: file.encoding,
        ..Subject::new(file.id, file.class, version(document, "fixed", file.fixed)?, Arc::new(document.clone()))
    })
}

fn version(document: &Document, key: &str, entry: VersionEntry) -> Result<Version, Error> {
    let resolve = |path: PathBuf| document.resolve(path);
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
        (Some(artifact), None, None) => Ok(Version::Maven { artifact, classpath }),
        (Some(_), _, _) => Err(document.error(key, "`maven` brings its own sources and classes; remove the others")),
        (None, sources, Some(classes)) => Ok(Version::Built { sources, classes, classpath }),
        (None, Some(sources), None) => Ok(Version::Sources { sources, classpath }),
        (None, None, None) => Err(document.error(key, "give `sources`, `classes` or `maven`")),
    }
}
