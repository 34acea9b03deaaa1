//! Java on this machine: JDKs, Maven, and joust's own Java side.

pub mod archive;
pub mod channel;
mod jars;
mod jdk;
pub mod maven;
mod modules;

pub use jars::{
    EVOSUITE, EVOSUITE_RUNTIME, FRAMEWORK_PACKAGES, JUNIT, JUPITER, PinnedJar, measuring_jars, pinned_jars, toolchain,
};
pub use jdk::{Jdk, Jdks};
pub use modules::{Module, checksum, copier, rehearsal};
