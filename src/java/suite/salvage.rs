//! Measures a suite before and after salvage. The compiler's JVM decides what changes, in `joust.salvage`.

use std::path::{Component, Path};

use anyhow::{Result, ensure};
use encoding_rs::UTF_8;
use tempfile::TempDir;
use tracing::warn;

use super::assess_suite;
use super::workspace::SuiteWorkspace;
use crate::assess::{Assessment, Engine, Salvage, SalvageAction, SalvageStep, Submission};
use crate::java::answers::holds_tests;
use crate::java::compiler::CompilerJvm;
use crate::java::subject::PreparedSubject;
use crate::java::wire::compiler::{CompilerRequest, DropUncompilable, SalvagedFiles, UnwrapSources};
use crate::util::files::{self, Links};
use crate::util::text::escape_line;

/// The result is that of the salvaged suite. The tool's own files are not touched.
pub fn assess_salvaged(
    compiler: &CompilerJvm,
    subject: &PreparedSubject,
    submission: &Submission,
    mutation: Option<Engine>,
) -> Result<Assessment> {
    let (copy, steps) = salvaged_copy(compiler, subject, submission)?;
    let salvaged = Submission { suite: copy.path().to_owned(), ..submission.clone() };
    let measure = |suite| assess_suite(compiler, subject, suite, mutation).map(|assessed| assessed.assessment);
    let mut after = measure(&salvaged)?;
    let is_unchanged = steps.iter().all(|step| step.action == SalvageAction::GaveUp);
    let before = if is_unchanged { after.summary.clone() } else { measure(submission)?.summary };
    after.details.salvage = Some(Salvage { steps, before });
    Ok(after)
}

/// A folder with the suite as salvage leaves it, and the steps that led there.
pub fn salvaged_copy(
    compiler: &CompilerJvm,
    subject: &PreparedSubject,
    submission: &Submission,
) -> Result<(TempDir, Vec<SalvageStep>)> {
    let copy = compiler.new_folder()?;
    files::copy_tree(&submission.suite, copy.path())?;
    files::open_up(copy.path())?;
    let salvaged = Submission { suite: copy.path().to_owned(), ..submission.clone() };
    let mut steps = decode_answers(&salvaged, subject)?;
    steps.extend(salvage(&mut SuiteWorkspace::new(compiler, subject, &salvaged)?)?);
    Ok((copy, steps))
}

/// Saves as UTF-8 each file with tests that has the byte order mark of UTF-16. Salvage reads no other.
fn decode_answers(Submission { suite, tool, .. }: &Submission, subject: &PreparedSubject) -> Result<Vec<SalvageStep>> {
    let mut steps = Vec::new();
    for item in files::walk(suite, Links::Keep) {
        let (relative, entry) = item?;
        if !entry.file_type().is_file() || relative.iter().any(|part| part == "resources") || !holds_tests(entry.path())
        {
            continue;
        }
        let (file, bytes) = (relative.display().to_string(), files::read(entry.path())?);
        let (text, encoding, is_malformed) = UTF_8.decode(&bytes);
        let what = encoding.name().to_owned();
        if is_malformed || text.contains("@\0") {
            let reason = format!("it is not text in {what}; save it as UTF-8");
            warn!("{tool}'s {} for {} is not salvaged: {reason}", escape_line(&file), subject.frozen.id);
            steps.push(SalvageStep { file, action: SalvageAction::GaveUp, what: String::new(), reason });
        } else if encoding != UTF_8 {
            files::write(entry.path(), text.as_bytes())?;
            steps.push(SalvageStep { file, action: SalvageAction::Decoded, what, reason: String::new() });
        }
    }
    Ok(steps)
}

/// Changes the files of the workspace's submission.
fn salvage(workspace: &mut SuiteWorkspace) -> Result<Vec<SalvageStep>> {
    let compiler = workspace.compiler;
    let suite = compiler.path_inside(&workspace.submission.suite);
    let mut steps = apply(workspace, &UnwrapSources { suite, subject_class: workspace.subject.frozen.class.clone() })?;
    // Only now do the sources show which JUnit they need.
    workspace.lay_out()?;
    let output = workspace.new_writable_folder("compiled")?;
    let (reserved_classpath, tool_classpath) = workspace.compiler_classpaths();
    let [suite, output] = [workspace.path("sources"), output].map(|path| compiler.path_inside(&path));
    steps.extend(apply(workspace, &DropUncompilable { suite, output, reserved_classpath, tool_classpath })?);
    Ok(steps)
}

fn apply(
    workspace: &SuiteWorkspace,
    request: &impl CompilerRequest<Reply = SalvagedFiles>,
) -> Result<Vec<SalvageStep>> {
    let (suite, limit) = (&workspace.submission.suite, workspace.host.limits().suite_time);
    let Some(changes) = workspace.compiler.ask_within(&workspace.subject.frozen.jdk, request, limit.duration())? else {
        let reason = format!("salvage did not end within limits.suite_time, {limit}");
        return Ok(vec![SalvageStep { file: ".".into(), action: SalvageAction::GaveUp, what: String::new(), reason }]);
    };
    for name in changes.removed.iter().chain(changes.written.keys()) {
        let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_inside, "salvage named the file {name:?}, which is not in the suite");
        files::remove(&suite.join(name))?;
    }
    changes.written.iter().try_for_each(|(name, text)| files::write(&suite.join(name), text))?;
    Ok(changes.steps)
}
