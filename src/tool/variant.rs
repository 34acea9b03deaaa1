//! One point of a tool's grid of parameters.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use subjects::Name;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    /// The tool's own name.
    pub of: Name,
    pub default: bool,
    pub parameters: BTreeMap<Parameter, String>,
}

impl Variant {
    /// What tells the tool of its parameters.
    pub fn environment(&self) -> Vec<(String, String)> {
        let names: Vec<&str> = self.parameters.keys().map(Parameter::as_str).collect();
        let values = self.parameters.iter().map(|(name, value)| (name.variable(), value.clone()));
        values.chain([("JOUST_PARAMS".into(), names.join(" "))]).collect()
    }
}

/// The name of a parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Parameter(String);

subjects::deserialize_by_parsing!(Parameter);

impl Parameter {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The environment variable that holds its value.
    pub fn variable(&self) -> String {
        format!("JOUST_PARAM_{}", self.0.to_uppercase().replace(['-', '.'], "_"))
    }
}

impl FromStr for Parameter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let valid = text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        valid
            .then(|| Self(text.to_owned()))
            .ok_or_else(|| format!("{text:?} cannot name a parameter; use A-Z a-z 0-9 _ - . and start with a letter"))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
