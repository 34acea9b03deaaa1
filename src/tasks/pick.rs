//! Picks subjects from a project: a seeded sample of the classes that are worth testing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::{JdkChoice, Subject};
use tracing::{info, warn};

use crate::java::subject::{self, SubjectYaml, VersionYaml, check_paths, locate};
use crate::java::{CompilerJvm, jdk};
use crate::sandbox::Host;
use crate::util::exit::{refusal_reason, refuse};

pub struct PickOptions {
    /// Maven coordinates, a built Maven project, a folder of classes or a jar.
    pub from: String,
    pub sources: Option<PathBuf>,
    pub classpath: Vec<PathBuf>,
    pub jdk: Option<JdkChoice>,
    pub count: usize,
    pub seed: u64,
    /// The cyclomatic complexity that some method of a class must reach.
    pub min_complexity: u32,
}

/// Writes a subject file into `out` for each class that is picked, and passes its path to `on_written`.
pub fn pick(host: &Host, options: &PickOptions, out: &Path, on_written: impl Fn(&Path) -> Result<()>) -> Result<()> {
    let PickOptions { from, count, seed, min_complexity, .. } = options;
    let (fixed, classes) = locate(&host.cache, from, options.sources.as_deref(), &options.classpath)?;
    let all = CompilerJvm::new(host)?.survey(&jdk::choose(options.jdk.as_ref())?, &host.cache.unpacked(&classes)?)?;
    if all.is_empty() {
        refuse!("{from} holds no class file; build it first, or name the root of its packages");
    }
    let mut candidates: Vec<_> =
        all.iter().filter(|it| it.public && it.concrete && !it.nested && it.complexity >= *min_complexity).collect();
    let method = format!(
        "{} of {} classes are public, concrete and have a method of complexity {min_complexity} or more",
        candidates.len(),
        all.len()
    );
    info!("{method}");
    fastrand::Rng::with_seed(*seed).shuffle(&mut candidates);

    let mut taken = HashSet::new();
    for class in candidates.iter().map(|candidate| &candidate.name) {
        if taken.len() == *count {
            break;
        }
        let id = subject_id(class, &taken);
        let try_out = || {
            let subject = Subject::without_file(&id, class, fixed.clone(), from)?;
            check_paths(&subject)?;
            subject::prepare_for_scoring(host, &subject, options.jdk.as_ref())
        };
        if let Err(error) = try_out() {
            let reason = refusal_reason(&error).ok_or(error)?;
            warn!("passed over {class}: {reason}");
            continue;
        }
        taken.insert(id.to_lowercase());
        let file =
            SubjectYaml { id, class: class.clone(), fixed: VersionYaml::of(&fixed), buggy: None, timezone: None };
        on_written(&file.write(out, &format!("Picked with the seed {seed}: {method}."))?)?;
    }
    match taken.len() {
        0 => refuse!("no class is fit; lower --min-complexity, or complete --classpath"),
        found if found < *count => warn!("only {found} of the {count} wanted are fit"),
        _ => {}
    }
    Ok(())
}

/// The simple name, or the full one if that is taken. `taken` is in lower case.
fn subject_id(class: &str, taken: &HashSet<String>) -> String {
    let simple = class.rsplit('.').next().unwrap_or_default();
    let id = if taken.contains(&simple.to_lowercase()) { class } else { simple };
    id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_")
}
