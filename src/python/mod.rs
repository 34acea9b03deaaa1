//! All that knows Python: interpreters, pip, modules under test, joust's own Python side, and how to run pytest.

mod interpreter;
mod own_code;
mod source_files;
pub mod subject;
mod suite;
pub mod wheels;

pub use interpreter::Python;
pub use own_code::{measuring_releases, plugin_requirements, tool_script, toolchain};
pub use source_files::{is_source, is_test_file, suite_size};
pub use suite::{assess_submission, check_imports};
