//! Picks subjects from a release, or from code that needs no build.

use std::path::Path;

use anyhow::Result;

use super::sample::{DrawnClass, SampleOptions};
use crate::language::{Language, Origin, Workbench};

/// Writes a subject file into `out` for each class or module that is picked, and passes its path to `on_written`.
pub fn pick(
    bench: &Workbench,
    language: &dyn Language,
    from: &Origin,
    sample: &SampleOptions,
    out: &Path,
    on_written: impl Fn(&Path) -> Result<()>,
) -> Result<()> {
    sample.draw(&language.survey(bench, from)?, |DrawnClass { unit, id, origin }| {
        let file = unit.template.for_unit(id, &unit.name);
        sample.try_out(bench, &file.subject(&from.from)?, &from.runtime)?;
        on_written(&file.write(out, origin)?)
    })
}
