//! The stock pipeline: one javac call, five JUnit JVMs, a JaCoCo run and PIT's command line.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::joust::Round;
use crate::maven;
use crate::timing::{Cost, timed};
use crate::workload::Workload;

const JUNIT_4: &str = "junit:junit:4.13.2";
const JUNIT_5: &str = "org.junit.platform:junit-platform-console-standalone:1.14.5";
const JACOCO: &str = "org.jacoco:org.jacoco.agent:0.8.14:runtime";
const PIT: &str = "org.pitest:pitest-command-line:1.25.9";
/// The last release that runs on JDK 8.
const PIT_FOR_JDK_8: &str = "org.pitest:pitest-command-line:1.17.4";
const PIT_JUNIT_5: &str = "org.pitest:pitest-junit5-plugin:1.2.3";

pub struct Pipeline {
    pub phases: Vec<(String, Cost)>,
    /// PIT's status by class, method, descriptor, operator and indexes. `None` if PIT cannot run this suite.
    pub verdicts: Option<BTreeMap<[String; 5], String>>,
}

impl Pipeline {
    pub fn total(&self) -> Cost {
        self.phases.iter().map(|(_, cost)| *cost).sum()
    }

    pub fn mutation(&self) -> Cost {
        self.phases[3].1
    }

    /// One compile and five plain runs, which any way of assessing needs.
    pub fn floor(&self) -> Cost {
        self.phases[..2].iter().map(|(_, cost)| *cost).sum()
    }
}

/// A workload's sources, as the stock tools need them.
#[derive(Default)]
struct Suite {
    sources: Vec<PathBuf>,
    classes: Vec<String>,
    jupiter: bool,
}

impl Suite {
    /// Copies the sources into `folder`. PIT sees no coverage through EvoSuite's own class loader, so that is turned off.
    fn copy(tests: &Path, folder: &Path) -> Result<Self> {
        let mut suite = Self::default();
        for entry in walkdir::WalkDir::new(tests).sort_by_file_name() {
            let file = entry?.into_path();
            let relative = file.strip_prefix(tests)?;
            if let Some(name) = relative.to_string_lossy().strip_suffix(".java") {
                let (text, copy) = (fs::read_to_string(&file)?, folder.join(relative));
                if text.contains("@Test") || text.contains("@org.junit.Test") {
                    suite.classes.push(name.replace('/', "."));
                }
                suite.jupiter |= text.contains("org.junit.jupiter");
                fs::create_dir_all(copy.parent().unwrap_or(folder))?;
                fs::write(&copy, text.replace("separateClassLoader = true", "separateClassLoader = false"))?;
                suite.sources.push(copy);
            }
        }
        Ok(suite)
    }

    /// The main class that runs the suite, and its arguments.
    fn launcher(&self) -> Vec<String> {
        if self.jupiter {
            let console =
                ["org.junit.platform.console.ConsoleLauncher", "execute", "--details=none", "-e=junit-jupiter"];
            console
                .map(str::to_owned)
                .into_iter()
                .chain(self.classes.iter().map(|class| format!("-c={class}")))
                .collect()
        } else {
            ["org.junit.runner.JUnitCore".to_owned()].into_iter().chain(self.classes.iter().cloned()).collect()
        }
    }
}

pub fn run(root: &Path, workload: &Workload, subject: &Round, tuned: bool, scratch: &Path) -> Result<Pipeline> {
    let folder = tempfile::tempdir_in(scratch)?;
    let classes = folder.path().join("classes");
    fs::create_dir(&classes)?;
    let suite = Suite::copy(&workload.tests, &folder.path().join("sources"))?;
    let junit = maven::resolve(root, &[if suite.jupiter { JUNIT_5 } else { JUNIT_4 }])?;
    let classpath = maven::classpath(junit.iter().chain(&subject.jars).chain(&workload.libraries).chain([&classes]))?;
    let tool = |name: &str| {
        let mut command = Command::new(subject.jdk.join("bin").join(name));
        command.current_dir(&folder).envs(tuned.then_some(("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")));
        command
    };

    let options = ["-nowarn", "-encoding", "UTF-8", "-cp", &classpath, "-d"];
    let compile = timed(tool("javac").args(options).arg(&classes).args(&suite.sources))?.checked()?;
    let junit =
        |options: &[&str]| timed(tool("java").args(options).args(["-ea", "-cp", &classpath]).args(suite.launcher()));
    let runs: Vec<Cost> = (0..5).map(|_| Ok(junit(&[])?.cost)).collect::<Result<_>>()?;
    let agent = format!("-javaagent:{}=includes={}*", maven::resolve(root, &[JACOCO])?[0].display(), subject.class);
    let coverage = junit(&[&agent])?;

    let release = if subject.jdk_release == 8 { PIT_FOR_JDK_8 } else { PIT };
    let own =
        maven::resolve(root, &[release].into_iter().chain(suite.jupiter.then_some(PIT_JUNIT_5)).collect::<Vec<_>>())?;
    let mut pit = tool("java");
    pit.args(["-cp", &format!("{}:{classpath}", maven::classpath(&own)?)]);
    pit.arg("org.pitest.mutationtest.commandline.MutationCoverageReport");
    pit.args(["--targetClasses", &format!("{0},{0}$*", subject.class), "--targetTests", &suite.classes.join(",")]);
    pit.args(["--sourceDirs", ".", "--reportDir", "pit", "--outputFormats", "XML", "--skipFailingTests=true"]);
    pit.arg("--mutableCodePaths").arg(&subject.jars[0]).args(tuned.then_some("--timeoutConst=500"));
    let mutation = timed(&mut pit)?;
    let report = || verdicts(&fs::read_to_string(folder.path().join("pit/mutations.xml"))?);
    let phases = [
        ("compile", compile.cost),
        ("stability", runs.into_iter().sum()),
        ("coverage", coverage.cost),
        ("mutation", mutation.cost),
    ];
    Ok(Pipeline {
        phases: phases.map(|(name, cost)| (name.to_owned(), cost)).into(),
        verdicts: mutation.success.then(report).transpose()?,
    })
}

fn verdicts(xml: &str) -> Result<BTreeMap<[String; 5], String>> {
    let report = roxmltree::Document::parse(xml)?;
    let verdict = |mutation: roxmltree::Node| {
        let texts = |tag: &str| {
            mutation
                .descendants()
                .filter(|node| node.has_tag_name(tag))
                .filter_map(|node| node.text())
                .collect::<Vec<_>>()
                .join(",")
        };
        let operator = texts("mutator").rsplit('.').next().unwrap_or_default().to_owned();
        let key = [texts("mutatedClass"), texts("mutatedMethod"), texts("methodDescription"), operator, texts("index")];
        (key, mutation.attribute("status").unwrap_or_default().to_owned())
    };
    Ok(report.descendants().filter(|node| node.has_tag_name("mutation")).map(verdict).collect())
}
