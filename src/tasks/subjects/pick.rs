//! Picks subjects from a release, or from classes that are built already.

use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::{JdkChoice, Subject};

use super::sample::{DrawnClass, SampleOptions};
use crate::java::subject::{SubjectYaml, VersionYaml, locate};
use crate::java::{CompilerJvm, jdk};
use crate::language::RuntimeChoice;
use crate::sandbox::Host;
use crate::util::exit::refuse;

pub struct PickOptions {
    /// Maven coordinates, a built Maven project, a folder of classes or a jar.
    pub from: String,
    pub sources: Option<PathBuf>,
    pub classpath: Vec<PathBuf>,
    pub jdk: Option<JdkChoice>,
    pub sample: SampleOptions,
}

/// Writes a subject file into `out` for each class that is picked, and passes its path to `on_written`.
pub fn pick(host: &Host, options: &PickOptions, out: &Path, on_written: impl Fn(&Path) -> Result<()>) -> Result<()> {
    let PickOptions { from, sample, jdk, .. } = options;
    let (fixed, classes) = locate(&host.cache, from, options.sources.as_deref(), &options.classpath)?;
    let compiler = CompilerJvm::new(host)?;
    let all = compiler.survey(&jdk::choose(jdk.as_ref())?, &host.cache.unpacked(&classes)?)?;
    if all.is_empty() {
        refuse!("{from} holds no class file; build it first, or name the root of its packages");
    }
    sample.draw(&all, |DrawnClass { index, id, origin }| {
        let class = all[index].name.clone();
        sample.try_out(
            &compiler,
            &Subject::without_file(&id, &class, fixed.clone(), from)?,
            &RuntimeChoice { jdk: jdk.clone(), python: None },
        )?;
        let file = SubjectYaml { id, class, fixed: VersionYaml::of(&fixed), ..SubjectYaml::default() };
        on_written(&file.write(out, origin)?)
    })
}
