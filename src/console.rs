//! The terminal. Results go to stdout and all else to stderr, and no text can carry an escape code to either.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use anyhow::Result;
use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr};
use serde::Serialize;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
static STDERR: Mutex<()> = Mutex::new(());

/// Spells out whatever a terminal would obey, line ends included.
pub fn inline(text: &str) -> String {
    let obeyed = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars().map(|c| if obeyed(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Likewise, but keeps the lines.
pub fn inert(text: &str) -> String {
    text.lines().map(|line| inline(&line.replace('\t', "    ")) + "\n").collect()
}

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
    verbatim(coloured(&inert(text), AutoStream::choice(&io::stdout())).as_bytes())
}

pub fn json(value: &impl Serialize) -> Result<()> {
    // JSON escapes only the ASCII control characters by itself.
    let escape = |c: char| if c.is_control() && c != '\n' { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    verbatim((serde_json::to_string_pretty(value)?.chars().map(escape).collect::<String>() + "\n").as_bytes())
}

/// For what many trials have in common.
pub fn warn_once(text: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().is_ok_and(|mut said| said.insert(text.to_owned())) {
        warn(text);
    }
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
    let text = inert(text).trim_end().replace('\n', "\n    ") + "\n";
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

/// Standard input, output and error, for a shell. What passes through them is not made inert.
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

/// A bar with the time left on a terminal, and a line for each step elsewhere.
pub struct Progress {
    bar: ProgressBar,
    verb: &'static str,
    steps: usize,
    done: AtomicUsize,
}

impl Progress {
    /// `weight` is the sum over all steps of how long each is expected to take, in any unit.
    pub fn new(verb: &'static str, steps: usize, weight: u64) -> Self {
        let style =
            ProgressStyle::with_template("{prefix} [{bar:24}] {left}  {wide_msg}").expect("the template is valid");
        let style =
            style.progress_chars("=> ").with_key("left", |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                // Writing to the bar's own buffer cannot fail.
                let _ = out.write_str(&time_left(state.elapsed(), state.pos(), state.len().unwrap_or(0)));
            });
        let bar = BARS.add(ProgressBar::new(weight).with_style(style).with_prefix(format!("{verb} 0/{steps}")));
        bar.enable_steady_tick(Duration::from_secs(1));
        Self { bar, verb, steps, done: AtomicUsize::new(0) }
    }

    pub fn advance(&self, weight: u64, what: &str) {
        let count = format!("{} {}/{}", self.verb, self.done.fetch_add(1, Ordering::Relaxed) + 1, self.steps);
        self.bar.inc(weight);
        if io::stderr().is_terminal() {
            self.bar.set_prefix(count);
            self.bar.set_message(inline(what));
        } else {
            let left = time_left(self.bar.elapsed(), self.bar.position(), self.bar.length().unwrap_or(0));
            note(&format!("{count}, {left}: {what}"));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// One line on a terminal that says what is being done. Elsewhere it shows nothing.
#[derive(Clone)]
pub struct StatusLine(Option<ProgressBar>);

impl StatusLine {
    pub fn hidden() -> Self {
        Self(None)
    }

    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{elapsed:>3} {wide_msg}").expect("the template is valid");
        let bar = BARS.add(ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear));
        bar.enable_steady_tick(Duration::from_secs(1));
        Self(Some(bar))
    }

    pub fn show(&self, text: &str) {
        if let Some(bar) = &self.0 {
            bar.set_message(inline(text));
        }
    }
}

fn time_left(elapsed: Duration, done: u64, total: u64) -> String {
    match done {
        0 => "starting".to_owned(),
        _ => format!("{:#} left", HumanDuration(elapsed.mul_f64(total.saturating_sub(done) as f64 / done as f64))),
    }
}

#[test]
fn escape_codes_are_spelt_out() {
    assert_eq!(inline("a\x1b[2Jb\r\n\u{9b}\u{202e}é"), "a\\u{1b}[2Jb\\r\\n\\u{9b}\\u{202e}é");
}
