//! Has the compiler's JVM salvage a suite, in `joust.salvage`.

use anyhow::Result;

use super::workspace::SuiteWorkspace;
use crate::assess::SalvageStep;
use crate::language::java::wire::compiler::{CompilerRequest, DropUncompilable, UnwrapSources};
use crate::language::salvage::SalvagedFiles;

/// Changes the files of the workspace's submission.
pub fn salvage(mut workspace: SuiteWorkspace) -> Result<Vec<SalvageStep>> {
    let compiler = workspace.compiler;
    let copy = compiler.copy_in(&workspace.submission.suite)?;
    let (suite, subject_class) = (compiler.path_inside(copy.path()), workspace.subject.frozen.class.clone());
    let mut steps = apply(&workspace, &UnwrapSources { suite, subject_class })?;
    // Only now do the sources show which JUnit they need.
    workspace.lay_out()?;
    let output = workspace.new_writable_folder("compiled")?;
    let (reserved_classpath, tool_classpath) = workspace.compiler_classpaths();
    let [suite, output] = [workspace.path("sources"), output].map(|path| compiler.path_inside(&path));
    steps.extend(apply(&workspace, &DropUncompilable { suite, output, reserved_classpath, tool_classpath })?);
    Ok(steps)
}

fn apply(
    workspace: &SuiteWorkspace,
    request: &impl CompilerRequest<Reply = SalvagedFiles>,
) -> Result<Vec<SalvageStep>> {
    let limits = workspace.host.limits();
    let changes =
        workspace.compiler.ask_within(&workspace.subject.frozen.jdk, request, limits.suite_time.duration())?;
    changes.unwrap_or_else(|| SalvagedFiles::too_slow(limits)).apply(&workspace.submission.suite)
}
