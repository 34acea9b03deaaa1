//! The sources of a subject as they were before its fix, and how the fix has changed them.
//!
//! A buggy version is laid over the fixed one, so it still has the files that the fix added. Tools must not see those.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use similar::{DiffTag, TextDiff};

use super::interface::{FrozenSubject, LanguageFacts};
use super::project_files::Listing;
use crate::cache::InputFile;
use crate::util::files;

pub struct SourcesBeforeFix {
    pub files: Listing,
    /// The files that the fix has changed.
    pub changed: BTreeSet<PathBuf>,
    /// Those that it has added.
    pub added: BTreeSet<PathBuf>,
}

impl SourcesBeforeFix {
    /// `buggy` may have the whole tree, or only the files that differ.
    pub fn new(language: &LanguageFacts, fixed: &Listing, buggy: Listing) -> Result<Self> {
        let (mut changed, mut same) = (BTreeSet::new(), 0);
        for (name, own, other) in buggy.iter().filter_map(|(name, own)| Some((name, own, fixed.get(name)?))) {
            if text(own)? == text(other)? {
                same += 1;
            } else {
                changed.insert(name.clone());
            }
        }
        let mut added: BTreeSet<PathBuf> = fixed.keys().filter(|name| !buggy.contains_key(*name)).cloned().collect();
        let is_whole = same > 0 && 2 * (same + changed.len()) > fixed.len();
        if !is_whole {
            let texts = |all: &Listing| {
                let sources = all.iter().filter(|(name, _)| language.is_source(name));
                sources.map(|(name, file)| Ok((name.clone(), text(file)?))).collect::<Result<Vec<_>>>()
            };
            added = only_named_by_fix(&texts(fixed)?, &texts(&buggy)?);
        }
        let mut files = fixed.clone();
        files.retain(|name, _| !added.contains(name));
        let doubtful =
            Vec::from_iter(files.keys().filter(|it| !language.is_source(it) && !buggy.contains_key(*it)).cloned());
        files.extend(buggy);
        let mut sources = Self { files, changed, added };
        let resources = sources.resources_of_fix(language, fixed, doubtful.iter())?;
        sources.files.retain(|name, _| !resources.contains(name));
        sources.added.extend(resources);
        Ok(sources)
    }

    /// Those of `resources` whose file name is in a source of the fix, and in no source from before it.
    pub fn resources_of_fix<'a>(
        &self,
        language: &LanguageFacts,
        fixed: &Listing,
        resources: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<BTreeSet<PathBuf>> {
        let names = |text: &str, file: &Path| file.file_name().is_some_and(|it| text.contains(&*it.to_string_lossy()));
        let of_fix = self.changed.iter().chain(&self.added).filter(|name| language.is_source(name));
        let of_fix: String = of_fix.map(|name| text(&fixed[name])).collect::<Result<_>>()?;
        let mut found: BTreeSet<PathBuf> = resources.filter(|file| names(&of_fix, file)).cloned().collect();
        for (_, source) in self.files.iter().filter(|(name, _)| language.is_source(name)) {
            if found.is_empty() {
                break;
            }
            let older = text(source)?;
            found.retain(|file| !names(&older, file));
        }
        Ok(found)
    }
}

fn text(file: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&files::read(file)?).replace('\r', ""))
}

/// The fixed sources that the changed ones lead to, and that no source from before the fix names.
fn only_named_by_fix(fixed: &[(PathBuf, String)], buggy: &[(PathBuf, String)]) -> BTreeSet<PathBuf> {
    let names = |text: &str, file: &Path| {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        text.contains(&*stem) && text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == stem)
    };
    let (replaced, others): (Vec<_>, Vec<_>) = fixed.iter().partition(|(name, _)| buggy.iter().any(|it| it.0 == *name));
    let is_old = |file: &Path| file.ends_with("__init__.py") || buggy.iter().any(|(_, text)| names(text, file));
    let (mut new, mut waiting) = (BTreeSet::new(), replaced);
    while let Some((_, text)) = waiting.pop() {
        waiting
            .extend(others.iter().filter(|(name, _)| names(text, name) && !is_old(name) && new.insert(name.clone())));
    }
    let mut kept: Vec<_> = others.iter().filter(|(name, _)| !new.contains(name)).collect();
    while let Some((_, text)) = kept.pop() {
        kept.extend(others.iter().filter(|(name, _)| new.contains(name) && names(text, name) && new.remove(name)));
    }
    new
}

impl dyn FrozenSubject + '_ {
    /// The subject's source before and after its fix, if its task shows the first.
    pub fn sources_around_fix(&self, input: &dyn Fn(&InputFile) -> PathBuf) -> Result<Option<[String; 2]>> {
        let Some(before) = self.world().task.before_fix() else { return Ok(None) };
        Ok(before.source(input)?.zip(self.source(input)?).map(Into::into))
    }
}

/// Those of the fixed source that the fix has changed or added, from 1.
pub fn changed_lines([before, after]: &[String; 2]) -> BTreeSet<u32> {
    // A line that is only indented anew is not changed.
    let [before, after] = [before, after].map(|text| Vec::from_iter(text.lines().map(str::trim)));
    let diff = TextDiff::from_slices(&before, &after);
    let changes = diff.ops().iter().filter(|it| it.tag() != DiffTag::Equal);
    changes.flat_map(|it| it.new_range()).map(|index| index as u32 + 1).collect()
}

#[test]
fn a_file_is_the_fixs_own_if_nothing_older_names_it() {
    let sources = |all: &[(&str, &str)]| Vec::from_iter(all.iter().map(|(name, text)| (name.into(), text.to_string())));
    let fixed = [("Till.java", "Coin Round Tax"), ("Round.java", "Half"), ("Half.java", ""), ("Tax.java", "Rate")];
    let fixed = sources(&[&fixed[..], &[("Rate.java", ""), ("Coin.java", ""), ("Shop.java", "Tax, Rounds")]].concat());
    let found = only_named_by_fix(&fixed, &sources(&[("Till.java", "Coin")]));
    assert_eq!(Vec::from_iter(found), ["Half.java", "Round.java"].map(PathBuf::from));
}

#[test]
fn changed_lines_are_numbered_as_in_the_fixed_source() {
    let versions = ["a\nb\nc\ngone\nd\n", "new\na\nB\n  c\nd\n"].map(String::from);
    assert_eq!(Vec::from_iter(changed_lines(&versions)), [1, 3]);
}
