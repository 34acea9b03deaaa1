//! Finds what is wrong with a tool's description, before anything runs.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use super::description::{ToolDescription, ToolKind};
use super::folder::is_part_of_tool;
use crate::language::{Builtin, DEVELOPERS, KeyProblem, ModelNeed};
use crate::sandbox::is_visible;
use crate::util::exit::Problem;
use crate::util::files::{self, Links};

/// Refuses a command line that names a parameter without values.
pub fn check_placeholders(tool: &ToolDescription) -> Result<(), KeyProblem> {
    let ToolKind::Command(line) = &tool.kind else { return Ok(()) };
    let is_given = |name| tool.variant.as_ref().is_some_and(|variant| variant.parameters.contains_key(name));
    match line.parameters.iter().find(|name| !is_given(name)) {
        Some(name) => {
            Err((".command", format!("{{param.{name}}} has no values; list them under `sweep.grid` in a round file")))
        }
        None => Ok(()),
    }
}

/// Everything but the folder.
pub fn check_settings(tool: &ToolDescription) -> Result<(), KeyProblem> {
    check_model(tool)?;
    if !tool.test_classes.is_empty() && tool.builtin() != Some(DEVELOPERS) {
        return Err((".classes", "only the built-in developers chooses test classes; remove `classes`".into()));
    }

    if tool.prompt.is_some() && tool.builtin().is_some() {
        return Err((".prompt", "of the built-in tools, only the agents read a prompt; remove `prompt`".into()));
    }
    if let Some(path) = tool.mounts.values().find(|path| !path.exists()) {
        return Err((".mounts", format!("{} is not there; name a file or folder that exists", path.display())));
    }
    let home = PathBuf::from(format!("/home/{}", tool.name));
    let mut points: Vec<&Path> = tool
        .mounts
        .keys()
        .chain(tool.settings.mount_points())
        .map(|at| Path::new(at.as_str()))
        .chain([home.as_path()])
        .collect();
    points.sort();
    if let Some([outer, inner]) = points.windows(2).find(|pair| pair[1].starts_with(pair[0])) {
        return Err((
            ".mounts",
            format!("{} lies within {}; put its files there instead", inner.display(), outer.display()),
        ));
    }
    if tool.env.iter().any(|(name, value)| name.is_empty() || name.contains(['=', '\0']) || value.contains('\0')) {
        return Err((".env", "write each variable as NAME: value".into()));
    }
    Ok(())
}

fn check_model(tool: &ToolDescription) -> Result<(), KeyProblem> {
    let remedy = "describe one under `models` in a round file, and name it in the tool's `model`";
    match (&tool.kind, &tool.model) {
        (ToolKind::Builtin(builtin), None) if builtin.model == ModelNeed::Required => {
            Err(("", format!("{} needs a model; {remedy}", builtin.name)))
        }
        (ToolKind::Agent(_), None) => Err(("", format!("{} needs a model; {remedy}", tool.name))),
        (ToolKind::Command(line), None) if line.needs_model => {
            Err((".command", format!("this line has a placeholder for a model, but the tool has none; {remedy}")))
        }
        (ToolKind::Builtin(builtin), Some(_)) if builtin.model == ModelNeed::Never => {
            Err((".model", "this built-in tool uses no model; remove `model`".into()))
        }
        (ToolKind::Builtin(builtin), Some(_)) => builtin.parameters.into_iter().flatten().try_for_each(|rule| {
            let value = tool.env.get(&format!("JOUST_{}", rule.name.to_uppercase()));
            value.map_or(Ok(()), |value| builtin.check_parameter(rule.name, value)).map_err(|problem| (".env", problem))
        }),
        _ => Ok(()),
    }
}

/// Refuses a folder with which every trial would fail.
pub fn check_folder(tool: &ToolDescription) -> Result<(), Problem> {
    let takes_folder = tool.builtin().is_none_or(|builtin| builtin.folder.is_some());
    let folder = match (&tool.kind, &tool.folder) {
        (ToolKind::Builtin(Builtin { name, folder: Some((_, remedy)), .. }), None) => {
            return Err(Problem::new(format!("{name} has no folder"), *remedy));
        }
        (_, None) => return Ok(()),
        (ToolKind::Wrapper, Some(folder)) => check_runtool(folder).map(|()| folder)?,
        (_, Some(folder)) if takes_folder && folder.is_dir() => folder,
        (_, Some(folder)) if takes_folder => {
            return Err(Problem::new(format!("{} is not a folder", folder.display()), "name one that exists"));
        }
        (_, Some(_)) => return Err(Problem::new("this built-in tool takes no folder", "remove `path`")),
    };
    check_links(folder, &tool.mounts.keys().map(|at| Path::new(at.as_str())).collect::<Vec<_>>())
}

fn check_runtool(folder: &Path) -> Result<(), Problem> {
    if !folder.is_dir() {
        let remedy = "name the one that holds `runtool`, relative to this file";
        return Err(Problem::new(format!("{} is not a folder", folder.display()), remedy));
    }
    let runtool = folder.join("runtool");
    let shown = runtool.display();
    let problem = |cause: &str, remedy: &str| Err(Problem::new(format!("{shown} {cause}"), remedy));
    let mut start = Vec::new();
    File::open(&runtool).and_then(|file| file.take(256).read_to_end(&mut start)).map_err(|cause| {
        Problem::new(format!("cannot read {shown}: {cause}"), "a tool's folder holds a program of that name")
    })?;
    if runtool.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 == 0) {
        return problem("may not be run", &format!("mend it with: chmod +x {shown}"));
    }
    if start.starts_with(b"\xef\xbb\xbf") {
        return problem(
            "starts with a byte order mark, which hides its #! line",
            &format!("mend it with: dos2unix {shown}"),
        );
    }
    if !start.starts_with(b"#!") && !start.starts_with(b"\x7fELF") {
        return problem("does not name its interpreter", "begin it with a line such as #!/bin/bash");
    }
    if start.starts_with(b"#!") && start.split(|&byte| byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r")) {
        return problem("has Windows (CRLF) line ends", &format!("mend it with: sed -i 's/\\r$//' {shown}"));
    }
    Ok(())
}

/// Refuses a link that would lead nowhere in the sandbox. `mounts` are the further paths that the sandbox has.
fn check_links(folder: &Path, mounts: &[&Path]) -> Result<(), Problem> {
    for (relative, entry) in
        files::walk(folder, Links::Keep).flatten().filter(|(relative, _)| is_part_of_tool(relative))
    {
        let Some(target) = fs::read_link(entry.path()).ok().filter(|_| entry.path().exists()) else { continue };
        // If the target is a link too, the walk checks it when it gets there.
        let exists_inside = if target.is_absolute() {
            is_visible(&target) || mounts.iter().any(|mount| target.starts_with(mount))
        } else {
            let step = |depth: usize, part| match part {
                Component::ParentDir => depth.checked_sub(1),
                Component::CurDir => Some(depth),
                _ => Some(depth + 1),
            };
            target.components().try_fold(relative.iter().count() - 1, step).is_some()
        };
        if !exists_inside {
            return Err(Problem::new(
                format!("{} links to {}, which the sandbox lacks", folder.join(relative).display(), target.display()),
                "put the file itself there, link within the folder, or give the tool that place with `mounts`",
            ));
        }
    }
    Ok(())
}

/// The folder and the settings.
pub fn check(tool: &ToolDescription) -> Result<(), KeyProblem> {
    check_folder(tool).map_err(|problem| (".path", problem.to_string()))?;
    check_settings(tool)
}
