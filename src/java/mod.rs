//! All that knows Java: JDKs, Maven, projects, subjects, joust's own Java side, and how to run a JUnit suite.

pub mod answers;
pub mod builds;
pub mod class_names;
mod compiler;
mod jar_file;
mod jars;
pub mod jdk;
mod jvm;
pub mod maven;
mod modules;
mod outline;
pub mod project;
mod source_graph;
pub mod subject;
mod suite;
mod suite_size;
mod test_text;
mod tokens;
mod wildcards;
mod wire;
pub mod xml_reports;

pub use compiler::CompilerJvm;
pub use jars::{EVOSUITE, EVOSUITE_RUNTIME, GSON, JUNIT, measuring_jars, pinned_jars, toolchain};
pub use modules::{JavaModule, llm_sources};
pub use outline::{MethodCall, SourceClass, SourceMethod, SourceOutline};
pub use source_graph::SourceGraph;
pub use suite::{AssessedJavaSuite, GoalMatrix, TestSet, assess_submission, assess_suite, salvaged_copy};
pub use suite_size::suite_size;
pub use test_text::TestText;
pub use wildcards::expand_classpath;
pub use wire::compiler::ClassSurvey;
