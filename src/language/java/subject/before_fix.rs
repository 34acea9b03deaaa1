//! A class as it was before its fix, which is all that tools see of it under the task `reveal`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use memchr::memmem;
use subjects::Subject;

use super::checks::names_like;
use super::frozen::{FrozenClass, SubjectBuild};
use super::{import, versions};
use crate::cache::{Cache, InputFile};
use crate::language::FrozenSubject;
use crate::language::before_fix::SourcesBeforeFix;
use crate::language::java::is_class;
use crate::language::project_files::Listing;
use crate::util::exit::refuse;
use crate::util::files;

pub fn before_fix(cache: &Cache, subject: &Subject, frozen: &FrozenClass) -> Result<FrozenClass> {
    let buggy = frozen.buggy.as_ref().context("the subject has no buggy version")?;
    let list = |archive: Option<&InputFile>| -> Result<Listing> {
        let mut all = files::listing(archive.map(|it| cache.unpacked(it)).transpose()?.as_slice())?;
        all.retain(|name, _| !is_class(name));
        Ok(all)
    };
    let buggy_sources = list(import::buggy_sources(cache, subject, &frozen.jdk)?.as_ref())?;
    if !buggy_sources.keys().any(|name| frozen.language().is_source(name)) {
        refuse!("the buggy version has no sources, which the task reveal shows; add `sources` to `buggy`");
    }
    let fixed_sources = list(frozen.sources.as_ref())?;
    let sources = SourcesBeforeFix::new(frozen.language(), &fixed_sources, buggy_sources)?;

    let fixed = versions::fixed_classes(cache, frozen)?;
    let changes = versions::buggy_changes(cache, frozen, buggy, &fixed, &names_like(&frozen.class, &fixed, "fixed")?)?;
    let (mut classes, replaced) = (files::listing(&[&changes, &fixed])?, files::listing(&[&changes])?);
    if frozen.sources.is_some() {
        check_sources_are_buggy(&sources, &replaced, &fixed)?;
    }
    let mut brought = brought_by_fix(&classes, &replaced, &sources)?;
    let resources = classes.keys().filter(|name| !is_class(name) && !replaced.contains_key(*name));
    brought.extend(sources.resources_of_fix(frozen.language(), &fixed_sources, resources)?);
    classes.retain(|name, _| {
        !brought.contains(name) && !sources.added.contains(name) && !frozen.language().is_source(name)
    });
    let build = SubjectBuild {
        is_jar: versions::is_jar(cache, &frozen.fixed)?,
        ..SubjectBuild::new(
            cache.add_listing(&frozen.fixed.classes.name, &classes)?,
            libraries(cache, buggy, &frozen.fixed)?,
        )
    };
    Ok(FrozenClass {
        sources: Some(cache.add_listing("sources.jar", &sources.files)?),
        fixed: build,
        buggy: None,
        world: frozen.world.before_fix(cache)?,
        ..frozen.clone()
    })
}

/// Sources that are the fixed version's would show tools the fix.
fn check_sources_are_buggy(sources: &SourcesBeforeFix, replaced: &Listing, fixed: &Path) -> Result<()> {
    let differs = |(name, file): (&PathBuf, &PathBuf)| files::read(file).ok() != files::read(&fixed.join(name)).ok();
    if sources.changed.is_empty() && replaced.iter().filter(|(name, _)| is_class(name)).any(differs) {
        refuse!(
            "its sources differ in no file from the fixed ones; give `sources` those from before the fix, with the same root"
        );
    }
    Ok(())
}

/// The classes of the sources that the fix has added, and those of changed sources that no older class names.
fn brought_by_fix(classes: &Listing, replaced: &Listing, sources: &SourcesBeforeFix) -> Result<HashSet<PathBuf>> {
    let mut brought = HashSet::new();
    for source in sources.changed.iter().chain(&sources.added) {
        let is_beside = |name: &&PathBuf| is_class(name) && name.parent() == source.parent();
        let package = classes.keys().filter(is_beside).map(|name| Ok((name, files::read(&classes[name])?)));
        let (own_name, is_added) =
            (source.file_name().unwrap_or_default().to_string_lossy(), sources.added.contains(source));
        let (mut doubtful, mut old): (Vec<_>, Vec<_>) =
            package.collect::<Result<Vec<_>>>()?.into_iter().partition(|(name, bytes)| {
                let is_main = name.with_extension("java") == *source;
                has_constant(bytes, &own_name) && !replaced.contains_key(*name) && (is_added || !is_main)
            });
        while let Some((_, bytes)) = old.pop().filter(|_| !is_added) {
            old.extend(doubtful.extract_if(.., |(name, _)| {
                let name = name.with_extension("").to_string_lossy().into_owned();
                has_constant(&bytes, &name) || memmem::find(&bytes, format!("L{name};").as_bytes()).is_some()
            }));
        }
        brought.extend(doubtful.into_iter().map(|(name, _)| name.clone()));
    }
    Ok(brought)
}

/// A class file has each text after its length.
fn has_constant(class: &[u8], text: &str) -> bool {
    memmem::find(class, &[&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat()).is_some()
}

/// Without the fixed version's jars that the buggy one has its own of, such as another module of the project.
fn libraries(cache: &Cache, buggy: &SubjectBuild, fixed: &SubjectBuild) -> Result<Vec<InputFile>> {
    let classes_of = |jar: &InputFile| -> Result<Vec<String>> {
        let is_own = |name: &&str| name.ends_with(".class") && !name.ends_with("-info.class");
        Ok(files::open_zip(&cache.path(jar))?.file_names().filter(is_own).map(str::to_owned).collect())
    };
    let (mut all, mut replaced) = (buggy.classpath.clone(), HashSet::new());
    for jar in buggy.classpath.iter().filter(|jar| !fixed.classpath.contains(jar)) {
        replaced.extend(classes_of(jar)?);
    }
    for jar in fixed.classpath.iter().filter(|jar| !buggy.classpath.contains(jar)) {
        if replaced.is_empty() || !classes_of(jar)?.iter().any(|name| replaced.contains(name)) {
            all.push(jar.clone());
        }
    }
    Ok(all)
}
