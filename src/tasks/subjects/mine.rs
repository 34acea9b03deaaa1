//! Searches a repository's history for commits whose own tests reveal what they fix.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::Date;
use tracing::{info, warn};

use super::fix_commit::{Fix, subjects_of};
use super::import_log::{ImportLog, Outcome};
use super::likely_fixes::objection;
use super::repository::{LoggedCommit, Repository};
use crate::language::{self, BuildOptions, SubjectFolder, SubjectFolderDraft, Workbench};
use crate::sandbox::Host;
use crate::util::exit::refusal_reason;
use crate::util::{files, progress};

pub struct MiningOptions {
    /// A clone, or the folder of a project in one.
    pub repository: PathBuf,
    pub since: Option<Date>,
    /// Of code, added and removed together.
    pub max_lines: u64,
    /// The search ends with so many faults.
    pub count: Option<usize>,
    pub build: BuildOptions,
}

#[derive(Default)]
pub struct MiningResult {
    /// The subject files of each fault.
    pub faults: Vec<Vec<PathBuf>>,
    /// How many commits were left out, by words that follow that number.
    pub left_out: BTreeMap<String, usize>,
}

/// The newest commits come first. What `out` knows of one already is not found out again.
pub fn mine(host: &Host, options: &MiningOptions, out: &Path) -> Result<MiningResult> {
    let (repository, mut result) = (Repository::open(&options.repository)?, MiningResult::default());
    let mut commits = repository.log(options.since.as_ref())?;
    let Some(newest) = commits.first() else { return Ok(result) };
    let scratch = host.cache.scratch()?;
    repository.check_out(&newest.hash, &scratch.path().join("clone"))?;
    let language = language::of_project(&scratch.path().join("clone").join(&repository.prefix), &options.build);
    commits.retain(|commit| match objection(commit, language, options.max_lines) {
        Some(reason) => {
            *result.left_out.entry(reason).or_default() += 1;
            false
        }
        None => true,
    });

    let (mut folder, mut import_log, bench) = (SubjectFolder::open(out)?, ImportLog::open(out)?, Workbench::new(host)?);
    let progress = progress::start("building", commits.len(), commits.len() as u64);
    let settings = files::fingerprint(&(&repository.prefix, format!("{:?}", options.build), host.limits()));
    for (done, commit) in commits.iter().enumerate() {
        if options.count == Some(result.faults.len()) {
            result.left_out.insert("were not tried, since --count was reached".into(), commits.len() - done);
            break;
        }
        // With other settings, one that has failed may succeed.
        let keys = [commit.hash.clone(), format!("{} with the settings {settings:.12}", commit.hash)];
        let outcome = match keys.iter().find_map(|key| import_log.outcome(key)) {
            Some(known) => known.clone(),
            None => {
                let outcome = try_commit(&bench, &repository, commit, &options.build, &mut folder)?;
                let key = &keys[usize::from(matches!(outcome, Outcome::LeftOut { .. }))];
                import_log.note(key.clone(), outcome.clone()).map(|()| outcome)?
            }
        };
        match outcome {
            Outcome::LeftOut { kind, .. } => *result.left_out.entry(kind).or_default() += 1,
            written => result.faults.push(import_log.files(&written)),
        }
        progress.advance(1, &format!("{:.7}, with {} fault(s) so far", commit.hash, result.faults.len()));
    }
    Ok(result)
}

/// A fault of the machine's ends the search.
fn try_commit(
    bench: &Workbench,
    repository: &Repository,
    logged: &LoggedCommit,
    build: &BuildOptions,
    folder: &mut SubjectFolder,
) -> Result<Outcome> {
    info!("trying {:.7} of {}: {}", logged.hash, logged.day, logged.title);
    let (commit, draft) = (repository.commit(&logged.hash)?, SubjectFolderDraft::new(&bench.host.cache)?);
    let mut subjects = match subjects_of(&Fix { bench, draft: &draft, commit: &commit, build, tried: None }, repository)
    {
        Ok(subjects) => subjects,
        Err(error) => {
            let reason = refusal_reason(&error).ok_or(error)?;
            // The second line has a build's own error.
            warn!("passed over {:.7}: {}", commit.hash, Vec::from_iter(reason.lines().take(2)).join("\n"));
            return Ok(Outcome::LeftOut {
                kind: "do not build, or change nothing that can be a subject".into(),
                reason,
            });
        }
    };
    subjects.retain(|subject| subject.fault.trigger.is_some());
    if subjects.is_empty() {
        let kind = "have no test that passes with them and fails before them, other than for a missing name".into();
        return Ok(Outcome::LeftOut { kind, reason: commit.title });
    }
    Ok(Outcome::written(&folder.publish(&draft, &subjects)?))
}
