//! Reads JUGE's `results_<tool>_<budget>/<ID>_<run>/` folders.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use scoring::transcript;
use subjects::Name;
use walkdir::WalkDir;

use crate::util::exit::{BadInput, refuse};
use crate::util::files;

/// How far below a source the trials' folders are looked for.
const DEPTH: usize = 5;

pub struct JugeTrial {
    pub folder: PathBuf,
    pub tool: Name,
    pub subject: Name,
    pub budget: u64,
    pub run: u32,
}

/// Sorted by tool, subject, budget and run.
pub fn trials(sources: &[PathBuf]) -> Result<Vec<JugeTrial>> {
    let mut trials: BTreeMap<_, JugeTrial> = BTreeMap::new();
    for source in sources {
        let mut count = 0;
        let mut walk =
            WalkDir::new(files::real(source)).max_depth(DEPTH).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|error| BadInput(format!("{error}; name a folder of JUGE's results")))?;
            let Some(found) = entry.file_type().is_dir().then(|| identify(entry.path())).flatten().transpose()? else {
                continue;
            };
            walk.skip_current_dir();
            count += 1;
            let key = (found.tool.clone(), found.subject.clone(), found.budget, found.run);
            if let Some(earlier) = trials.insert(key, found).filter(|earlier| earlier.folder != entry.path()) {
                refuse!(
                    "{} and {} are the same trial; import only one",
                    earlier.folder.display(),
                    entry.path().display()
                );
            }
        }
        if count == 0 {
            refuse!(
                "{} holds no results_<tool>_<budget>/<ID>_<run> folder; name JUGE's results, unpacked",
                source.display()
            );
        }
    }
    Ok(trials.into_values().collect())
}

/// `None` if this is no trial's folder.
fn identify(folder: &Path) -> Option<Result<JugeTrial>> {
    let own = folder.file_name()?.to_str().filter(|name| !name.starts_with("results_"))?;
    let (subject, run) = own.rsplit_once('_')?;
    let (tool, budget) = folder.parent()?.file_name()?.to_str()?.strip_prefix("results_")?.rsplit_once('_')?;
    let (budget, run): (u64, u32) = (budget.parse().ok()?, run.parse().ok()?);
    let rename = |problem: String| BadInput(format!("{}: {problem}; rename the folder", folder.display()));
    let found = || {
        if budget == 0 || !(1..=10_000).contains(&run) {
            return Err(rename("budgets and runs count from 1, and runs up to 10,000".into()));
        }
        Ok(JugeTrial {
            folder: folder.to_owned(),
            tool: tool.parse().map_err(rename)?,
            subject: subject.parse().map_err(rename)?,
            budget,
            run,
        })
    };
    Some(found().map_err(Into::into))
}

impl JugeTrial {
    /// What JUGE measured, if it got so far.
    pub fn row(&self) -> Result<Option<scoring::Trial>> {
        let path = self.folder.join("metrics/transcript.csv");
        let bytes = fs::read(&path).unwrap_or_default();
        // JUGE writes the header first, and no row if it then fails.
        if String::from_utf8_lossy(&bytes).lines().all(|line| !line.contains(|c: char| c.is_ascii_digit())) {
            return Ok(None);
        }
        let mut rows = transcript::read_as(&bytes, Some(self.tool.as_str()))
            .map_err(|error| BadInput(format!("{}: {error}", path.display())))?;
        rows.dedup();
        match rows.pop() {
            Some(row) if rows.is_empty() && row.subject == self.subject.as_str() && row.budget == self.budget => {
                Ok(Some(row))
            }
            _ => refuse!(
                "{} should have one row, for {} at {} s; remove the others, or move the folder",
                path.display(),
                self.subject,
                self.budget
            ),
        }
    }

    /// The times of preparation and generation, in milliseconds.
    pub fn timing(&self) -> Option<[u64; 2]> {
        let text = fs::read_to_string(self.folder.join("temp/testcases/timing.txt")).ok()?;
        let time = |key| text.lines().find_map(|line| line.trim().strip_prefix(key)?.trim().parse().ok());
        Some([time("prepTime=").unwrap_or(0), time("genTime=")?])
    }
}
