//! Checks a contestant's folder, and fits its copy to the sandbox.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path};

use regex_lite::Regex;
use walkdir::WalkDir;

use crate::exit::refuse;
use crate::files::{self, Links};
use crate::process::{Limits, is_visible};

/// A tool starts with `temp` empty, whatever an earlier try left there.
pub(super) fn is_part_of_tool(file: &Path) -> bool {
    !file.starts_with("temp") && !file.iter().any(|part| part == ".git")
}

/// Says why a folder would fail in every trial, and how to mend it.
pub fn check_folder(folder: &Path, mounts: &[&Path]) -> Result<(), String> {
    let runtool = folder.join("runtool");
    let shown = runtool.display();
    if !folder.is_dir() {
        return Err(format!(
            "{} is not a folder; name the one that holds `runtool`, relative to this file",
            folder.display()
        ));
    }
    let mut start = Vec::new();
    File::open(&runtool)
        .and_then(|file| file.take(256).read_to_end(&mut start))
        .map_err(|cause| format!("cannot read {shown}: {cause}; a tool's folder holds a program of that name"))?;
    if runtool.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 == 0) {
        return Err(format!("{shown} may not be run; mend it with: chmod +x {shown}"));
    }
    if start.starts_with(b"\xef\xbb\xbf") {
        return Err(format!(
            "{shown} starts with a byte order mark, which hides its #! line; mend it with: dos2unix {shown}"
        ));
    }
    if !start.starts_with(b"#!") && !start.starts_with(b"\x7fELF") {
        return Err(format!("{shown} does not name its interpreter; begin it with a line such as #!/bin/bash"));
    }
    if start.starts_with(b"#!") && start.split(|&byte| byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r")) {
        return Err(format!("{shown} has Windows (CRLF) line ends; mend it with: sed -i 's/\\r$//' {shown}"));
    }
    check_links(folder, mounts)
}

/// Says which link would lead nowhere in the sandbox. `mounts` are the further paths that it has.
pub fn check_links(folder: &Path, mounts: &[&Path]) -> Result<(), String> {
    for (relative, entry) in
        files::walk(folder, Links::Keep).flatten().filter(|(relative, _)| is_part_of_tool(relative))
    {
        let Some(written) = fs::read_link(entry.path()).ok().filter(|_| entry.path().exists()) else { continue };
        // Only this step is judged. A link that it leads to has its own turn.
        let holds = if written.is_absolute() {
            is_visible(&written) || mounts.iter().any(|mount| written.starts_with(mount))
        } else {
            let step = |depth: usize, part| match part {
                Component::ParentDir => depth.checked_sub(1),
                Component::CurDir => Some(depth),
                _ => Some(depth + 1),
            };
            written.components().try_fold(relative.iter().count() - 1, step).is_some()
        };
        if !holds {
            return Err(format!(
                "{} links to {}, which the sandbox lacks; put the file itself there, link within the folder, or give \
                 the tool that place with `mounts`",
                folder.join(relative).display(),
                written.display()
            ));
        }
    }
    Ok(())
}

/// Refuses a packed tool that its home cannot hold.
pub(super) fn check_fits(name: &str, packed: &Path, limits: &Limits) -> anyhow::Result<()> {
    let mut archive = files::open_zip(packed)?;
    let (count, page, mut size) = (archive.len(), rustix::param::page_size() as u64, 0);
    for index in 0..count {
        size += archive.by_index_raw(index)?.size().next_multiple_of(page);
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
pub fn move_virtualenvs(copy: &Path, home: &str) -> anyhow::Result<()> {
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
