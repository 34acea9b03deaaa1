//! Python's words, and the files that joust brings along for it.

use include_dir::{Dir, include_dir};
use subjects::SubjectLanguage;

use super::tools::{GHOSTWRITER, PLUGIN_2024, PYNGUIN};
use crate::language::builtin::{CLAUDE_CODE, CODEX, DEVELOPERS, LLM, MINI_SWE_AGENT, REPLAY};
use crate::language::interface::{BaselineTool, LanguageFacts, NamedText};

static SMALL_SUBJECT: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/check-python");

const SMOKE_TEST: NamedText = ("test_smoke.template", include_str!("../../../templates/wrappers/smoke_test.py"));

pub static FACTS: LanguageFacts = LanguageFacts {
    name: SubjectLanguage::Python,
    unit: "module",
    extension: "py",
    reads_any_encoding: true,
    test_files: "pytest files",
    framework: "pytest",
    naming: "Name each file test_*.py.",
    mutator: "cosmic-ray",
    sign_of_test: r"\bdef +test",
    without_tests: ["pytest finds no test.", "name each file test_*.py, and each test test_*"],
    missing_library: (&["ModuleNotFoundError"], "name what the tests need with --test-requirement"),
    library_flag: "--test-requirement",
    library_key: "",
    builtins: &[PYNGUIN, GHOSTWRITER, PLUGIN_2024, REPLAY, DEVELOPERS, LLM, CODEX, CLAUDE_CODE, MINI_SWE_AGENT],
    suggested_tools: "pynguin or ghostwriter",
    baseline: BaselineTool {
        builtin: PYNGUIN,
        // It needs much of that to read a large module.
        budget: 30,
        hurried: &[
            ("JOUST_PARAMS", "maximum-iterations assertion-generation"),
            ("JOUST_PARAM_MAXIMUM_ITERATIONS", "1"),
            ("JOUST_PARAM_ASSERTION_GENERATION", "NONE"),
        ],
    },
    small_subject: (&SMALL_SUBJECT, "demo.grades"),
    trigger_file: "test_trigger.py",
    round_file: include_str!("../../../examples/python.yaml"),
    wrappers: &[
        ("python", &[("runtool", include_str!("../../../templates/wrappers/for_modules.py")), SMOKE_TEST]),
        ("shell", &[("runtool", include_str!("../../../templates/wrappers/for_modules.sh")), SMOKE_TEST]),
    ],
};
