//! Makes the buggy source of a bundled subject whose releases differ in more than its fix.

use anyhow::{Context, Result};
use subjects::{Subject, undo_fix};

use crate::cache::{Cache, InputFile};
use crate::util::encoding;
use crate::util::files::{self, Links};

/// An archive with only `file`: that of the `fixed` archive, with the fix's lines from the `buggy` one.
pub fn buggy_source(
    cache: &Cache,
    subject: &Subject,
    file: &str,
    [fixed, buggy]: [&InputFile; 2],
) -> Result<InputFile> {
    let read = |archive: &InputFile| -> Result<String> {
        let bytes = files::read_source(&cache.path(archive), file)?;
        Ok(encoding::source_text(&bytes.with_context(|| format!("{} lacks {file}", archive.name))?, "utf-8"))
    };
    let text = undo_fix(&read(fixed)?, &read(buggy)?, &subject.fix_lines).context("the fix's lines are not there")?;
    let scratch = cache.scratch()?;
    files::write(&scratch.path().join(file), text)?;
    cache.add_folder("buggy-source.zip", scratch.path(), Links::Keep, |_| true)
}
