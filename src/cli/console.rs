//! The terminal. Results go to stdout and all else to stderr, and no text can carry an escape code to either.

use std::io::{self, Write};
use std::sync::{LazyLock, Mutex};

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use anyhow::Result;
use indicatif::MultiProgress;
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr};
use serde::Serialize;

use crate::util::text::escape_lines;

/// The progress bars, which must give way to every other line on stderr.
pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
static STDERR: Mutex<()> = Mutex::new(());

/// Colours the labels with which joust's lines begin. The choice follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
fn coloured(text: &str, choice: ColorChoice) -> String {
    let line = |line: &str| {
        let label = line.split(' ').next().unwrap_or_default();
        let colour = match label {
            _ if choice == ColorChoice::Never => return line.to_owned(),
            "ok" => AnsiColor::Green,
            "WARN" | "warning:" | "INCOMPLETE:" => AnsiColor::Yellow,
            "FAIL" | "error:" | "DIFFERS:" => AnsiColor::Red,
            _ => return line.to_owned(),
        };
        let style = colour.on_default().bold();
        format!("{style}{label}{style:#}{}", &line[label.len()..])
    };
    text.split_inclusive('\n').map(line).collect()
}

/// Prints a result.
pub fn result(text: &str) -> Result<()> {
    verbatim(coloured(&escape_lines(text), AutoStream::choice(&io::stdout())).as_bytes())
}

pub fn json(value: &impl Serialize) -> Result<()> {
    // JSON escapes only the ASCII control characters by itself.
    let escape = |c: char| if c.is_control() && c != '\n' { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    verbatim((serde_json::to_string_pretty(value)?.chars().map(escape).collect::<String>() + "\n").as_bytes())
}

/// Only for joust's own text.
pub fn verbatim(bytes: &[u8]) -> Result<()> {
    match io::stdout().lock().write_all(bytes) {
        // The reader has seen enough, as with `joust subjects list | head`.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => Ok(other?),
    }
}

pub fn note(text: &str) {
    let _alone = STDERR.lock();
    // Further lines are indented, so that quoted text cannot pass for a message of joust's.
    let text = escape_lines(text).trim_end().replace('\n', "\n    ") + "\n";
    let text = coloured(&text, AutoStream::choice(&io::stderr()));
    // With stderr gone there is no one to tell.
    let _ = BARS.suspend(|| io::stderr().write_all(text.as_bytes()));
}

pub fn warn(text: &str) {
    note(&format!("warning: {text}"));
}

pub fn error(error: &anyhow::Error) {
    note(&format!("error: {error:#}"));
}

/// Standard input, output and error, for a shell. What passes through them is not escaped.
pub fn streams() -> (io::Stdin, io::Stdout, io::Stderr) {
    (io::stdin(), io::stdout(), io::stderr())
}

/// The terminal, passing on every key until this is dropped.
pub struct RawTerminal(Termios);

impl RawTerminal {
    /// `None` if there is no terminal.
    pub fn enter() -> Result<Option<Self>> {
        let Ok(before) = tcgetattr(io::stdin()) else { return Ok(None) };
        let mut raw = before.clone();
        raw.make_raw();
        tcsetattr(io::stdin(), OptionalActions::Now, &raw)?;
        Ok(Some(Self(before)))
    }

    /// As `stty` takes it.
    pub fn size(&self) -> String {
        let (rows, columns) = tcgetwinsize(io::stdin()).map_or((24, 80), |size| (size.ws_row, size.ws_col));
        format!("rows {rows} cols {columns}")
    }
}

impl Drop for RawTerminal {
    fn drop(&mut self) {
        // If the terminal has gone, there is nothing to put back.
        let _ = tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
    }
}
