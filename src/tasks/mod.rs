//! The use cases beside running a round, one in each module. None of them prints.

pub mod check;
pub mod doctor;
pub mod formats;
pub mod import;
pub mod measure;
pub mod metrics;
pub mod minimize;
pub mod publish;
pub mod redo;
pub mod regress;
pub mod subjects;
pub mod verify;
