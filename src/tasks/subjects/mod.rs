//! The use cases that make subject files, and the one that tries them. `docs/subjects.md` describes them.

pub mod check;
pub mod defects4j;
pub mod fix_commit;
mod import_log;
pub mod issue_texts;
mod likely_fixes;
pub mod mine;
mod own_tests;
pub mod pick;
pub mod project;
mod repository;
pub mod sample;
mod trial;
