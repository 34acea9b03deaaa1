//! Whether a subject can be measured: its class is there and loads, and its buggy version differs.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::{Build, Classes, Frozen, Prepared, is_under_test};
use crate::exit::refuse;
use crate::files::{self, Links};
use crate::java::channel::{self, Heard};
use crate::java::{Jdk, Module};
use crate::jvm::{Jvm, Kind};
use crate::site::Site;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Checked {
    /// With the zone that differs only in letter case, if there is one.
    UnknownZone(Option<String>),
    Unloadable(String),
    Done,
}

impl Prepared {
    /// Also mends the letter case of the time zone.
    pub(super) fn check_loads(&mut self, site: &Site, version: Classes) -> Result<()> {
        let Frozen { class, timezone, jdk, .. } = &self.frozen;
        let kind = Kind { without_junit: self.overlaps_junit(), ..Kind::of(jdk, Module::Runner) };
        let (mut jvm, classpath) = self.jvm(site, kind, version, "check")?;
        jvm.classpath.extend(classpath);
        if kind.without_junit {
            jvm.classpath.extend(Module::Runner.build(&site.cache, jdk)?.show(&mut jvm.layout));
        }
        let mut jvm = jvm.start(|_| Ok(()))?;
        if timezone.contains(char::is_control) {
            refuse!("{timezone:?} is not a time zone; write it as in America/Los_Angeles");
        }
        jvm.send(["check", class, timezone]);
        jvm.send(["run"]);
        let trouble = match jvm.hear(channel::STARTUP)? {
            Heard::Said(Checked::Done) => return Ok(()),
            Heard::Said(Checked::UnknownZone(Some(known))) if known != *timezone => {
                self.frozen.timezone = known;
                return self.check_loads(site, version);
            }
            Heard::Said(Checked::UnknownZone(_)) => {
                refuse!("Java knows no time zone {timezone:?}; write it as in America/Los_Angeles")
            }
            Heard::Said(Checked::Unloadable(reason)) => reason,
            Heard::Ended(end) if end.was_signalled() => return Err(jvm.failure("the JVM", Some(&end))),
            Heard::Ended(end) => check_machine(site, jdk).map(|()| jvm.failure("the JVM", Some(&end)).to_string())?,
            Heard::Silence => check_machine(site, jdk).map(|()| jvm.failure("the JVM", None).to_string())?,
        };
        refuse!(
            "{class} does not load on JDK {}; check `classpath`, `jdk`, `jvm_args` and the limits. {trouble}",
            jdk.version
        )
    }
}

/// Fails unless a JVM works without any subject. Only then is a JVM's failure the subject's.
fn check_machine(site: &Site, jdk: &Jdk) -> Result<()> {
    let mut jvm = Jvm::new(site, Kind::of(jdk, Module::Runner), "check")?.start(|_| Ok(()))?;
    jvm.send(["run"]);
    match jvm.hear::<Checked>(channel::STARTUP)? {
        Heard::Said(_) => Ok(()),
        Heard::Silence => Err(jvm.failure("even without the subject, the JVM", None)),
        Heard::Ended(end) => Err(jvm.failure("even without the subject, the JVM", Some(&end))),
    }
}

/// Refuses a buggy version that no test could tell from the fixed one.
pub(super) fn check_changes(subject: &Frozen, buggy: &Build, changes: &Path, fixed: &Path) -> Result<()> {
    let (mut replaces, mut differs) = (false, buggy.classpath.iter().any(|jar| !subject.fixed.classpath.contains(jar)));
    for item in files::walk(changes, Links::Keep) {
        let (relative, entry) = item?;
        if entry.file_type().is_file() {
            replaces |= fixed.join(&relative).exists();
            differs = differs || fs::read(entry.path()).ok() != fs::read(fixed.join(relative)).ok();
        }
    }
    // A tree with another root would add files, and change nothing.
    if !replaces || buggy.maven.is_some() {
        names_like(&subject.class, changes, "buggy")?;
    }
    if !differs {
        refuse!(
            "the buggy version is the same as the fixed one, so no test could tell them apart; correct or remove `buggy`"
        );
    }
    Ok(())
}

/// The internal names that the class under test and those nested in it may have.
pub(super) fn names_like(class: &str, classes: &Path, version: &str) -> Result<Vec<String>> {
    let own = format!("{}.class", class.replace('.', "/"));
    if !classes.join(&own).is_file() {
        let simple = class.rsplit('.').next().unwrap_or(class).to_lowercase();
        let names = files::walk(classes, Links::Keep)
            .flatten()
            .map(|(file, _)| file.with_extension("").to_string_lossy().replace('/', "."));
        let similar = names
            .into_iter()
            .find(|name| name.rsplit(['.', '$']).next().is_some_and(|last| last.to_lowercase() == simple));
        let remedy = similar.map_or("check its name and package".to_owned(), |name| format!("did you mean {name}?"));
        refuse!("the {version} version has no class {class}; {remedy}");
    }
    let package = Path::new(&own).parent().unwrap_or(Path::new(""));
    let mut types = Vec::new();
    for entry in fs::read_dir(classes.join(package))? {
        let file = package.join(entry?.file_name()).to_string_lossy().into_owned();
        types.extend(file.strip_suffix(".class").filter(|_| is_under_test(class, &file)).map(str::to_owned));
    }
    types.sort();
    Ok(types)
}
