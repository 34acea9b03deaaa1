//! A subject that has been checked, with all that its trials share.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::mutants::Mutants;
use super::{Frozen, is_under_test};
use crate::cache::Input;
use crate::exit::refuse;
use crate::files::{self, Links};
use crate::java::channel::{self, Heard};
use crate::java::{self, Module};
use crate::jvm::{Jvm, Kind};
use crate::process::Layout;
use crate::site::Site;

/// The subject's classes in one run. Every version is a whole folder, and is seen at the same place.
#[derive(Clone, Copy)]
pub enum Classes<'a> {
    Fixed,
    /// With JaCoCo's probes.
    Coverage,
    /// With those probes, and with every mutant behind a switch.
    Schema,
    /// The folder has the fixed version with one mutant.
    Mutant(&'a Path),
    Buggy,
    /// The folder has the buggy version with stand-ins for the members that it lacks.
    Stubbed(&'a Path),
}

/// The context of a refusal where the fixed version loads, and the buggy one does not.
#[derive(Debug, thiserror::Error)]
#[error("in the buggy version")]
pub struct InBuggyVersion;

pub struct Prepared {
    pub frozen: Frozen,
    /// The fixed version's classes, as a folder.
    pub classes: PathBuf,
    /// The internal names of the class under test and those nested in it.
    pub types: Vec<String>,
    pub mutants: Mutants,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Checked {
    /// With the zone that differs only in letter case, if there is one.
    UnknownZone(Option<String>),
    Unloadable(String),
    Done,
}

impl Prepared {
    /// Refuses a subject that could not be measured: no budget is spent on one.
    pub fn new(site: &Site, mut frozen: Frozen) -> Result<Self> {
        frozen.jdk = site.jdks.like(&frozen.jdk)?;
        let classes = site.cache.unpacked(&frozen.fixed.classes)?;
        let types = types_under_test(&frozen.class, &classes, "fixed")?;
        if let Some(buggy) = &frozen.buggy {
            let folder = site.cache.unpacked(&buggy.classes)?;
            types_under_test(&frozen.class, &folder, "buggy")?;
            if buggy.classpath.iter().all(|jar| frozen.fixed.classpath.contains(jar))
                && adds_nothing(&folder, &classes)?
            {
                refuse!(
                    "the buggy version is the same as the fixed one, so no test could tell them apart; correct or remove `buggy`"
                );
            }
        }
        let mutants = Mutants::make(site, &frozen, &classes, &types)?;
        if mutants.list.is_empty() {
            refuse!("PIT finds nothing to mutate in {}; choose a class with some logic", frozen.class);
        }
        if mutants.list.iter().all(|wired| wired.mutant.line == 0) {
            refuse!(
                "{} has no line numbers, so its coverage cannot be measured; compile it with javac -g",
                frozen.class
            );
        }
        let mut prepared = Self { frozen, classes, types, mutants };
        let key = files::fingerprint(&(&prepared.frozen, site.limits(), java::checksum()));
        let checked = site.cache.entry("checked", &key, |folder| {
            prepared.check_loads(site, Classes::Fixed)?;
            if prepared.frozen.buggy.is_some() {
                prepared.check_loads(site, Classes::Buggy).context(InBuggyVersion)?;
            }
            files::write(&folder.join("timezone"), &prepared.frozen.timezone)
        })?;
        prepared.frozen.timezone = fs::read_to_string(checked.join("timezone"))?;
        Ok(prepared)
    }

    /// Makes the subject visible in a sandbox, and returns its class path there. The classes come first.
    pub fn show(&self, site: &Site, layout: &mut Layout, version: Classes) -> Result<Vec<String>> {
        let classes = layout.show(&self.folder(site, version)?, "/subject/classes");
        let mut show = |label: String, jar: &Input| {
            layout.show(&site.cache.path(jar), &format!("/subject/lib/{label}-{}", jar.name))
        };
        let fixed = &self.frozen.fixed.classpath;
        let mut jars: Vec<String> = fixed.iter().enumerate().map(|(index, jar)| show(index.to_string(), jar)).collect();
        if let (Classes::Buggy | Classes::Stubbed(_), Some(buggy)) = (version, &self.frozen.buggy) {
            let place = |(index, jar): (usize, &Input)| match fixed.iter().position(|same| same == jar) {
                Some(same) => jars[same].clone(),
                None => show(format!("{}", fixed.len() + index), jar),
            };
            let first: Vec<String> = buggy.classpath.iter().enumerate().map(place).collect();
            jars.retain(|jar| !first.contains(jar));
            jars.splice(0..0, first);
        }
        Ok([vec![classes], jars].concat())
    }

    /// Where a version is on the host.
    pub fn folder(&self, site: &Site, version: Classes) -> Result<PathBuf> {
        let changes = match (version, &self.frozen.buggy) {
            (Classes::Fixed, _) | (Classes::Buggy, None) => return Ok(self.classes.clone()),
            (Classes::Mutant(folder) | Classes::Stubbed(folder), _) => return Ok(folder.to_owned()),
            (Classes::Coverage, _) => self.mutants.folder.join("coverage"),
            (Classes::Schema, _) => self.mutants.folder.join("schema"),
            (Classes::Buggy, Some(buggy)) => site.cache.unpacked(&buggy.classes)?,
        };
        site.cache.entry("versions", &files::fingerprint(&(&self.classes, &changes)), |folder| {
            files::link_tree(&self.classes, folder)?;
            files::link_tree(&changes, folder)
        })
    }

    /// A JVM in which the subject can run, and the subject's class path there. Every phase starts from this.
    pub fn jvm<'a>(&self, site: &'a Site, kind: Kind, version: Classes, user: &str) -> Result<(Jvm<'a>, Vec<String>)> {
        let mut jvm = Jvm::new(site, kind, user)?;
        let (zone, home) = (&self.frozen.timezone, jvm.layout.home());
        jvm.options.extend(["-ea".into(), format!("-Duser.timezone={zone}"), format!("-Duser.home={home}")]);
        // Otherwise reflection generates a class for the constructor of each test class.
        jvm.options.push("-Dsun.reflect.inflationThreshold=1000".into());
        jvm.options.extend(self.frozen.jvm_args.iter().cloned());
        jvm.environment = self.environment(&jvm.home);
        let classpath = self.show(site, &mut jvm.layout, version)?;
        Ok((jvm, classpath))
    }

    /// For tools and tests alike. `jdk` is the JDK's home in the sandbox.
    pub fn environment(&self, jdk: &str) -> Vec<(String, String)> {
        let path = format!("{jdk}/bin:/usr/local/bin:/usr/bin:/bin");
        let pairs = [("JAVA_HOME", jdk), ("PATH", &path), ("TZ", &self.frozen.timezone)];
        pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).into()
    }

    /// Also mends the letter case of the time zone.
    fn check_loads(&mut self, site: &Site, version: Classes) -> Result<()> {
        let Frozen { class, timezone, jdk, .. } = &self.frozen;
        let (mut jvm, classpath) = self.jvm(site, Kind::of(jdk, Module::Runner), version, "check")?;
        jvm.classpath.extend(classpath);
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
            Heard::Silence => jvm.failure("the JVM", None).to_string(),
            Heard::Ended(end) => jvm.failure("the JVM", Some(&end)).to_string(),
        };
        refuse!(
            "{class} does not load on JDK {}; check `classpath`, `jdk`, `jvm_args` and the limits. {trouble}",
            jdk.version
        )
    }
}

fn types_under_test(class: &str, classes: &Path, version: &str) -> Result<Vec<String>> {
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

/// Whether each file under `top` is the same under `base`.
fn adds_nothing(top: &Path, base: &Path) -> Result<bool> {
    for item in files::walk(top, Links::Keep) {
        let (relative, entry) = item?;
        if entry.file_type().is_file() && fs::read(entry.path()).ok() != fs::read(base.join(relative)).ok() {
            return Ok(false);
        }
    }
    Ok(true)
}
