//! Takes subjects from a Defects4J installation, through its command line.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use subjects::JdkChoice;

use super::subject::{SubjectYaml, VersionYaml};
use crate::language::SubjectFile;
use crate::language::java::jdk;
use crate::sandbox;
use crate::util::exit::refuse;
use crate::util::files;

/// Defects4J's results hold only in this zone, which it leaves to its callers to set.
const TIME_ZONE: &str = "America/Los_Angeles";

/// `Lang-45`, or `Lang-1..10`.
#[derive(Clone)]
pub struct BugRange {
    pub project: String,
    numbers: RangeInclusive<u32>,
}

impl FromStr for BugRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let found = Regex::new(r"^([A-Za-z]+)-(\d+)(?:(?:\.\.|-)(\d+))?$").ok()?.captures(text.trim())?;
            let first = found[2].parse().ok()?;
            let last = found.get(3).map_or(Ok(first), |last| last.as_str().parse()).ok()?;
            Some(Self { project: found[1].to_owned(), numbers: first..=last })
        };
        parse().ok_or_else(|| "write a bug as Lang-45, or a range as Lang-1..10".into())
    }
}

pub struct Defects4jInstallation {
    program: PathBuf,
    environment: Vec<(&'static str, Option<OsString>)>,
}

impl Defects4jInstallation {
    pub fn find(home: Option<&Path>) -> Result<Self> {
        let program = match home.map(|home| home.join("framework/bin/defects4j")) {
            Some(program) if program.is_file() => files::real(&program),
            Some(program) => {
                refuse!("{} is not there; give --home the root of a Defects4J installation", program.display())
            }
            None => {
                which::which("defects4j").ok().context("defects4j is not on PATH; name its installation with --home")?
            }
        };
        let mut environment = vec![("TZ", Some(TIME_ZONE.into()))];
        // Defects4J 3 needs exactly this release. Without it, Defects4J says so itself.
        if let Ok(jdk) = jdk::choose(Some(&JdkChoice::Release(11))) {
            environment.extend(jdk.environment()?);
        }
        Ok(Self { program, environment })
    }

    fn ask(&self, arguments: &[&str]) -> Result<String> {
        sandbox::ask_helper(&self.program, arguments, &self.environment)
            .with_context(|| format!("`defects4j {}` failed", arguments.join(" ")))
    }

    /// The active ones. Deprecated bugs leave gaps in a range.
    pub fn numbers(&self, bugs: &BugRange) -> Result<Vec<u32>> {
        let listed = self.ask(&["bids", "-p", &bugs.project])?;
        let numbers: Vec<u32> = listed
            .lines()
            .filter_map(|line| line.trim().parse().ok())
            .filter(|number| bugs.numbers.contains(number))
            .collect();
        if numbers.is_empty() {
            refuse!(
                "{} has no active bug from {} to {}; `defects4j bids -p {0}` lists them",
                bugs.project,
                bugs.numbers.start(),
                bugs.numbers.end()
            );
        }
        Ok(numbers)
    }

    /// Copies both versions into `out/<bug>/`, and describes a subject for each class that the fix has changed.
    pub fn subjects(&self, project: &str, number: u32, out: &Path) -> Result<Vec<SubjectFile>> {
        let bug = format!("{project}-{number}");
        let (fixed, modified) = self.version(project, &format!("{number}f"), out, &Path::new(&bug).join("fixed"))?;
        let (buggy, _) = self.version(project, &format!("{number}b"), out, &Path::new(&bug).join("buggy"))?;
        // The list may hold nested classes, resources, and classes that only one version has.
        let in_both = |class: &&str| {
            [&fixed, &buggy]
                .iter()
                .flat_map(|version| &version.classes)
                .all(|root| out.join(root).join(class.replace('.', "/") + ".class").is_file())
        };
        let classes: BTreeSet<&str> =
            modified.lines().filter_map(|line| line.trim().split('$').next()).filter(in_both).collect();
        ensure!(!classes.is_empty(), "its fix changes no class that both versions have");
        let names: Vec<&str> = classes.iter().filter_map(|class| class.rsplit('.').next()).collect();
        let buggy = Some(VersionYaml { sources: None, ..buggy });
        let template =
            SubjectYaml { fixed, buggy, timezone: Some(TIME_ZONE.into()), ..SubjectYaml::default() }.template()?;
        let subject = |(class, name): (&&str, &&str)| {
            let id = match (classes.len(), names.iter().filter(|other| *other == name).count()) {
                (1, _) => bug.clone(),
                (_, 1) => format!("{bug}-{name}"),
                _ => format!("{bug}-{class}"),
            };
            template.for_unit(id, class)
        };
        Ok(classes.iter().zip(&names).map(subject).collect())
    }

    /// Also returns the list of modified classes. `folder` is relative to `out`.
    fn version(&self, project: &str, version: &str, out: &Path, folder: &Path) -> Result<(VersionYaml, String)> {
        // Defects4J passes paths to a shell unquoted, so it never sees the user's.
        let scratch = tempfile::Builder::new().prefix("joust-").tempdir()?;
        let work = scratch.path().canonicalize()?.join("work");
        let text = work.to_string_lossy();
        ensure!(
            text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)),
            "Defects4J cannot work in {text}; export TMPDIR=/tmp"
        );
        self.ask(&["checkout", "-p", project, "-v", version, "-w", &text])?;
        self.ask(&["compile", "-w", &text])?;
        let export = |property| self.ask(&["export", "-p", property, "-w", &text]).map(|value| value.trim().to_owned());

        files::remove(&out.join(folder))?;
        let keep = |from: &Path, name: &str| -> Result<PathBuf> {
            let to = out.join(folder).join(name);
            fs::create_dir_all(to.parent().unwrap_or(out))?;
            if from.is_dir() {
                files::copy_tree(from, &to)?
            } else {
                fs::copy(from, &to).map(drop).with_context(|| files::cannot("copy", from))?
            }
            Ok(folder.join(name))
        };
        let classes = work.join(export("dir.bin.classes")?);
        // Defects4J runs generated tests on this class path. The project's own tests would show tools the fault.
        let mut seen = BTreeSet::from([&classes, &work.join(export("dir.bin.tests")?)].map(|own| files::real(own)));
        let mut classpath = Vec::new();
        for entry in env::split_paths(&export("cp.test")?) {
            if !entry.exists() || !seen.insert(files::real(&entry)) {
                continue;
            }
            if entry.is_dir() || files::open_zip(&entry).is_ok() {
                classpath.push(keep(
                    &entry,
                    &format!("lib/{}-{}", classpath.len(), entry.file_name().unwrap_or_default().display()),
                )?);
            }
        }
        let sources =
            version.ends_with('f').then(|| keep(&work.join(export("dir.src.classes")?), "sources")).transpose()?;
        Ok((
            VersionYaml { maven: None, sources, classes: Some(keep(&classes, "classes")?), classpath },
            export("classes.modified")?,
        ))
    }
}
