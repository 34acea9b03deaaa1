//! Shows progress: as bars on a terminal, and as a line for each step elsewhere.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressState, ProgressStyle};

use super::console::{self, BARS};
use crate::util::progress::{ProgressBar, ProgressDisplay};
use crate::util::text::escape_line;

/// The status line, while [`with_status_line`] runs.
static STATUS_LINE: Mutex<Option<indicatif::ProgressBar>> = Mutex::new(None);

pub struct TerminalProgress;

impl ProgressDisplay for TerminalProgress {
    fn start(&self, verb: &'static str, steps: usize, total_weight: u64) -> Box<dyn ProgressBar> {
        let style = style("{prefix} [{bar:24}] {left}  {wide_msg}").progress_chars("=> ").with_key(
            "left",
            |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                // Writing to the bar's own buffer cannot fail.
                let _ = out.write_str(&time_left(state.elapsed(), state.pos(), state.len().unwrap_or(0)));
            },
        );
        let bar = indicatif::ProgressBar::new(total_weight).with_style(style).with_prefix(format!("{verb} 0/{steps}"));
        Box::new(StepBar { bar: show(bar), verb, steps, done: AtomicUsize::new(0) })
    }

    fn status(&self, text: &str) {
        if let Ok(line) = STATUS_LINE.lock()
            && let Some(line) = line.as_ref()
        {
            line.set_message(escape_line(text));
        }
    }
}

/// Does some work while one line of the terminal says what its assessment is doing.
pub fn with_status_line<T>(work: impl FnOnce() -> T) -> T {
    let set = |value| {
        if let Ok(mut line) = STATUS_LINE.lock() {
            *line = value;
        }
    };
    let line = show(indicatif::ProgressBar::new_spinner().with_style(style("{elapsed:>3} {wide_msg}")));
    set(Some(line.clone()));
    let result = work();
    set(None);
    line.finish_and_clear();
    result
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

fn show(bar: indicatif::ProgressBar) -> indicatif::ProgressBar {
    let bar = BARS.add(bar);
    bar.enable_steady_tick(Duration::from_secs(1));
    bar
}

struct StepBar {
    bar: indicatif::ProgressBar,
    verb: &'static str,
    steps: usize,
    done: AtomicUsize,
}

impl ProgressBar for StepBar {
    fn advance(&self, weight: u64, description: &str) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        let count = format!("{} {done}/{}", self.verb, self.steps);
        self.bar.inc(weight);
        if io::stderr().is_terminal() {
            self.bar.set_prefix(count);
            self.bar.set_message(escape_line(description));
        } else {
            let left = time_left(self.bar.elapsed(), self.bar.position(), self.bar.length().unwrap_or(0));
            console::note(&format!("{count}, {left}: {description}"));
        }
    }
}

impl Drop for StepBar {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn time_left(elapsed: Duration, done: u64, total: u64) -> String {
    match done {
        0 => "starting".to_owned(),
        _ => format!("{:#} left", HumanDuration(elapsed.mul_f64(total.saturating_sub(done) as f64 / done as f64))),
    }
}

#[test]
fn the_time_left_follows_the_pace_so_far() {
    let left = |done, total| time_left(Duration::from_secs(10), done, total);
    assert_eq!([left(0, 4), left(1, 4), left(4, 4)], ["starting", "30s left", "0s left"]);
}
