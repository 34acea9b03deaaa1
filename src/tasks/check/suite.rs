//! The checks of what a tool has written.

use super::causes;
use super::tool_run::ToolRun;
use crate::assess::{Assessment, Salvage, SalvageAction};
use crate::language::Language;
use crate::util::checklist::{CheckItem, CheckResult};

/// With `salvage`, a model's answers are enough.
pub fn place(run: &ToolRun, salvage: bool) -> CheckResult {
    let (sources, end) = (run.language.test_files, run.language.extension);
    let remedy = &format!("write {sources} under temp/testcases, relative to the tool's folder, before saying READY");
    match (run.sources(&run.output.suite).len(), run.sources(&run.output.left).first()) {
        (0, _) if salvage && run.language.has_only_answers(&run.output.suite) => {
            CheckResult::passed("no source file, but answers to salvage")
        }
        (0, Some(stray)) => CheckResult::failed(
            &format!("temp/testcases holds no .{end} file, but it wrote {}.", stray.display()),
            remedy,
        ),
        (0, None) => run.fails(&format!("temp/testcases holds no .{end} file."), remedy),
        (count, _) => CheckResult::passed(&format!("{count} source file(s)")),
    }
}

pub fn compiles(Assessment { summary, details }: &Assessment, language: &dyn Language) -> CheckResult {
    let Some(first) = details.uncompilable.first() else {
        return match summary.tests.total {
            0 => CheckResult::failed(language.without_tests[0], language.without_tests[1]),
            total => CheckResult::passed(&format!("{total} test(s)")),
        };
    };
    let said = first.errors.first().map_or("", String::as_str);
    let problem = format!("{} file(s) do not compile. {}, {said}", details.uncompilable.len(), first.file);
    match language.diagnose(&first.errors.join("\n"), true) {
        Some((cause, remedy)) => CheckResult::failed(&format!("{problem}\n{cause}"), &remedy),
        None if lacks_library(said, language) => CheckResult::failed(&problem, language.missing_library.1),
        None => CheckResult::failed(&problem, "mend the code that the tool writes; --out keeps it"),
    }
}

fn lacks_library(error: &str, language: &dyn Language) -> bool {
    language.missing_library.0.iter().any(|sign| error.contains(sign))
}

fn compiled_none(Assessment { summary, .. }: &Assessment) -> bool {
    summary.tests.uncompilable_classes == summary.tests.classes
}

pub fn is_stable(assessment: &Assessment, language: &dyn Language) -> CheckResult {
    let Some(first) = assessment.details.broken.first() else {
        return if compiled_none(assessment) { CheckResult::Skipped } else { CheckResult::passed("five runs passed") };
    };
    let (count, how_often) = (assessment.details.broken.len(), if first.always { "always" } else { "sometimes" });
    let problem = format!("{count} test(s) are broken. {} {how_often} {}: {}", first.test, first.why, first.message);
    match language.diagnose(&first.message, true).or_else(|| causes::network(&first.message)) {
        Some((cause, remedy)) => CheckResult::failed(&format!("{problem}\n{cause}"), &remedy),
        None if lacks_library(&first.message, language) => CheckResult::failed(&problem, language.missing_library.1),
        None if first.always => {
            CheckResult::failed(&problem, "run each test on the subject, and keep only those that pass")
        }
        None => {
            CheckResult::failed(&problem, "assert nothing that depends on chance, the clock or identity hash codes")
        }
    }
}

pub fn covers(assessment: &Assessment, unit: &str) -> CheckResult {
    match assessment.summary.lines.covered {
        0 if compiled_none(assessment) => CheckResult::Skipped,
        0 => CheckResult::failed(
            &format!("No stable test runs a line of the {unit} under test."),
            &format!("write tests for the {unit} that the harness names"),
        ),
        _ => CheckResult::passed(&assessment.summary.one_line()),
    }
}

pub fn salvage(Salvage { steps, before }: &Salvage) -> CheckItem {
    let changes: Vec<_> = steps.iter().filter(|step| step.action != SalvageAction::GaveUp).collect();
    let result = changes.first().map_or(CheckResult::passed("it changed nothing"), |first| {
        let (count, file, step) = (changes.len(), &first.file, first.describe());
        CheckResult::warning(
            &format!("Salvage took {count} step(s). In {file}, it {step}. Without it: {}.", before.one_line()),
            "mend the tests in the tool, unless its round has `salvage: true`",
        )
    });
    CheckItem { id: "salvage", title: "needs no salvage", result }
}
