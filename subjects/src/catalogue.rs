//! The bundled subjects: classes of released libraries, pinned by checksum.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::yaml::Document;
use crate::{Coordinates, Date, Dependencies, FixHunk, JavaProject, Lock, Name, Project, Subject, Trigger, Version};

static LIST: &str = include_str!("../catalogue/catalogue.yaml");
static TRIGGERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/catalogue/triggers");

/// The files of a release that the catalogue uses, by SHA-256.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Release {
    /// The checksum of its jar.
    pub jar: String,
    /// The checksum of its sources jar, if tools see this release, or a buggy version takes lines from it.
    pub sources: Option<String>,
    /// Its whole class path: other releases of the catalogue.
    #[serde(default)]
    pub dependencies: Vec<Coordinates>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CatalogueEntry {
    id: Name,
    class: String,
    fixed: Coordinates,
    buggy: Option<Coordinates>,
    fixed_on: Option<Date>,
    #[serde(default)]
    fix_lines: Vec<FixHunk>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    subjects: Vec<CatalogueEntry>,
    releases: BTreeMap<Coordinates, Release>,
}

static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| serde_yaml::from_str(LIST).expect("the bundled catalogue is valid"));

/// Every subject of the catalogue. The competitions' subjects are in [`crate::sets`].
pub fn all() -> Vec<Subject> {
    let document = Arc::new(Document::new("bundled catalogue", ""));
    let version = |artifact: &Coordinates| Version::Maven {
        artifact: artifact.clone(),
        classpath: Vec::new(),
        dependencies: Dependencies::default(),
    };
    let project = |entry: &CatalogueEntry| JavaProject {
        buggy: entry.buggy.as_ref().map(version),
        ..JavaProject::new(version(&entry.fixed))
    };
    let trigger = |id: &Name| TRIGGERS.get_file(format!("{id}/TriggerTest.java"))?.contents_utf8();
    let subject = |entry: &CatalogueEntry| Subject {
        fixed_on: entry.fixed_on.clone(),
        fix_lines: entry.fix_lines.clone(),
        trigger: trigger(&entry.id).map(Trigger::Bundled),
        ..Subject::new(entry.id.clone(), entry.class.clone(), Project::Java(project(entry)), Arc::clone(&document))
    };
    CATALOGUE.subjects.iter().map(subject).collect()
}

/// The bundled class or Python module with this id, in any letter case.
pub fn find(id: &str) -> Option<Subject> {
    all()
        .into_iter()
        .chain(crate::languages::bundled_modules())
        .find(|subject| subject.id.as_str().eq_ignore_ascii_case(id))
}

/// The pinned files of a release, if the catalogue has it.
pub fn release(artifact: &Coordinates) -> Option<&'static Release> {
    CATALOGUE.releases.get(artifact)
}

/// All files of a release, if it is the fixed version of a subject in the catalogue.
pub fn lock(artifact: &Coordinates) -> Option<Lock> {
    let known = release(artifact)?;
    let pinned = |dependency: &Coordinates| Some((dependency.clone(), release(dependency)?.jar.clone()));
    let classpath = known.dependencies.iter().map(pinned).collect::<Option<_>>()?;
    Some(Lock { jar: known.jar.clone(), sources: known.sources.clone()?, classpath })
}

/// The texts in this crate that give the bundled faults away: their triggers, and the lists with the lines of their fixes.
pub fn secrets() -> Vec<&'static [u8]> {
    let triggers =
        [&TRIGGERS, &crate::languages::BUNDLED_MODULES.1].into_iter().flat_map(Dir::dirs).flat_map(Dir::files);
    triggers.map(|file| file.contents()).chain([LIST, crate::languages::BUNDLED_MODULES.0].map(str::as_bytes)).collect()
}
