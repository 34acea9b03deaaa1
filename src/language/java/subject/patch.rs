//! Makes buggy sources from the fixed ones and a patch.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tracing::info;

use super::diff;
use crate::cache::Cache;
use crate::sandbox;
use crate::util::exit::{BadInput, refuse};
use crate::util::files::{self, Links};

/// How many leading folders of a patch's paths may lie above the sources' root.
const MAX_STRIPPED: usize = 10;

/// Copies `sources` to `target` and patches them there. Returns the files that have changed or are new.
pub fn apply(cache: &Cache, sources: &Path, patch: &Path, reverse: bool, target: &Path) -> Result<Vec<PathBuf>> {
    let program =
        which::which("patch").ok().context("the program `patch` is not installed; install it (apt install patch)")?;
    // Line ends mean nothing to javac, and differ between a checkout and a sources jar.
    let unix = |bytes: Vec<u8>| -> Vec<u8> {
        bytes
            .split_inclusive(|&byte| byte == b'\n')
            .flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |rest| [rest, b"\n"]))
            .flatten()
            .copied()
            .collect()
    };
    files::overlay(sources, target, |from, to, _| {
        let bytes = fs::read(from)?;
        fs::write(to, if from.extension().is_some_and(|end| end == "java") { unix(bytes) } else { bytes })
    })?;
    let (scratch, before) = (cache.scratch()?, files::checksums(target)?);
    let bytes = fs::read(patch)
        .map_err(|cause| BadInput(format!("{}: {cause}; paths are relative to this file", patch.display())))?;
    let copy = scratch.path().join("patch");
    let (part, left_out) =
        diff::part_for(sources, &unix(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes).to_vec()));
    files::write(&copy, part)?;
    if !left_out.is_empty() {
        let names: Vec<String> = left_out.iter().take(5).map(|file| file.display().to_string()).collect();
        info!(
            "{}: {} file(s) are not among the subject's sources, and are passed over: {}",
            patch.display(),
            left_out.len(),
            names.join(", ")
        );
    }

    let run = |stripped: usize, reverse: bool, dry: bool| {
        let mut arguments: Vec<OsString> =
            ["--force", "--fuzz=0", "--no-backup-if-mismatch"].map(OsString::from).into();
        arguments.extend([
            format!("--strip={stripped}").into(),
            "--directory".into(),
            target.into(),
            "--input".into(),
            copy.clone().into(),
        ]);
        arguments.extend(
            [("--reverse", reverse), ("--dry-run", dry)].into_iter().filter(|(_, on)| *on).map(|(flag, _)| flag.into()),
        );
        let tried = sandbox::run_helper(&program, arguments)?;
        anyhow::ensure!(tried.code.is_some(), "the program `patch` was killed");
        Ok(tried)
    };
    let fitting = |reverse| -> Result<Option<usize>> {
        for stripped in 0..=MAX_STRIPPED {
            if run(stripped, reverse, true)?.success {
                return Ok(Some(stripped));
            }
        }
        Ok(None)
    };
    let Some(stripped) = fitting(reverse)? else {
        if fitting(!reverse)?.is_some() {
            refuse!("{} applies only the other way round; write `reverse: {}`", patch.display(), !reverse);
        }
        let outputs =
            (0..=MAX_STRIPPED).filter_map(|stripped| run(stripped, reverse, true).ok()).map(|tried| tried.output);
        let said = outputs.min_by_key(|output| output.contains("can't find file")).unwrap_or_default();
        refuse!(
            "{} does not apply to the fixed sources; make it against them, with diff -u or git diff\n{}",
            patch.display(),
            said.trim_end()
        );
    };
    let applied = run(stripped, reverse, false)?;
    anyhow::ensure!(applied.success, "patch failed: {}", applied.output);
    let after = files::checksums(target)?;
    Ok(after.into_iter().filter(|(file, sum)| before.get(file) != Some(sum)).map(|(file, _)| file.into()).collect())
}

/// Removes all of a tree but some files.
pub fn keep_only(root: &Path, kept: &[PathBuf]) -> Result<()> {
    for item in files::walk(root, Links::Keep) {
        let (relative, entry) = item?;
        if !entry.file_type().is_dir() && !kept.contains(&relative) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
