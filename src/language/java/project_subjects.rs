//! Makes what the subjects of a Maven or Gradle project have in common, from its build or from that of a commit.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use subjects::JdkChoice;
use tracing::warn;
use wildmatch::WildMatch;

use super::compiler::CompilerJvm;
use super::is_source;
use super::jdk::{self, Jdk};
use super::project::{Project, ProjectModule};
use super::subject::{SubjectYaml, VersionYaml, survey_of};
use crate::cache::InputFile;
use crate::language::names::class_of_file;
use crate::language::{BuildOptions, Builds, ChangedPart, Comparison, FixCheckout, SubjectFolderDraft, Survey};
use crate::sandbox::Host;
use crate::util::files::{self, Links};

/// A module of which a folder of subjects has a copy.
struct CopiedModule {
    /// What its subjects have in common.
    common: SubjectYaml,
    jdk: Jdk,
    classes: InputFile,
}

impl CopiedModule {
    fn of(
        host: &Host,
        draft: &SubjectFolderDraft,
        module: &ProjectModule,
        options: &BuildOptions,
        of_fix: &[PathBuf],
    ) -> Result<Self> {
        let common = module.copy_into(draft, !options.without_tests, of_fix)?;
        let jdk = match jdk::choose(options.jdk.as_ref())? {
            chosen if Some(chosen.release) == common.jdk => chosen,
            _ => jdk::choose(common.jdk.map(JdkChoice::Release).as_ref())?,
        };
        let classes = draft.path(common.fixed.classes.as_ref().context("the module has no classes")?);
        Ok(Self { classes: host.cache.add_folder("classes.jar", &classes, Links::Keep, |_| true)?, common, jdk })
    }
}

pub fn survey(
    compiler: &CompilerJvm,
    draft: &SubjectFolderDraft,
    folder: &Path,
    names: &[String],
    options: &BuildOptions,
) -> Result<Survey> {
    let project = Project::find(folder, &folder.display().to_string(), options)?;
    let built = project.build(&compiler.host.cache, &scopes(&project, folder, names), options)?.modules;
    let copies: Vec<_> =
        built.iter().map(|it| CopiedModule::of(compiler.host, draft, it, options, &[])).collect::<Result<_>>()?;
    let modules = copies.iter().map(|it| Ok((&it.jdk, &it.classes, it.common.template()?)));
    survey_of(compiler, &modules.collect::<Result<Vec<_>>>()?)
}

/// The modules that have the sources of the named classes. If one has no source yet, all must be built.
fn scopes(project: &Project, folder: &Path, names: &[String]) -> Vec<PathBuf> {
    let folder = files::real(folder);
    let sources: Vec<PathBuf> = match names {
        [] => Vec::new(),
        _ => files::walk(&folder, Links::Keep).flatten().map(|(file, _)| file).filter(|file| is_source(file)).collect(),
    };
    let mut scopes = BTreeSet::new();
    for name in names.iter().map(|name| name.trim()) {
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

/// One module at one commit.
struct ModuleAtCommit {
    name: String,
    copy: CopiedModule,
    changed_tests: Vec<PathBuf>,
}

pub fn build_fix(
    compiler: &CompilerJvm,
    draft: &SubjectFolderDraft,
    fix: &FixCheckout,
    options: &BuildOptions,
) -> Result<Vec<ChangedPart>> {
    // Both are built at one place and on one JDK, so that nothing in the output differs but for the fix.
    let (jdk, fixed) = build_changed(compiler.host, draft, fix, false, options)?;
    let of_parent = BuildOptions { without_tests: true, jdk: Some(JdkChoice::Home(jdk.home)), ..options.clone() };
    let (_, buggy) = build_changed(compiler.host, draft, fix, true, &of_parent)?;
    let mut parts = Vec::new();
    for ModuleAtCommit { name, copy, changed_tests } in fixed {
        let Some(before) = buggy.iter().find(|other| other.name == name) else { continue };
        let classes = |it: &CopiedModule| compiler.fingerprints(&it.jdk, &it.classes, &name);
        let builds = Builds { old: classes(&before.copy)?, new: classes(&copy)? };
        let buggy = Some(differences(draft, &before.copy.common.fixed, &copy.common.fixed)?);
        let template = SubjectYaml { buggy, ..copy.common }.template()?;
        parts.push(ChangedPart { comparison: Comparison { builds, template }, changed_tests });
    }
    Ok(parts)
}

/// Builds and copies the modules in which the fix touches a source.
fn build_changed(
    host: &Host,
    draft: &SubjectFolderDraft,
    FixCheckout { check_out, folder, changed }: &FixCheckout,
    is_parent: bool,
    options: &BuildOptions,
) -> Result<(Jdk, Vec<ModuleAtCommit>)> {
    let project = Project::find(folder, &check_out(is_parent)?, options)?;
    let sources = changed.iter().filter(|file| file.starts_with(folder) && is_source(file));
    let scopes = Vec::from_iter(BTreeSet::from_iter(sources.map(|file| project.scope_of(file))));
    let (built, mut modules) = (project.build(&host.cache, &scopes, options)?, Vec::new());
    for module in built.modules {
        let changed_tests = changed.iter().filter(|file| file.exists()).filter_map(|file| module.test_file(file));
        modules.push(ModuleAtCommit {
            changed_tests: changed_tests.map(Path::to_owned).collect(),
            copy: CopiedModule::of(host, draft, &module, options, changed)?,
            name: module.name,
        });
    }
    Ok((built.jdk, modules))
}

/// What of the buggy build is to be laid over the fixed one.
fn differences(draft: &SubjectFolderDraft, buggy: &VersionYaml, fixed: &VersionYaml) -> Result<VersionYaml> {
    let [before, after] = [buggy, fixed].map(|it| it.classes.as_ref().map(|classes| draft.path(classes)));
    let (before, after) = before.zip(after).context("a module has no classes")?;
    let is_added = |name: &&PathBuf| !before.join(name).exists() && name.extension().is_none_or(|end| end != "class");
    for added in files::listing(&[&after])?.keys().filter(is_added) {
        warn!(
            "the buggy version keeps {}, which the commit adds, so no test can show that it was missing",
            added.display()
        );
    }
    Ok(VersionYaml {
        maven: None,
        sources: buggy
            .sources
            .as_ref()
            .map(|it| draft.keep_files("buggy-sources", files::listing(&[draft.path(it)])?))
            .transpose()?,
        classes: Some(draft.keep_files("buggy-classes", files::differing(&before, &after)?)?),
        // A copy's path holds its checksum.
        classpath: buggy.classpath.iter().filter(|entry| !fixed.classpath.contains(entry)).cloned().collect(),
    })
}
