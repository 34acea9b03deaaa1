//! Works through a list on several cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;

use crate::process::cores::Lane;

/// Gives each item to the next free lane. `begin` makes what a lane keeps between items.
pub fn work<T: Sync, S>(
    lanes: &[Lane],
    items: &[T],
    begin: impl Fn() -> Result<S> + Sync,
    each: impl Fn(&mut S, &T) + Sync,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let lane = |lane: &Lane| -> Result<()> {
        lane.enter()?;
        let mut state = begin()?;
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            each(&mut state, item);
        }
        Ok(())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = lanes.iter().map(|cores| scope.spawn(|| lane(cores))).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
