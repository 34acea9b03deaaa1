//! Gets jars through Maven, so that the user's mirrors and proxies apply.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use subjects::{Coordinates, catalogue};

use super::Pinned;
use crate::cache::{Cache, Input};
use crate::exit::BadInput;
use crate::{console, files, process};

const DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";
const HELP_PLUGIN: &str = "org.apache.maven.plugins:maven-help-plugin:3.5.1";

/// The files of a release.
#[derive(Serialize, Deserialize)]
pub struct Release {
    pub jar: Input,
    pub sources: Option<Input>,
    pub classpath: Vec<Input>,
    /// What could not be had.
    pub warnings: Vec<String>,
}

/// What a pinned jar is known as, whether or not the cache has it.
pub fn input(jar: &Pinned) -> Result<Input> {
    let artifact: Coordinates = jar.coordinates.parse().map_err(anyhow::Error::msg)?;
    Ok(Input { name: file_name(&artifact, jar.classifier), sha256: jar.sha256.to_owned() })
}

/// Gets jars whose checksums are known. Maven runs only for those that the cache lacks.
pub fn pinned(cache: &Cache, jars: &[Pinned]) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    let mut missing = Vec::new();
    for jar in jars {
        let input = input(jar)?;
        if !cache.path(&input).exists() {
            missing
                .push((element(&jar.coordinates.parse().map_err(anyhow::Error::msg)?, jar.classifier), input.clone()));
        }
        inputs.push(input);
    }
    if !missing.is_empty() {
        let names: Vec<&str> = missing.iter().map(|(_, input)| input.name.as_str()).collect();
        console::note(&format!("fetching {}", names.join(", ")));
        let folder = cache.scratch()?;
        copy(folder.path(), missing.iter().map(|(element, _)| element.clone()))?;
        for (_, input) in &missing {
            cache.adopt(input, &folder.path().join(&input.name)).with_context(|| {
                format!(
                    "Maven's {} is not the pinned file; delete it from the local repository, and check the mirror",
                    input.name
                )
            })?;
        }
    }
    Ok(inputs)
}

/// Gets a release with its sources and all that it was compiled against.
pub fn release(cache: &Cache, artifact: &Coordinates) -> Result<Release> {
    if let Some(known) = catalogue::release(artifact).filter(|known| known.sources.is_some()) {
        let own = artifact.to_string();
        let others: Vec<String> = known.dependencies.iter().map(Coordinates::to_string).collect();
        let mut jars = vec![Pinned { coordinates: &own, classifier: None, sha256: &known.jar }];
        jars.extend(known.sources.as_deref().map(|sha256| Pinned {
            coordinates: &own,
            classifier: Some("sources"),
            sha256,
        }));
        for (coordinates, dependency) in others.iter().zip(&known.dependencies) {
            let sha256 = &catalogue::release(dependency).context("the catalogue lacks a dependency")?.jar;
            jars.push(Pinned { coordinates, classifier: None, sha256 });
        }
        let mut inputs = pinned(cache, &jars)?;
        let classpath = inputs.split_off(2);
        return Ok(Release { sources: inputs.pop(), jar: inputs.remove(0), classpath, warnings: Vec::new() });
    }
    let folder = cache.entry("maven", &artifact.to_string(), |folder| {
        files::write_json(&folder.join("release.json"), &resolve(cache, artifact)?)
    })?;
    let mut release: Release = files::read_json(&folder.join("release.json"))?;
    for warning in &mut release.warnings {
        warning.push_str(&format!(" (to try again, delete {})", folder.display()));
    }
    Ok(release)
}

/// Gets a release's own jar alone.
pub fn jar(cache: &Cache, artifact: &Coordinates) -> Result<Input> {
    match catalogue::release(artifact) {
        Some(known) => {
            Ok(pinned(cache, &[Pinned { coordinates: &artifact.to_string(), classifier: None, sha256: &known.jar }])?
                .remove(0))
        }
        None => Ok(release(cache, artifact)?.jar),
    }
}

fn resolve(cache: &Cache, artifact: &Coordinates) -> Result<Release> {
    console::note(&format!("fetching {artifact}"));
    let scratch = cache.scratch()?;
    let folder = scratch.path();
    let own = format!("<dependency>{}</dependency>", element(artifact, None));
    let mut warnings = Vec::new();
    let mut classpath = classpath_of(cache, folder, &own)?;
    // A library's users do without its optional and provided dependencies, but its own classes may not.
    let whole = compile_only_dependencies(folder, artifact)
        .and_then(|more| (!more.is_empty()).then(|| classpath_of(cache, folder, &(own + &more))).transpose());
    match whole {
        Ok(whole) => classpath = whole.unwrap_or(classpath),
        Err(error) => warnings.push(format!("{artifact} goes without its optional dependencies: {error:#}")),
    }
    let name = file_name(artifact, Some("sources"));
    let sources = match copy(folder, [element(artifact, Some("sources"))]) {
        Ok(()) => Some(cache.add_file(&name, &folder.join(&name))?),
        Err(error) if error.is::<BadInput>() => None,
        Err(error) => return Err(error),
    };
    Ok(Release { jar: classpath.remove(0), sources, classpath, warnings })
}

/// The jars for some dependencies, the first dependency's own first.
fn classpath_of(cache: &Cache, folder: &Path, dependencies: &str) -> Result<Vec<Input>> {
    let listing = folder.join("classpath");
    let goal = [format!("{DEPENDENCY_PLUGIN}:build-classpath"), format!("-Dmdep.outputFile={}", listing.display())];
    run(folder, &format!("<dependencies>{dependencies}</dependencies>"), &goal)?;
    let listed = fs::read_to_string(listing)?;
    let jars = std::env::split_paths(&listed).filter(|path| path.extension().is_some_and(|end| end == "jar"));
    let inputs: Vec<Input> = jars
        .map(|jar| cache.add_file(&jar.file_name().unwrap_or_default().to_string_lossy(), &jar))
        .collect::<Result<_>>()?;
    if inputs.is_empty() { Err(anyhow!("Maven listed no jar")) } else { Ok(inputs) }
}

/// The `<dependency>` elements of a release that Maven does not pass on to its users.
fn compile_only_dependencies(folder: &Path, artifact: &Coordinates) -> Result<String> {
    let pom = folder.join("effective.xml");
    run(
        folder,
        "",
        &[
            format!("{HELP_PLUGIN}:effective-pom"),
            format!("-Dartifact={artifact}"),
            format!("-Doutput={}", pom.display()),
        ],
    )?;
    let text = String::from_utf8_lossy(&fs::read(pom)?).into_owned();
    let document = roxmltree::Document::parse(&text)?;
    let lists = document.root_element().children().filter(|node| node.has_tag_name("dependencies"));
    let mut elements = String::new();
    for dependency in lists.flat_map(|list| list.children()) {
        let value =
            |name: &str| dependency.children().find(|node| node.has_tag_name(name)).and_then(|node| node.text());
        let scope = value("scope").unwrap_or("compile");
        if scope == "provided" || scope == "compile" && value("optional") == Some("true") {
            elements.push_str(&text[dependency.range()]);
        }
    }
    Ok(elements)
}

/// Copies artifacts into `folder`, under their usual file names.
fn copy(folder: &Path, elements: impl IntoIterator<Item = String>) -> Result<()> {
    let items: String = elements.into_iter().map(|element| format!("<artifactItem>{element}</artifactItem>")).collect();
    let plugin = element(&DEPENDENCY_PLUGIN.parse().map_err(anyhow::Error::msg)?, None);
    let settings = format!("<outputDirectory>${{basedir}}</outputDirectory><artifactItems>{items}</artifactItems>");
    let build =
        format!("<build><plugins><plugin>{plugin}<configuration>{settings}</configuration></plugin></plugins></build>");
    run(folder, &build, &[format!("{DEPENDENCY_PLUGIN}:copy")])
}

fn program() -> Result<PathBuf> {
    which::which("mvn").ok().context("Maven is not installed; install it (apt install maven)")
}

pub fn version() -> Result<String> {
    let said = process::helper(&program()?, ["--batch-mode", "--version"])?;
    let version = said
        .output
        .split_once("Apache Maven ")
        .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_graphic()).next());
    version.map(str::to_owned).with_context(|| format!("{}\nexport JAVA_HOME=FOLDER_OF_A_JDK", said.output.trim_end()))
}

fn run(folder: &Path, body: &str, arguments: &[String]) -> Result<()> {
    let maven = program()?;
    let pom = folder.join("pom.xml");
    let identity = "<groupId>joust</groupId><artifactId>request</artifactId><version>1</version>";
    files::write(&pom, format!("<project><modelVersion>4.0.0</modelVersion>{identity}{body}</project>"))?;
    let fixed: [OsString; 4] = ["--batch-mode".into(), "--quiet".into(), "--file".into(), pom.into()];
    let finished = process::helper(&maven, fixed.into_iter().chain(arguments.iter().map(OsString::from)))?;
    if finished.success {
        return Ok(());
    }
    let first = finished.output.lines().find_map(|line| Some(line.split_once("[ERROR] ")?.1));
    let reason = first.unwrap_or(finished.output.trim()).trim_end_matches(" -> [Help 1]");
    let reason = reason.split_once("on project request: ").map_or(reason, |(_, reason)| reason);
    if ["Could not find artifact", "was not found in", "Failure to find"]
        .iter()
        .any(|sign| finished.output.contains(sign))
    {
        return Err(BadInput(format!("Maven has no such artifact; check the coordinates. It says: {reason}")).into());
    }
    Err(anyhow!("Maven failed; check the network and ~/.m2/settings.xml. It says: {reason}"))
}

/// Coordinates hold nothing that XML would need escaped.
fn element(artifact: &Coordinates, classifier: Option<&str>) -> String {
    let classifier = classifier.map(|name| format!("<classifier>{name}</classifier>")).unwrap_or_default();
    let Coordinates { group, artifact, version, .. } = artifact;
    format!("<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>{classifier}")
}

fn file_name(artifact: &Coordinates, classifier: Option<&str>) -> String {
    let classifier = classifier.map(|name| format!("-{name}")).unwrap_or_default();
    format!("{}-{}{classifier}.jar", artifact.artifact, artifact.version)
}
