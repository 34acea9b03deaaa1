//! Runs helpers: programs that joust trusts, such as Maven, outside any sandbox.

use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use rustix::process::{Signal, set_parent_process_death_signal};
use tracing::debug;

use super::log::shortened;

/// What a helper printed, on both streams.
pub struct HelperOutput {
    pub success: bool,
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub output: String,
}

/// Runs a program that is no contestant's, such as Maven, to its end.
pub fn run_helper(program: &Path, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<HelperOutput> {
    run_merged(program, duct::cmd(program, arguments))
}

/// Like [`run_helper`], in `folder`, and with `environment` as for [`ask_helper`].
pub fn run_helper_in(
    folder: &Path,
    program: &Path,
    arguments: &[OsString],
    environment: &[(&str, Option<OsString>)],
) -> Result<HelperOutput> {
    run_merged(program, with_environment(duct::cmd(program, arguments).dir(folder), environment))
}

fn run_merged(program: &Path, command: duct::Expression) -> Result<HelperOutput> {
    let output = run(program, command.stderr_to_stdout())?;
    Ok(HelperOutput {
        success: output.status.success(),
        code: output.status.code(),
        output: String::from_utf8_lossy(&output.stdout).into_owned(),
    })
}

/// What such a program prints on stdout. If it fails, the error has the end of its stderr. `environment` sets or removes
/// variables.
pub fn ask_helper(program: &Path, arguments: &[&str], environment: &[(&str, Option<OsString>)]) -> Result<String> {
    let output = run(program, with_environment(duct::cmd(program, arguments), environment).stderr_capture())?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&shortened(&output.stderr, 4000)).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Starts a program to talk to, and returns its input and its output. It is to end when its input does.
pub fn start_helper(command: &[String]) -> Result<(ChildStdin, ChildStdout)> {
    let (program, arguments) = command.split_first().context("the command is empty")?;
    let started = Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let child = started.with_context(|| format!("cannot start {program}"))?;
    child.stdin.zip(child.stdout).context("it has no pipes")
}

fn with_environment(command: duct::Expression, environment: &[(&str, Option<OsString>)]) -> duct::Expression {
    environment.iter().fold(command, |command, (name, value)| match value {
        Some(value) => command.env(name, value),
        None => command.env_remove(name),
    })
}

fn run(program: &Path, command: duct::Expression) -> Result<Output> {
    command
        .stdin_null()
        .stdout_capture()
        .unchecked()
        .before_spawn(|command| {
            debug!("running {}", command_line(command));
            // SAFETY: the closure makes one system call and allocates nothing.
            unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
            Ok(())
        })
        .run()
        .with_context(|| format!("cannot start {}", program.display()))
}

/// A command as one would type it into a shell.
pub fn command_line(command: &Command) -> String {
    let words: Vec<_> =
        [command.get_program()].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect();
    shell_words(words.iter().map(AsRef::as_ref))
}

pub fn shell_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default()
}
