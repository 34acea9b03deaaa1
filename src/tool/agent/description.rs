//! An agent as a round file describes it. The built-in ones have the same form, in `tools/agents/`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::language::Builtin;
use crate::model::{Endpoint, ToolModel};
use crate::util::one_or_many::one_or_many;

#[derive(Clone, Deserialize)]
#[serde(try_from = "AgentEntry")]
pub struct Agent {
    pub package: Package,
    /// The endpoints that it can use, best first.
    speaks: Vec<Endpoint>,
    /// For bash.
    pub run: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an agent, with the keys npm or pip, version, speaks and run")]
struct AgentEntry {
    npm: Option<PackageName>,
    pip: Option<PackageName>,
    version: AgentVersion,
    #[serde(deserialize_with = "one_or_many")]
    speaks: Vec<Endpoint>,
    run: String,
}

impl TryFrom<AgentEntry> for Agent {
    type Error = &'static str;

    fn try_from(AgentEntry { npm, pip, version, speaks, run }: AgentEntry) -> Result<Self, Self::Error> {
        let (installer, name) = match (npm, pip) {
            (Some(name), None) => (Installer::Npm, name),
            (None, Some(name)) => (Installer::Pip, name),
            _ => return Err("name its package under either `npm` or `pip`"),
        };
        if speaks.is_empty() || speaks.iter().any(|it| [Endpoint::Embeddings, Endpoint::CountTokens].contains(it)) {
            return Err("under `speaks`, write chat/completions, responses or messages");
        }
        Ok(Self { package: Package { installer, name, version }, speaks, run })
    }
}

impl Agent {
    pub fn of(builtin: Builtin) -> Self {
        serde_yaml::from_str(builtin.script).expect("a built-in agent's description is valid")
    }

    /// Where it would ask this model. The error says why it cannot.
    pub fn endpoint_for(&self, ToolModel { name, service, .. }: &ToolModel) -> Result<Endpoint, String> {
        self.speaks.iter().copied().find(|endpoint| endpoint.api() == service.api).ok_or_else(|| {
            let (needed, given) = (self.speaks[0].api(), service.api);
            format!(
                "this agent needs a model with `api: {needed}`, and {name} has `api: {given}`; joust does not translate, \
                 so give it a model whose service has that API"
            )
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Package {
    pub installer: Installer,
    pub name: PackageName,
    pub version: AgentVersion,
}

impl fmt::Display for Package {
    /// As its installer takes it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.installer == Installer::Npm { "@" } else { "==" };
        write!(f, "{}{sign}{}", self.name.0, self.version.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Installer {
    Npm,
    Pip,
}

/// It cannot pass for an option, a path or an address.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PackageName(String);

subjects::deserialize_by_parsing!(PackageName);

impl FromStr for PackageName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        matching(r"^(@[\w.-]+/)?\w[\w.-]*(\[[\w,-]+\])?$", text)
            .map(Self)
            .ok_or_else(|| format!("{text:?} is no package's name; write it alone, with its release under `version`"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AgentVersion(String);

subjects::deserialize_by_parsing!(AgentVersion);

impl FromStr for AgentVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        matching(r"^\d+(\.\d+)+([-+.]?[a-wyzA-WYZ0-9][\w.-]*)?$", text.trim().trim_start_matches('v'))
            .map(Self)
            .ok_or_else(|| format!("{text:?} is not one release; write it in full, as in 2.4.6"))
    }
}

fn matching(pattern: &str, text: &str) -> Option<String> {
    regex_lite::Regex::new(pattern).expect("the pattern is valid").is_match(text.trim()).then(|| text.trim().into())
}

#[test]
fn a_package_is_one_release_of_a_registry() {
    let is_version = |text: &str| text.parse::<AgentVersion>().is_ok();
    assert!(["2.4", "v0.1.2", "1.0.0-beta.2", "1.0rc1"].into_iter().all(is_version));
    assert!(!["latest", "^1.2", "1", "1.2.x", "1.2 || 2"].into_iter().any(is_version));
    let is_name = |text: &str| text.parse::<PackageName>().is_ok();
    assert!(["@a/b-c", "aider-chat[help]"].into_iter().all(is_name));
    assert!(!["--prefix", "./a", "owner/repo", "a@1", "http://h/a"].into_iter().any(is_name));
}
