//! Finds which of a tool's files its tests need, by running them without.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tracing::warn;

use crate::assess::{Details, Goal, Test, coverage_goals, run_once};
use crate::language::{ClasspathEntry, ReadySubject, Submission, Workbench};
use crate::results::store::{PlannedTrial, Record};
use crate::round::PreparedRound;
use crate::tool::FrozenTool;
use crate::tool::generation::{Generation, ToolOutputPaths};
use crate::util::files::{self, Links};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tree {
    /// The tool's folder, as it was frozen.
    Tool,
    /// What it has written in one trial, beside its suite.
    Left,
    /// By its index.
    Mount(usize),
}

/// Files, links and empty folders.
pub type FileSet = BTreeSet<(Tree, PathBuf)>;

/// Where each tree of a tool is on this machine.
pub fn trees(bench: &Workbench, tool: &FrozenTool) -> Result<Vec<(Tree, PathBuf)>> {
    let mounts = tool.mounts.iter().enumerate().map(|(index, mount)| (Tree::Mount(index), &mount.files));
    [(Tree::Tool, &tool.files)]
        .into_iter()
        .chain(mounts)
        .map(|(tree, it)| Ok((tree, bench.host.cache.unpacked(it)?)))
        .collect()
}

/// Copies the part of one tree that a set has.
pub fn copy_part(set: &FileSet, (tree, from): (Tree, &Path), to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for (_, name) in set.iter().filter(|(own, _)| *own == tree) {
        let (source, target) = (from.join(name), to.join(name));
        fs::create_dir_all(target.parent().unwrap_or(to))?;
        match source.symlink_metadata()?.file_type() {
            kind if kind.is_dir() => fs::create_dir_all(&target)?,
            kind if kind.is_symlink() => symlink(fs::read_link(&source)?, &target)?,
            _ => files::copy(&source, &target)?,
        }
    }
    Ok(())
}

/// Drops the entries of a class path of which a set has nothing.
pub fn classpath_within(set: &FileSet, tool: &FrozenTool, classpath: &[ClasspathEntry]) -> Vec<ClasspathEntry> {
    let is_there = |entry: &&ClasspathEntry| {
        let is_own = |path: &String| tool.mounts.iter().any(|it| Path::new(path).starts_with(it.at.as_str()));
        matches!(entry, ClasspathEntry::System(path) if !is_own(path))
            || set.iter().any(|file| is_under(entry, tool, file))
    };
    classpath.iter().filter(is_there).cloned().collect()
}

fn is_under(entry: &ClasspathEntry, tool: &FrozenTool, (tree, name): &(Tree, PathBuf)) -> bool {
    match (entry, *tree) {
        (ClasspathEntry::Tool(path), Tree::Tool | Tree::Left) => {
            ["", "."].contains(&path.as_str()) || name.starts_with(path)
        }
        (ClasspathEntry::System(path), Tree::Mount(index)) => {
            Path::new(tool.mounts[index].at.as_str()).join(name).starts_with(path)
        }
        _ => false,
    }
}

/// `likely` is what the tool's other suites have needed.
pub fn needed_files(
    round: PreparedRound,
    bench: &Workbench,
    (trial, record): (&PlannedTrial, &Record),
    likely: &FileSet,
) -> Result<FileSet> {
    let details = round.store.details(trial)?;
    let (scratch, generation) = (round.host.cache.scratch()?, &record.generation);
    let (output, _) = round.own_output(trial, generation, scratch.path())?;
    let trees = [trees(bench, trial.tool)?, vec![(Tree::Left, output.left.clone())]].concat();
    let mut all = FileSet::new();
    for (tree, root) in &trees {
        for item in files::walk(root, Links::Keep) {
            let (name, entry) = item?;
            if !entry.file_type().is_dir() || entry.path().read_dir()?.next().is_none() {
                all.insert((*tree, name));
            }
        }
    }
    let on = |classpath: &[ClasspathEntry]| {
        FileSet::from_iter(
            all.iter().filter(|file| classpath.iter().any(|entry| is_under(entry, trial.tool, file))).cloned(),
        )
    };
    // The round itself names these as the libraries of the tests.
    let declared = on(&Vec::from_iter(trial.tool.parts.classpath().iter().cloned().map(ClasspathEntry::Tool)));
    if generation.checksums.suite_is_empty() {
        return Ok(declared);
    }
    let (suite, subject) = (round.copy_suite(bench, trial, generation)?, round.subject(trial)?);
    let output = ToolOutputPaths { suite: suite.path().to_owned(), ..output };
    let experiment = Experiment { bench, subject, tool: trial.tool, generation, output, trees, stored: &details };
    for compares_coverage in [true, false] {
        let suffices = |set: &FileSet| experiment.suffices(set, compares_coverage);
        if suffices(&declared)? {
            return Ok(declared);
        }
        for candidates in [likely & &all, on(&generation.classpath), all.clone()] {
            let more = &candidates - &declared;
            // A suite that depends on chance would make any file look needed.
            if !more.is_empty() && suffices(&(&declared | &more))? && suffices(&(&declared | &more))? {
                if suffices(&declared)? {
                    return Ok(declared);
                }
                let is_likely = candidates.is_subset(likely);
                let found = if is_likely { more } else { fewest(&declared, &Vec::from_iter(more), &suffices)? };
                return Ok(&declared | &found);
            }
        }
    }
    warn!("{trial}: its suite does not fare here as its record says, so the package may not verify");
    Ok(&declared | &(likely & &all))
}

/// Those of `candidates` that must be added to `base`. It does not suffice alone, and does with all of them.
fn fewest<T: Ord + Clone>(
    base: &BTreeSet<T>,
    candidates: &[T],
    suffices: &impl Fn(&BTreeSet<T>) -> Result<bool>,
) -> Result<BTreeSet<T>> {
    if candidates.len() == 1 {
        return Ok(candidates.iter().cloned().collect());
    }
    let (first, second) = candidates.split_at(candidates.len() / 2);
    let among = |part: &[T], base: BTreeSet<T>| {
        if suffices(&base)? { Ok(BTreeSet::new()) } else { fewest(&base, part, suffices) }
    };
    let of_second = among(second, base.iter().chain(first).cloned().collect())?;
    let of_first = if of_second.is_empty() { fewest(base, first, suffices)? } else { among(first, base | &of_second)? };
    Ok(&of_first | &of_second)
}

struct Experiment<'a> {
    bench: &'a Workbench<'a>,
    subject: &'a dyn ReadySubject,
    tool: &'a FrozenTool,
    generation: &'a Generation,
    output: ToolOutputPaths,
    trees: Vec<(Tree, PathBuf)>,
    stored: &'a Details,
}

impl Experiment<'_> {
    /// Whether the suite fares as it did, if it has only these of the tool's files.
    fn suffices(&self, set: &FileSet, compares_coverage: bool) -> Result<bool> {
        let (cache, stored) = (&self.bench.host.cache, self.stored);
        let (scratch, whole) =
            (cache.scratch()?, self.generation.submission(cache, self.tool, self.subject, &self.output)?);
        let (mut layers, mut mounts) = (Vec::from_iter(self.subject.world().folder(cache)?), whole.mounts.clone());
        for (index, (tree, root)) in self.trees.iter().enumerate() {
            let copy = scratch.path().join(index.to_string());
            copy_part(set, (*tree, root), &copy)?;
            match *tree {
                Tree::Mount(mount) if self.tool.mounts[mount].is_file => {
                    fs::OpenOptions::new().create(true).append(true).open(copy.join("file"))?;
                    mounts[mount].0 = copy.join("file");
                }
                Tree::Mount(mount) => mounts[mount].0 = copy,
                Tree::Tool | Tree::Left => layers.push(copy),
            }
        }
        files::open_up(scratch.path())?;
        let classpath = &classpath_within(set, self.tool, whole.classpath);
        let submission = Submission { layers, mounts, classpath, ..whole };
        let mut driver = self.subject.open_suite(self.bench, &submission)?;
        let run = run_once(&mut *driver, || false)?;

        let was_broken: BTreeSet<&Test> = stored.broken.iter().map(|it| &it.test).collect();
        let mut stable = run.unbroken();
        stable.retain(|test| !was_broken.contains(test));
        let is_alike = stable.len() as u64 == stored.stable
            && run.compiled.uncompilable.len() == stored.uncompilable.len()
            && stored.broken.iter().filter(|it| it.always).all(|it| run.broken.iter().any(|now| now.test == it.test));
        let reached = || -> Result<BTreeSet<Goal>> { Ok(coverage_goals(&driver.coverage(&stable)?.lines)) };
        Ok(is_alike && (!compares_coverage || reached()? == coverage_goals(&stored.lines)))
    }
}

#[test]
fn halving_finds_just_what_is_needed() {
    for needed in [&[0][..], &[999], &[3, 4, 500], &[1, 998]] {
        let tries = std::cell::Cell::new(0);
        let suffices = |set: &BTreeSet<i32>| {
            tries.set(tries.get() + 1);
            Ok(needed.iter().all(|it| set.contains(it)))
        };
        assert_eq!(Vec::from_iter(fewest(&BTreeSet::new(), &Vec::from_iter(0..1000), &suffices).unwrap()), needed);
        assert!(tries.get() <= 20 * needed.len());
    }
}
