//! Java on this machine: JDKs, Maven, and joust's own Java side.

pub mod channel;
mod jars;
mod jdk;
pub mod maven;
mod modules;

pub use jars::{EVOSUITE, EVOSUITE_RUNTIME, JUNIT, JUPITER, Pinned, measuring_jars, toolchain};
pub use jdk::{Jdk, Jdks};
pub use modules::{Module, checksum, copier, rehearsal};
