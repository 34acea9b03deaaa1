//! Java's words, and the files that joust brings along for it.

use include_dir::{Dir, include_dir};
use subjects::SubjectLanguage;

use super::tools::{EVOSUITE, GUIDED, RANDOM, RANDOOP};
use crate::language::builtin::{CLAUDE_CODE, CODEX, DEVELOPERS, LLM, MINI_SWE_AGENT, REPLAY};
use crate::language::interface::{BaselineTool, LanguageFacts, NamedText};

static SMALL_SUBJECT: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/check");

const SMOKE_TEST: NamedText = ("SmokeTest.template", include_str!("../../../templates/wrappers/SmokeTest.java"));

pub static FACTS: LanguageFacts = LanguageFacts {
    name: SubjectLanguage::Java,
    unit: "class",
    extension: "java",
    reads_any_encoding: false,
    test_files: "JUnit sources",
    framework: "JUnit 4",
    naming: "Each is a public class in the package of the class under test.",
    mutator: "PIT",
    sign_of_test: r"@[\w.]*Test",
    without_tests: [
        "The sources compile, but hold no test.",
        "mark each test with JUnit's @Test, in a class that is not abstract",
    ],
    missing_library: (
        &["does not exist", "cannot find symbol", "NoClassDefFoundError", "ClassNotFoundException"],
        "if the tests need a jar of the tool's, name it before the first READY, in three lines: CLASSPATH, 1, \
         lib/runtime.jar",
    ),
    library_flag: "--library",
    library_key: ".libraries",
    builtins: &[RANDOM, GUIDED, EVOSUITE, RANDOOP, REPLAY, LLM, DEVELOPERS, CODEX, CLAUDE_CODE, MINI_SWE_AGENT],
    suggested_tools: "guided or evosuite",
    // The organisers gave Randoop as long to show that a class can be tested.
    baseline: BaselineTool { builtin: GUIDED, budget: 10, hurried: &[("JOUST_TESTS", "20")] },
    small_subject: (&SMALL_SUBJECT, "demo.Grades"),
    trigger_file: "TriggerTest.java",
    round_file: include_str!("../../../examples/short.yaml"),
    wrappers: &[
        ("python", &[("runtool", include_str!("../../../templates/wrappers/python.py")), SMOKE_TEST]),
        ("shell", &[("runtool", include_str!("../../../templates/wrappers/shell.sh")), SMOKE_TEST]),
        (
            "java",
            &[
                ("runtool", include_str!("../../../templates/wrappers/java.sh")),
                ("Wrapper.java", include_str!("../../../templates/wrappers/Wrapper.java")),
                SMOKE_TEST,
            ],
        ),
    ],
};
