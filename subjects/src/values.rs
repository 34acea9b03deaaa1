//! Small values that are checked as they are read.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::Serialize;

use crate::yaml::Document;

crate::deserialize_by_parsing!(Name, Coordinates, JdkChoice, Date);

/// The name of a tool or a subject. It is safe as a folder name, in a CSV cell and on a terminal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Name(String);

impl Name {
    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let valid = text.len() <= 100
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c));
        valid.then(|| Self(text.to_owned())).ok_or_else(|| {
            format!("{text:?} cannot be a name; use up to 100 of A-Z a-z 0-9 . _ - +, starting with a letter or digit")
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A released Maven artifact, written `group:artifact:version`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Coordinates {
    /// The group id.
    pub group: String,
    /// The artifact id.
    pub artifact: String,
    /// The version.
    pub version: String,
}

impl FromStr for Coordinates {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Vec<&str> = text.split(':').collect();
        match parts[..] {
            [_, _, version] if version.ends_with("SNAPSHOT") || ["LATEST", "RELEASE"].contains(&version) => {
                Err(format!("{text} may change; name a release, or give the built jar as `classes`"))
            }
            [group, artifact, version] if parts.iter().all(|part| part.parse::<Name>().is_ok()) => {
                Ok(Self { group: group.into(), artifact: artifact.into(), version: version.into() })
            }
            _ => Err(format!("{text:?} is not group:artifact:version, as in commons-lang:commons-lang:2.5")),
        }
    }
}

impl fmt::Display for Coordinates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.group, self.artifact, self.version)
    }
}

/// A JDK, by its release or by its folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JdkChoice {
    /// Any installed JDK of this feature release, such as 8 or 17.
    Release(u32),
    /// The JDK in this folder.
    Home(PathBuf),
}

impl JdkChoice {
    /// Makes a folder relative to the file that names it.
    pub fn within(self, document: &Document) -> Self {
        match self {
            Self::Home(home) => Self::Home(document.resolve(home)),
            release => release,
        }
    }
}

impl FromStr for JdkChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.strip_prefix("1.").unwrap_or(text).parse() {
            Ok(release @ 8..) => Ok(Self::Release(release)),
            Ok(release) => Err(format!("JDK {release} is too old; tests run on JDK 8 or later")),
            Err(_) => Ok(Self::Home(text.into())),
        }
    }
}

/// A day, written `2025-07-29`. Days compare in the order of the calendar.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Date(String);

impl FromStr for Date {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match humantime::parse_rfc3339(&format!("{text}T00:00:00Z")) {
            Ok(_) if text.len() == "2025-07-29".len() => Ok(Self(text.to_owned())),
            _ => Err(format!("{text:?} is not a day; write it as in 2025-07-29")),
        }
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
