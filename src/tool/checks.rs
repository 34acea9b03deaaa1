//! Finds what is wrong with a tool's description, before anything runs.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use subjects::SubjectLanguage;

use super::builtin::{Builtin, LLM_PARAMETERS};
use super::description::{ToolDescription, ToolKind};
use super::folder::is_part_of_tool;
use crate::sandbox::is_visible;
use crate::util::exit::Problem;
use crate::util::files::{self, Links};

/// A key of the tool's entry, such as `.jar`, and what is wrong there.
pub type KeyProblem = (&'static str, String);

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
    match (tool.builtin().and_then(Builtin::jar), &tool.jar) {
        (None, Some(_)) => Err("only the built-in randoop and evosuite take a jar; remove `jar`".to_owned()),
        (Some((_, whence)), None) if tool.builtin() == Some(Builtin::Randoop) => {
            Err(format!("joust cannot fetch Randoop; get {whence}, and name it in `jar`"))
        }
        (Some((main, whence)), Some(jar)) => match files::open_zip(jar) {
            Ok(archive) if archive.index_for_name(main).is_some() => Ok(()),
            Ok(_) => Err(format!("{} lacks {main}; get {whence}", jar.display())),
            Err(error) => Err(format!("{error:#}; get {whence}")),
        },
        _ => Ok(()),
    }
    .map_err(|problem| (".jar", problem))?;

    check_model(tool)?;
    check_language(tool)?;
    if !tool.test_classes.is_empty() && tool.builtin() != Some(Builtin::Developers) {
        return Err((".classes", "only the built-in developers chooses test classes; remove `classes`".into()));
    }

    let entries = tool.classpath.iter().map(|entry| (".classpath", entry));
    if let Some((key, path)) =
        entries.chain(tool.mounts.values().map(|host| (".mounts", host))).find(|(_, path)| !path.exists())
    {
        return Err((key, format!("{} is not there; name a file or folder that exists", path.display())));
    }
    let home = PathBuf::from(format!("/home/{}", tool.name));
    let mut points: Vec<&Path> =
        tool.mounts.keys().chain(&tool.jdk_at).map(|at| Path::new(at.as_str())).chain([home.as_path()]).collect();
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

fn check_language(tool: &ToolDescription) -> Result<(), KeyProblem> {
    let language = tool.language;
    if let Some(own) = tool.builtin().and_then(Builtin::language).filter(|own| *own != language) {
        let others = if language == SubjectLanguage::Python { "pynguin or ghostwriter" } else { "guided or evosuite" };
        return Err((
            ".builtin",
            format!("it writes tests for {own}, and the subjects are in {language}; choose {others}"),
        ));
    }
    let keys = [
        (".classpath", SubjectLanguage::Java, !tool.classpath.is_empty()),
        (".libraries", SubjectLanguage::Java, !tool.libraries.is_empty()),
        (".jdk", SubjectLanguage::Java, tool.jdk.is_some()),
        (".jdk_at", SubjectLanguage::Java, !tool.jdk_at.is_empty()),
        (".requirements", SubjectLanguage::Python, !tool.requirements.is_empty()),
        (".test_requirements", SubjectLanguage::Python, !tool.test_requirements.is_empty()),
    ];
    match keys.into_iter().find(|(_, of, is_given)| *is_given && *of != language) {
        Some((key, of, _)) => Err((
            key,
            format!(
                "`{}` is for {of}, and the subjects are in {language}; remove it, or choose other subjects",
                &key[1..]
            ),
        )),
        None => Ok(()),
    }
}

fn check_model(tool: &ToolDescription) -> Result<(), KeyProblem> {
    let remedy = "describe one under `models` in a round file, and name it in the tool's `model`";
    match (&tool.kind, &tool.model) {
        (ToolKind::Builtin(Builtin::Llm), None) => Err(("", format!("llm needs a model; {remedy}"))),
        (ToolKind::Command(line), None) if line.needs_model => {
            Err((".command", format!("this line has a placeholder for a model, but the tool has none; {remedy}")))
        }
        (
            ToolKind::Builtin(
                Builtin::Random
                | Builtin::Guided
                | Builtin::Randoop
                | Builtin::Replay
                | Builtin::Developers
                | Builtin::Ghostwriter,
            ),
            Some(_),
        ) => Err((".model", "this built-in tool uses no model; remove `model`".into())),
        (ToolKind::Builtin(Builtin::Llm), Some(_)) => LLM_PARAMETERS.iter().try_for_each(|name| {
            let value = tool.env.get(&format!("JOUST_{}", name.to_uppercase()));
            value.map_or(Ok(()), |value| Builtin::Llm.check_parameter(name, value)).map_err(|problem| (".env", problem))
        }),
        _ => Ok(()),
    }
}

/// Refuses a folder with which every trial would fail.
pub fn check_folder(tool: &ToolDescription) -> Result<(), Problem> {
    let takes_folder =
        matches!(tool.kind, ToolKind::Builtin(Builtin::Replay | Builtin::Plugin2024) | ToolKind::Command(_));
    let folder = match (&tool.kind, &tool.folder) {
        (ToolKind::Builtin(Builtin::Replay), None) => {
            return Err(Problem::new("replay has no folder", "name the folder of tests that it enters"));
        }
        (ToolKind::Builtin(Builtin::Plugin2024), None) => {
            return Err(Problem::new(
                "plugin2024 has no folder",
                "name the one that holds the plug-in's pyproject.toml",
            ));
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
