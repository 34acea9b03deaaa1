//! joust runs competitions between unit-test generators for Java and Python. `docs/architecture.md` maps the code.
//!
//! The modules are layers, listed here from the top. Each may use only those below it, which `tests/layers.rs` checks.
//! Only [`cli`] is public: the stable interface of this crate is its command line.

pub mod cli;

mod tasks;

mod round;

mod results;

mod tool;

mod model;

mod language;

mod assess;

mod sandbox;

mod cache;

mod util;
