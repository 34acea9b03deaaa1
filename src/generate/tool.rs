//! Tools: a contestant's folder or a built-in one, checked and then frozen by checksum.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::Name;

use crate::cache::{Cache, Input};
use crate::files::{self, Links};
use crate::java::{EVOSUITE, EVOSUITE_RUNTIME, Jdk, Module, maven};
use crate::process::is_visible;
use crate::site::Site;

/// A tool as a results folder keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: Name,
    pub builtin: Option<Builtin>,
    pub files: Input,
    pub env: BTreeMap<String, String>,
    /// The JDK that it runs on, if not the subject's.
    pub jdk: Option<Jdk>,
}

pub enum ToolSource {
    Folder(PathBuf),
    Builtin(Builtin),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Builtin {
    Random,
    Guided,
    EvoSuite,
}

subjects::deserialize_by_parsing!(Builtin);

impl Builtin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Guided => "guided",
            Self::EvoSuite => "evosuite",
        }
    }

    /// The only JDK release that it, and its tests, run on.
    pub fn only_jdk(self) -> Option<u32> {
        (self == Self::EvoSuite).then_some(8)
    }

    /// Writes it as any contestant's folder.
    fn lay_out(self, site: &Site, folder: &Path) -> Result<()> {
        let (script, jars) = if self == Self::EvoSuite {
            let jars = maven::pinned(&site.cache, &[EVOSUITE, EVOSUITE_RUNTIME])?;
            (
                include_str!("../../tools/evosuite.sh").to_owned(),
                jars.into_iter().map(|jar| (site.cache.path(&jar), jar.name.into())).collect(),
            )
        } else {
            let jars = Module::Generator.build(&site.cache, &site.jdks.choose(None)?)?.on_host();
            let named = jars.into_iter().map(|jar| (jar.clone(), jar.file_name().unwrap_or_default().to_owned()));
            (include_str!("../../tools/baseline.sh").replace("SETTING", self.name()), named.collect::<Vec<_>>())
        };
        files::write(&folder.join("runtool"), script)?;
        fs::set_permissions(folder.join("runtool"), Permissions::from_mode(0o755))?;
        fs::create_dir(folder.join("lib"))?;
        Ok(jars.iter().try_for_each(|(jar, name)| fs::copy(jar, folder.join("lib").join(name)).map(drop))?)
    }
}

impl FromStr for Builtin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = [Self::Random, Self::Guided, Self::EvoSuite];
        let found = known.into_iter().find(|builtin| builtin.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| {
            format!("there is no built-in tool {text:?}; choose from {}", known.map(Self::name).join(", "))
        })
    }
}

/// The jar that EvoSuite's tests need.
pub fn evosuite_runtime(cache: &Cache) -> Result<PathBuf> {
    Ok(cache.path(&maven::pinned(cache, &[EVOSUITE_RUNTIME])?[0]))
}

impl ToolSource {
    pub fn builtin(&self) -> Option<Builtin> {
        match self {
            Self::Builtin(builtin) => Some(*builtin),
            Self::Folder(_) => None,
        }
    }

    pub fn freeze(&self, site: &Site) -> Result<Input> {
        let scratch = site.cache.scratch()?;
        let folder = match self {
            Self::Folder(folder) => folder,
            Self::Builtin(builtin) => builtin.lay_out(site, scratch.path()).map(|()| scratch.path())?,
        };
        site.cache.add_folder("tool.zip", folder, Links::Keep, is_part_of_tool)
    }
}

/// A tool starts with `temp` empty, whatever an earlier try left there.
fn is_part_of_tool(file: &Path) -> bool {
    !file.starts_with("temp") && !file.starts_with(".git")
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
