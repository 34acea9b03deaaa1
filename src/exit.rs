//! How joust ends.

/// The exit codes. A tool's failure is a result, and ends in [`Exit::Success`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// A check has found something wrong in what it was given to check.
    Finding = 1,
    /// An argument or a file is wrong.
    BadInput = 2,
    /// joust could not do its work: the machine lacks something, or trials are unfinished.
    HarnessFailure = 3,
    /// By Ctrl-C, or a request to terminate.
    Interrupted = 130,
}

/// A mistake in what the user gave. The text names the place and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// The end of a check that did not pass. What it found has been printed as its result.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Finding(pub String);

impl Exit {
    pub fn of(error: &anyhow::Error) -> Self {
        if error.is::<Finding>() {
            return Self::Finding;
        }
        let users = error.chain().any(|cause| cause.is::<BadInput>() || cause.is::<subjects::Error>());
        if users { Self::BadInput } else { Self::HarnessFailure }
    }
}

/// Returns early with a [`BadInput`].
macro_rules! refuse {
    ($($text:tt)*) => { return Err($crate::exit::BadInput(format!($($text)*)).into()) };
}
pub(crate) use refuse;
