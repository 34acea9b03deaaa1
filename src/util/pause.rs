//! The pauses between two tries, or between two looks at a cluster.

use std::env;
use std::time::Duration;

/// `JOUST_PAUSE_DIVISOR` shortens them, for tests that need not sit them out.
pub fn length(usual: Duration) -> Duration {
    let divisor = env::var("JOUST_PAUSE_DIVISOR").ok().and_then(|text| text.parse().ok());
    divisor.and_then(|divisor| usual.checked_div(divisor)).unwrap_or(usual)
}
