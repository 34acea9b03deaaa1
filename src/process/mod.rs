//! Starts every process: helpers that joust trusts, and sandboxes for the rest.

mod bubblewrap;
mod cell;
mod confine;
pub mod cores;
mod identity;
pub mod init;
pub mod interrupt;
mod limits;
mod log;
mod sandbox;
mod saved_files;
mod shared_state;
mod snapshots;
mod usage;
mod user;
mod wire;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Output;

use anyhow::{Context, Result, ensure};
use rustix::process::{Signal, set_parent_process_death_signal};

pub use bubblewrap::is_visible;
pub use cell::{Cell, Event};
pub use identity::{Identity, host};
pub use limits::Limits;
pub use log::shortened;
pub use sandbox::{Enforcement, Isolation, Layout, Sandbox};
pub use usage::{installed_memory, processor, thread_cpu};
pub use wire::{Cause, End, Order, Wiring};

/// What a helper printed, on both streams.
pub struct Finished {
    pub success: bool,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub output: String,
}

/// Runs a program that is no contestant's, such as Maven, to its end.
pub fn helper(program: &Path, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Finished> {
    let output = run(program, duct::cmd(program, arguments).stderr_to_stdout())?;
    Ok(Finished {
        success: output.status.success(),
        code: output.status.code(),
        output: String::from_utf8_lossy(&output.stdout).into_owned(),
    })
}

/// What such a program prints on stdout. If it fails, the error has the end of its stderr. `environment` sets or removes
/// variables.
pub fn answer(program: &Path, arguments: &[&str], environment: &[(&str, Option<OsString>)]) -> Result<String> {
    let command = environment.iter().fold(duct::cmd(program, arguments), |command, (name, value)| match value {
        Some(value) => command.env(name, value),
        None => command.env_remove(name),
    });
    let output = run(program, command.stderr_capture())?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&shortened(&output.stderr, 4000)).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn run(program: &Path, command: duct::Expression) -> Result<Output> {
    command
        .stdin_null()
        .stdout_capture()
        .unchecked()
        .before_spawn(|command| {
            // SAFETY: the closure makes one system call and allocates nothing.
            unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
            Ok(())
        })
        .run()
        .with_context(|| format!("cannot start {}", program.display()))
}

/// Whether the first version number in a text is below `least`. False if it has none.
pub fn is_older(text: &str, least: &str) -> bool {
    let numbers = |text: &str| -> Vec<u32> {
        let from_first = text.trim_start_matches(|c: char| !c.is_ascii_digit());
        from_first.split(|c: char| !c.is_ascii_digit()).map_while(|number| number.parse().ok()).take(2).collect()
    };
    numbers(text).len() == 2 && numbers(text) < numbers(least)
}

#[test]
fn versions_compare_by_their_numbers() {
    assert!(is_older("bubblewrap 0.4.1\n", "0.5") && is_older("3.10.0-1160.el7.x86_64", "4.14"));
    assert!(!is_older("bubblewrap 0.11.0", "0.5") && !is_older("4.14", "4.14") && !is_older("unknown", "0.5"));
}
