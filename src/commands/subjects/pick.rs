//! `joust subjects pick`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use subjects::JdkChoice;

use crate::assess::Bench;
use crate::commands::SandboxChoice;
use crate::exit::{Exit, refuse};
use crate::process::Limits;
use crate::subject::{Finder, SubjectFile, locate};
use crate::{console, round};

#[derive(Args)]
pub struct Pick {
    /// Maven coordinates, a built Maven project, a folder of classes or a jar
    #[arg(value_name = "FROM")]
    from: String,
    /// The folder for the subject files
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// How many classes to pick
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    count: usize,
    /// Chooses the sample
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The cyclomatic complexity that some method of a class must reach
    #[arg(long, value_name = "N", default_value_t = 5)]
    min_complexity: u32,
    /// The root of the sources of built classes
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,
    /// Jars and folders that the classes need, separated by colons
    #[arg(long, value_name = "PATHS", value_delimiter = ':')]
    classpath: Vec<PathBuf>,
    /// The JDK on which each pick must load, by release or folder
    #[arg(long)]
    jdk: Option<JdkChoice>,
    #[command(flatten)]
    sandbox: SandboxChoice,
}

impl Pick {
    pub fn execute(self) -> Result<()> {
        if self.out.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            refuse!(
                "{} holds files already; give --out a new folder, so that two samples do not mix",
                self.out.display()
            );
        }
        if let Some(missing) = self.classpath.iter().chain(&self.sources).find(|path| !path.exists()) {
            refuse!("{} is not there; name a jar or folder that exists", missing.display());
        }
        let site = self.sandbox.open(Limits::default())?;
        let (fixed, classes) = locate(&site.cache, &self.from, self.sources.as_deref(), &self.classpath)?;
        let all = Bench::new(&site)?.survey(&site.jdks.choose(self.jdk.as_ref())?, &site.cache.unpacked(&classes)?)?;
        if all.is_empty() {
            refuse!("{} holds no class file; build it first, or name the root of its packages", self.from);
        }
        let mut candidates: Vec<_> = all
            .iter()
            .filter(|it| it.public && it.concrete && !it.nested && it.complexity >= self.min_complexity)
            .collect();
        let method = format!(
            "{} of {} classes are public, concrete and have a method of complexity {} or more",
            candidates.len(),
            all.len(),
            self.min_complexity
        );
        console::note(&method);
        fastrand::Rng::with_seed(self.seed).shuffle(&mut candidates);

        let (scratch, mut taken) = (site.cache.scratch()?, HashSet::new());
        for candidate in candidates {
            if taken.len() == self.count {
                break;
            }
            let simple = candidate.name.rsplit('.').next().unwrap_or_default();
            let id = if taken.contains(&simple.to_lowercase()) { &candidate.name } else { simple };
            let id = id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
            let file =
                SubjectFile { id, class: candidate.name.clone(), fixed: fixed.clone(), buggy: None, timezone: None };
            let draft = file.write(scratch.path(), "")?;
            match Finder::default()
                .one(&draft.to_string_lossy())
                .and_then(|subject| round::prepare(&site, &subject, self.jdk.as_ref()))
            {
                Ok(_) => {
                    let written = file.write(&self.out, &format!("Picked with the seed {}: {method}.", self.seed))?;
                    console::result(&written.display().to_string())?;
                    taken.insert(file.id.to_lowercase());
                }
                Err(error) if Exit::of(&error) == Exit::BadInput => {
                    let reason = error
                        .downcast_ref::<subjects::Error>()
                        .map_or(format!("{error:#}"), |error| error.problem.clone());
                    console::warn(&format!("passed over {}: {reason}", candidate.name));
                }
                Err(error) => return Err(error),
            }
        }
        match taken.len() {
            0 => refuse!("no class is fit; lower --min-complexity, or complete --classpath"),
            count if count < self.count => console::warn(&format!("only {count} of the {} wanted are fit", self.count)),
            _ => {}
        }
        Ok(())
    }
}
