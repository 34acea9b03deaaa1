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

/// Cuts a list into series of alike neighbours, each for one lane. Towards the end they get shorter, so that all lanes
/// have work.
pub fn series<T>(items: &[T], lanes: usize, are_alike: impl Fn(&T, &T) -> bool) -> Vec<&[T]> {
    let (mut all, mut left) = (Vec::new(), items.len());
    for alike in items.chunk_by(are_alike) {
        all.extend(alike.chunks(left.div_ceil(lanes)));
        left -= alike.len();
    }
    all
}

#[test]
fn a_series_is_cut_only_to_keep_lanes_busy() {
    let cut = |items: &str, lanes| {
        let all = series(items.as_bytes(), lanes, |a, b| a == b);
        all.into_iter().map(String::from_utf8_lossy).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(cut("aaaabbbbcccc", 1), "aaaa bbbb cccc");
    assert_eq!(cut("aaaabbbbcccc", 2), "aaaa bbbb cc cc");
    assert_eq!(cut("aaaab", 8), "a a a a b");
    assert_eq!(cut("", 2), "");
}
