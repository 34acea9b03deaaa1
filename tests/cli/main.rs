//! Tests of the built program, with real JVMs and real sandboxes. `scripts/test` installs what they need.

mod bad_input;
mod browser;
mod builtins;
mod engines;
mod measure;
mod reports;
mod rounds;
mod sandbox;
mod score;
mod subjects;
mod support;
mod verify;
