//! The versions of the measuring rules. Each assessment records the one that it followed.

/// Raise it, and add to [`CORRECTIONS`], whenever the same suite can get other figures.
pub const MEASURING_RULES: u32 = 4;

/// What a rule decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleTopic {
    Counting,
    BrokenTests,
    Coverage,
    Mutants,
    Fault,
}

/// Each with the version that made it.
const CORRECTIONS: [(u32, RuleTopic, &str); 24] = [
    (2, RuleTopic::BrokenTests, "a test that depends on an identity hash code is broken"),
    (2, RuleTopic::Coverage, "instrumentation adds no member that a test could see"),
    (2, RuleTopic::Mutants, "a failure kills only if it is the mutant's, and `limits.test` applies in every engine"),
    (2, RuleTopic::Fault, "a failure reveals the fault only if it is the change's, and never through a missing member"),
    (2, RuleTopic::Counting, "a suite gets the JUnit that it brings, and JUnit 5's inherited tests all count"),
    (2, RuleTopic::BrokenTests, "a suite gets its resources and libraries, and a release its manifest, as under Maven"),
    (2, RuleTopic::Coverage, "the class under test is the subject's for its JDK, with only what is nested in it"),
    (2, RuleTopic::Mutants, "the class under test is the subject's for its JDK, with only what is nested in it"),
    (2, RuleTopic::Fault, "of an older release, only the class under test and what is nested in it are taken"),
    (3, RuleTopic::Mutants, "a code-bound test kills nothing, and a survival in a copy needs its control run"),
    (3, RuleTopic::Mutants, "a Python mutant compiles, differs in its code, and lies in no type annotation"),
    (3, RuleTopic::Fault, "a code-bound test reveals nothing, and in Python a missing name is judged by who asked"),
    (3, RuleTopic::Coverage, "what a Python test patches does not change what is counted"),
    (3, RuleTopic::BrokenTests, "what a Python test patches does not reach joust's runner"),
    (3, RuleTopic::Counting, "a Python subject comes without its project's tests, and salvage reads UTF-16"),
    (3, RuleTopic::Counting, "a Python file that skips itself hides no test of another"),
    (3, RuleTopic::Mutants, "a Python test that fails in one copy and passes in the next is flaky, as in Java"),
    (3, RuleTopic::BrokenTests, "a Python run that a signal has ended is made once more, as in Java"),
    (4, RuleTopic::Counting, "JUnit says what a `suite()`, a runner or another engine has for tests"),
    (
        4,
        RuleTopic::Counting,
        "pytest gets the suite's own options, and a test that unittest skips by a condition counts",
    ),
    (4, RuleTopic::BrokenTests, "pytest has its default capture, and JUnit 5 any default order that is not random"),
    (4, RuleTopic::BrokenTests, "a test runs within the set-up that a `suite()` or a driver gives it"),
    (4, RuleTopic::Coverage, "the lines that run in a Python test's child processes count"),
    (4, RuleTopic::Fault, "a Java test that reads a constant gets the buggy version's value there"),
];

/// The rules on a topic that have been corrected since `version`, in words.
pub fn corrected_since(version: u32, topic: RuleTopic) -> Option<String> {
    let later = CORRECTIONS.iter().filter(|(made_in, about, _)| *made_in > version && *about == topic);
    let texts: Vec<String> = later.map(|(made_in, _, text)| format!("since version {made_in}, {text}")).collect();
    (!texts.is_empty()).then(|| texts.join("; "))
}

#[test]
fn only_later_corrections_of_the_topic_explain_a_difference() {
    assert!(corrected_since(1, RuleTopic::Fault).unwrap().starts_with("since version 2, a failure reveals"));
    assert!(!corrected_since(1, RuleTopic::Counting).unwrap().contains("a failure"));
    assert_eq!(corrected_since(MEASURING_RULES, RuleTopic::Fault), None);
}
