//! Finds the subjects that a name stands for.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::{Date, Subject, catalogue, juge, sets};
use tracing::warn;
use wildmatch::WildMatch;

use super::paths::check_paths;
use crate::util::exit::{BadInput, refuse};

#[derive(Default)]
pub struct SubjectFinder {
    /// What names are relative to.
    pub base: PathBuf,
    /// Where [`juge::ROOT`] really is.
    pub benchmarks: Option<PathBuf>,
}

impl SubjectFinder {
    /// A subject file, a folder of them, a JUGE list, a bundled id or a set. `#PATTERN` after it chooses by id.
    pub fn all(&self, name: &str) -> Result<Vec<Subject>> {
        let name = name.trim().replace('\\', "/");
        let (name, pattern) = name.rsplit_once('#').filter(|_| !self.base.join(&name).exists()).unwrap_or((&name, "*"));
        let path = self.base.join(name);
        let mut subjects = match catalogue::find(name) {
            _ if path.is_file() => subjects::read(&path)?,
            Some(bundled) => vec![bundled],
            None if path.is_dir() => match (in_folder(&path)?, sets::find(name)) {
                // As when a round's results are named after its set.
                (own, Some(set)) if own.is_empty() => set,
                (own, _) => own,
            },
            None => sets::find(name).ok_or_else(|| {
                BadInput(format!(
                    "{} is no file, and {name:?} is no bundled id (see `joust subjects list`) and none of the sets {}",
                    path.display(),
                    [&sets::NAMES[..], &[sets::PYTHON]].concat().join(", ")
                ))
            })?,
        };
        let matcher = WildMatch::new_case_insensitive(pattern);
        subjects.retain(|subject| matcher.matches(subject.id.as_str()));
        if subjects.is_empty() {
            let shown = if path.exists() { &path } else { Path::new(name) };
            refuse!("{} has no subject {pattern}; `joust subjects list` shows what it has", shown.display());
        }
        let dropped: Vec<PathBuf> =
            subjects.iter_mut().flat_map(|subject| juge::locate(subject, self.benchmarks.as_deref())).collect();
        if let Some(first) = dropped.first() {
            warn!(
                "{}: {} path(s) are left out, since they are missing or hold the whole project, such as {}",
                path.display(),
                dropped.len(),
                first.display()
            );
        }
        Ok(subjects)
    }

    pub fn all_of(&self, names: &[String]) -> Result<Vec<Subject>> {
        Ok(names.iter().map(|name| self.all(name)).collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn one(&self, name: &str) -> Result<Subject> {
        let several = |_| BadInput(format!("{name} lists several subjects; choose one, as in {name}#ID"));
        let [subject] = self.all(name)?.try_into().map_err(several)?;
        check_paths(&subject)?;
        Ok(subject)
    }
}

/// Keeps the subjects whose fault was fixed after one day and before another, where either is given.
pub fn keep_fixed_between(subjects: &mut Vec<Subject>, after: Option<&Date>, before: Option<&Date>) -> Result<()> {
    if after.or(before).is_none() {
        return Ok(());
    }
    let days = || subjects.iter().filter_map(|subject| subject.fixed_on.clone());
    let Some((first, last)) = days().min().zip(days().max()) else {
        refuse!("none of these subjects has a `fixed_on` to choose by; add it to their files, or choose by no day");
    };
    let is_within = |day: &Date| after.is_none_or(|after| day > after) && before.is_none_or(|before| day < before);
    subjects.retain(|subject| subject.fixed_on.as_ref().is_some_and(is_within));
    if subjects.is_empty() {
        refuse!("no fault was fixed in that time; these were fixed from {first} to {last}");
    }
    Ok(())
}

/// Its `*.yaml`, and the `subject.yaml` of each folder in it.
fn in_folder(folder: &Path) -> Result<Vec<Subject>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let file = if path.is_dir() { path.join("subject.yaml") } else { path };
        files.extend((file.is_file() && file.extension().is_some_and(|end| end == "yaml")).then_some(file));
    }
    files.sort();
    Ok(files.iter().map(|file| subjects::read(file)).collect::<Result<Vec<_>, _>>()?.concat())
}

#[test]
fn the_days_at_both_ends_are_left_out_and_so_is_a_subject_without_a_fault() {
    let ids = |after: &str, before: &str| {
        let mut subjects = catalogue::all();
        keep_fixed_between(&mut subjects, after.parse().ok().as_ref(), before.parse().ok().as_ref())
            .map(|()| subjects.iter().map(|subject| subject.id.to_string()).collect::<Vec<_>>())
    };
    assert_eq!(ids("2007-10-27", "2008-05-11").unwrap(), ["Lang-47", "Lang-49"]);
    assert_eq!(ids("", "2007-01-01").unwrap(), ["Lang-57"]);
    assert_eq!(ids("", "").unwrap().len(), catalogue::all().len());
    assert!(ids("2999-01-01", "").unwrap_err().to_string().contains("from 2006-12-22 to"));
}
