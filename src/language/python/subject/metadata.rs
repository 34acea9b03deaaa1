//! Gives a folder of sources what installing it would: its metadata, its entry points and its programs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tracing::warn;

use crate::cache::{Cache, InputFile};
use crate::language::python::interpreter::Python;
use crate::language::python::resolver::{ProjectNeeds, build_wheel};
use crate::sandbox::Host;
use crate::util::exit::refusal_reason;
use crate::util::files::{self, Links};

const METADATA: &str = ".dist-info";

/// Without hidden files, virtual environments and the folders `left_out`.
pub(super) fn pack_sources(cache: &Cache, root: &Path, left_out: &[PathBuf]) -> Result<InputFile> {
    let is_clutter = |part: &Path| {
        let name = part.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with('.') || name == "__pycache__" || root.join(part).join("pyvenv.cfg").exists()
    };
    let is_part = |file: &Path| {
        let mut folders = file.ancestors().filter(|part| !part.as_os_str().is_empty());
        !folders.any(|part| is_clutter(part) || left_out.contains(&root.join(part)))
    };
    cache.add_folder("sources.zip", root, Links::Follow, is_part)
}

/// A wheel without any code. `None` if the sources are no project's.
pub(super) fn wheel(host: &Host, python: &Python, sources: &Path) -> Result<Option<InputFile>> {
    let sources = files::real(sources);
    if let Some(wheel) = of_unpacked_wheel(&host.cache, &sources)? {
        return Ok(Some(wheel));
    }
    let has_build_file = |folder: &&Path| ["pyproject.toml", "setup.py"].iter().any(|name| folder.join(name).is_file());
    let mut candidates = [&*sources].into_iter().chain(sources.parent().filter(|_| sources.ends_with("src")));
    let Some(project) = candidates.find(has_build_file) else { return Ok(None) };
    match built(host, python, project) {
        Ok(wheel) => of_unpacked_wheel(&host.cache, &wheel),
        Err(error) => {
            let reason = refusal_reason(&error).ok_or(error)?;
            warn!(
                once = true,
                "{} goes without its metadata and entry points; if it needs them, use `joust subjects project`. {reason}",
                project.display()
            );
            Ok(None)
        }
    }
}

/// The project's unpacked wheel. It is empty if the project has no build.
fn built(host: &Host, python: &Python, project: &Path) -> Result<PathBuf> {
    let (cache, packed) = (&host.cache, pack_sources(&host.cache, project, &[])?);
    cache.entry("python", &files::fingerprint(&("built", &packed, &python.platform)), |folder| {
        let copy = cache.unpacked(&packed)?;
        if !ProjectNeeds::of(cache, python, &copy, None)?.is_package {
            return Ok(());
        }
        files::unpack(&cache.path(&build_wheel(host, python, &copy, &project.display().to_string())?), folder)
    })
}

fn of_unpacked_wheel(cache: &Cache, root: &Path) -> Result<Option<InputFile>> {
    let folders = root.read_dir()?.flatten().filter(|entry| entry.path().join("WHEEL").is_file());
    let names: Vec<String> = folders.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let [folder] = &names[..] else { return Ok(None) };
    let pack = |release| {
        cache.add_folder(&format!("{release}-py3-none-any.whl"), root, Links::Keep, |it| it.starts_with(folder))
    };
    folder.strip_suffix(METADATA).map(pack).transpose()
}
