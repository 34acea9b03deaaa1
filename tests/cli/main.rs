//! Tests of the built program, with real JVMs and real sandboxes. `scripts/test` installs what they need.

mod bad_input;
mod browser;
mod builtins;
mod changes;
mod check;
mod crashes;
mod engines;
mod frameworks;
mod juge;
mod limits;
mod machine;
mod measure;
mod minimize;
mod more_subjects;
mod regress;
mod released;
mod reports;
mod rounds;
mod sandbox;
mod score;
mod slurm;
mod studies;
mod subjects;
mod support;
mod tools;
mod verify;
