//! Both sides of the runtool dialogue, by which a harness drives a unit-test generator.
//!
//! The crate starts no process and reads no clock. [`Harness`] is a state machine that is fed the tool's lines, so
//! that its caller owns the deadlines; [`Tool`] blocks on a reader and a writer. `docs/protocol.md` is the
//! specification.
//!
//! ```
//! use runtool_protocol::{Benchmark, Harness, Heard, Task};
//!
//! let benchmark = Benchmark { sources: "src".into(), classes: "bin".into(), classpath: vec![], tasks: 1 };
//! let (mut harness, greeting) = Harness::open(&benchmark)?;
//! assert_eq!(greeting, "BENCHMARK\nsrc\nbin\n0\n1\n");
//! assert_eq!(harness.hear("READY")?, Heard::Prepared);
//! assert_eq!(harness.request(&Task { budget: 60, class: "demo.Account".into() })?, "60\ndemo.Account\n");
//! assert_eq!(harness.hear("READY")?, Heard::Generated);
//! # Ok::<(), runtool_protocol::Error>(())
//! ```

mod error;
mod harness;
mod message;
mod tool;

pub use error::{Came, Error, Step};
pub use harness::{Harness, Heard};
pub use message::{Benchmark, MAX_ENTRIES, Task};
pub use tool::Tool;
