//! All that knows Python: interpreters, pip, modules under test, joust's own Python side, and how to run pytest.

mod developers;
mod facts;
mod interpreter;
mod language;
mod own_code;
mod project;
mod ready;
mod resolver;
mod subject;
mod suite;
mod suite_size;
mod tools;
mod wheels;

pub use language::PythonLanguage;
pub use subject::FrozenModule;
pub use tools::{PythonToolParts, PythonToolSettings};
