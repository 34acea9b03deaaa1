//! The named sets of subjects: the catalogue, and the classes of past competitions.

use std::sync::Arc;

use serde::Deserialize;

use crate::yaml::Document;
use crate::{Coordinates, Dependencies, JavaProject, JdkChoice, Lock, Name, Project, Subject, Version, catalogue};

/// The name of the set that [`catalogue::all`] gives.
pub const CATALOGUE: &str = "catalogue";

/// The name of the set of bundled Python modules.
pub const PYTHON: &str = "python";

/// The names of the sets of Java classes.
pub const NAMES: [&str; 3] = [CATALOGUE, "sbst2022", "sbft2024"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Competition {
    jdk: JdkChoice,
    libraries: Vec<Library>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Library {
    release: Coordinates,
    jar: String,
    sources: String,
    #[serde(default)]
    jvm_args: Vec<String>,
    /// Each id with its class.
    subjects: Vec<(Name, String)>,
    #[serde(default)]
    classpath: Vec<(Coordinates, String)>,
}

/// The subjects of the set with this name, in any letter case.
pub fn find(name: &str) -> Option<Vec<Subject>> {
    let name = name.to_ascii_lowercase();
    let text = match name.as_str() {
        CATALOGUE => return Some(catalogue::all()),
        PYTHON => return Some(crate::languages::bundled_modules()),
        "sbst2022" => include_str!("../catalogue/sbst2022.yaml"),
        "sbft2024" => include_str!("../catalogue/sbft2024.yaml"),
        _ => return None,
    };
    let Competition { jdk, libraries } = serde_yaml::from_str(text).expect("a bundled set is valid");
    let document = Arc::new(Document::new(name, ""));
    let mut all = Vec::new();
    for Library { release, jar, sources, jvm_args, subjects, classpath } in libraries {
        let dependencies = Dependencies { lock: Some(Lock { jar, sources, classpath }), ..Dependencies::default() };
        let fixed = Version::Maven { artifact: release, classpath: Vec::new(), dependencies };
        let project = Project::Java(JavaProject { jdk: Some(jdk.clone()), jvm_args, ..JavaProject::new(fixed) });
        all.extend(
            subjects.into_iter().map(|(id, class)| Subject::new(id, class, project.clone(), Arc::clone(&document))),
        );
    }
    Some(all)
}
