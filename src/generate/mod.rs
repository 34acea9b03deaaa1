//! The first half of a trial: a tool writes tests.

mod classpath;
mod dialogue;
mod tool;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use runtool_protocol::{Benchmark, Task};
use serde::{Deserialize, Serialize};

pub use dialogue::Outcome;
pub use tool::{Builtin, Tool, ToolSource, check_folder, evosuite_runtime};

use crate::assess::Entry;
use crate::files::{self, Links};
use crate::harvest::Listing;
use crate::process::{End, Isolation, Wiring};
use crate::site::Site;
use crate::subject::{Overlay, Prepared};
use crate::units::millis;

const TESTS: &str = "temp/testcases";
pub const LOG: &str = "tool.log";
pub const CHECKSUMS: &str = "checksums.json";

/// Of each file that was taken from a tool.
#[derive(Default, Serialize, Deserialize)]
pub struct Checksums {
    pub suite: BTreeMap<String, String>,
    pub left: BTreeMap<String, String>,
}

/// What happened while a tool ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    pub outcome: Outcome,
    /// What went wrong in the dialogue, if anything.
    pub problem: Option<String>,
    pub warnings: Vec<String>,
    pub preparation_ms: u64,
    pub generation_ms: u64,
    pub process: End,
    pub classpath: Vec<Entry>,
    /// Files of the tool's folder that it removed.
    pub deleted: Vec<String>,
    pub suite_sha256: String,
    pub left_sha256: String,
    pub log_sha256: String,
    pub isolation: Isolation,
    pub jdk: String,
    pub host: String,
    pub joust: String,
}

/// Runs the tool, and fills `out` with `suite/`, `left/`, their checksums and the log. The tool's failure is no error.
pub fn generate(site: &Site, tool: &Tool, subject: &Prepared, budget: u64, run: u32, out: &Path) -> Result<Generation> {
    let limits = site.limits();
    let original = site.cache.unpacked(&tool.files)?;
    let jdk = tool.jdk.as_ref().map(|jdk| site.jdks.like(jdk)).transpose()?.unwrap_or(subject.frozen.jdk.clone());
    let no_sources = site.cache.scratch()?;
    let sources = subject.frozen.sources.as_ref().map(|sources| site.cache.unpacked(sources)).transpose()?;

    let mut layout = site.layout(tool.name.as_str())?;
    let classpath = subject.show(site, &mut layout, Overlay::None)?;
    let sources = layout.show(sources.as_deref().unwrap_or(no_sources.path()), "/subject/sources");
    let benchmark = Benchmark { sources, classes: classpath[0].clone(), classpath, tasks: 1 };
    let mut environment = subject.environment(&jdk.show(&mut layout));
    let home = layout.home().to_owned();
    environment.push(("JOUST_RUN".into(), run.to_string()));
    environment.push(("JAVA_TOOL_OPTIONS".into(), format!("-XX:MaxRAM={}", limits.memory.0)));
    environment.extend(tool.env.clone());

    let mut cell = layout.open()?;
    files::copy_tree(&original, &cell.home())?;
    for folder in [TESTS, "temp/data"] {
        fs::create_dir_all(cell.home().join(folder))?;
    }
    cell.launch(vec!["./runtool".into()], environment, Wiring::Standard)?;
    let task = Task { budget, class: subject.frozen.class.clone() };
    let mut talk = dialogue::hold(&mut cell, &benchmark, &task, limits.preparation.duration())?;
    let process = cell.stop()?;
    files::write(&out.join(LOG), cell.log.bytes())?;

    let mut left = Listing::of_home(&cell.home())?;
    let mut suite = left.split_off(TESTS);
    if talk.outcome == Outcome::Unprepared {
        // It was never told the class, and its time was never taken.
        (suite, left) = (Listing::default(), Listing::default());
    }
    let classpath = classpath::resolve(&talk.classpath, &home, &benchmark, &cell.home(), &mut talk.warnings);
    let deleted = keep_changes(&mut left, &original, &cell.home())?;
    talk.warnings.extend(suite.copy(&out.join("suite"), limits.disk.0)?);
    talk.warnings.extend(left.copy(&out.join("left"), limits.kept.0)?);
    let checksums =
        Checksums { suite: files::checksums(&out.join("suite"))?, left: files::checksums(&out.join("left"))? };
    files::write_json(&out.join(CHECKSUMS), &checksums)?;
    Ok(Generation {
        outcome: talk.outcome,
        problem: talk.problem,
        warnings: talk.warnings,
        preparation_ms: millis(talk.preparation),
        generation_ms: millis(talk.generation),
        process,
        classpath,
        deleted,
        suite_sha256: files::fingerprint(&checksums.suite),
        left_sha256: files::fingerprint(&checksums.left),
        log_sha256: files::checksum(&out.join(LOG))?,
        isolation: site.sandbox.isolation(),
        jdk: jdk.version,
        host: rustix::system::uname().nodename().to_string_lossy().into_owned(),
        joust: env!("CARGO_PKG_VERSION").into(),
    })
}

/// Drops from `left` what the tool's own folder has already, and returns the files that it no longer has.
fn keep_changes(left: &mut Listing, original: &Path, home: &Path) -> Result<Vec<String>> {
    let mut deleted = Vec::new();
    for item in files::walk(original, Links::Keep) {
        let (relative, entry) = item?;
        let now = left.files.binary_search_by(|(path, _)| path.cmp(&relative));
        if entry.file_type().is_symlink() {
            left.passed_over.retain(|path| *path != relative);
        } else if entry.file_type().is_file() && now.is_err() && !left.folders.is_empty() {
            deleted.push(relative.to_string_lossy().into_owned());
        } else if let Ok(index) = now
            && entry.file_type().is_file()
            && left.files[index].1 == entry.metadata()?.len()
            && fs::read(entry.path())? == fs::read(home.join(&relative))?
        {
            left.files.remove(index);
        }
    }
    Ok(deleted)
}
