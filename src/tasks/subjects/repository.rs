//! Reads a git repository, and checks out its commits elsewhere.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use subjects::Date;

use crate::sandbox;
use crate::util::exit::{BadInput, Problem, refuse};
use crate::util::files;

/// With these set, as they are in a hook, git would work on the user's checkout wherever it is called.
const REDIRECTIONS: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// The user's. It is only ever read.
pub(super) struct Repository {
    program: PathBuf,
    folder: PathBuf,
    /// Where that folder lies in the work tree.
    pub prefix: PathBuf,
}

pub(super) struct Commit {
    pub hash: String,
    /// The first one.
    pub parent: String,
    /// That of its author, which a rebase does not change.
    pub day: Date,
    pub title: String,
    /// From the top of the work tree.
    pub changed: Vec<PathBuf>,
}

/// A commit with one parent, as the log shows it.
pub(super) struct LoggedCommit {
    pub hash: String,
    pub day: Date,
    pub title: String,
    pub changes: Vec<FileChange>,
}

pub(super) struct FileChange {
    /// From the folder that was opened.
    pub file: PathBuf,
    /// Added and removed together.
    pub lines: u64,
    /// Whether both versions have the file.
    pub is_modified: bool,
}

impl Repository {
    pub fn open(folder: &Path) -> Result<Self> {
        let program =
            which::which("git").ok().context(Problem::new("git is not installed", "install it (apt install git)"))?;
        let mut repository = Self { program, folder: files::real(folder), prefix: PathBuf::new() };
        let prefix = repository.ask(&["rev-parse", "--show-prefix"]).map_err(|said| {
            BadInput(format!(
                "{} is not a git repository; name the folder of a clone. git says: {said}",
                folder.display()
            ))
        })?;
        repository.prefix = prefix.trim_end_matches('\n').into();
        Ok(repository)
    }

    /// `name` is anything that git takes for a commit.
    pub fn commit(&self, name: &str) -> Result<Commit> {
        let resolve = |name: String| {
            self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &name]).map(|it| it.trim().to_owned())
        };
        // In two steps, since a name such as `:/text` would take the suffix for a part of its text.
        let Ok(hash) = resolve(name.to_owned()).and_then(|object| resolve(format!("{object}^{{commit}}"))) else {
            refuse!("{} has no commit {name}; check it with git log, or fetch it", self.folder.display());
        };
        let Ok(parent) = resolve(format!("{hash}^")) else {
            refuse!("{name} has no parent to be the buggy version; if the clone is shallow, run git fetch --unshallow");
        };
        let described = self.ask(&["show", "--no-patch", "--no-show-signature", "--format=%as %s", &hash])?;
        let (day, title) = described.split_once(' ').context("git gives no date")?;
        let changed = self.ask(&["diff-tree", "-r", "--name-only", "-z", &parent, &hash])?;
        Ok(Commit {
            day: day.parse().map_err(anyhow::Error::msg)?,
            title: title.trim().to_owned(),
            changed: changed.split_terminator('\0').map(PathBuf::from).collect(),
            hash,
            parent,
        })
    }

    /// The commits that lead to HEAD and touch the opened folder, the newest first. `since` is by the author's day.
    pub fn log(&self, since: Option<&Date>) -> Result<Vec<LoggedCommit>> {
        let mut arguments =
            vec!["log", "--no-merges", "--min-parents=1", "--full-history", "--no-renames", "--relative"];
        arguments.extend(["--no-show-signature", "--raw", "--numstat", "-z", "--format=%x01%H %as %s"]);
        // git goes by the committer's time, which is no earlier than the author's in any zone.
        let limit = since.map(|day| format!("--since={day} 00:00 +1400"));
        arguments.extend(limit.as_deref().into_iter().chain(["HEAD", "--", "."]));
        let log = self.ask(&arguments).map_err(|said| BadInput(format!("git cannot read the history: {said}")))?;
        let commits = log.split('\u{1}').filter_map(LoggedCommit::parse);
        Ok(commits.filter(|commit| since.is_none_or(|day| commit.day >= *day)).collect())
    }

    /// Makes `target` a clone at this commit, with nothing else in it. A build may ask git for its version, so an export
    /// would not do.
    pub fn check_out(&self, hash: &str, target: &Path) -> Result<()> {
        files::remove(target)?;
        let common = self.folder.join(self.ask(&["rev-parse", "--git-common-dir"])?.trim_end_matches('\n'));
        let target = &*target.to_string_lossy();
        self.ask(&["clone", "--quiet", "--shared", "--no-checkout", &common.to_string_lossy(), target])
            .and_then(|_| self.ask(&["-C", target, "checkout", "--quiet", "--detach", hash]))
            .map_err(|said| {
                BadInput(format!(
                    "{hash} cannot be checked out; use a clone that is neither shallow nor partial. git says: {said}"
                ))
            })?;
        Ok(())
    }

    fn ask(&self, arguments: &[&str]) -> Result<String> {
        let folder = self.folder.to_string_lossy();
        sandbox::ask_helper(
            &self.program,
            &[&["-C", &*folder], arguments].concat(),
            &REDIRECTIONS.map(|name| (name, None)),
        )
    }
}

impl LoggedCommit {
    /// After the heading come each file's modes and status with its name, and then each one's counts with its name.
    fn parse(entry: &str) -> Option<Self> {
        let mut fields = entry.split('\0');
        let mut heading = fields.next()?.splitn(3, ' ');
        let (hash, day) = (heading.next()?.to_owned(), heading.next()?.parse().ok()?);
        let mut changes = Vec::<FileChange>::new();
        let mut counted = 0;
        while let Some(field) = fields.next().map(str::trim_start) {
            if field.starts_with(':') {
                changes.push(FileChange { file: fields.next()?.into(), lines: 0, is_modified: field.ends_with('M') });
            } else if let Some(change) = changes.get_mut(counted) {
                change.lines = field.split('\t').take(2).flat_map(str::parse::<u64>).sum();
                counted += 1;
            }
        }
        Some(Self { hash, day, title: heading.next().unwrap_or_default().trim().to_owned(), changes })
    }
}
