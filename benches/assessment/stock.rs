//! The stock pipeline: one javac call, five JUnit JVMs, a JaCoCo run and PIT's command line.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::joust::Round;
use crate::timing::{Cost, timed};
use crate::workloads::Workload;

pub const EVOSUITE_RUNTIME: &str = "jars/evosuite-standalone-runtime.jar";

const POM: &str = "<project><modelVersion>4.0.0</modelVersion><groupId>joust</groupId><artifactId>stock</artifactId>
<version>1</version><dependencies><dependency><groupId>org.pitest</groupId><artifactId>pitest-command-line</artifactId>
<version>1.25.9</version></dependency></dependencies></project>";

const SINGLE_JARS: [&str; 4] = [
    "junit:junit:4.13.2",
    "org.hamcrest:hamcrest-core:1.3",
    "org.jacoco:org.jacoco.agent:0.8.14:jar:runtime",
    "org.evosuite:evosuite-standalone-runtime:1.0.6",
];

pub struct Tools {
    root: PathBuf,
    pit: String,
}

pub struct Pipeline {
    pub phases: Vec<(String, Cost)>,
    /// PIT's status by class, method, descriptor, operator and indexes. `None` if PIT cannot run this suite.
    pub verdicts: Option<BTreeMap<[String; 5], String>>,
}

impl Pipeline {
    pub fn total(&self) -> Cost {
        self.phases.iter().map(|(_, cost)| *cost).sum()
    }

    /// One compile and five plain runs, which any way of assessing needs.
    pub fn floor(&self) -> Cost {
        self.phases[..2].iter().map(|(_, cost)| *cost).sum()
    }
}

impl Tools {
    pub fn fetch(root: &Path) -> Result<Self> {
        let maven = |goal: &str, options: &[&str]| {
            let goal = format!("org.apache.maven.plugins:maven-dependency-plugin:3.8.1:{goal}");
            timed(Command::new("mvn").args(["-B", "-q", &goal]).args(options).current_dir(root))?.checked()
        };
        if !root.join("pit").exists() {
            fs::write(root.join("pom.xml"), POM)?;
            for jar in SINGLE_JARS {
                maven("copy", &[&format!("-Dartifact={jar}"), "-DoutputDirectory=jars", "-Dmdep.stripVersion=true"])?;
            }
            maven("build-classpath", &["-Dmdep.outputFile=pit"])?;
        }
        Ok(Self { root: root.to_owned(), pit: fs::read_to_string(root.join("pit"))? })
    }

    pub fn run(&self, workload: &Workload, subject: &Round, tuned: bool, scratch: &Path) -> Result<Pipeline> {
        let folder = tempfile::tempdir_in(scratch)?;
        let classes = folder.path().join("classes");
        fs::create_dir(&classes)?;
        let own = ["jars/junit.jar", "jars/hamcrest-core.jar"]
            .into_iter()
            .chain(workload.evosuite.then_some(EVOSUITE_RUNTIME));
        let entries = own.map(|jar| self.root.join(jar)).chain(subject.jars.iter().cloned()).chain([classes.clone()]);
        let classpath = std::env::join_paths(entries)?.to_string_lossy().into_owned();
        let tool = |name: &str| {
            let mut command = Command::new(subject.jdk.join("bin").join(name));
            command.current_dir(&folder).envs(tuned.then_some(("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")));
            command
        };

        let (mut sources, mut names) = (Vec::new(), Vec::new());
        for entry in walkdir::WalkDir::new(&workload.tests).sort_by_file_name() {
            let file = entry?.into_path();
            if let Some(name) = file.strip_prefix(&workload.tests)?.to_string_lossy().strip_suffix(".java") {
                let text = fs::read_to_string(&file)?;
                names.extend(
                    (text.contains("@Test") || text.contains("@org.junit.Test")).then(|| name.replace('/', ".")),
                );
                sources.push(file.clone());
            }
        }
        let compile = timed(
            tool("javac").args(["-nowarn", "-encoding", "UTF-8", "-cp", &classpath, "-d"]).arg(&classes).args(sources),
        )?
        .checked()?;
        let junit = |options: &[&str]| {
            timed(
                tool("java").args(options).args(["-ea", "-cp", &classpath, "org.junit.runner.JUnitCore"]).args(&names),
            )
        };
        let runs: Vec<Cost> = (0..5).map(|_| Ok(junit(&[])?.cost)).collect::<Result<_>>()?;
        let agent = format!(
            "-javaagent:{}=includes={}*",
            self.root.join("jars/org.jacoco.agent-runtime.jar").display(),
            subject.class
        );
        let coverage = junit(&[&agent])?;

        let mut pit = tool("java");
        pit.args([
            "-cp",
            &format!("{}:{classpath}", self.pit),
            "org.pitest.mutationtest.commandline.MutationCoverageReport",
        ]);
        pit.args(["--targetClasses", &format!("{0},{0}$*", subject.class), "--targetTests", &names.join(",")]);
        pit.args(["--sourceDirs", ".", "--reportDir", "pit", "--outputFormats", "XML", "--skipFailingTests=true"]);
        pit.arg("--mutableCodePaths").arg(&subject.jars[0]).args(tuned.then_some("--timeoutConst=500"));
        let mutation = timed(&mut pit)?;
        let verdicts = mutation
            .success
            .then(|| verdicts(&fs::read_to_string(folder.path().join("pit/mutations.xml"))?))
            .transpose()?;
        let phases = [
            ("compile", compile.cost),
            ("stability", runs.into_iter().sum()),
            ("coverage", coverage.cost),
            ("mutation", mutation.cost),
        ];
        Ok(Pipeline { phases: phases.map(|(name, cost)| (name.to_owned(), cost)).into(), verdicts })
    }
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
