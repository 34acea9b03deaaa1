//! What a record says of the sandbox in which a trial ran.

use serde::{Deserialize, Serialize};

/// How contestants' code was kept apart from the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    Bubblewrap,
    None,
}

/// How each limit is enforced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Enforcement {
    pub cores: String,
    pub memory: String,
    pub processes: String,
    pub disk: String,
}

impl Isolation {
    pub fn enforcement(self) -> Enforcement {
        let (processes, disk) = match self {
            Self::Bubblewrap => ("rlimit", "tmpfs"),
            Self::None => ("none", "none"),
        };
        Enforcement {
            cores: "affinity and seccomp".into(),
            memory: "polling".into(),
            processes: processes.into(),
            disk: disk.into(),
        }
    }
}
