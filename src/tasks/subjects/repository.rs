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
    pub day: Date,
    pub title: String,
    /// From the top of the work tree.
    pub changed: Vec<PathBuf>,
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
        let described = self.ask(&["show", "--no-patch", "--no-show-signature", "--format=%cs %s", &hash])?;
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
