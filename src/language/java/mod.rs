//! All that knows Java: JDKs, Maven, projects, subjects, joust's own Java side, and how to run a JUnit suite.

mod compiler;
pub mod defects4j;
mod developers;
mod diagnosis;
mod facts;
mod helpers;
mod jar_file;
mod jars;
mod jdk;
mod jvm;
mod language;
mod maven;
mod modules;
mod project;
mod project_subjects;
mod ready;
mod source_graph;
mod subject;
mod suite;
mod suite_size;
mod tokens;
mod tool_parts;
mod tools;
mod wildcards;
mod wire;
mod xml_reports;

use std::path::Path;

use anyhow::Result;

pub use language::Java;
pub use subject::FrozenClass;
pub use tool_parts::JavaToolParts;
pub use tools::JavaToolSettings;

use crate::sandbox::Host;

/// What a lane keeps for Java.
pub struct JavaLane<'a> {
    compiler: compiler::CompilerJvm<'a>,
    project_tests: developers::PackedProjects,
}

impl<'a> JavaLane<'a> {
    pub fn new(host: &'a Host) -> Result<Self> {
        Ok(Self { compiler: compiler::CompilerJvm::new(host)?, project_tests: Default::default() })
    }
}

fn is_class(file: &Path) -> bool {
    file.extension().is_some_and(|end| end == "class")
}

fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|end| end == "java")
}

/// Whether a file is a Java source, other than the declaration of a package or a module.
fn declares_class(file: &Path) -> bool {
    is_source(file) && !file.ends_with("package-info.java") && !file.ends_with("module-info.java")
}
