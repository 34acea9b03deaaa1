//! The tools whose `runtool` joust brings along.

use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use serde::Serialize;
use subjects::SubjectLanguage;

use super::folder::{CopiedEntry, write_runtool};
use crate::cache::Cache;
use crate::java::{EVOSUITE, EVOSUITE_RUNTIME, GSON, JUNIT, JavaModule, jdk, llm_sources, maven, pinned_jars};
use crate::python;
use crate::sandbox::Host;
use crate::util::files;

/// Each can also be set in `env`, as in `JOUST_MAX_TOKENS`.
pub(super) const LLM_PARAMETERS: [&str; 3] = ["repairs", "temperature", "max_tokens"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Builtin {
    Random,
    Guided,
    EvoSuite,
    Randoop,
    Replay,
    Llm,
    Developers,
    Pynguin,
    Ghostwriter,
    /// Runs a plug-in of the Python competition of 2024.
    Plugin2024,
}

subjects::deserialize_by_parsing!(Builtin);

impl Builtin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Guided => "guided",
            Self::EvoSuite => "evosuite",
            Self::Randoop => "randoop",
            Self::Replay => "replay",
            Self::Llm => "llm",
            Self::Developers => "developers",
            Self::Pynguin => "pynguin",
            Self::Ghostwriter => "ghostwriter",
            Self::Plugin2024 => "plugin2024",
        }
    }

    /// `None` if it serves both.
    pub fn language(self) -> Option<SubjectLanguage> {
        match self {
            Self::Replay | Self::Llm => None,
            Self::Pynguin | Self::Ghostwriter | Self::Plugin2024 => Some(SubjectLanguage::Python),
            _ => Some(SubjectLanguage::Java),
        }
    }

    /// For a tool that takes a jar: a file that the right jar holds, and where users get it.
    pub fn jar(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::EvoSuite => Some((
                "org/evosuite/EvoSuite.class",
                "evosuite-VERSION.jar from https://github.com/EvoSuite/evosuite/releases",
            )),
            Self::Randoop => Some((
                "randoop/main/Main.class",
                "randoop-all-VERSION.jar from https://github.com/randoop/randoop/releases",
            )),
            _ => None,
        }
    }

    /// Refuses a value of a sweep that this tool would fail on. EvoSuite, Randoop and Pynguin judge their own options.
    pub fn check_parameter(self, name: &str, value: &str) -> Result<(), String> {
        let (is_valid, wanted) = match (self, name) {
            (Self::EvoSuite | Self::Randoop | Self::Pynguin, _) => return Ok(()),
            (Self::Replay | Self::Developers | Self::Ghostwriter | Self::Plugin2024, _) => {
                return Err(format!("{} has no parameters; remove `sweep`", self.name()));
            }
            (Self::Random | Self::Guided, "tests") | (Self::Llm, "max_tokens") => {
                (value.parse::<NonZeroU32>().is_ok(), "a whole number from 1")
            }
            (Self::Llm, "repairs") => (value.parse::<u16>().is_ok(), "a whole number from 0"),
            (Self::Llm, "temperature") => {
                (value.parse().is_ok_and(|number: f64| (0.0..=2.0).contains(&number)), "a number from 0 to 2")
            }
            (Self::Llm, _) => {
                return Err(format!("this tool has no parameter {name}; it has {}", LLM_PARAMETERS.join(", ")));
            }
            _ => return Err(format!("this tool has no parameter {name}; its only one is `tests`")),
        };
        if is_valid { Ok(()) } else { Err(format!("{name} cannot be {value:?}; write {wanted}")) }
    }

    /// Writes it as any contestant's folder. Returns the jar there that its tests need, if they need one more.
    pub(super) fn lay_out(
        self,
        host: &Host,
        language: SubjectLanguage,
        own_jar: Option<&Path>,
        root: &Path,
    ) -> Result<Option<CopiedEntry>> {
        let mut jars: Vec<(PathBuf, String)> =
            own_jar.iter().map(|&jar| (jar.to_owned(), format!("{}.jar", self.name()))).collect();
        let script = match self {
            Self::Random | Self::Guided => {
                let built = JavaModule::Generator.build(&host.cache, &jdk::choose(None)?)?.on_host();
                jars.extend(
                    built.iter().map(|jar| (jar.clone(), jar.file_name().unwrap_or_default().display().to_string())),
                );
                &include_str!("../../tools/baseline.sh").replace("SETTING", self.name())
            }
            Self::EvoSuite => {
                if jars.is_empty() {
                    let fetched = maven::pinned(&host.cache, &pinned_jars(&[EVOSUITE, EVOSUITE_RUNTIME]))?;
                    jars.extend(
                        fetched
                            .iter()
                            .map(|jar| host.cache.path(jar))
                            .zip(["evosuite.jar", "runtime.jar"].map(String::from)),
                    );
                }
                include_str!("../../tools/evosuite.sh")
            }
            Self::Randoop => include_str!("../../tools/randoop.sh"),
            Self::Replay if root.join("samples").exists() => include_str!("../../tools/replay-samples.sh"),
            Self::Replay => include_str!("../../tools/replay.sh"),
            Self::Developers => include_str!("../../tools/developers.sh"),
            Self::Pynguin => include_str!("../../tools/pynguin.sh"),
            Self::Ghostwriter | Self::Plugin2024 => self.lay_out_python_script(root)?,
            Self::Llm if language == SubjectLanguage::Python => self.lay_out_python_script(root)?,
            Self::Llm => {
                llm_sources().try_for_each(|(name, text)| files::write(&root.join("src").join(name), text))?;
                let fetched = maven::pinned(&host.cache, &pinned_jars(&[JUNIT, GSON]))?;
                jars.extend(fetched.into_iter().map(|jar| (host.cache.path(&jar), jar.name)));
                include_str!("../../tools/llm.sh")
            }
        };
        write_runtool(root, script)?;
        fs::create_dir(root.join("lib"))?;
        for (jar, name) in &jars {
            fs::copy(jar, root.join("lib").join(name)).with_context(|| files::cannot("copy", jar))?;
        }
        // EvoSuite's own jar holds its runtime too.
        Ok(jars
            .last()
            .filter(|_| self == Self::EvoSuite)
            .map(|(_, name)| (format!("lib/{name}"), format!("evosuite-{name}"))))
    }

    /// Returns the `runtool` that calls it.
    fn lay_out_python_script(self, root: &Path) -> Result<&'static str> {
        files::write(&root.join("generate.py"), python::tool_script(self.name()))?;
        Ok(include_str!("../../tools/python.sh"))
    }
}

impl FromStr for Builtin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = [
            Self::Random,
            Self::Guided,
            Self::EvoSuite,
            Self::Randoop,
            Self::Replay,
            Self::Llm,
            Self::Developers,
            Self::Pynguin,
            Self::Ghostwriter,
            Self::Plugin2024,
        ];
        let found = known.into_iter().find(|builtin| builtin.name().eq_ignore_ascii_case(text));
        found.ok_or_else(|| {
            format!("there is no built-in tool {text:?}; choose from {}", known.map(Self::name).join(", "))
        })
    }
}

/// The jar that EvoSuite's tests need.
pub fn evosuite_runtime(cache: &Cache) -> Result<PathBuf> {
    let jar = &maven::pinned(cache, &pinned_jars(&[EVOSUITE_RUNTIME]))?[0];
    let copy = |folder: &Path| Ok(fs::copy(cache.path(jar), folder.join(&jar.name)).map(drop)?);
    Ok(cache.entry("maven", &jar.sha256, copy)?.join(&jar.name))
}
