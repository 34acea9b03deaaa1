//! Gets jars through Maven, so that the user's mirrors and proxies apply.

mod commands;
mod libraries;
mod ranges;
mod release;

pub(super) use commands::{DEPENDENCY_PLUGIN, HELP_PLUGIN, program, reason};
pub use commands::{input, pinned, test_scope_jars, unpinned, version};
pub use libraries::{check_libraries, libraries};
pub(super) use ranges::child_text;
pub use release::{jar, release, sources};
