//! Fetches the stock tools and the workloads' libraries, with what they depend on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use crate::timing::timed;

/// The jars for coordinates of the form `group:artifact:version[:classifier]`. The answer is kept under `root`.
pub fn resolve(root: &Path, coordinates: &[&str]) -> Result<Vec<PathBuf>> {
    if coordinates.is_empty() {
        return Ok(Vec::new());
    }
    let folder = root.join("maven").join(coordinates.join("+").replace(':', "_"));
    if !folder.join("classpath").exists() {
        let dependencies: String = coordinates.iter().map(|one| dependency(one)).collect::<Result<_>>()?;
        let pom = format!(
            "<project><modelVersion>4.0.0</modelVersion><groupId>joust</groupId><artifactId>bench</artifactId>\
             <version>1</version><dependencies>{dependencies}</dependencies></project>"
        );
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("pom.xml"), pom)?;
        let goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";
        timed(Command::new("mvn").args(["-B", "-q", goal, "-Dmdep.outputFile=classpath"]).current_dir(&folder))?
            .checked()?;
    }
    Ok(std::env::split_paths(&fs::read_to_string(folder.join("classpath"))?).collect())
}

fn dependency(coordinates: &str) -> Result<String> {
    let parts: Vec<&str> = coordinates.split(':').collect();
    if !(3..=4).contains(&parts.len()) {
        bail!("{coordinates:?} is not of the form group:artifact:version");
    }
    let tags = ["groupId", "artifactId", "version", "classifier"].into_iter().zip(parts);
    let fields: String = tags.map(|(tag, text)| format!("<{tag}>{text}</{tag}>")).collect();
    Ok(format!("<dependency>{fields}</dependency>"))
}

pub fn classpath<'a>(jars: impl IntoIterator<Item = &'a PathBuf>) -> Result<String> {
    Ok(std::env::join_paths(jars)?.to_string_lossy().into_owned())
}
