//! The bundled subjects: classes of released libraries, pinned by checksum.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use crate::yaml::Document;
use crate::{Coordinates, Name, Subject, Version};

/// The files of a release that the catalogue uses, by SHA-256.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Release {
    /// The checksum of its jar.
    pub jar: String,
    /// The checksum of its sources jar, if tools ever see this release.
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
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalogue {
    subjects: Vec<CatalogueEntry>,
    releases: BTreeMap<Coordinates, Release>,
}

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    serde_yaml::from_str(include_str!("../catalogue/catalogue.yaml")).expect("the bundled catalogue is valid")
});

/// Every bundled subject.
pub fn all() -> Vec<Subject> {
    let document = Arc::new(Document::new("bundled catalogue", ""));
    let version = |artifact: &Coordinates| Version::maven(artifact.clone(), Vec::new());
    let subject = |entry: &CatalogueEntry| Subject {
        buggy: entry.buggy.as_ref().map(version),
        ..Subject::new(entry.id.clone(), entry.class.clone(), version(&entry.fixed), Arc::clone(&document))
    };
    CATALOGUE.subjects.iter().map(subject).collect()
}

/// The bundled subject with this id, in any letter case.
pub fn find(id: &str) -> Option<Subject> {
    all().into_iter().find(|subject| subject.id.as_str().eq_ignore_ascii_case(id))
}

/// The pinned files of a release, if the catalogue has it.
pub fn release(artifact: &Coordinates) -> Option<&'static Release> {
    CATALOGUE.releases.get(artifact)
}
