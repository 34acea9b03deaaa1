//! A release with its sources and its dependencies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use subjects::{Coordinates, Dependencies, Lock, catalogue};
use tracing::info;

use super::commands::{DEPENDENCY_PLUGIN, HELP_PLUGIN, copy, element, file_name, pinned, run};
use super::ranges::{self, LibraryId, child_text};
use crate::cache::{Cache, InputFile};
use crate::language::java::jars::PinnedJar;
use crate::util::exit::{BadInput, refuse};
use crate::util::files;

/// An older release of one library may have other ranges for the next. This many rounds settle that.
const MAX_ROUNDS: usize = 8;

/// The files of a release.
#[derive(Serialize, Deserialize)]
pub struct MavenRelease {
    pub jar: InputFile,
    pub sources: Option<InputFile>,
    pub classpath: Vec<InputFile>,
    /// Those of the class path that its users do without.
    pub optional: Vec<InputFile>,
    /// What could not be had.
    pub warnings: Vec<String>,
}

/// Gets a release with its sources and all that it was compiled against.
pub fn release(cache: &Cache, artifact: &Coordinates, choices: &Dependencies) -> Result<MavenRelease> {
    let as_bundled = || catalogue::lock(artifact).filter(|_| *choices == Dependencies::default());
    if let Some(lock) = choices.lock.clone().or_else(as_bundled) {
        return locked(cache, artifact, &lock);
    }
    let pins: Vec<String> = choices.pin.iter().map(Coordinates::to_string).collect();
    let key = format!("{artifact}-{:.16}", files::fingerprint(&(pins, &choices.exclude)));
    let remembered = || -> Result<(PathBuf, MavenRelease)> {
        let write =
            |folder: &Path| files::write_json(&folder.join("release.json"), &resolve(cache, artifact, choices)?);
        let folder = cache.entry("maven", &key, write)?;
        Ok((folder.clone(), files::read_json(&folder.join("release.json"))?))
    };
    let (mut folder, mut release) = remembered()?;
    if ![&release.jar].into_iter().chain(&release.sources).chain(&release.classpath).all(|input| cache.has(input)) {
        cache.discard(&folder)?;
        (folder, release) = remembered()?;
    }
    for warning in &mut release.warnings {
        warning.push_str(&format!(" (to try again, delete {})", folder.display()));
    }
    Ok(release)
}

fn locked(cache: &Cache, artifact: &Coordinates, lock: &Lock) -> Result<MavenRelease> {
    let own = artifact.to_string();
    let others: Vec<(String, &str)> = lock.classpath.iter().map(|(jar, sum)| (jar.to_string(), sum.as_str())).collect();
    let mut jars = vec![
        PinnedJar { coordinates: &own, classifier: None, sha256: &lock.jar },
        PinnedJar { coordinates: &own, classifier: Some("sources"), sha256: &lock.sources },
    ];
    jars.extend(others.iter().map(|(coordinates, sha256)| PinnedJar { coordinates, classifier: None, sha256 }));
    let mut inputs = pinned(cache, &jars)?;
    let classpath = inputs.split_off(2);
    let (sources, jar) = (inputs.pop(), inputs.remove(0));
    Ok(MavenRelease { jar, sources, classpath, optional: Vec::new(), warnings: Vec::new() })
}

/// Gets a release's sources alone.
pub fn sources(cache: &Cache, artifact: &Coordinates) -> Result<InputFile> {
    let (name, classifier) = (file_name(artifact, Some("sources")), Some("sources"));
    if let Some(sha256) = catalogue::release(artifact).and_then(|release| release.sources.as_deref()) {
        return Ok(pinned(cache, &[PinnedJar { coordinates: &artifact.to_string(), classifier, sha256 }])?.remove(0));
    }
    let folder = cache.entry("maven", &format!("{}-{name}", artifact.group), |folder| {
        info!("fetching the sources of {artifact}");
        let remedy =
            || BadInput(format!("the sources of {artifact} cannot be fetched; give `sources` and `classes` instead"));
        copy(folder, [element(artifact, classifier)]).with_context(remedy)
    })?;
    cache.add_file(&name, &folder.join(&name))
}

/// Gets a release's own jar alone.
pub fn jar(cache: &Cache, artifact: &Coordinates) -> Result<InputFile> {
    match catalogue::release(artifact) {
        Some(known) => Ok(pinned(
            cache,
            &[PinnedJar { coordinates: &artifact.to_string(), classifier: None, sha256: &known.jar }],
        )?
        .remove(0)),
        None => Ok(release(cache, artifact, &Dependencies::default())?.jar),
    }
}

fn resolve(cache: &Cache, artifact: &Coordinates, choices: &Dependencies) -> Result<MavenRelease> {
    info!("fetching {artifact}");
    let scratch = cache.scratch()?;
    let request = Resolver { folder: scratch.path(), choices };
    let own = request.dependency(&element(artifact, None));
    let required = request.classpath(&own)?;
    // A library's users do without its optional and provided dependencies, but its own classes may not.
    let whole = request
        .compile_only_dependencies(artifact)
        .and_then(|more| if more.is_empty() { Ok(required.clone()) } else { request.classpath(&(own + &more)) });
    let mut warnings = Vec::new();
    let jars = whole.unwrap_or_else(|error| {
        warnings.push(format!("{artifact} goes without its optional dependencies: {error:#}"));
        required.clone()
    });
    for pin in &choices.pin {
        if !jars.iter().any(|jar| jar.ends_with(file_name(pin, None))) {
            refuse!("{artifact} does not depend on {}:{}; correct or remove it in `pin`", pin.group, pin.artifact);
        }
    }
    let add = |jar: &Path| cache.add_file(&jar.file_name().unwrap_or_default().to_string_lossy(), jar);
    let mut classpath: Vec<InputFile> = jars.iter().map(|jar| add(jar)).collect::<Result<_>>()?;
    // The folder above a jar's is that of its library, whichever the release.
    let is_required = |jar: &Path| required.iter().any(|other| other.ancestors().nth(2) == jar.ancestors().nth(2));
    let optional = jars.iter().zip(&classpath).filter(|(jar, _)| !is_required(jar)).map(|(_, it)| it.clone()).collect();
    let sources = fetch_sources(scratch.path(), artifact)?.map(|jar| add(&jar)).transpose()?;
    Ok(MavenRelease { jar: classpath.remove(0), sources, classpath, optional, warnings })
}

fn fetch_sources(folder: &Path, artifact: &Coordinates) -> Result<Option<PathBuf>> {
    match copy(folder, [element(artifact, Some("sources"))]) {
        Err(error) if error.is::<BadInput>() => return Ok(None),
        outcome => outcome?,
    }
    // A release that has been relocated comes under its new name.
    let mut found = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    Ok(found.find(|file| file.to_string_lossy().ends_with("-sources.jar")))
}

/// Calls of Maven that follow a subject's choices.
pub(super) struct Resolver<'a> {
    pub folder: &'a Path,
    pub choices: &'a Dependencies,
}

impl Resolver<'_> {
    /// Completes the elements that name an artifact.
    pub fn dependency(&self, elements: &str) -> String {
        let exclusion = |(group, artifact)| {
            format!("<exclusion><groupId>{group}</groupId><artifactId>{artifact}</artifactId></exclusion>")
        };
        let excluded: String = self.choices.exclude.iter().filter_map(|it| it.split_once(':')).map(exclusion).collect();
        format!("<dependency>{elements}<exclusions>{excluded}</exclusions></dependency>")
    }

    /// The jars for some dependencies, the first dependency's own first.
    pub fn classpath(&self, dependencies: &str) -> Result<Vec<PathBuf>> {
        let pins = self.choices.pin.iter().map(|pin| ((pin.group.clone(), pin.artifact.clone()), pin.version.clone()));
        let mut versions: BTreeMap<LibraryId, String> = pins.clone().collect();
        let mut jars = self.classpath_with(dependencies, &versions)?;
        for _ in 0..MAX_ROUNDS {
            let mut next = versions.clone();
            next.extend(ranges::oldest_releases(&jars).into_iter().chain(pins.clone()));
            if next == versions {
                break;
            }
            versions = next;
            jars = self.classpath_with(dependencies, &versions)?;
        }
        Ok(jars)
    }

    fn classpath_with(&self, dependencies: &str, versions: &BTreeMap<LibraryId, String>) -> Result<Vec<PathBuf>> {
        let managed = |((group, artifact), version): (&LibraryId, &String)| {
            let names = format!("<groupId>{group}</groupId><artifactId>{artifact}</artifactId>");
            format!("<dependency>{names}<version>{version}</version></dependency>")
        };
        let managed: String = versions.iter().map(managed).collect();
        let body = format!(
            "<dependencyManagement><dependencies>{managed}</dependencies></dependencyManagement>\
             <dependencies>{dependencies}</dependencies>"
        );
        let listing = self.folder.join("classpath");
        let goal = [format!("{DEPENDENCY_PLUGIN}:build-classpath"), format!("-Dmdep.outputFile={}", listing.display())];
        run(self.folder, &body, &goal)?;
        let listed = fs::read_to_string(listing)?;
        let jars: Vec<PathBuf> =
            env::split_paths(&listed).filter(|path| path.extension().is_some_and(|end| end == "jar")).collect();
        ensure!(!jars.is_empty(), "Maven listed no jar");
        Ok(jars)
    }

    /// The `<dependency>` elements of a release that Maven does not pass on to its users.
    fn compile_only_dependencies(&self, artifact: &Coordinates) -> Result<String> {
        let pom = self.folder.join("effective.xml");
        let goal = format!("{HELP_PLUGIN}:effective-pom");
        run(self.folder, "", &[goal, format!("-Dartifact={artifact}"), format!("-Doutput={}", pom.display())])?;
        let text = String::from_utf8_lossy(&fs::read(pom)?).into_owned();
        let document = roxmltree::Document::parse(&text)?;
        if let Some(relocation) = document.descendants().find(|node| node.has_tag_name("relocation")) {
            let part = |name, old: &str| child_text(relocation, name).unwrap_or(old).to_owned();
            let parts = [
                part("groupId", &artifact.group),
                part("artifactId", &artifact.artifact),
                part("version", &artifact.version),
            ];
            let moved: Coordinates = parts.join(":").parse().map_err(anyhow::Error::msg)?;
            if moved != *artifact {
                return self.compile_only_dependencies(&moved);
            }
        }
        let lists = document.root_element().children().filter(|node| node.has_tag_name("dependencies"));
        let mut elements = String::new();
        for dependency in lists.flat_map(|list| list.children()) {
            let value = |name| child_text(dependency, name).unwrap_or_default();
            let is_optional = ["", "compile"].contains(&value("scope")) && value("optional") == "true";
            let library = format!("{}:{}", value("groupId"), value("artifactId"));
            if !is_optional && value("scope") != "provided" || self.choices.exclude.contains(&library) {
                continue;
            }
            if self.choices.exclude.is_empty() && self.choices.pin.is_empty() {
                elements.push_str(&text[dependency.range()]);
                continue;
            }
            let pin = self.choices.pin.iter().find(|pin| format!("{}:{}", pin.group, pin.artifact) == library);
            let mut named = String::new();
            for part in dependency.children().filter(|part| part.is_element() && !part.has_tag_name("exclusions")) {
                match pin.filter(|_| part.has_tag_name("version")) {
                    Some(pin) => named.push_str(&format!("<version>{}</version>", pin.version)),
                    None => named.push_str(&text[part.range()]),
                }
            }
            elements.push_str(&self.dependency(&named));
        }
        Ok(elements)
    }
}
