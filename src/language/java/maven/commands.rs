//! Runs Maven's goals.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use subjects::Coordinates;
use tracing::info;

use crate::cache::{Cache, InputFile};
use crate::language::java::jars::PinnedJar;
use crate::sandbox;
use crate::util::exit::{BadInput, Problem};
use crate::util::files;

pub const DEPENDENCY_PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";
pub const HELP_PLUGIN: &str = "org.apache.maven.plugins:maven-help-plugin:3.5.1";

/// What a pinned jar is known as, whether or not the cache has it.
pub fn input(jar: &PinnedJar) -> Result<InputFile> {
    let artifact: Coordinates = jar.coordinates.parse().map_err(anyhow::Error::msg)?;
    Ok(InputFile { name: file_name(&artifact, jar.classifier), sha256: jar.sha256.to_owned() })
}

/// Gets jars whose checksums are known. Maven runs only for those that the cache lacks.
pub fn pinned(cache: &Cache, jars: &[PinnedJar]) -> Result<Vec<InputFile>> {
    // Threads that need the same jars wait here, and then find them in the cache.
    static FETCHING: Mutex<()> = Mutex::new(());
    let _alone = FETCHING.lock();
    let mut inputs = Vec::new();
    let mut missing = Vec::new();
    for jar in jars {
        let input = input(jar)?;
        if !cache.has(&input) {
            missing
                .push((element(&jar.coordinates.parse().map_err(anyhow::Error::msg)?, jar.classifier), input.clone()));
        }
        inputs.push(input);
    }
    if !missing.is_empty() {
        let names: Vec<&str> = missing.iter().map(|(_, input)| input.name.as_str()).collect();
        match names[..] {
            [first, _, _, _, _, ..] => info!("fetching {first} and {} more jars", names.len() - 1),
            _ => info!("fetching {}", names.join(", ")),
        }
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

/// Gets one jar without what it depends on. Returns its path, which ends in its usual name.
pub fn unpinned(cache: &Cache, artifact: &Coordinates) -> Result<PathBuf> {
    let name = file_name(artifact, None);
    let folder = cache.entry("maven", &format!("{}-{name}", artifact.group), |folder| {
        info!("fetching {artifact}");
        copy(folder, [element(artifact, None)])
    })?;
    Ok(folder.join(name))
}

/// The file names of the jars that only the tests of a project need.
pub fn test_scope_jars(cache: &Cache, pom: &Path) -> Result<Vec<String>> {
    let scratch = cache.scratch()?;
    let listing = scratch.path().join("dependencies");
    let output = format!("-DoutputFile={}", listing.display());
    run_on(pom, &[format!("{DEPENDENCY_PLUGIN}:list"), "--non-recursive".into(), output])?;
    let name = |line: &str| match line.split_whitespace().next()?.split(':').collect::<Vec<_>>()[..] {
        [_, artifact, _, version, "test"] => Some(format!("{artifact}-{version}.jar")),
        [_, artifact, _, classifier, version, "test"] => Some(format!("{artifact}-{version}-{classifier}.jar")),
        _ => None,
    };
    Ok(fs::read_to_string(listing)?.lines().filter_map(name).collect())
}

/// Copies artifacts into `folder`, under their usual file names.
pub fn copy(folder: &Path, elements: impl IntoIterator<Item = String>) -> Result<()> {
    let items: String = elements.into_iter().map(|element| format!("<artifactItem>{element}</artifactItem>")).collect();
    let plugin = element(&DEPENDENCY_PLUGIN.parse().map_err(anyhow::Error::msg)?, None);
    let settings = format!("<outputDirectory>${{basedir}}</outputDirectory><artifactItems>{items}</artifactItems>");
    let build =
        format!("<build><plugins><plugin>{plugin}<configuration>{settings}</configuration></plugin></plugins></build>");
    run(folder, &build, &[format!("{DEPENDENCY_PLUGIN}:copy")])
}

pub fn program() -> Result<PathBuf> {
    which::which("mvn").ok().context(Problem::new("Maven is not installed", "install it (apt install maven)"))
}

pub fn version() -> Result<String> {
    let said = sandbox::run_helper(&program()?, ["--batch-mode", "--version"])?;
    let version = said
        .output
        .split_once("Apache Maven ")
        .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_graphic()).next());
    version
        .map(str::to_owned)
        .with_context(|| Problem::on_two_lines(said.output.trim_end(), "export JAVA_HOME=FOLDER_OF_A_JDK"))
}

pub fn run(folder: &Path, body: &str, arguments: &[String]) -> Result<()> {
    let pom = folder.join("pom.xml");
    let identity = "<groupId>joust</groupId><artifactId>request</artifactId><version>1</version>";
    files::write(&pom, format!("<project><modelVersion>4.0.0</modelVersion>{identity}{body}</project>"))?;
    run_on(&pom, arguments)
}

fn run_on(pom: &Path, arguments: &[String]) -> Result<()> {
    let maven = program()?;
    let fixed: [OsString; 4] = ["--batch-mode".into(), "--quiet".into(), "--file".into(), pom.into()];
    let finished = sandbox::run_helper(&maven, fixed.into_iter().chain(arguments.iter().map(OsString::from)))?;
    if finished.success {
        return Ok(());
    }
    let reason = reason(&finished.output);
    // Maven exits with 1 whatever the cause, so only its words tell a wrong request from a failure of the network.
    if ["Could not find artifact", "was not found in", "Failure to find"]
        .iter()
        .any(|sign| finished.output.contains(sign))
    {
        return Err(BadInput(format!("Maven has no such artifact; check the coordinates. It says: {reason}")).into());
    }
    Err(Problem::new("Maven failed", format!("check the network and ~/.m2/settings.xml. It says: {reason}")).into())
}

/// Maven 3.8 gives it in its first line of errors, and 3.9 in the lines after that.
pub fn reason(output: &str) -> String {
    let errors = output.lines().filter_map(|line| Some(line.split_once("[ERROR]")?.1.trim()));
    let lines: Vec<&str> = errors.take_while(|line| !line.is_empty()).take(8).collect();
    let text = if lines.is_empty() { output.to_owned() } else { lines.join(" ") };
    let text = text.split("-> [Help").next().unwrap_or_default();
    text.split_once("on project request: ").map_or(text, |(_, reason)| reason).trim().to_owned()
}

/// Coordinates hold nothing that XML would need escaped.
pub fn element(artifact: &Coordinates, classifier: Option<&str>) -> String {
    let classifier = classifier.map(|name| format!("<classifier>{name}</classifier>")).unwrap_or_default();
    let Coordinates { group, artifact, version, .. } = artifact;
    format!("<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>{classifier}")
}

pub fn file_name(artifact: &Coordinates, classifier: Option<&str>) -> String {
    let classifier = classifier.map(|name| format!("-{name}")).unwrap_or_default();
    format!("{}-{}{classifier}.jar", artifact.artifact, artifact.version)
}

#[test]
fn the_reason_may_follow_the_first_line() {
    let one_line =
        "[ERROR] Failed to execute goal on project request: Could not find a:b -> [Help 1]\n[ERROR] \n[ERROR] To see";
    assert_eq!(reason(one_line), "Could not find a:b");
    let several = "[ERROR] Failed to execute goal on project request: Could not resolve\n[ERROR] dependency: a:b\n\
                   [ERROR] \tstatus code: 401\n[ERROR] \n[ERROR] -> [Help 1]\n";
    assert_eq!(reason(several), "Could not resolve dependency: a:b status code: 401");
}
