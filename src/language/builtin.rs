//! The tools whose `runtool` joust brings along. Each language lists those that it offers.

use std::num::NonZeroU32;
use std::str::FromStr;

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// Its `runtool`, in which `SETTING` stands for its name.
    pub script: &'static str,
    /// If it takes a folder of the user's: where that goes in its own, and what to name.
    pub folder: Option<(&'static str, &'static str)>,
    pub model: ModelNeed,
    /// What a sweep may vary. With `None`, the tool judges its own options.
    pub parameters: Option<&'static [ParameterRule]>,
    /// Whether its suites were made beforehand.
    pub is_stored: bool,
    /// Whether it is a coding agent. `script` is then its description, as under `agent` in a round file.
    pub is_agent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelNeed {
    Never,
    Optional,
    Required,
}

#[derive(Debug)]
pub struct ParameterRule {
    pub name: &'static str,
    is_valid: fn(&str) -> bool,
    wanted: &'static str,
}

impl ParameterRule {
    pub const fn count(name: &'static str) -> Self {
        Self { name, is_valid: |value| value.parse::<NonZeroU32>().is_ok(), wanted: "a whole number from 1" }
    }
}

pub const REPLAY: Builtin = Builtin {
    folder: Some(("tests", "name the folder of tests that it enters")),
    is_stored: true,
    ..Builtin::new("replay", include_str!("../../tools/replay.sh"))
};

pub const DEVELOPERS: Builtin =
    Builtin { is_stored: true, ..Builtin::new("developers", include_str!("../../tools/developers.sh")) };

/// The language adds `checker.sh`. Each parameter can also be set in `env`, as in `JOUST_MAX_TOKENS`.
pub const LLM: Builtin = Builtin {
    model: ModelNeed::Required,
    parameters: Some(&[
        ParameterRule {
            name: "repairs",
            is_valid: |value| value.parse::<u16>().is_ok(),
            wanted: "a whole number from 0",
        },
        ParameterRule {
            name: "temperature",
            is_valid: |value| value.parse().is_ok_and(|number: f64| (0.0..=2.0).contains(&number)),
            wanted: "a number from 0 to 2",
        },
        ParameterRule::count("max_tokens"),
    ]),
    ..Builtin::new("llm", include_str!("../../tools/llm.sh"))
};

pub const CODEX: Builtin = Builtin::agent("codex", include_str!("../../tools/agents/codex.yaml"));
pub const CLAUDE_CODE: Builtin = Builtin::agent("claude-code", include_str!("../../tools/agents/claude-code.yaml"));
pub const MINI_SWE_AGENT: Builtin =
    Builtin::agent("mini-swe-agent", include_str!("../../tools/agents/mini-swe-agent.yaml"));

impl Builtin {
    const fn agent(name: &'static str, description: &'static str) -> Self {
        Self { model: ModelNeed::Required, is_agent: true, ..Self::new(name, description) }
    }

    /// One without a folder, a model or parameters.
    pub const fn new(name: &'static str, script: &'static str) -> Self {
        Self {
            name,
            script,
            folder: None,
            model: ModelNeed::Never,
            parameters: Some(&[]),
            is_stored: false,
            is_agent: false,
        }
    }

    /// Refuses a value of a sweep that this tool would fail on.
    pub fn check_parameter(self, name: &str, value: &str) -> Result<(), String> {
        let Some(rules) = self.parameters else { return Ok(()) };
        let names: Vec<&str> = rules.iter().map(|rule| rule.name).collect();
        match (rules.iter().find(|rule| rule.name == name), &names[..]) {
            (Some(rule), _) if (rule.is_valid)(value) => Ok(()),
            (Some(rule), _) => Err(format!("{name} cannot be {value:?}; write {}", rule.wanted)),
            (None, []) => Err(format!("{} has no parameters; remove `sweep`", self.name)),
            (None, [only]) => Err(format!("this tool has no parameter {name}; its only one is `{only}`")),
            (None, _) => Err(format!("this tool has no parameter {name}; it has {}", names.join(", "))),
        }
    }
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Serialize for Builtin {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

subjects::deserialize_by_parsing!(Builtin);

impl FromStr for Builtin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut names = Vec::new();
        for builtin in super::all().flat_map(|language| language.builtins) {
            if builtin.name.eq_ignore_ascii_case(text) {
                return Ok(*builtin);
            } else if !names.contains(&builtin.name) {
                names.push(builtin.name);
            }
        }
        Err(format!("there is no built-in tool {text:?}; choose from {}", names.join(", ")))
    }
}
