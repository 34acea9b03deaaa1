//! Fills a tool's folder, and fits its copy to the sandbox.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex_lite::Regex;
use walkdir::WalkDir;

use crate::sandbox::Limits;
use crate::util::exit::refuse;
use crate::util::files;

/// Where in its folder a tool writes its tests.
pub const TESTS: &str = "temp/testcases";

/// A tool starts with `temp` empty, whatever an earlier try left there.
pub(super) fn is_part_of_tool(file: &Path) -> bool {
    !file.starts_with("temp") && !file.iter().any(|part| part == ".git")
}

/// Refuses a tool whose home cannot hold what these archives have.
pub(super) fn check_fits(name: &str, packed: impl Iterator<Item = PathBuf>, limits: &Limits) -> Result<()> {
    let (mut count, page, mut size) = (0, rustix::param::page_size() as u64, 0);
    for archive in packed {
        let mut archive = files::open_zip(&archive)?;
        count += archive.len();
        for index in 0..archive.len() {
            size += archive.by_index_raw(index)?.size().next_multiple_of(page);
        }
    }
    if size > limits.disk.0 {
        refuse!(
            "{name}'s files take {:.1} MiB, at {} KiB or more each, and its home holds {}; raise limits.disk",
            size as f64 / f64::from(1 << 20),
            page >> 10,
            limits.disk
        );
    }
    if count > limits.files.get() as usize {
        refuse!("{name} has {count} files and folders, and its home holds {}; raise limits.files", limits.files);
    }
    Ok(())
}

/// A virtualenv's scripts name the place where it was made. Points them at the copy of a tool's folder, which the tool
/// sees as `home`.
pub fn move_virtualenvs(copy: &Path, home: &str) -> Result<()> {
    let made_at = Regex::new(r#"(?m)^\s*(?:export )?VIRTUAL_ENV=["']?(/[^"'\n]+)"#).expect("the pattern is valid");
    let found = WalkDir::new(copy).max_depth(4).into_iter().flatten().filter(|it| it.file_name() == "pyvenv.cfg");
    for root in found.filter_map(|marker| marker.path().parent().map(Path::to_owned)) {
        let is_real = |path: &Path, kind: fn(&fs::Metadata) -> bool| path.symlink_metadata().is_ok_and(|it| kind(&it));
        let (scripts, activate) = (root.join("bin"), root.join("bin/activate"));
        if !is_real(&scripts, fs::Metadata::is_dir) || !is_real(&activate, fs::Metadata::is_file) {
            continue;
        }
        let activate = fs::read_to_string(activate).unwrap_or_default();
        let Some(old) = made_at.captures(&activate) else { continue };
        let new = Path::new(home).join(root.strip_prefix(copy)?);
        for script in
            fs::read_dir(scripts)?.flatten().map(|it| it.path()).filter(|it| is_real(it, fs::Metadata::is_file))
        {
            if let Some(text) = fs::read_to_string(&script).ok().filter(|text| text.contains(&old[1])) {
                fs::write(&script, text.replace(&old[1], &new.to_string_lossy()))?;
            }
        }
    }
    Ok(())
}

pub fn write_runtool(root: &Path, script: &str) -> Result<()> {
    files::write(&root.join("runtool-protocol.sh"), include_str!("../../tools/runtool-protocol.sh"))?;
    files::remove(&root.join("runtool"))?;
    files::write_program(&root.join("runtool"), script)
}
