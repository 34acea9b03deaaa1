//! How joust ends.

/// The exit codes. A tool's failure is a result, and ends in [`Exit::Success`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// An argument or a file is wrong.
    BadInput = 2,
    /// joust could not do its work: the machine lacks something, or trials are unfinished.
    HarnessFailure = 3,
}

/// A mistake in what the user gave. The text names the place and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

impl Exit {
    pub fn of(error: &anyhow::Error) -> Self {
        let users = error.chain().any(|cause| cause.is::<BadInput>() || cause.is::<subjects::Error>());
        if users { Self::BadInput } else { Self::HarnessFailure }
    }
}

/// Returns early with a [`BadInput`].
macro_rules! refuse {
    ($($text:tt)*) => { return Err($crate::exit::BadInput(format!($($text)*)).into()) };
}
pub(crate) use refuse;
