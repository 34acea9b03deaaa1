//! The first half of a trial: a tool writes tests.

mod classpath;
mod dialogue;
mod room;
mod shape;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub use dialogue::{Errand, Manner, Observed, Outcome, Traced};
pub use room::Room;
pub use shape::Shape;

use crate::assess::{Entry, Submission};
use crate::files::{self, Links};
use crate::harvest::Listing;
use crate::process::{self, Cause, End, Enforcement, Isolation, Wiring, interrupt};
use crate::site::Site;
use crate::subject::Prepared;
use crate::tool::Tool;
use crate::units::{millis, now};

pub const TESTS: &str = "temp/testcases";
pub const LOG: &str = "tool.log";
pub const CHECKSUMS: &str = "checksums.json";

/// What happened while a tool ran. What is optional is unknown of an imported trial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    pub outcome: Outcome,
    /// What went wrong in the dialogue, if anything.
    pub problem: Option<String>,
    pub warnings: Vec<String>,
    pub preparation_ms: u64,
    pub generation_ms: u64,
    pub process: Option<End>,
    pub classpath: Vec<Entry>,
    /// The first few entries that were left out, as the tool wrote them.
    pub unusable_classpath: Vec<String>,
    /// Files of the tool's folder that it removed.
    pub deleted: Vec<String>,
    #[serde(flatten)]
    pub taken: Taken,
    pub isolation: Option<Isolation>,
    pub enforcement: Option<Enforcement>,
    pub jdk: Option<String>,
    pub host: Option<String>,
    pub processor: Option<String>,
    pub cores: Vec<usize>,
    pub started: Option<String>,
    pub joust: String,
}

impl Generation {
    /// What is to be assessed, given where the trial's two trees are.
    pub fn submission<'a>(
        &'a self,
        site: &Site,
        tool: &'a Tool,
        suite: PathBuf,
        left: PathBuf,
    ) -> Result<Submission<'a>> {
        Ok(Submission {
            tool: tool.user(),
            suite,
            layers: vec![site.cache.unpacked(&tool.files)?, left],
            deleted: &self.deleted,
            classpath: &self.classpath,
            jar_names: &tool.jar_names,
            mounts: tool.unpacked_mounts(&site.cache)?,
        })
    }
}

/// Of each file that was taken from a tool.
#[derive(Default, Serialize, Deserialize)]
pub struct Checksums {
    pub suite: BTreeMap<String, String>,
    pub left: BTreeMap<String, String>,
    #[serde(default)]
    pub shape: Shape,
}

/// The checksums of those two lists, and of the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Taken {
    pub suite_sha256: String,
    pub left_sha256: String,
    pub log_sha256: String,
    /// Of the `shape` beside those lists. Older records have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape_sha256: Option<String>,
}

impl Taken {
    /// Writes the lists into a trial's folder.
    pub fn list(folder: &Path) -> Result<Self> {
        let lists = Checksums {
            suite: files::checksums(&folder.join("suite"))?,
            left: files::checksums(&folder.join("left"))?,
            shape: Shape::of(folder)?,
        };
        files::write_json(&folder.join(CHECKSUMS), &lists)?;
        let log_sha256 = files::checksum(&folder.join(LOG))?;
        Ok(Self {
            suite_sha256: files::fingerprint(&lists.suite),
            left_sha256: files::fingerprint(&lists.left),
            log_sha256,
            shape_sha256: Some(files::fingerprint(&lists.shape)),
        })
    }

    /// What a trial's folder says of the shape of its trees, if its record has that. Fails if the two disagree.
    pub fn shape(&self, folder: &Path) -> Result<Option<Shape>> {
        let Some(expected) = &self.shape_sha256 else { return Ok(None) };
        let Checksums { shape, .. } = files::read_json(&folder.join(CHECKSUMS))?;
        ensure!(files::fingerprint(&shape) == *expected, "{CHECKSUMS} is not as joust wrote it");
        Ok(Some(shape))
    }
}

/// Runs the tool, and fills `out` with `suite/`, `left/`, their checksums and the log. The tool's failure is no error.
pub fn generate(
    site: &Site,
    tool: &Tool,
    subject: &Prepared,
    errand: &Errand,
    out: &Path,
) -> Result<(Generation, Observed)> {
    let (limits, started) = (site.limits(), Some(now()));
    let mut room = Room::open(site, tool, subject, errand.run)?;
    if errand.manner == Manner::Parting {
        room.cell.name_leftovers();
    }
    room.cell.launch(vec!["./runtool".into()], room.environment.clone(), Wiring::Standard)?;
    let (mut talk, process) = interrupt::unpaused(|| {
        Ok((dialogue::hold(&mut room.cell, &room.benchmark, errand, limits.preparation.duration())?, room.cell.stop()?))
    })?;
    files::write(&out.join(LOG), room.cell.log.bytes())?;

    let home = room.cell.home();
    let mut left = Listing::of_home(&home, limits)?;
    let mut suite = left.split_off(TESTS);
    if !talk.observed.prepared {
        // It was never told the class, and its time was never taken.
        (suite, left) = (Listing::default(), Listing::default());
    }
    let of_subject = [&room.benchmark.classpath[..], std::slice::from_ref(&room.benchmark.classes)].concat();
    let places = classpath::Places { home: &room.home, folder: &home, subject: &of_subject, mounts: &room.mounts };
    let (mut classpath, mut unusable) = places.resolve(&talk.classpath);
    classpath.extend(tool.classpath.iter().cloned().map(Entry::Tool));
    if let Some(first) = unusable.first() {
        talk.warnings.push(format!(
            "{} class path entr(ies) were left out, such as {first:?}; each must exist in the tool's folder, in a mount or under /usr",
            unusable.len()
        ));
    }
    unusable.truncate(5);
    let deleted = keep_changes(&mut left, &room.original, &home)?;
    // Sparse files and hard links grow when copied, and all of this must fit a sandbox again for the tests.
    let room_left = limits.disk.0.saturating_sub(files::size(&room.original)?);
    talk.warnings.extend(suite.copy(&out.join("suite"), limits.suite_size.0.min(room_left))?);
    talk.warnings
        .extend(left.copy(&out.join("left"), limits.kept.0.min(room_left - files::size(&out.join("suite"))?))?);
    let generation = Generation {
        outcome: match process.cause {
            Cause::OutOfMemory if talk.outcome != Outcome::Ready => Outcome::OutOfMemory,
            Cause::OutOfDisk if talk.outcome != Outcome::Ready => Outcome::OutOfDisk,
            _ => talk.outcome,
        },
        problem: talk.problem,
        warnings: talk.warnings,
        preparation_ms: millis(talk.preparation),
        generation_ms: millis(talk.generation),
        process: Some(process),
        classpath,
        unusable_classpath: unusable,
        deleted,
        taken: Taken::list(out)?,
        isolation: Some(site.sandbox.isolation()),
        jdk: Some(room.jdk.version),
        host: Some(process::host()),
        enforcement: Some(site.sandbox.enforcement()),
        processor: process::processor(),
        cores: process::cores::allowed()?,
        started,
        joust: env!("CARGO_PKG_VERSION").into(),
    };
    Ok((generation, talk.observed))
}

/// Drops from `left` what the tool's own folder has already, and returns the files that it no longer has.
fn keep_changes(left: &mut Listing, original: &Path, home: &Path) -> Result<Vec<String>> {
    let (mut deleted, mut unchanged) = (Vec::new(), HashSet::new());
    for item in files::walk(original, Links::Keep) {
        let (relative, entry) = item?;
        let now = left.files.binary_search_by(|(path, _)| path.cmp(&relative));
        let is_same = || -> Result<bool> {
            let (before, now) = (entry.metadata()?, home.join(&relative).metadata()?);
            Ok((before.len(), files::plain_mode(&before)) == (now.len(), files::plain_mode(&now))
                && fs::read(entry.path())? == fs::read(home.join(&relative))?)
        };
        match (entry.file_type().is_file(), now) {
            (true, Err(_)) if !left.folders.is_empty() => deleted.push(relative.to_string_lossy().into_owned()),
            (true, Ok(_)) if is_same()? => drop(unchanged.insert(relative)),
            (false, Err(_)) => drop(unchanged.insert(relative)),
            _ => {}
        }
    }
    left.forget(&unchanged);
    Ok(deleted)
}
