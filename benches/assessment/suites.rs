//! Finds or generates the workloads. Generated ones are kept under `target/`, and made again if that is cleaned.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::joust::Joust;
use crate::maven;
use crate::timing::timed;
use crate::workload::{Group, Workload};

const EVOSUITE_RUNTIME: &str = "org.evosuite:evosuite-standalone-runtime:1.0.6";

const LANG: &str = "commons-lang:commons-lang:2.5";

/// The name, the tool, the number of tests, the class and its release. `MathArrays` is mostly loops, and `ClassUtils`
/// uses reflection.
const OWN: [(&str, &str, u32, &str, &str); 4] = [
    ("guided-boolean-utils", "guided", 1000, "org.apache.commons.lang.BooleanUtils", LANG),
    (
        "random-math-arrays",
        "random",
        1000,
        "org.apache.commons.math3.util.MathArrays",
        "org.apache.commons:commons-math3:3.2",
    ),
    ("random-class-utils", "random", 1000, "org.apache.commons.lang.ClassUtils", LANG),
    ("evosuite-word-utils", "evosuite", 0, "org.apache.commons.lang.WordUtils", LANG),
];

pub fn own(joust: &Joust, root: &Path, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Workload>> {
    OWN.into_iter().filter(|(name, ..)| wanted(name)).map(|recipe| generated(joust, root, recipe)).collect()
}

pub fn sized(joust: &Joust, root: &Path, tests: u32) -> Result<Workload> {
    generated(joust, root, (&format!("scale-{tests}"), "guided", tests, "org.apache.commons.lang.WordUtils", LANG))
}

fn generated(
    joust: &Joust,
    root: &Path,
    (name, tool, tests, class, release): (&str, &str, u32, &str, &str),
) -> Result<Workload> {
    let (folder, evosuite) = (root.join(name), tool == "evosuite");
    let (budget, jdk) = if evosuite { (60, "jdk: 8") } else { (600, "") };
    let suite = folder.join(format!("out/trials/{tool}/{name}/{budget}s/1/suite"));
    if !suite.exists() {
        fs::create_dir_all(&folder)?;
        fs::write(
            folder.join("subject.yaml"),
            format!("id: {name}\nclass: {class}\nfixed: {{maven: \"{release}\"}}\n{jdk}"),
        )?;
        let tools = format!("[{{builtin: {tool}, env: {{JOUST_TESTS: {tests}}}}}]");
        fs::write(
            folder.join("round.yaml"),
            format!("budgets: [{budget}]\nruns: 1\ntools: {tools}\nsubjects: [subject.yaml]"),
        )?;
        joust.run(&folder, &["generate", "round.yaml", "--out", "out"])?;
    }
    let (libraries, group) =
        if evosuite { (maven::resolve(root, &[EVOSUITE_RUNTIME])?, Group::Other) } else { (Vec::new(), Group::Plain) };
    Ok(Workload { name: name.to_owned(), subject: folder.join("subject.yaml"), tests: suite, libraries, group })
}

pub fn from_folder(folder: &Path, root: &Path, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Workload>> {
    let mut workloads = Vec::new();
    for entry in fs::read_dir(folder.canonicalize()?)? {
        let mut path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let name = file.strip_suffix(".tar.gz").unwrap_or(&file);
        if name != file && wanted(name) {
            timed(Command::new("tar").arg("xf").arg(&path).current_dir(root))?.checked()?;
            path = root.join(name);
        }
        if wanted(name) && path.join("subject.yaml").exists() {
            let list = path.join("libraries.txt");
            let (libraries, group) =
                if list.exists() { (fs::read_to_string(list)?, Group::Contest) } else { (String::new(), Group::Plain) };
            workloads.push(Workload {
                name: name.to_owned(),
                subject: path.join("subject.yaml"),
                tests: path.join("tests"),
                libraries: maven::resolve(root, &libraries.split_whitespace().collect::<Vec<_>>())?,
                group,
            });
        }
    }
    workloads.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(workloads)
}
