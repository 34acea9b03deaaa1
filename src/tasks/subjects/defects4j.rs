//! Imports bugs of Defects4J into a folder of subjects, several at once.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use tracing::warn;

use super::import_log::{ImportLog, Outcome};
use super::issue_texts::IssueTexts;
use crate::language::{self, Bug, Defects4jInstallation, RuntimeChoice, SubjectFolder, SubjectFolderDraft};
use crate::round::in_lanes;
use crate::sandbox::Host;
use crate::sandbox::cores::Lane;
use crate::util::exit::refusal_reason;
use crate::util::{files, progress};

pub struct BugImport<'a> {
    pub host: &'a Host,
    pub defects4j: &'a Defects4jInstallation,
    pub issues: Option<&'a IssueTexts>,
}

impl BugImport<'_> {
    /// For each bug: its subject files in `out`, or `None` if it has failed. One that is there already is left as it is.
    pub fn run(&self, bugs: &[Bug], lanes: &[Lane], out: &Path) -> Result<Vec<Option<Vec<PathBuf>>>> {
        let issue = |bug: &Bug| self.issues.map_or(Ok(None), |issues| issues.of(&bug.name()));
        let with_issues: Vec<_> = bugs.iter().map(|bug| Ok((bug, issue(bug)?))).collect::<Result<_>>()?;
        let mut without = with_issues.iter().filter(|(_, issue)| issue.is_none() && self.issues.is_some());
        if let Some((first, _)) = without.next() {
            warn!("--issues has no report for {} bug(s), such as {}", 1 + without.count(), first.name());
        }
        let shared = Mutex::new((SubjectFolder::open(out)?, ImportLog::open(out)?));
        let progress = progress::start("importing", bugs.len(), bugs.len() as u64);
        let each = |(): &mut (), (bug, issue): &(&Bug, Option<String>)| {
            let files = self.import(bug, issue.as_deref(), &shared).inspect_err(|it| warn!("{}: {it:#}", bug.name()));
            progress.advance(1, &bug.name());
            files.ok()
        };
        in_lanes(lanes, &with_issues, || Ok(()), each)
    }

    fn import(
        &self,
        bug: &Bug,
        issue: Option<&str>,
        shared: &Mutex<(SubjectFolder, ImportLog)>,
    ) -> Result<Vec<PathBuf>> {
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let key =
            issue.map_or(bug.name(), |text| format!("{} with the issue {:.12}", bug.name(), files::fingerprint(&text)));
        if let (_, import_log) = &*lock()
            && let Some(done) = import_log.outcome(&key)
        {
            return Ok(import_log.files(done));
        }
        let draft = SubjectFolderDraft::new(&self.host.cache)?;
        let issue = issue.map(|text| draft.keep("issue.md", |file| files::write(file, text))).transpose()?;
        let mut subjects = Vec::new();
        for mut file in self.defects4j.subjects(bug, &draft)? {
            file.fault.issue.clone_from(&issue);
            let subject = draft.add(&file, &format!("Bug {} of {} in Defects4J.", bug.number, bug.project))?;
            // One of several classes is often an interface.
            let check = || language::prepare_for_scoring(self.host, &subject, &RuntimeChoice::default());
            match subject.bug.is_some().then(check) {
                Some(Err(error)) => warn!("passed over {}: {}", file.id, refusal_reason(&error).ok_or(error)?),
                _ => subjects.push(file),
            }
        }
        ensure!(!subjects.is_empty(), "none of its classes is fit to be a subject");
        let (folder, import_log) = &mut *lock();
        let files = folder.publish(&draft, &subjects)?;
        import_log.note(key, Outcome::written(&files)).map(|()| files)
    }
}
