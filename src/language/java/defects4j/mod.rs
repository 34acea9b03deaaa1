//! Takes subjects from a Defects4J installation, through its command line.

mod checkout;
mod installation;

pub use installation::{Bug, BugRange, Defects4jInstallation};

/// Defects4J's results hold only in this zone, which it leaves to its callers to set.
const TIME_ZONE: &str = "America/Los_Angeles";
