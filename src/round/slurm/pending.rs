//! The trials that are not done yet, and which of them to submit.

use crate::results::store::PlannedTrial;
use crate::round::executor::MAX_TRIES;

pub struct PendingTrial<'a> {
    pub trial: PlannedTrial<'a>,
    /// Its folder, by which jobs name it.
    pub path: String,
    /// How often this joust has submitted it.
    pub submitted: u32,
}

/// Where a trial that is not done stands with Slurm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QueueState {
    Waiting,
    Running,
    /// No task that is alive has it.
    Absent,
}

/// `at_limit` says that it has exceeded `limits.assessment` or met `max_cost`. That would happen again, so it gets
/// one try.
pub fn needs_submitting(state: QueueState, submitted: u32, at_limit: bool) -> bool {
    state == QueueState::Absent && submitted < if at_limit { 1 } else { MAX_TRIES }
}

#[test]
fn a_trial_is_submitted_again_only_when_its_task_is_gone_and_it_has_tries_left() {
    use QueueState::{Absent, Running, Waiting};
    assert_eq!([Waiting, Running, Absent].map(|state| needs_submitting(state, 0, false)), [false, false, true]);
    assert_eq!([1, 2, 3].map(|submitted| needs_submitting(Absent, submitted, false)), [true, true, false]);
    assert_eq!([0, 1].map(|submitted| needs_submitting(Absent, submitted, true)), [true, false]);
}
