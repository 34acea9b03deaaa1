//! The JVM that compiles suites. It also reads class files and counts coverage. It runs no contestant's code.
//!
//! Each lane keeps one from assessment to assessment, so that its compiler stays warm.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::jdk::Jdk;
use super::jvm::{JvmKind, JvmSpec};
use super::modules::JavaModule;
use super::tokens::{TokenKind, tokens};
use super::wire::compiler::{
    ClassSurvey, CompilerReply, CompilerRequest, FingerprintClasses, OutlineSources, SurveyClasses,
};
use crate::cache::InputFile;
use crate::language::SourceOutline;
use crate::language::builds::ClassFingerprints;
use crate::sandbox::channel::{Channel, Received};
use crate::sandbox::{Host, Isolation};
use crate::util::exit::refuse;
use crate::util::files;

/// For work that no contestant can prolong.
const TIME_LIMIT: Duration = Duration::from_secs(1800);

/// The JVM itself starts at the first request, and again when another JDK is needed.
pub struct CompilerJvm<'a> {
    pub host: &'a Host,
    running: RefCell<Option<(Jdk, Channel)>>,
    /// The JVM can write here.
    folder: TempDir,
}

impl<'a> CompilerJvm<'a> {
    pub fn new(host: &'a Host) -> Result<Self> {
        Ok(Self { host, running: RefCell::new(None), folder: host.cache.scratch()? })
    }

    /// The CPU time that the running JVM has used so far.
    pub fn cpu_time(&self) -> Duration {
        self.running.borrow().as_ref().map_or(Duration::ZERO, |(_, channel)| channel.cpu())
    }

    /// A new folder that the JVM can see.
    pub fn new_folder(&self) -> Result<TempDir> {
        Ok(TempDir::new_in(&self.folder)?)
    }

    /// Where the JVM sees a path of the host. It sees the cache's inputs, and what [`Self::new_folder`] gives.
    pub fn path_inside(&self, path: &Path) -> String {
        let mounts = self.mounts().into_iter().filter(|_| self.host.isolation() != Isolation::None);
        let mut inside =
            mounts.filter_map(|(source, target)| Some(Path::new(target).join(path.strip_prefix(source).ok()?)));
        inside.next().as_deref().unwrap_or(path).to_string_lossy().into_owned()
    }

    /// `classes` is an unpacked input.
    pub fn survey(&self, jdk: &Jdk, classes: &Path) -> Result<Vec<ClassSurvey>> {
        self.ask(jdk, &SurveyClasses { classes: self.path_inside(classes) })
    }

    /// Messages name the classes by `from`.
    pub fn fingerprints(&self, jdk: &Jdk, classes: &InputFile, from: &str) -> Result<ClassFingerprints> {
        let (classes, mut found) = (self.path_inside(&self.host.cache.unpacked(classes)?), BTreeMap::new());
        for (name, class) in self.ask(jdk, &FingerprintClasses { classes })? {
            let Some(class) = class else {
                refuse!("{from} holds {name:?}, which is damaged or for too new a Java; build it again");
            };
            found.insert(name, class);
        }
        if found.is_empty() {
            refuse!("{from} holds no class file; build it first, or name the root of its packages");
        }
        Ok(found)
    }

    pub fn outline(&self, jdk: &Jdk, suite: &Path) -> Result<Vec<SourceOutline>> {
        let copy = self.copy_in(suite)?;
        let mut outlines = self.ask(jdk, &OutlineSources { suite: self.path_inside(copy.path()) })?;
        // javac's trees have no comments.
        for SourceOutline { text, comments, .. } in &mut outlines {
            comments.extend(tokens(text).filter(|token| token.kind == TokenKind::Comment).map(|token| token.span));
        }
        Ok(outlines)
    }

    /// A copy of a folder that the JVM can read.
    pub fn copy_in(&self, folder: &Path) -> Result<TempDir> {
        let copy = self.new_folder()?;
        files::copy_tree(folder, copy.path())?;
        files::open_up(copy.path()).map(|()| copy)
    }

    pub fn ask<R: CompilerRequest>(&self, jdk: &Jdk, request: &R) -> Result<R::Reply> {
        self.ask_within(jdk, request, TIME_LIMIT)?.context("the compiler did not answer in time")
    }

    /// `None` if no reply comes in time. A JVM that has failed is not asked again.
    pub fn ask_within<R: CompilerRequest>(&self, jdk: &Jdk, request: &R, limit: Duration) -> Result<Option<R::Reply>> {
        let warm = self.running.take().filter(|(running, _)| running == jdk);
        let mut channel = warm.map_or_else(|| self.start(jdk), |(_, channel)| Ok(channel))?;
        channel.send(request);
        match channel.receive(limit)? {
            Received::Message(CompilerReply { reply }) => {
                self.running.replace(Some((jdk.clone(), channel)));
                Ok(Some(reply))
            }
            Received::Silence => Ok(None),
            Received::Ended(end) => Err(channel.failure("the compiler", Some(&end))),
        }
    }

    /// Folders of the host, and where the JVM sees them. Only the first is writable.
    fn mounts(&self) -> [(PathBuf, &'static str); 3] {
        let [inputs, unpacked] = self.host.cache.input_folders();
        [(self.folder.path().to_owned(), "/joust/work"), (inputs, "/joust/inputs"), (unpacked, "/joust/unpacked")]
    }

    fn start(&self, jdk: &Jdk) -> Result<Channel> {
        let mut jvm = JvmSpec::new(self.host, JvmKind::of(jdk, JavaModule::Compiler), "javac")?;
        let [(writable, target), read_only @ ..] = self.mounts();
        jvm.spec.mount_writable(&writable, target);
        for (source, target) in read_only {
            jvm.spec.mount_read_only(&source, target);
        }
        // javac recurses once for each operator of an expression, and its trees outlive a small young generation.
        let memory = self.host.limits().memory.0 >> 20;
        jvm.options.extend(["-Xss16m".into(), format!("-Xmx{}m", memory * 3 / 4), format!("-Xms{}m", memory / 8)]);
        jvm.start(|_| Ok(()))
    }
}
