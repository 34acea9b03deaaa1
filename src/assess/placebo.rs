//! Finds the code-bound tests: those that fail on the placebo, which has the subject's behaviour and other code.

use std::collections::BTreeMap;

use anyhow::Result;

use super::outcome::FailingTest;
use super::runner::CodeVersion;
use super::stable_suite::{LeftOut, StableSuite};

/// Also discounts them in the suite.
pub fn find_code_bound(suite: &mut StableSuite) -> Result<BTreeMap<usize, FailingTest>> {
    let (mut code_bound, mut left_out) = (BTreeMap::new(), LeftOut::new());
    loop {
        let run = suite.run_to_end(CodeVersion::Placebo, &left_out)?;
        let failures = run.failures.iter().filter(|failure| suite.discounted.counts(&failure.tests)).collect();
        let Some(confirmed) = suite.confirm([CodeVersion::Placebo, CodeVersion::Fixed], failures, &mut left_out)?
        else {
            continue;
        };
        for (test, failing) in suite.describe(&confirmed) {
            suite.discounted.note_code_bound(test);
            code_bound.insert(test, failing);
        }
        let Some(cause) = run.cut_short_by() else { return Ok(code_bound) };
        left_out.extend(cause.tests.clone());
        // A test that fails and then stops the run is known by the worse of the two.
        code_bound.range_mut(cause.tests.clone()).for_each(|(_, failing)| failing.why = cause.why);
    }
}
