//! Checks a contestant's folder.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::files::{self, Links};
use crate::process::is_visible;

/// A tool starts with `temp` empty, whatever an earlier try left there.
pub(super) fn is_part_of_tool(file: &Path) -> bool {
    !file.starts_with("temp") && !file.iter().any(|part| part == ".git")
}

/// Says why a folder would fail in every trial, and how to mend it.
pub fn check_folder(folder: &Path) -> Result<(), String> {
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
    check_links(folder)
}

/// Says which link would lead nowhere in the sandbox.
pub fn check_links(folder: &Path) -> Result<(), String> {
    let root = folder.canonicalize().map_err(|cause| cause.to_string())?;
    for (relative, entry) in
        files::walk(folder, Links::Keep).flatten().filter(|(relative, _)| is_part_of_tool(relative))
    {
        let Ok(written) = fs::read_link(entry.path()) else { continue };
        let Ok(target) = entry.path().canonicalize() else { continue };
        let holds = if written.is_absolute() { is_visible(&written) } else { target.starts_with(&root) };
        if !holds {
            return Err(format!(
                "{} links to {}, which the sandbox lacks; put the file itself there, or link within the folder",
                folder.join(relative).display(),
                written.display()
            ));
        }
    }
    Ok(())
}
