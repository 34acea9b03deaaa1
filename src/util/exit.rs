//! How joust ends.

/// The exit codes. A tool's failure is a result, and ends in [`Exit::Success`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    /// A check has found something wrong in what it was given to check.
    CheckFailed = 1,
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

/// A check that did not succeed. What it found has been printed as its result.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CheckFailed(pub String);

/// An error whose cause and remedy can also be shown apart, as `joust doctor` does.
#[derive(Debug, thiserror::Error)]
#[error("{cause}{separator}{remedy}")]
pub struct Problem {
    pub cause: String,
    pub remedy: String,
    separator: &'static str,
}

impl Problem {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into(), separator: "; " }
    }

    /// For a cause that ends in another program's output.
    pub fn on_two_lines(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { separator: "\n", ..Self::new(cause, remedy) }
    }
}

impl Exit {
    pub fn of(error: &anyhow::Error) -> Self {
        if error.is::<CheckFailed>() {
            return Self::CheckFailed;
        }
        let users = error.chain().any(|cause| cause.is::<BadInput>() || cause.is::<subjects::Error>());
        if users { Self::BadInput } else { Self::HarnessFailure }
    }
}

/// Gives a [`BadInput`] its place in a file. Any other error stays as it is.
pub fn locate_refusal(error: anyhow::Error, place: impl FnOnce(String) -> subjects::Error) -> anyhow::Error {
    if error.is::<BadInput>() { place(format!("{error:#}")).into() } else { error }
}

/// What is wrong with the user's input, without the name of its file. `None` if the error is the harness's.
pub fn refusal_reason(error: &anyhow::Error) -> Option<String> {
    let located = error.downcast_ref::<subjects::Error>().map(|error| error.problem.clone());
    (Exit::of(error) == Exit::BadInput).then(|| located.unwrap_or_else(|| format!("{error:#}")))
}

/// Returns early with a [`BadInput`].
macro_rules! refuse {
    ($($text:tt)*) => { return Err($crate::util::exit::BadInput(format!($($text)*)).into()) };
}
pub(crate) use refuse;

#[test]
fn the_kind_of_an_error_survives_any_context() {
    let exit = |error: anyhow::Error| Exit::of(&error.context("while reading"));
    assert_eq!(exit(BadInput(String::new()).into()), Exit::BadInput);
    assert_eq!(exit(CheckFailed(String::new()).into()), Exit::CheckFailed);
    assert_eq!(exit(Problem::new("no JDK", "install one").into()), Exit::HarnessFailure);
}
