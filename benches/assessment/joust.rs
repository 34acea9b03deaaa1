//! joust's side of the comparison, through its command line.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::maven;
use crate::series::{self, MeanTrial};
use crate::timing::{Cost, Timed};
use crate::workload::Workload;

pub struct Joust {
    cache: PathBuf,
}

/// A trial's cost in a round, and the subject's files for the stock tools.
pub struct Round {
    pub cost: Cost,
    pub phases: Vec<(String, Cost)>,
    pub class: String,
    pub jdk: PathBuf,
    pub jdk_release: u64,
    /// The subject's own jar first.
    pub jars: Vec<PathBuf>,
}

impl Joust {
    pub fn new(root: &Path) -> Self {
        Self { cache: root.join("cache") }
    }

    pub fn run(&self, folder: &Path, arguments: &[&str]) -> Result<Timed> {
        series::joust(folder, &self.cache, arguments)
    }

    pub fn measure(&self, workload: &Workload, flags: &[&str]) -> Result<(Cost, Value)> {
        let (subject, tests) = (workload.subject.to_string_lossy(), workload.tests.to_string_lossy());
        let mut arguments = [&["measure", "--json", "--subject", &subject, "--tests", &tests], flags].concat();
        let libraries = maven::classpath(&workload.libraries)?;
        if !libraries.is_empty() {
            arguments.extend(["--classpath", &libraries]);
        }
        let run = self.run(Path::new("/"), &arguments)?;
        Ok((run.cost, serde_json::from_str(&run.stdout)?))
    }

    /// With the jars fetched and joust's Java side built, but nothing known of the subject.
    pub fn cold_measure(&self, workload: &Workload) -> Result<(Cost, Value)> {
        series::forget_subjects(&self.cache)?;
        self.measure(workload, &[])
    }

    /// Builds joust's Java side for the workload's JDK, which no later use pays for.
    pub fn warm_up(&self, workload: &Workload, scratch: &Path) -> Result<()> {
        let tests = scratch.join("warm-up");
        fs::create_dir(&tests)?;
        fs::write(tests.join("Warm.java"), "public class Warm { @org.junit.Test public void up() {} }")?;
        let (subject, tests) = (workload.subject.to_string_lossy(), tests.to_string_lossy());
        self.run(scratch, &["measure", "--subject", &subject, "--tests", &tests]).map(drop)
    }

    pub fn round(&self, workload: &Workload, folder: &Path) -> Result<Round> {
        let subject = workload.subject.to_string_lossy();
        let MeanTrial { cost, phases } =
            series::mean_trial(folder, &self.cache, &subject, &workload.tests, &workload.libraries)?;
        let subject = serde_json::from_slice::<Value>(&fs::read(folder.join("out/plan.json"))?)?["subjects"][0].take();
        let text = |value: &Value| value.as_str().map(str::to_owned).context("the plan lacks a field");

        let mut jars = Vec::new();
        for input in [&subject["fixed"]["classes"]]
            .into_iter()
            .chain(subject["fixed"]["classpath"].as_array().into_iter().flatten())
        {
            jars.push(folder.join(format!("{}.jar", jars.len())));
            fs::copy(folder.join(format!("out/inputs/{}.zip", text(&input["sha256"])?)), &jars[jars.len() - 1])?;
        }
        Ok(Round {
            cost,
            phases,
            class: text(&subject["class"])?,
            jdk: text(&subject["jdk"]["home"])?.into(),
            jdk_release: subject["jdk"]["release"].as_u64().context("the plan lacks the JDK's release")?,
            jars,
        })
    }
}
