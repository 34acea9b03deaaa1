//! Tests of the rules, with a made-up language in place of a JVM.

mod copies;
mod fake;
mod fault;
mod mutation;
mod phases;
mod placebo;
mod stability;
mod tasks;
mod warm;
