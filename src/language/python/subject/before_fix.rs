//! A module as it was before its fix, which is all that tools see of it under the task `reveal`.

use std::path::Path;

use anyhow::{Context, Result};

use super::frozen::{FrozenModule, ModuleRelease};
use super::versions;
use crate::cache::{Cache, InputFile};
use crate::language::FrozenSubject;
use crate::language::before_fix::SourcesBeforeFix;
use crate::language::project_files::Listing;
use crate::util::files;

pub fn before_fix(cache: &Cache, frozen: &FrozenModule) -> Result<FrozenModule> {
    let buggy = frozen.buggy.as_ref().context("the subject has no buggy version")?;
    let mut fixed = files::listing(&[versions::fixed_version(cache, frozen)?.root])?;
    fixed.retain(|name, _| name.extension().is_none_or(|end| end != "pyc"));
    let sources = SourcesBeforeFix::new(frozen.language(), &fixed, versions::buggy_files(cache, frozen, buggy)?)?;
    let for_tools = |wheel: InputFile| {
        let is_only_metadata = files::open_zip(&cache.path(&wheel))?.file_names().all(|it| it.contains(".dist-info/"));
        if is_only_metadata {
            pack_without_notes(cache, &wheel.name, files::listing(&[cache.unpacked(&wheel)?])?)
        } else {
            Ok(wheel)
        }
    };
    let release = ModuleRelease {
        pypi: None,
        files: pack_without_notes(cache, "sources.zip", sources.files)?,
        requirements: versions::buggy_requirements(frozen, buggy).into_iter().map(for_tools).collect::<Result<_>>()?,
    };
    Ok(FrozenModule {
        fixed: release,
        buggy: None,
        own_tests: None,
        world: frozen.world.before_fix(cache)?,
        ..frozen.clone()
    })
}

/// The metadata is the fixed release's. Its description may tell of the fix, and its checksums are of the fixed files.
fn pack_without_notes(cache: &Cache, name: &str, mut listing: Listing) -> Result<InputFile> {
    let scratch = cache.scratch()?;
    let is_metadata = |file: &Path| file.parent().and_then(Path::extension).is_some_and(|end| end == "dist-info");
    for (name, file) in listing.iter_mut().filter(|(name, _)| is_metadata(name)) {
        let text = String::from_utf8_lossy(&files::read(file)?).into_owned();
        let kept: String = match name.file_name().and_then(|it| it.to_str()) {
            Some("METADATA") => {
                text.lines().take_while(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
            }
            Some("RECORD") => {
                text.lines().filter_map(|line| line.rsplitn(3, ',').nth(2)).flat_map(|it| [it, ",,\n"]).collect()
            }
            _ => continue,
        };
        *file = scratch.path().join(name);
        files::write(file, kept)?;
    }
    cache.add_listing(name, &listing)
}
