//! Gives a frozen subject its task, or refuses a subject that does not suit it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use scoring::{Rules, Task};
use subjects::Subject;
use subjects::yaml::Document;
use tracing::info;

use super::interface::{ReadySubject, TestSources};
use super::names::simple_name;
use super::task::{ExistingTests, SubjectTask};
use super::test_choice::TestChoice;
use super::{StoredSubject, Workbench};
use crate::cache::Cache;
use crate::util::exit::locate_refusal;
use crate::util::files;

/// A task, as a round or a command asks for it.
#[derive(Clone, Copy, Default)]
pub struct TaskChoice {
    pub task: Task,
    pub withholds_issues: bool,
    /// Under `reveal`, mutants are run only then.
    pub weighs_mutants: bool,
}

impl TaskChoice {
    pub fn new(task: Task, rules: &Rules) -> Self {
        Self { task, withholds_issues: false, weighs_mutants: rules.mutants > 0.0 }
    }

    /// Refuses, without doing any work, a subject that lacks what the task needs.
    pub fn check(self, subject: &Subject) -> Result<()> {
        let (key, problem) = match self.task {
            Task::Reveal if !subject.project.has_buggy_version() => (
                "buggy",
                "it has no `buggy` version, which the task reveal shows; add one, or make subjects with `joust subjects \
                 git`, `mine` or `defects4j`",
            ),
            Task::Extend if !subject.project.has_own_tests() => (
                "tests",
                "it has no `tests`, which the task extend adds to; make it with `joust subjects project`, or leave it out",
            ),
            _ => return Ok(()),
        };
        Err(subject.error(key, problem).into())
    }

    /// `frozen` was made from `subject`.
    pub fn pose(self, bench: &Workbench, subject: &Subject, mut frozen: StoredSubject) -> Result<StoredSubject> {
        self.check(subject)?;
        let at = |key: &'static str| move |error| locate_refusal(error, |problem| subject.error(key, problem));
        frozen.world_mut().task = match self.task {
            Task::Regression => SubjectTask::Regression,
            Task::Reveal => {
                let issue =
                    subject.issue.as_deref().filter(|_| !self.withholds_issues).map(Document::read).transpose()?;
                SubjectTask::Reveal {
                    before_fix: frozen.before_fix(bench.host, subject).map_err(at("buggy"))?.into(),
                    issue: issue
                        .map(|it| it.text().replace("\r\n", "\n").trim().to_owned())
                        .filter(|it| !it.is_empty()),
                    has_mutants: self.weighs_mutants,
                }
            }
            Task::Extend => {
                let ready = frozen.ready(bench.host).map_err(at(frozen.language().unit))?;
                SubjectTask::Extend(existing_tests(bench, subject, &*ready)?)
            }
        };
        Ok(frozen)
    }
}

fn existing_tests(bench: &Workbench, subject: &Subject, ready: &dyn ReadySubject) -> Result<ExistingTests> {
    let reaching = ready.choose_tests(bench, subject, TestChoice::Reaching)?;
    let all = ready.project_tests(bench, subject)?;
    info!("{} of the project's {} test files reach {}", reaching.len(), all.len(), subject.id);
    Ok(ExistingTests {
        sources: ready.project_test_sources(bench, subject)?,
        layers: ready.project_test_files(bench, subject, &reaching)?,
        closest: closest(ready.class(), if reaching.is_empty() { &all } else { &reaching }),
    })
}

/// By its name.
fn closest(class: &str, tests: &TestSources) -> Option<PathBuf> {
    let own = simple_name(class).split('$').next().unwrap_or_default().trim_matches('_').to_lowercase();
    let distance = |file: &&PathBuf| {
        let name = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        (!name.contains("test"), !name.contains(&own), name.len())
    };
    tests.keys().min_by_key(distance).cloned()
}

impl dyn ReadySubject + '_ {
    /// Under `extend`, takes out of a suite each test file that the project has already. They could add only by chance.
    pub fn remove_existing_tests(&self, cache: &Cache, suite: &Path) -> Result<BTreeSet<PathBuf>> {
        let Some(existing) = self.world().task.existing_tests() else { return Ok(BTreeSet::new()) };
        let known: HashSet<String> = files::checksums(&cache.unpacked(&existing.sources)?)?.into_values().collect();
        let copies = files::checksums(suite)?.into_iter().filter(|(_, checksum)| known.contains(checksum));
        let copies = BTreeSet::from_iter(
            copies.map(|(name, _)| PathBuf::from(name)).filter(|it| self.language().holds_tests(&suite.join(it))),
        );
        copies.iter().try_for_each(|name| files::remove(&suite.join(name)))?;
        Ok(copies)
    }
}

#[test]
fn the_closest_test_file_has_the_subjects_name() {
    let choose = |class, names: &[&str]| closest(class, &names.iter().map(|it| (it.into(), it.into())).collect());
    let java = ["p/ATest.java", "p/Till.java", "p/TillRoundingTest.java", "p/TillTest.java"];
    assert_eq!(choose("p.Till$Drawer", &java).unwrap(), Path::new("p/TillTest.java"));
    assert_eq!(
        choose("shop._fare", &["tests/test_a.py", "tests/unit/test_fare.py"]).unwrap(),
        Path::new("tests/unit/test_fare.py")
    );
}
