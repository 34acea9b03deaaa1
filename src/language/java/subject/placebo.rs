//! A subject's placebo: other code for each class that a mutant or the fault changes. `joust.mutator.Placebo` writes
//! it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::frozen::FrozenClass;
use super::mutants::{MutantSchema, run_mutator};
use crate::language::java::modules;
use crate::sandbox::Host;
use crate::util::files;

/// What it lays over the `fixed` classes. `buggy` is what the buggy version does.
pub(super) fn changes(
    host: &Host,
    subject: &FrozenClass,
    fixed: &Path,
    mutants: &MutantSchema,
    buggy: Option<&Path>,
) -> Result<PathBuf> {
    let under_test = mutants.folder.join("placebo");
    let mut others = files::listing(buggy.as_slice())?;
    others.retain(|name, file| {
        let is_other_class = name.extension().is_some_and(|end| end == "class") && !under_test.join(name).exists();
        is_other_class && fs::read(fixed.join(name)).is_ok_and(|own| fs::read(file).is_ok_and(|buggy| own != buggy))
    });
    if others.is_empty() {
        return Ok(under_test);
    }
    let key = files::fingerprint(&(mutants.folder.file_name(), Vec::from_iter(others.keys())));
    host.cache.entry("mutants", &key, |folder| {
        others.keys().try_for_each(|name| files::copy(&fixed.join(name), &folder.join(name)))?;
        run_mutator(host, subject, "joust.mutator.Placebo", vec![folder.into()])?;
        files::copy_tree(&under_test, folder)
    })
}

/// What the placebo of the buggy version lays over the `fixed` classes. `buggy` is what that version itself does.
pub(super) fn of_buggy(host: &Host, subject: &FrozenClass, fixed: &Path, buggy: &Path) -> Result<PathBuf> {
    let key = files::fingerprint(&("buggy", fixed.file_name(), buggy.file_name(), modules::checksum()));
    host.cache.entry("mutants", &key, |folder| {
        files::copy_listing(&files::differing(buggy, fixed)?, folder)?;
        run_mutator(host, subject, "joust.mutator.Placebo", vec![folder.into()])
    })
}
