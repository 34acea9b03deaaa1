//! Tests of the built program, with real JVMs and real sandboxes. `scripts/test` installs what they need.

mod bad_input;
mod builtins;
mod engines;
mod measure;
mod rounds;
mod sandbox;
mod subjects;
mod support;
