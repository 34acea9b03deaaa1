//! The sources of the Java side and of the Python side. Only `main.rs` embeds them, so that an edit there compiles
//! nothing else again.

use std::sync::OnceLock;

use include_dir::Dir;

/// What the binary carries.
pub struct Carried {
    /// `jvm/src/main`.
    pub java: Dir<'static>,
    /// `jvm/pom.xml`.
    pub java_pom: &'static str,
    /// `python`.
    pub python: Dir<'static>,
}

static CARRIED: OnceLock<&Carried> = OnceLock::new();

pub fn set(carried: &'static Carried) {
    CARRIED.get_or_init(|| carried);
}

pub fn get() -> &'static Carried {
    CARRIED.get().expect("the program begins by setting it")
}
