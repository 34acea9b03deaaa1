//! Works through a list on several cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Result;

use crate::sandbox::cores::Lane;

/// Gives each item to the next free lane, and answers in the items' order. `begin` makes what a lane keeps between items.
pub fn in_lanes<T: Sync, S, R: Send>(
    lanes: &[Lane],
    items: &[T],
    begin: impl Fn() -> Result<S> + Sync,
    each: impl Fn(&mut S, &T) -> R + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let lane = |lane: &Lane| -> Result<Vec<(usize, R)>> {
        lane.enter()?;
        let mut state = begin()?;
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        Ok(turns.map_while(|index| Some((index, each(&mut state, items.get(index)?)))).collect())
    };
    let mut answers = Vec::new();
    thread::scope(|scope| -> Result<()> {
        for thread in lanes.iter().map(|cores| scope.spawn(|| lane(cores))).collect::<Vec<_>>() {
            answers.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(())
    })?;
    answers.sort_by_key(|(index, _)| *index);
    Ok(answers.into_iter().map(|(_, answer)| answer).collect())
}
