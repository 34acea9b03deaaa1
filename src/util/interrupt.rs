//! Ends joust at Ctrl-C or a request to terminate, and leaves no scratch folder. Notices a pause.
//!
//! joust replaces itself with a process that only cleans up. That stops all its threads at once and closes every sandbox's socket, so
//! nothing can take the vanishing files for a contestant's failure.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;
use std::{io, thread};

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGCONT, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::{exit, files};

/// The first argument that makes joust that process. The next is what it says, and the others are the folders to remove.
pub const ARGUMENT: &str = "--be-janitor";

static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static FAREWELL: OnceLock<&str> = OnceLock::new();
static PAUSES: AtomicUsize = AtomicUsize::new(0);

pub fn remove_on_interrupt(folder: &Path) {
    if let Ok(mut folders) = FOLDERS.lock() {
        folders.push(folder.to_owned());
    }
}

/// Sets the last message, in place of a bare "interrupted".
pub fn say_on_interrupt(text: &'static str) {
    FAREWELL.get_or_init(|| text);
}

/// Does work that is timed, and fails if joust was paused meanwhile, as by Ctrl-Z. Its clocks and sandboxes run on
/// during a pause, so the times would be wrong.
pub fn fail_if_paused<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let before = PAUSES.load(Ordering::SeqCst);
    let outcome = work()?;
    ensure!(PAUSES.load(Ordering::SeqCst) == before, "joust was paused meanwhile, so the times that it took are void");
    Ok(outcome)
}

pub fn watch() -> io::Result<()> {
    let count_pause = || {
        PAUSES.fetch_add(1, Ordering::SeqCst);
    };
    // SAFETY: the handler only adds to an atomic number.
    unsafe { signal_hook::low_level::register(SIGCONT, count_pause)? };
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    thread::spawn(move || {
        signals.forever().next();
        let folders = FOLDERS.lock().map(|folders| folders.clone()).unwrap_or_default();
        let _ = Command::new("/proc/self/exe")
            .args([ARGUMENT, FAREWELL.get().unwrap_or(&"interrupted")])
            .args(folders)
            .exec();
        // The next joust clears up.
        std::process::exit(exit::Exit::Interrupted as i32);
    });
    Ok(())
}

/// A second Ctrl-C ends this at once.
pub fn clear_up(folders: &[OsString]) {
    for folder in folders {
        // A dying compiler may still be writing there.
        for _ in 0..20 {
            if files::remove(Path::new(folder)).is_ok() {
                break;
            }
            thread::sleep(Duration::from_millis(50));
        }
    }
}
