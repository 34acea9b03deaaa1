//! What counts of a run in a warm process.

use super::fake::Act::*;
use super::fake::{Act, Call, Fake};
use crate::assess::CodeVersion::{Buggy, Fixed, Placebo};
use crate::assess::Engine;

/// Each with whether it fails always.
fn broken(script: fn(&Call) -> Act) -> Vec<(String, bool)> {
    let assessed = Fake::new("a1 a2", script).with_warm_processes().assess(Engine::Default);
    assessed.assessment.details.broken.iter().map(|it| (it.test.method.clone(), it.always)).collect()
}

#[test]
fn only_the_first_of_the_passing_runs_needs_a_new_process() {
    let script = |it: &Call| if it.is_warm == (it.nth > 0 || it.version == Placebo) { Pass } else { Fail };
    let mut fake = Fake::new("a1", script).with_warm_processes();
    fake.tells_placebo = true;
    let assessed = fake.assess(Engine::Default);
    assert_eq!((assessed.stable.len(), assessed.runs.of(Fixed).len(), assessed.runs.of(Placebo).len()), (1, 5, 1));
}

#[test]
fn the_reference_engine_has_only_new_processes() {
    let fake = Fake::new("a1", |it| if it.is_warm { panic!("a warm run") } else { Pass });
    assert_eq!(fake.with_warm_processes().with_mutants(1).with_fault().assess(Engine::Reference).stable.len(), 1);
}

#[test]
fn a_test_that_passes_only_when_warm_is_broken() {
    assert_eq!(broken(|it| if it.test == "a2" && !it.is_warm { Fail } else { Pass })[0].0, "a2");
}

#[test]
fn a_test_that_fails_only_when_warm_is_not() {
    assert_eq!(broken(|it| if it.test == "a2" && it.is_warm { Fail } else { Pass }), []);
    assert_eq!(broken(|it| if it.test == "a1" && it.is_warm { EndProcess } else { Pass }), []);
}

#[test]
fn one_failure_by_chance_in_a_warm_process_is_enough() {
    let once = |it: &Call| if it.test == "a2" && it.version == Fixed && it.nth == 3 { Fail } else { Pass };
    assert_eq!(broken(once), [("a2".into(), false)]);
    let by_hash_codes = |it: &Call| if it.test == "a2" && it.is_warm && it.shift != 4 { Fail } else { Pass };
    assert_eq!(broken(by_hash_codes), [("a2".into(), false)]);
}

#[test]
fn the_fault_is_found_only_by_a_failure_in_new_processes() {
    let found = |script| {
        Fake::new("a1", script)
            .with_warm_processes()
            .with_fault()
            .assess(Engine::Default)
            .assessment
            .summary
            .fault_found
    };
    assert_eq!(found(|it| if it.version == Buggy && it.is_warm { Fail } else { Pass }), Some(false));
    assert_eq!(found(|it| if it.version == Buggy { Fail } else { Pass }), Some(true));
}
