//! joust's side of the comparison, through its command line.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::maven;
use crate::timing::{Cost, Timed, timed};
use crate::workload::Workload;

/// The trials of the round in which a workload is assessed. The first starts the compiler, and is not counted.
const TRIALS: u32 = 3;

const REPLAY: &str = r#"#!/bin/bash
read -r _; read -r _; read -r _; read -r n; for ((; n >= 0; n--)); do read -r _; done
shopt -s nullglob; jars=(lib/*); printf '%s\n' CLASSPATH "${#jars[@]}" "${jars[@]}"
echo READY; read -r _; read -r _
mv tests/* temp/testcases; echo READY
"#;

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
        timed(
            Command::new(env!("CARGO_BIN_EXE_joust"))
                .args(arguments)
                .current_dir(folder)
                .env("JOUST_CACHE", &self.cache),
        )?
        .checked()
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
        ["mutants", "checked", "unpacked"].iter().try_for_each(|kind| fs::remove_dir_all(self.cache.join(kind)))?;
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
        fs::create_dir_all(folder.join("replay/lib"))?;
        timed(Command::new("cp").arg("-r").arg(&workload.tests).arg(folder.join("replay/tests")))?.checked()?;
        fs::write(folder.join("replay/runtool"), REPLAY)?;
        fs::set_permissions(folder.join("replay/runtool"), Permissions::from_mode(0o755))?;
        for (index, jar) in workload.libraries.iter().enumerate() {
            fs::copy(jar, folder.join(format!("replay/lib/{index:02}.jar")))?;
        }
        let round =
            format!("budgets: [60]\nruns: {TRIALS}\ntools: [{{path: replay}}]\nsubjects: [{:?}]", workload.subject);
        fs::write(folder.join("round.yaml"), round)?;
        self.run(folder, &["generate", "round.yaml", "--out", "out"])?;
        let whole = self.run(folder, &["assess", "out"])?.cost;

        let read =
            |file: &str| -> Result<Value> { Ok(serde_json::from_slice(&fs::read(folder.join("out").join(file))?)?) };
        let subject = read("plan.json")?["subjects"][0].take();
        let text = |value: &Value| value.as_str().map(str::to_owned).context("the plan lacks a field");
        let phases = |run: u32| -> Result<Vec<(String, Cost)>> {
            let details = read(&format!("trials/replay/{}/60s/{run}/details.json", text(&subject["id"])?))?;
            let seconds = |value: &Value| value.as_f64().unwrap_or(0.0) / 1000.0;
            let phase = |phase: &Value| {
                Ok((
                    text(&phase["name"])?,
                    Cost { cpu: seconds(&phase["cpu_ms"]), wall: seconds(&phase["ms"]), peak: 0.0 },
                ))
            };
            details["phases"].as_array().into_iter().flatten().map(phase).collect()
        };
        // All that joust does not book to the first trial, its own start included, is charged to the others.
        let (first, others) = (phases(1)?.into_iter().map(|(_, cost)| cost).sum::<Cost>(), f64::from(TRIALS - 1));
        let cost = Cost { cpu: (whole.cpu - first.cpu) / others, wall: (whole.wall - first.wall) / others, ..whole };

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
            phases: phases(TRIALS)?,
            class: text(&subject["class"])?,
            jdk: text(&subject["jdk"]["home"])?.into(),
            jdk_release: subject["jdk"]["release"].as_u64().context("the plan lacks the JDK's release")?,
            jars,
        })
    }
}
