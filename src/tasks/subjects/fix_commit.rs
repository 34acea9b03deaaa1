//! Makes subjects of a commit that fixes a fault: it is their fixed version, and its parent the buggy one.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::Subject;
use tracing::{info, warn};

use super::check::fault_verdict;
use super::own_tests::TriedTests;
use super::repository::{Commit, Repository};
use super::sample::SubjectIds;
use super::trial;
use crate::language::names::simple_name;
use crate::language::{
    self, BuildOptions, ChangedPart, FixCheckout, ReadySubject, RuntimeChoice, SubjectFile, SubjectFolderDraft,
    TestChoice, Workbench,
};
use crate::sandbox::Host;
use crate::util::exit::{BadInput, refusal_reason};

/// How much of a commit's hash is in an id.
const SHORT_HASH: usize = 7;

pub struct FixOptions {
    /// A clone, or the folder of a project in one.
    pub repository: PathBuf,
    pub commit: String,
    pub build: BuildOptions,
}

/// Returns the subject files that it has written into `out`.
pub fn write_subjects(host: &Host, options: &FixOptions, out: &Path) -> Result<Vec<PathBuf>> {
    let repository = Repository::open(&options.repository)?;
    let (commit, draft) = (repository.commit(&options.commit)?, SubjectFolderDraft::new(&host.cache)?);
    let fix = Fix {
        tried: Some(RefCell::default()),
        bench: &Workbench::new(host)?,
        draft: &draft,
        commit: &commit,
        build: &options.build,
    };
    draft.publish(&subjects_of(&fix, &repository)?, out)
}

/// Builds the commit and its parent. The subjects are added to the draft.
pub(super) fn subjects_of(fix: &Fix, repository: &Repository) -> Result<Vec<SubjectFile>> {
    let (Fix { bench, draft, commit, build, .. }, scratch) = (fix, fix.bench.host.cache.scratch()?);
    let clone = scratch.path().join("clone");
    repository.check_out(&commit.hash, &clone)?;
    let language = language::of_project(&clone.join(&repository.prefix), build);
    let unit = language.unit;
    let no_class = |cause: &str| {
        let name = format!("{} ({})", fix.short_hash(), commit.title);
        BadInput(format!("commit {name} changes {cause}; name the commit that has the fix itself"))
    };
    if !commit.changed.iter().any(|file| file.starts_with(&repository.prefix) && language.is_source(file)) {
        return Err(no_class(&format!("no {unit}, since it touches no {} source", language.name)).into());
    }

    let check_out = |is_parent| {
        let hash = if is_parent { &commit.parent } else { &commit.hash };
        repository.check_out(hash, &clone).map(|()| format!("commit {hash:.SHORT_HASH$}"))
    };
    let changed = commit.changed.iter().map(|file| clone.join(file)).collect();
    let checkout = FixCheckout { check_out: &check_out, folder: clone.join(&repository.prefix), changed };
    let (mut subjects, mut ids, mut has_changes) = (Vec::new(), SubjectIds::default(), false);
    for ChangedPart { comparison, changed_tests } in language.build_fix(bench, draft, &checkout, build)? {
        for class in comparison.builds.worth_testing(false) {
            has_changes = true;
            if !commit.changed.iter().any(|file| {
                language.is_source(file)
                    && file.with_extension("").iter().rev().take(2).any(|part| part == simple_name(class))
            }) {
                warn!(
                    "the commit does not touch {class}, yet its code differs; remove its file if the build generates it"
                );
            }
            let mut subject =
                comparison.template.for_unit(format!("{}-{}", ids.take_for(class), fix.short_hash()), class);
            subject.fault.fixed_on = Some(commit.day.clone());
            match fix.add(subject, &changed_tests) {
                Ok(subject) => subjects.push(subject),
                Err(error) => warn!("passed over {class}: {}", refusal_reason(&error).ok_or(error)?),
            }
        }
    }
    if !has_changes {
        return Err(
            no_class(&format!("no {unit} that its parent has too, apart from tests, comments and layout")).into()
        );
    }
    if subjects.is_empty() {
        return Err(no_class(&format!("no {unit} that is fit to be a subject")).into());
    }
    if subjects.len() > 1 {
        for subject in &mut subjects {
            subject.fault.bug = Some(fix.short_hash().to_owned());
            draft.add(subject, &fix.origin())?;
        }
    }
    Ok(subjects)
}

pub(super) struct Fix<'a> {
    pub bench: &'a Workbench<'a>,
    pub draft: &'a SubjectFolderDraft,
    pub commit: &'a Commit,
    pub build: &'a BuildOptions,
    /// `None` if the project's tests are not to be run as a whole.
    pub tried: Option<RefCell<TriedTests>>,
}

impl Fix<'_> {
    fn short_hash(&self) -> &str {
        &self.commit.hash[..SHORT_HASH]
    }

    fn origin(&self) -> String {
        format!("Fixed by commit {}: {}", self.commit.hash, self.commit.title)
    }

    /// Tries a subject, and gives it the tests that reveal its fault.
    fn add(&self, mut file: SubjectFile, changed_tests: &[PathBuf]) -> Result<SubjectFile> {
        let subject = self.draft.add(&file, &self.origin())?;
        let prepared = language::prepare_for_scoring(self.bench.host, &subject, &RuntimeChoice::default())?;
        self.tried.iter().try_for_each(|it| it.borrow_mut().report_on(self.bench, &subject, prepared.as_ref()))?;
        file.fault.trigger = self.find_trigger(&subject, prepared.as_ref(), changed_tests)?;
        self.draft.add(&file, &self.origin())?;
        Ok(file)
    }

    /// Runs the tests that the commit touches, and says what they show. Keeps the classes that reveal the fault.
    fn find_trigger(
        &self,
        subject: &Subject,
        prepared: &dyn ReadySubject,
        changed: &[PathBuf],
    ) -> Result<Option<PathBuf>> {
        let id = &subject.id;
        if changed.is_empty() || !subject.project.has_own_tests() {
            let cause = if self.build.without_tests {
                "--no-tests is given"
            } else {
                "no test of its module comes with the commit"
            };
            warn!("{id}: {cause}, so nothing shows that its fault can be found");
            return Ok(None);
        }
        let mut sources = prepared.choose_tests(self.bench, subject, TestChoice::AffectedBy(changed))?;
        if sources.is_empty() {
            warn!("{id}: the commit's tests do not reveal the fault: none that the build runs reaches it");
            return Ok(None);
        }
        info!("{id}: running the {} test file(s) that the commit affects", sources.len());
        let assessment = trial::of_tests(self.bench, subject, prepared, &sources)?;
        match fault_verdict(&assessment) {
            Ok(verdict) => info!("{id}: {verdict}"),
            Err(cause) => {
                warn!("{id}: the commit's tests do not reveal the fault: {cause}");
                return Ok(None);
            }
        }
        let revealing = || assessment.details.revealing.iter().flatten().map(|it| &it.test);
        // A class that is not named after its file could be in any.
        if revealing().all(|test| sources.keys().any(|file| prepared.is_in_file(test, file))) {
            sources.retain(|file, _| revealing().any(|test| prepared.is_in_file(test, file)));
        }
        self.draft.keep_files("trigger", sources).map(Some)
    }
}
