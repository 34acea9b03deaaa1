//! Finds Defects4J, and asks it for its bugs.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use regex_lite::Regex;
use subjects::{Date, JdkChoice};

use super::TIME_ZONE;
use crate::language::java::jdk;
use crate::sandbox;
use crate::util::exit::refuse;
use crate::util::files;

/// In the order of [`Bug`]'s fields. Defects4J puts the bug's number first.
const QUERY: &str = "report.url,revision.date.fixed,classes.modified,tests.trigger,tests.relevant";

/// `Lang`, `Lang-45`, or `Lang-1..10`.
#[derive(Clone)]
pub struct BugRange {
    project: String,
    numbers: RangeInclusive<u32>,
}

impl FromStr for BugRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let found = Regex::new(r"^([A-Za-z]+)(?:-(\d+)(?:(?:\.\.|-)(\d+))?)?$").ok()?.captures(text.trim())?;
            let number = |group, otherwise| found.get(group).map_or(Some(otherwise), |it| it.as_str().parse().ok());
            let numbers = number(2, 0)?..=number(3, number(2, u32::MAX)?)?;
            Some(Self { project: found[1].to_owned(), numbers })
        };
        parse().ok_or_else(|| "write a project as Lang, a bug as Lang-45, or a range as Lang-1..10".into())
    }
}

/// What Defects4J knows of a bug without a checkout.
#[derive(Clone)]
pub struct Bug {
    pub project: String,
    pub number: u32,
    pub(super) report_url: Option<String>,
    pub(super) fixed_on: Date,
    /// It may hold nested classes, resources, and classes that only one version has.
    pub(super) modified: Vec<String>,
    /// The classes of the tests that reveal it.
    pub(super) triggers: Vec<String>,
    /// The test classes that load a modified class.
    pub(super) relevant_tests: Vec<String>,
}

impl Bug {
    pub fn name(&self) -> String {
        format!("{}-{}", self.project, self.number)
    }

    fn from_row(project: &str, row: &csv::StringRecord) -> Option<Self> {
        let list = |column| Some(row.get(column)?.split(';').filter(|it| !it.is_empty()).map(str::to_owned));
        Some(Self {
            project: project.to_owned(),
            number: row.get(0)?.parse().ok()?,
            // Some have UNKNOWN.
            report_url: row.get(1).filter(|url| url.starts_with("http")).map(str::to_owned),
            fixed_on: row.get(2)?.get(..10)?.parse().ok()?,
            modified: list(3)?.collect(),
            triggers: list(4)?.filter_map(|test| Some(test.split("::").next()?.to_owned())).collect(),
            relevant_tests: list(5)?.collect(),
        })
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
        // Each run of Ant is too short to gain from the optimising compiler.
        let mut options = OsString::from("-XX:TieredStopAtLevel=1 -Xshare:auto ");
        options.extend(std::env::var_os("JAVA_TOOL_OPTIONS"));
        let mut environment = vec![("TZ", Some(TIME_ZONE.into())), ("JAVA_TOOL_OPTIONS", Some(options))];
        // Defects4J 3 needs exactly this release. Without it, Defects4J says so itself.
        if let Ok(jdk) = jdk::choose(Some(&JdkChoice::Release(11))) {
            environment.extend(jdk.environment()?);
        }
        Ok(Self { program, environment })
    }

    pub(super) fn ask(&self, arguments: &[&str]) -> Result<String> {
        sandbox::ask_helper(&self.program, arguments, &self.environment)
            .with_context(|| format!("`defects4j {}` failed", arguments.join(" ")))
    }

    /// The active ones, each once. Deprecated bugs leave gaps in a range.
    pub fn bugs(&self, ranges: &[BugRange]) -> Result<Vec<Bug>> {
        let (mut known, mut chosen) = (Vec::<Bug>::new(), Vec::<Bug>::new());
        for BugRange { project, numbers } in ranges {
            if known.iter().all(|bug| bug.project != *project) {
                known.extend(self.bugs_of(project)?);
            }
            let within =
                Vec::from_iter(known.iter().filter(|it| it.project == *project && numbers.contains(&it.number)));
            if within.is_empty() {
                let (first, last) = (numbers.start(), numbers.end());
                refuse!("{project} has no active bug from {first} to {last}; `defects4j bids -p {project}` lists them");
            }
            for bug in within {
                if chosen.iter().all(|other| (&other.project, other.number) != (project, bug.number)) {
                    chosen.push(bug.clone());
                }
            }
        }
        Ok(chosen)
    }

    fn bugs_of(&self, project: &str) -> Result<Vec<Bug>> {
        let listed = self.ask(&["query", "-p", project, "-q", QUERY])?;
        let bug = |row: csv::Result<csv::StringRecord>| {
            let row = row?;
            Bug::from_row(project, &row).with_context(|| format!("`defects4j query` gives {row:?}; use Defects4J 3"))
        };
        csv::ReaderBuilder::new().has_headers(false).from_reader(listed.as_bytes()).into_records().map(bug).collect()
    }
}

#[test]
fn a_range_is_a_project_a_bug_or_some_bugs() {
    let numbers = |text: &str| text.parse::<BugRange>().ok().map(|range| range.numbers);
    let all = ["Lang", "Lang-4", " Lang-4..7", "Lang-4-7", "Lang-", "4", "Lang-99999999999"].map(numbers);
    assert_eq!(all, [Some(0..=u32::MAX), Some(4..=4), Some(4..=7), Some(4..=7), None, None, None]);
}
