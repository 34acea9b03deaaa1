//! What a results folder keeps of a tool for Java.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use subjects::{Coordinates, Name};
use tracing::info;

use super::jdk::Jdk;
use crate::cache::InputFile;
use crate::language::{FrozenParts, ShownTool, ToolParts};
use crate::sandbox::MountPoint;
use crate::util::files;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JavaToolParts {
    /// See [`FrozenParts::classpath`].
    pub classpath: Vec<String>,
    /// The true names of those that are jars.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub jar_names: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub libraries: Option<PinnedLibraries>,
    /// The JDK that it runs on, if not the subject's.
    pub jdk: Option<Jdk>,
    /// Where it also finds that JDK.
    pub jdk_at: Vec<MountPoint>,
}

/// A plan may come from anyone, and pair a class with any tool.
pub fn of(parts: &ToolParts) -> Result<&JavaToolParts> {
    let ToolParts::Java(parts) = parts else { bail!("the tool is not for Java") };
    Ok(parts)
}

impl JavaToolParts {
    /// The further places at which the tool finds its JDK.
    pub fn jdk_homes(&self, tool: ShownTool) -> BTreeSet<MountPoint> {
        let mut homes = missing_jdk_homes(tool.folder);
        homes.retain(|home| tool.mounts.iter().all(|(_, at)| !home.as_str().starts_with(at)));
        homes.into_iter().chain(self.jdk_at.clone()).collect()
    }
}

impl FrozenParts for JavaToolParts {
    fn classpath(&self) -> &[String] {
        &self.classpath
    }

    fn provenance(&self, tool: &Name) -> Vec<(String, String)> {
        self.libraries.iter().map(|it| (format!("libraries of {tool}"), it.coordinates.join(", "))).collect()
    }

    /// A hard-coded path may name another release than the tool gets there.
    fn announce(&self, tool: &Name, folder: &Path) {
        for home in missing_jdk_homes(folder).iter().filter(|home| !self.jdk_at.contains(home)) {
            let jdk = self.jdk.as_ref().map_or("the subject's JDK".to_owned(), |jdk| format!("JDK {}", jdk.release));
            info!("{tool} names {}, which this machine lacks; it gets {jdk} there", home.as_str());
        }
    }
}

/// The libraries that a tool names, and the jars that they gave. Those are among its files, and on its `classpath`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PinnedLibraries {
    pub coordinates: Vec<String>,
    jars: Vec<InputFile>,
}

impl PinnedLibraries {
    pub(super) fn of(named: &[Coordinates], jars: &[PathBuf]) -> Result<Option<Self>> {
        let pin = |jar: &PathBuf| {
            Ok(InputFile {
                name: jar.file_name().unwrap_or_default().display().to_string(),
                sha256: files::checksum(jar)?,
            })
        };
        let (coordinates, jars) =
            (named.iter().map(Coordinates::to_string).collect(), jars.iter().map(pin).collect::<Result<_>>()?);
        Ok((!named.is_empty()).then_some(Self { coordinates, jars }))
    }
}

/// The JDK folders that a `runtool` names, and that this machine lacks. JUGE's wrappers hard-code its image's.
fn missing_jdk_homes(folder: &Path) -> BTreeSet<MountPoint> {
    let script = fs::read(folder.join("runtool")).unwrap_or_default();
    let home = Regex::new(r"/usr/lib/jvm/\w[\w.+-]*").expect("the pattern is valid");
    let text = String::from_utf8_lossy(&script);
    home.find_iter(&text)
        .filter(|found| !Path::new(found.as_str()).exists())
        .filter_map(|found| found.as_str().parse().ok())
        .collect()
}
