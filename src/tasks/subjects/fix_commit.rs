//! Makes subjects of a commit that fixes a fault: it is their fixed version, and its parent the buggy one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use subjects::{JdkChoice, Subject};
use tracing::{info, warn};

use super::check::fault_verdict;
use super::project::CopiedModule;
use super::repository::{Commit, Repository};
use super::sample::SubjectIds;
use super::trial;
use crate::java::CompilerJvm;
use crate::java::answers::is_source;
use crate::java::builds::{Builds, read_classes};
use crate::java::class_names::{class_of_file, simple_name};
use crate::java::jdk::Jdk;
use crate::java::project::{BuildOptions, Project};
use crate::java::subject::{self, PreparedSubject, SubjectFolderDraft, SubjectYaml, VersionYaml};
use crate::sandbox::Host;
use crate::tool::DeveloperTests;
use crate::util::exit::{BadInput, refusal_reason};
use crate::util::files;

/// How much of a commit's hash is in an id.
const SHORT_HASH: usize = 7;

pub struct FixOptions {
    /// A clone, or the folder of a project in one.
    pub repository: PathBuf,
    pub commit: String,
    pub build: BuildOptions,
}

/// One module at one commit.
struct ModuleAtCommit {
    name: String,
    copy: CopiedModule,
    /// The sources and resources of its tests that the fix touches, from the root of their packages.
    changed_tests: Vec<PathBuf>,
}

/// Returns the subject files that it has written into `out`.
pub fn write_subjects(host: &Host, options: &FixOptions, out: &Path) -> Result<Vec<PathBuf>> {
    let repository = Repository::open(&options.repository)?;
    let commit = repository.commit(&options.commit)?;
    let (compiler, draft) = (CompilerJvm::new(host)?, SubjectFolderDraft::new(&host.cache)?);
    let fix = Fix {
        developers: DeveloperTests::new(&compiler),
        draft: &draft,
        repository: &repository,
        commit: &commit,
        without_tests: options.build.without_tests,
    };
    let no_class = |cause: &str| {
        let name = format!("{} ({})", fix.short_hash(), commit.title);
        BadInput(format!("commit {name} changes {cause}; name the commit that has the fix itself"))
    };
    if !commit.changed.iter().any(|file| file.starts_with(&repository.prefix) && is_source(file)) {
        return Err(no_class("no class, since it touches no Java source").into());
    }

    // Both are built at one place and on one JDK, so that nothing in the output differs but for the fix.
    let clone = host.cache.scratch()?;
    let (jdk, fixed) = fix.build(&commit.hash, &clone.path().join("clone"), &options.build)?;
    let of_parent = BuildOptions { without_tests: true, jdk: Some(JdkChoice::Home(jdk.home)), ..options.build.clone() };
    let (_, buggy) = fix.build(&commit.parent, &clone.path().join("clone"), &of_parent)?;

    let (mut subjects, mut ids, mut has_changes) = (Vec::new(), SubjectIds::default(), false);
    for module in &fixed {
        let Some(before) = buggy.iter().find(|other| other.name == module.name) else { continue };
        let classes = |it: &CopiedModule| read_classes(&compiler, &it.jdk, &it.classes, &module.name);
        let builds = Builds { old: classes(&before.copy)?, new: classes(&module.copy)? };
        let buggy = differences(&draft, &before.copy.common.fixed, &module.copy.common.fixed)?;
        for class in builds.worth_testing(false) {
            has_changes = true;
            if !commit.changed.iter().any(|file| file.ends_with(format!("{}.java", simple_name(class)))) {
                warn!(
                    "the commit does not touch {class}, yet its code differs; remove its file if the build generates it"
                );
            }
            let subject = SubjectYaml {
                buggy: Some(buggy.clone()),
                fixed_on: Some(commit.day.clone()),
                ..module.copy.subject(format!("{}-{}", ids.take_for(class), fix.short_hash()), class)
            };
            match fix.add(subject, &module.changed_tests) {
                Ok(subject) => subjects.push(subject),
                Err(error) => warn!("passed over {class}: {}", refusal_reason(&error).ok_or(error)?),
            }
        }
    }
    if !has_changes {
        return Err(no_class("no class that its parent has too, apart from tests, comments and layout").into());
    }
    if subjects.is_empty() {
        return Err(no_class("no class that is fit to be a subject").into());
    }
    draft.publish(&subjects, out)
}

struct Fix<'a> {
    developers: DeveloperTests<'a>,
    draft: &'a SubjectFolderDraft,
    repository: &'a Repository,
    commit: &'a Commit,
    without_tests: bool,
}

impl Fix<'_> {
    fn short_hash(&self) -> &str {
        &self.commit.hash[..SHORT_HASH]
    }

    /// Builds and copies the modules in which the fix touches a source.
    fn build(&self, hash: &str, clone: &Path, options: &BuildOptions) -> Result<(Jdk, Vec<ModuleAtCommit>)> {
        let host = self.developers.compiler.host;
        self.repository.check_out(hash, clone)?;
        let folder = clone.join(&self.repository.prefix);
        let project = Project::find(&folder, &format!("commit {hash:.SHORT_HASH$}"), options)?;
        let changed: Vec<PathBuf> = self.commit.changed.iter().map(|file| clone.join(file)).collect();
        let sources = changed.iter().filter(|file| file.starts_with(&folder) && is_source(file));
        let scopes = Vec::from_iter(BTreeSet::from_iter(sources.map(|file| project.scope_of(file))));
        let mut modules = Vec::new();
        let built = project.build(&host.cache, &scopes, options)?;
        for module in built.modules {
            let changed_tests = changed.iter().filter(|file| file.exists()).filter_map(|file| module.test_file(file));
            modules.push(ModuleAtCommit {
                changed_tests: changed_tests.map(Path::to_owned).collect(),
                copy: CopiedModule::of(host, self.draft, &module, options)?,
                name: module.name,
            });
        }
        Ok((built.jdk, modules))
    }

    /// Tries a subject, and gives it the tests that reveal its fault.
    fn add(&self, mut file: SubjectYaml, changed_tests: &[PathBuf]) -> Result<SubjectYaml> {
        let origin = format!("Fixed by commit {}: {}", self.commit.hash, self.commit.title);
        let subject = self.draft.add(&file, &origin)?;
        let prepared = subject::prepare_for_scoring(self.developers.compiler.host, &subject, None)?;
        file.trigger = self.find_trigger(&subject, &prepared, changed_tests)?;
        self.draft.add(&file, &origin)?;
        Ok(file)
    }

    /// Runs the tests that the commit touches, and says what they show. Keeps the classes that reveal the fault.
    fn find_trigger(
        &self,
        subject: &Subject,
        prepared: &PreparedSubject,
        changed: &[PathBuf],
    ) -> Result<Option<PathBuf>> {
        let id = &subject.id;
        let Some(tests) = subject.tests.as_ref().filter(|_| !changed.is_empty()) else {
            let cause =
                if self.without_tests { "--no-tests is given" } else { "no test of its module comes with the commit" };
            warn!("{id}: {cause}, so nothing shows that its fault can be found");
            return Ok(None);
        };
        let mut sources = self.developers.choose(tests, prepared, &[])?;
        // Any test may read a resource.
        if changed.iter().all(|file| is_source(file)) {
            let changed: Vec<&Path> = changed.iter().map(PathBuf::as_path).collect();
            self.developers.keep_users(tests, prepared, &changed, &mut sources)?;
        }
        if sources.is_empty() {
            warn!("{id}: the commit's tests do not reveal the fault: none that the build runs reaches the class");
            return Ok(None);
        }
        info!("{id}: running the {} test file(s) that the commit affects", sources.len());
        let assessment = trial::of_tests(&self.developers, subject, prepared, &sources)?;
        match fault_verdict(&assessment) {
            Ok(verdict) => info!("{id}: {verdict}"),
            Err(cause) => {
                warn!("{id}: the commit's tests do not reveal the fault: {cause}");
                return Ok(None);
            }
        }
        let revealing = assessment.details.revealing.iter().flatten();
        let classes: BTreeSet<&str> = revealing.filter_map(|it| it.test.class.split('$').next()).collect();
        // A class that is not named after its file could be in any.
        if classes.iter().all(|class| sources.keys().any(|file| class_of_file(file) == *class)) {
            sources.retain(|file, _| classes.contains(class_of_file(file).as_str()));
        }
        self.draft.keep_files("trigger", sources).map(Some)
    }
}

/// What of the buggy build is to be laid over the fixed one.
fn differences(draft: &SubjectFolderDraft, buggy: &VersionYaml, fixed: &VersionYaml) -> Result<VersionYaml> {
    let [before, after] = [buggy, fixed].map(|it| it.classes.as_ref().map(|classes| draft.path(classes)));
    let (before, after) = before.zip(after).context("a module has no classes")?;
    let (of_buggy, of_fixed) = (files::checksums(&before)?, files::checksums(&after)?);
    for added in of_fixed.keys().filter(|name| !of_buggy.contains_key(*name) && !name.ends_with(".class")) {
        warn!("the buggy version keeps {added}, which the commit adds, so no test can show that it was missing");
    }
    let differing = of_buggy.into_iter().filter(|(name, sum)| of_fixed.get(name) != Some(sum));
    Ok(VersionYaml {
        classes: Some(
            draft.keep_files("buggy-classes", differing.map(|(name, _)| (name.clone().into(), before.join(name))))?,
        ),
        // A copy's path holds its checksum.
        classpath: buggy.classpath.iter().filter(|entry| !fixed.classpath.contains(entry)).cloned().collect(),
        ..VersionYaml::default()
    })
}
