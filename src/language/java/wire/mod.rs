//! Every request that joust sends to its Java side, and every reply. There is one file for each kind of JVM.
//!
//! [`Channel`](crate::sandbox::channel::Channel) carries them. `joust.wire.Request` and `joust.wire.Channel` are the
//! other end. A path is as the JVM sees it in its sandbox.

pub mod compiler;
pub mod runner;
pub mod worker;
