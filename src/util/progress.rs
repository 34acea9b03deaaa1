//! Reports how far long work has come. The command line decides how to show it; until it does, nothing is shown.

use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use tracing::info;

use super::pause;

const HEARTBEAT: Duration = Duration::from_secs(30);

static DISPLAY: OnceLock<&'static dyn ProgressDisplay> = OnceLock::new();

/// Shows progress to the user.
pub trait ProgressDisplay: Sync {
    /// Begins work of `steps` steps. `total_weight` is the sum of their expected lengths, in any unit.
    fn start(&self, verb: &'static str, steps: usize, total_weight: u64) -> Box<dyn ProgressBar>;

    /// Says what the current assessment is doing.
    fn status(&self, text: &str);
}

/// One piece of work in progress. Dropping it ends the work.
pub trait ProgressBar: Sync {
    /// One more step is done.
    fn advance(&self, weight: u64, description: &str);
}

pub fn show_on(display: &'static dyn ProgressDisplay) {
    DISPLAY.get_or_init(|| display);
}

/// See [`ProgressDisplay::start`].
pub fn start(verb: &'static str, steps: usize, total_weight: u64) -> Box<dyn ProgressBar> {
    match DISPLAY.get() {
        Some(display) => display.start(verb, steps, total_weight),
        None => Box::new(HiddenBar),
    }
}

/// See [`ProgressDisplay::status`].
pub fn status(text: &str) {
    if let Some(display) = DISPLAY.get() {
        display.status(text);
    }
}

/// For work that has no steps: says from time to time that it goes on, in lines that a pipe gets too.
pub fn with_heartbeat<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    let (start, (working, ended)) = (Instant::now(), mpsc::channel::<()>());
    thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(pause::length(HEARTBEAT)) == Err(mpsc::RecvTimeoutError::Timeout) {
                info!("still {doing}, after {} s", start.elapsed().as_secs());
            }
        });
        let _working = working;
        work()
    })
}

struct HiddenBar;

impl ProgressBar for HiddenBar {
    fn advance(&self, _: u64, _: &str) {}
}
