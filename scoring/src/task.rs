//! The question that a round puts to its tools.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::Rules;

/// It decides what a tool sees, and what is scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// Record what the fixed version does.
    #[default]
    Regression,
    /// Show the fault of the buggy version.
    Reveal,
    /// Reach what the project's own tests miss.
    Extend,
}

impl Task {
    /// Its name in files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Regression => "regression",
            Self::Reveal => "reveal",
            Self::Extend => "extend",
        }
    }

    /// Those that apply unless others are named. A file of rules takes from them what it leaves out.
    pub fn rules(self) -> Rules {
        match self {
            Self::Regression => Rules::sbst2016(),
            Self::Reveal => Rules::reveal(),
            Self::Extend => Rules::extend(),
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Task {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut all = [Self::Regression, Self::Reveal, Self::Extend].into_iter();
        all.find(|task| task.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| format!("there is no task {text:?}; choose regression, reveal or extend"))
    }
}

impl<'de> Deserialize<'de> for Task {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TaskName;
        impl de::Visitor<'_> for TaskName {
            type Value = Task;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("regression, reveal or extend")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Task, E> {
                text.parse().map_err(E::custom)
            }
        }
        deserializer.deserialize_str(TaskName)
    }
}
