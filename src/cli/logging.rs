//! Prints the `tracing` events of the lower layers on stderr.
//!
//! `warn!` is a warning and `info!` a note. `debug!` is shown only with `--verbose`. An event with the field
//! `once = true` is shown only the first time that it has this text.

use std::collections::HashSet;
use std::fmt;
use std::sync::Mutex;
use std::time::Instant;

use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

use super::console;

/// A longer line of `--verbose`, such as a list of 50,000 tests, is cut short.
const MAX_VERBOSE_CHARACTERS: usize = 8000;

pub fn start(verbose: bool) {
    let printer = EventPrinter { started: Instant::now(), shown_once: Mutex::default() };
    let own_events = Targets::new().with_target("joust", if verbose { Level::DEBUG } else { Level::INFO });
    tracing_subscriber::registry().with(printer).with(own_events).init();
}

struct EventPrinter {
    started: Instant,
    shown_once: Mutex<HashSet<String>>,
}

impl<S: Subscriber> Layer<S> for EventPrinter {
    fn on_event(&self, event: &Event, _: Context<S>) {
        let mut fields = EventFields::default();
        event.record(&mut fields);
        let EventFields { message, once } = fields;
        if once && !self.is_new(&message) {
            return;
        }
        match *event.metadata().level() {
            Level::ERROR | Level::WARN => console::warn(&message),
            Level::INFO => console::note(&message),
            _ => {
                let start: String = message.chars().take(MAX_VERBOSE_CHARACTERS).collect();
                let mark = if start.len() < message.len() { " [cut short]" } else { "" };
                console::note(&format!("[{:8.3}] {start}{mark}", self.started.elapsed().as_secs_f64()));
            }
        }
    }
}

impl EventPrinter {
    /// Also remembers the message.
    fn is_new(&self, message: &str) -> bool {
        self.shown_once.lock().is_ok_and(|mut shown| shown.insert(message.to_owned()))
    }
}

#[derive(Default)]
struct EventFields {
    message: String,
    once: bool,
}

impl Visit for EventFields {
    fn record_bool(&mut self, field: &Field, value: bool) {
        self.once |= field.name() == "once" && value;
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        if field.name() == "message" {
            self.message = format!("{value:?}");
        }
    }
}
