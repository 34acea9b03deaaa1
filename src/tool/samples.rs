//! Stored suites that have one sample for each run, as `<subject>/<run>/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::language;
use crate::util::files::{self, Links};

/// The folder of each run.
pub type Samples = BTreeMap<u32, PathBuf>;

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    found.sort();
    found
}

/// Empty if the folder is one suite. No package is named by a number, so such a folder holds a sample or data.
pub fn samples_in(folder: &Path) -> Result<Samples, String> {
    let mut samples = Samples::new();
    let mut twice = None;
    for path in subfolders(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(run) = name.parse().ok().filter(|_| !name.starts_with('+')) {
            twice = twice.or(samples.insert(run, path.clone()).map(|other| (other, path)));
        }
    }
    if samples.is_empty() {
        return Ok(samples);
    }
    let all = files::walk(folder, Links::Follow).flatten().map(|(relative, _)| folder.join(relative));
    let (within, beside): (Vec<PathBuf>, Vec<PathBuf>) = all
        .filter(|file| language::all().any(|it| it.holds_tests(file)))
        .partition(|file| samples.values().any(|sample| file.starts_with(sample)));
    // A prompt may lie beside the samples, with an example of a test in it.
    let beside: Vec<&PathBuf> =
        beside.iter().filter(|file| within.is_empty() || language::all().any(|it| it.is_source(file))).collect();
    match (twice, within.first(), beside.first()) {
        (_, None, Some(_)) => Ok(Samples::new()),
        (Some((one, other)), ..) => {
            Err(format!("{} and {} are the same run; rename one", one.display(), other.display()))
        }
        (_, Some(sample), Some(loose)) => Err(format!(
            "{} lies beside numbered samples such as {}; move it into the sample that it belongs to",
            loose.display(),
            sample.display()
        )),
        _ => Ok(samples),
    }
}

/// Moves the samples from `tests/` in a tool's folder to `samples/<subject>/<run>/`, where its script finds them.
pub(super) fn sort_out(root: &Path) -> Result<()> {
    for subject in subfolders(&root.join("tests")) {
        // The round has checked the folders of its own subjects. No other is ever read.
        for (run, sample) in samples_in(&subject).unwrap_or_default() {
            let target = root.join("samples").join(subject.file_name().unwrap_or_default());
            fs::create_dir_all(&target)?;
            // A link keeps its depth, and so its meaning, only where it is.
            std::os::unix::fs::symlink(
                Path::new("../..").join(sample.strip_prefix(root)?),
                target.join(run.to_string()),
            )?;
        }
    }
    Ok(())
}

#[test]
fn numbered_folders_are_samples_unless_they_are_one_suites_data() {
    let runs = |paths: &[&str]| {
        let folder = tempfile::tempdir().unwrap();
        paths.iter().for_each(|path| files::write(&folder.path().join(path), "@Test").unwrap());
        samples_in(folder.path()).map(|samples| samples.into_keys().collect::<Vec<_>>())
    };
    assert_eq!(runs(&["1/a/T.java", "02/T.java", "10/answer.md", "prompt.txt"]).unwrap(), [1, 2, 10]);
    assert!(runs(&["a/T.java", "2024/data.csv"]).unwrap().is_empty());
    assert!(runs(&["T.java", "1/T.java"]).unwrap_err().contains("lies beside numbered samples"));
    assert!(runs(&["Helper.java", "1/answer.md"]).unwrap_err().contains("lies beside numbered samples"));
    assert!(runs(&["01/T.java", "1/T.java"]).unwrap_err().contains("are the same run"));
}
