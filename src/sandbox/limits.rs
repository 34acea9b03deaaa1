//! What a sandbox may use.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::util::units::{Bytes, Seconds, Tokens};

/// The limits for tools and for their tests alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub cores: NonZeroU32,
    pub memory: Bytes,
    /// Processes and threads together.
    pub processes: NonZeroU32,
    /// For each of the home folder, `/tmp` and `/dev/shm`.
    pub disk: Bytes,
    /// What is kept of a tool's output.
    pub log: Bytes,
    /// What is kept of the files that a tool leaves beside its tests.
    pub kept: Bytes,
    /// What is taken of its tests.
    pub suite_size: Bytes,
    /// How many files and folders are taken from a tool.
    pub files: NonZeroU32,
    /// Up to a tool's first `READY`.
    pub preparation: Seconds,
    /// For one test.
    pub test: Seconds,
    /// For compiling one suite, for finding its stable tests, and for any one further run of them.
    pub suite_time: Seconds,
    /// For all of one assessment.
    pub assessment: Seconds,
    /// What a tool may use of its model in one trial, input and output together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            cores: NonZeroU32::MIN,
            memory: Bytes(8 << 30),
            processes: NonZeroU32::new(1024).expect("not zero"),
            disk: Bytes(2 << 30),
            log: Bytes(1 << 20),
            kept: Bytes(256 << 20),
            suite_size: Bytes(1536 << 20),
            files: NonZeroU32::new(200_000).expect("not zero"),
            preparation: Seconds(120),
            test: Seconds(10),
            suite_time: Seconds(3600),
            assessment: Seconds(24 * 3600),
            tokens: None,
        }
    }
}
