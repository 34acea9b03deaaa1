//! Tries subjects before a round: whether each loads, whether its trigger reveals its fault, whether the baseline
//! can test it, and whether its project's own tests pass.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use serde::Serialize;
use subjects::{Name, Subject, Trigger};

use super::own_tests;
use super::trial::{self, SmallTrial};
use crate::assess::Assessment;
use crate::language::{self, REPLAY, ReadySubject, RuntimeChoice, Workbench, check_paths};
use crate::round::in_lanes;
use crate::sandbox::Host;
use crate::sandbox::cores::Lane;
use crate::tasks::measure::LocalSuite;
use crate::tool::ToolDescription;
use crate::util::checklist::{CheckItem, CheckResult, failures};
use crate::util::exit::refusal_reason;
use crate::util::{files, progress};

#[derive(Serialize)]
pub struct CheckedSubject {
    pub subject: Name,
    pub class: String,
    pub passed: bool,
    pub checks: Vec<CheckItem>,
}

/// A fault of a subject's is part of the result. One of the machine's ends the work.
pub fn check_all(
    host: &Host,
    lanes: &[Lane],
    subjects: &[Subject],
    runtime: &RuntimeChoice,
) -> Result<Vec<CheckedSubject>> {
    let progress = progress::start("checking", subjects.len(), subjects.len() as u64);
    let has_failed = AtomicBool::new(false);
    let each = |bench: &mut Workbench, subject: &Subject| {
        let checked = (!has_failed.load(Ordering::Relaxed)).then(|| check(bench, subject, runtime))?;
        match checked {
            Ok(_) => progress.advance(1, subject.id.as_str()),
            Err(_) => has_failed.store(true, Ordering::Relaxed),
        }
        Some(checked.map_err(|error| error.context(format!("subject {}", subject.id))))
    };
    in_lanes(lanes, subjects, || Workbench::new(host), each)?.into_iter().flatten().collect()
}

fn check(bench: &Workbench, subject: &Subject, runtime: &RuntimeChoice) -> Result<CheckedSubject> {
    let mut of_own_tests = None;
    let results = match check_paths(subject).and_then(|()| language::prepare_for_scoring(bench.host, subject, runtime))
    {
        Ok(prepared) => {
            let note = format!("{} mutants on {}", prepared.mutants().len(), prepared.runtime_release());
            let trigger = trigger(bench, subject, prepared.as_ref()).or_else(refusal_as_failure)?;
            if subject.project.has_own_tests() {
                let result = own_tests::check(bench, subject, prepared.as_ref()).or_else(refusal_as_failure)?;
                of_own_tests = Some(("own_tests", "the project's own tests pass", result));
            }
            [CheckResult::passed(&note), trigger, baseline(bench, prepared.as_ref()).or_else(refusal_as_failure)?]
        }
        Err(error) => [refusal_as_failure(error)?, CheckResult::Skipped, CheckResult::Skipped],
    };
    let names =
        [("loads", "loads"), ("trigger", "its trigger reveals its fault"), ("baseline", "the baseline can test it")];
    let usual = names.into_iter().zip(results).map(|((id, title), result)| (id, title, result));
    let checks = CheckItem::list(usual.chain(of_own_tests));
    Ok(CheckedSubject {
        subject: subject.id.clone(),
        class: subject.class.clone(),
        passed: failures(&checks) == 0,
        checks,
    })
}

fn refusal_as_failure(error: anyhow::Error) -> Result<CheckResult> {
    match refusal_reason(&error) {
        Some(_) => Ok(CheckResult::failed(&format!("{error:#}"), "mend that, or leave the subject out")),
        None => Err(error),
    }
}

fn trigger(bench: &Workbench, subject: &Subject, prepared: &dyn ReadySubject) -> Result<CheckResult> {
    let (scratch, language) = (bench.host.cache.scratch()?, prepared.language());
    let folder = match &subject.trigger {
        Some(Trigger::Folder(folder)) => folder,
        Some(Trigger::Bundled(text)) => {
            files::write(&scratch.path().join(language.trigger_file), text).map(|()| scratch.path())?
        }
        _ if !subject.project.has_buggy_version() => return Ok(CheckResult::Skipped),
        _ => {
            let remedy = "name a folder with a test that reveals it in `trigger`";
            return Ok(CheckResult::warning(
                "It has no trigger, so nothing shows that its fault can be found.",
                remedy,
            ));
        }
    };
    let assessment = if subject.project.has_own_tests() {
        trial::of_tests(bench, subject, prepared, &files::listing(&[folder])?)?
    } else {
        let settings = ToolDescription::of_builtin(REPLAY, language)?.settings;
        prepared.assess(
            bench,
            &LocalSuite::copy(bench.host, prepared, folder, None, &settings)?.submission(),
            None,
            false,
        )?
    };
    Ok(match fault_verdict(&assessment) {
        Ok(note) => CheckResult::passed(&note),
        Err(cause) => CheckResult::failed(&format!("{cause}."), "mend the trigger, or the subject's `buggy`"),
    })
}

/// Which tests reveal the fault, or why none does.
pub(super) fn fault_verdict(assessment: &Assessment) -> Result<String, String> {
    let details = &assessment.details;
    match details.revealing.as_deref().unwrap_or_default() {
        [only] => return Ok(format!("{} reveals the fault", only.test)),
        [first, more @ ..] => return Ok(format!("{} and {} more reveal the fault", first.test, more.len())),
        [] => {}
    }
    let unlinked = details.unlinked.first().map(|it| {
        format!("{} fails on the buggy version only for a missing class or member, which reveals nothing", it.test)
    });
    let passing = format!("{} test(s) pass on both versions", details.stable - details.unlinked.len() as u64);
    Err(unlinked.into_iter().chain(first_loss(assessment)).chain([passing]).collect::<Vec<_>>().join("; "))
}

/// The first file that does not compile, or else the first broken test.
fn first_loss(Assessment { details, .. }: &Assessment) -> Option<String> {
    let first_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
    let uncompilable = details
        .uncompilable
        .first()
        .map(|it| format!("{} does not compile ({})", it.file, first_line(&it.errors.join("\n"))));
    uncompilable.or_else(|| {
        details
            .broken
            .first()
            .map(|it| format!("{} {} on the fixed version ({})", it.test, it.why, first_line(&it.message)))
    })
}

/// It passes if a stable test runs a line of the class.
pub(super) fn baseline(bench: &Workbench, subject: &dyn ReadySubject) -> Result<CheckResult> {
    let SmallTrial { log, assessment } = trial::of_baseline(bench, subject)?;
    let (tests, lines) = (assessment.summary.tests.total, &assessment.summary.lines);
    if lines.covered > 0 {
        return Ok(CheckResult::passed(&format!("the baseline covers {} of {} lines", lines.covered, lines.total)));
    }
    let cause = match (first_loss(&assessment), log.lines().find(|line| line.starts_with("Exception in thread"))) {
        (Some(loss), _) => format!("None of the baseline's {tests} test(s) runs a line of it; {loss}."),
        (None, Some(crash)) => format!("The baseline crashed: {crash}"),
        (None, None) if tests > 0 => format!("None of the baseline's {tests} test(s) runs a line of it."),
        (None, None) => {
            format!("The baseline, with a budget of {} s, wrote no test.", subject.language().baseline.budget)
        }
    };
    Ok(CheckResult::failed(&cause, "leave it out, or keep it for tools that can mock or build what it needs"))
}
