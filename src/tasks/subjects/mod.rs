//! The use cases that make subject files, and the one that tries them. `docs/subjects.md` describes them.

pub mod check;
pub mod fix_commit;
mod own_tests;
pub mod pick;
pub mod project;
mod repository;
pub mod sample;
mod trial;
