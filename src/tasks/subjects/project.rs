//! Makes subjects of a Maven or Gradle project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use subjects::JdkChoice;
use tracing::{info, warn};
use wildmatch::WildMatch;

use super::sample::{DrawnClass, SampleOptions, SubjectIds};
use crate::cache::InputFile;
use crate::java::answers::is_source;
use crate::java::class_names::{class_of_file, fits, simple_name};
use crate::java::jdk::{self, Jdk};
use crate::java::project::{BuildOptions, Project, ProjectModule};
use crate::java::subject::{SubjectFolderDraft, SubjectYaml};
use crate::java::{ClassSurvey, CompilerJvm};
use crate::language::RuntimeChoice;
use crate::model::looks_like_key;
use crate::sandbox::Host;
use crate::util::exit::{refusal_reason, refuse};
use crate::util::files::{self, Links};

pub struct ProjectOptions {
    pub folder: PathBuf,
    pub build: BuildOptions,
    /// Full or simple names, or patterns. With none, a sample is drawn.
    pub classes: Vec<String>,
    pub sample: SampleOptions,
}

/// A module of which a folder of subjects has a copy.
pub(super) struct CopiedModule {
    /// What its subjects have in common.
    pub common: SubjectYaml,
    pub jdk: Jdk,
    pub classes: InputFile,
}

impl CopiedModule {
    pub fn of(host: &Host, draft: &SubjectFolderDraft, module: &ProjectModule, options: &BuildOptions) -> Result<Self> {
        let mut common = module.copy_into(draft, !options.without_tests)?;
        let holds_key =
            |argument: &mut String| argument.split_once('=').is_some_and(|(name, value)| looks_like_key(name, value));
        for argument in common.jvm_args.extract_if(.., holds_key) {
            let name = argument.split('=').next().unwrap_or_default();
            warn!(
                "{} gives its tests {name}, which looks like a key; it is left out, since results store it",
                module.name
            );
        }
        let jdk = match jdk::choose(options.jdk.as_ref())? {
            chosen if Some(chosen.release) == common.jdk => chosen,
            _ => jdk::choose(common.jdk.map(JdkChoice::Release).as_ref())?,
        };
        let classes = draft.path(common.fixed.classes.as_ref().context("the module has no classes")?);
        Ok(Self { classes: host.cache.add_folder("classes.jar", &classes, Links::Keep, |_| true)?, common, jdk })
    }

    pub fn subject(&self, id: String, class: &str) -> SubjectYaml {
        SubjectYaml { id, class: class.to_owned(), ..self.common.clone() }
    }
}

/// Returns the subject files that it has written into `out`.
pub fn write_subjects(host: &Host, options: &ProjectOptions, out: &Path) -> Result<Vec<PathBuf>> {
    let label = options.folder.display().to_string();
    let project = Project::find(&options.folder, &label, &options.build)?;
    let built = project.build(&host.cache, &scopes(&project, options), &options.build)?.modules;

    let (compiler, draft) = (CompilerJvm::new(host)?, SubjectFolderDraft::new(&host.cache)?);
    let modules: Vec<_> =
        built.iter().map(|it| CopiedModule::of(host, &draft, it, &options.build)).collect::<Result<_>>()?;
    let (mut all, mut owners) = (Vec::new(), Vec::new());
    for module in &modules {
        all.extend(compiler.survey(&module.jdk, &host.cache.unpacked(&module.classes)?)?);
        owners.resize(all.len(), module);
    }

    let mut subjects = Vec::new();
    let mut take = |DrawnClass { index, id, origin }: DrawnClass| {
        let subject = owners[index].subject(id, &all[index].name);
        options.sample.try_out(&compiler, &draft.add(&subject, origin)?, &RuntimeChoice::default())?;
        subjects.push(subject);
        Ok(())
    };
    if options.classes.is_empty() {
        options.sample.draw(&all, take)?;
    } else {
        let mut ids = SubjectIds::default();
        for (index, is_exact) in named(&all, &options.classes)? {
            let class = &all[index].name;
            let Err(error) = take(DrawnClass { index, id: ids.take_for(class), origin: "Chosen by its name." }) else {
                continue;
            };
            match refusal_reason(&error).ok_or(error)? {
                reason if is_exact => refuse!("--class {class}: {reason}"),
                reason => warn!("passed over {class}: {reason}"),
            }
        }
    }
    if subjects.is_empty() {
        refuse!("--class: none of those classes is fit; choose others");
    }
    if let Some(untested) = subjects.iter().find(|it| it.tests.is_none() && !options.build.without_tests) {
        info!("the module of {} has no tests, so a round with `builtin: developers` will refuse it", untested.id);
    }
    draft.publish(&subjects, out)
}

/// The modules that have the sources of the named classes. If one has no source yet, all must be built.
fn scopes(project: &Project, options: &ProjectOptions) -> Vec<PathBuf> {
    let folder = files::real(&options.folder);
    let sources: Vec<PathBuf> = match options.classes[..] {
        [] => Vec::new(),
        _ => files::walk(&folder, Links::Keep).flatten().map(|(file, _)| file).filter(|file| is_source(file)).collect(),
    };
    let mut scopes = BTreeSet::new();
    for name in options.classes.iter().map(|name| name.trim()) {
        let ending = WildMatch::new(&format!("*.{name}"));
        let has_name = |file: &&PathBuf| ending.matches(&class_of_file(&folder.join(file)));
        let found: Vec<PathBuf> =
            sources.iter().filter(has_name).map(|file| project.scope_of(&folder.join(file))).collect();
        if found.is_empty() {
            return vec![folder];
        }
        scopes.extend(found);
    }
    if scopes.is_empty() { vec![folder] } else { scopes.into_iter().collect() }
}

/// The index of each class that is named, and whether it is named without a wildcard.
fn named(all: &[ClassSurvey], names: &[String]) -> Result<BTreeMap<usize, bool>> {
    let mut chosen = BTreeMap::new();
    for name in names {
        let is_exact = !name.contains(['*', '?']);
        let is_named = |class: &ClassSurvey| (is_exact || !class.nested) && fits(name, &class.name);
        let found: Vec<usize> = (0..all.len()).filter(|&index| is_named(&all[index])).collect();
        match found[..] {
            [] => {
                let wanted = simple_name(name.trim().trim_end_matches(".java"));
                let similar = all
                    .iter()
                    .find(|it| it.name.rsplit(['.', '$']).next().is_some_and(|it| it.eq_ignore_ascii_case(wanted)));
                let remedy =
                    similar.map_or("check its name and package".to_owned(), |it| format!("did you mean {}?", it.name));
                refuse!("--class: the project has no class {name}; {remedy}");
            }
            [first, second, ..] if is_exact => refuse!(
                "--class: {name} is both {} and {}; give its full name, or the folder of its module",
                all[first].name,
                all[second].name
            ),
            _ => found.into_iter().for_each(|index| *chosen.entry(index).or_default() |= is_exact),
        }
    }
    Ok(chosen)
}
