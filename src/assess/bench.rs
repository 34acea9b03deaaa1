//! What one lane keeps from one assessment to the next: a controller JVM whose compiler stays warm.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Deserialize;
use tempfile::TempDir;

use super::compile::SourceFile;
use super::outcome::Line;
use super::outline::Outline;
use super::stage::{Change, Stage};
use crate::console::StatusLine;
use crate::files;
use crate::java::channel::{Channel, Heard};
use crate::java::{Jdk, Module};
use crate::jvm::{Jvm, Kind};
use crate::process;
use crate::site::Site;
use crate::subject::{Build, Prepared};

/// For work that no contestant can draw out.
const PATIENCE: Duration = Duration::from_secs(1800);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Answer {
    Compiled(Vec<SourceFile>),
    Compared(Change),
    Covered(Vec<Line>),
    Surveyed(Vec<Surveyed>),
    Explained(BTreeMap<String, Vec<Vec<Reached>>>),
    Outlined(Vec<Outline>),
    Fingerprinted(BTreeMap<String, Option<Fingerprint>>),
}

/// A line that a probe stands for, with the branches there.
#[derive(Deserialize)]
pub(super) struct Reached {
    pub line: u32,
    pub taken: Vec<String>,
}

/// A class without its debugging information.
#[derive(Deserialize)]
pub struct Fingerprint {
    pub digest: String,
    /// The digest of each, by name and descriptor.
    pub methods: BTreeMap<String, String>,
    pub has_code: bool,
    /// The classes that it names.
    pub uses: BTreeSet<String>,
    /// Its public and protected members, if it is public.
    pub declares: Option<BTreeSet<String>>,
    pub inherits: BTreeSet<String>,
}

/// A class that might become a subject.
#[derive(Deserialize)]
pub struct Surveyed {
    pub name: String,
    pub public: bool,
    pub concrete: bool,
    pub nested: bool,
    /// Of its most complex method.
    pub complexity: u32,
}

pub struct Bench<'a> {
    pub site: &'a Site,
    /// Shows what an assessment is doing. It is hidden unless a command sets it.
    pub status: StatusLine,
    controller: Option<Controller>,
    folder: TempDir,
}

struct Controller {
    jdk: Jdk,
    channel: Channel,
    /// Folders of the host, and where the controller sees them.
    views: Vec<(PathBuf, String)>,
}

impl<'a> Bench<'a> {
    pub fn new(site: &'a Site) -> Result<Self> {
        Ok(Self { site, status: StatusLine::hidden(), controller: None, folder: site.cache.scratch()? })
    }

    /// The CPU time that this lane has used so far.
    pub(super) fn cpu(&self) -> Duration {
        process::thread_cpu() + self.controller.as_ref().map_or(Duration::ZERO, |controller| controller.channel.cpu())
    }

    /// A folder that the controller can see.
    pub(super) fn workspace(&self) -> Result<TempDir> {
        Ok(TempDir::new_in(&self.folder)?)
    }

    pub(super) fn compile(&mut self, stage: &Stage) -> Result<Vec<SourceFile>> {
        let (cache, subject, folder) = (&self.site.cache, stage.subject, stage.folder.path());
        let output = folder.join("compiled");
        fs::create_dir(&output)?;
        fs::set_permissions(&output, Permissions::from_mode(0o777))?;
        let controller = self.controller(&subject.frozen.jdk)?;
        let mut reserved = vec![controller.view(&subject.classes)];
        reserved.extend(stage.frameworks(&controller.view(&folder.join("frameworks"))));
        reserved.extend(subject.frozen.fixed.classpath.iter().map(|jar| controller.view(&cache.path(jar))));
        let command = [
            "compile".to_owned(),
            controller.view(&folder.join("suite")),
            controller.view(&output.join("tests.jar")),
            reserved.join(":"),
            stage.tool_classpath(&controller.view(&folder.join("tool")), Some(&|path| controller.view(path))).join(":"),
        ];
        let limit = self.site.limits().suite_time;
        match self.ask(command.into(), limit.duration())? {
            Some(Answer::Compiled(sources)) => files::open_up(&output).map(|()| sources),
            Some(_) => bail!("the controller answered out of turn"),
            None => Ok(SourceFile::all_failing(
                &folder.join("suite"),
                &format!("javac did not end within limits.suite_time, {limit}"),
            )),
        }
    }

    /// Also writes the stage's `stubs/`.
    pub(super) fn compare(&mut self, stage: &Stage, buggy: &Build) -> Result<Change> {
        let (cache, subject, stubs) = (&self.site.cache, stage.subject, stage.folder.path().join("stubs"));
        fs::create_dir(&stubs)?;
        fs::set_permissions(&stubs, Permissions::from_mode(0o777))?;
        let fixed = &subject.frozen.fixed.classpath;
        let jars = buggy.classpath.iter().chain(fixed).map(|jar| cache.path(jar));
        let classpath = subject.buggy_changes.iter().chain([&subject.classes]).cloned().chain(jars);
        let controller = self.controller(&subject.frozen.jdk)?;
        let classpath: Vec<String> = classpath.map(|path| controller.view(&path)).collect();
        let command = vec!["compare".to_owned(), classpath.join(":"), controller.view(&stubs)];
        let Some(Answer::Compared(mut change)) = self.ask(command, PATIENCE)? else {
            bail!("the controller did not compare the versions")
        };
        change.reaches_beyond_classes |= buggy.classpath.iter().any(|jar| !fixed.contains(jar));
        Ok(change)
    }

    pub(super) fn count_coverage(
        &mut self,
        subject: &Prepared,
        probes: &BTreeMap<String, String>,
    ) -> Result<Vec<Line>> {
        let mut command = vec!["cover".to_owned(), self.controller(&subject.frozen.jdk)?.view(&subject.classes)];
        command
            .extend(subject.types.iter().map(|name| format!("{name}={}", probes.get(name).map_or("", String::as_str))));
        let Some(Answer::Covered(lines)) = self.ask(command, PATIENCE)? else {
            bail!("the controller did not count the coverage")
        };
        Ok(lines)
    }

    /// `classes` is an unpacked input.
    pub fn survey(&mut self, jdk: &Jdk, classes: &Path) -> Result<Vec<Surveyed>> {
        let command = vec!["survey".to_owned(), self.controller(jdk)?.view(classes)];
        let Some(Answer::Surveyed(all)) = self.ask(command, PATIENCE)? else {
            bail!("the controller did not survey the classes")
        };
        Ok(all)
    }

    /// By name, and `None` by the path of each file that cannot be read. `classes` is an unpacked input.
    pub fn fingerprints(&mut self, jdk: &Jdk, classes: &Path) -> Result<BTreeMap<String, Option<Fingerprint>>> {
        let command = vec!["fingerprint".to_owned(), self.controller(jdk)?.view(classes)];
        let Some(Answer::Fingerprinted(all)) = self.ask(command, PATIENCE)? else {
            bail!("the controller did not read the classes")
        };
        Ok(all)
    }

    /// For each class under test, what each of its probes stands for.
    pub(super) fn explain_probes(&mut self, subject: &Prepared) -> Result<BTreeMap<String, Vec<Vec<Reached>>>> {
        let head = vec!["explain".to_owned(), self.controller(&subject.frozen.jdk)?.view(&subject.classes)];
        let Some(Answer::Explained(all)) = self.ask([head, subject.types.clone()].concat(), PATIENCE)? else {
            bail!("the controller did not explain the probes")
        };
        Ok(all)
    }

    pub fn outline(&mut self, subject: &Prepared, suite: &Path) -> Result<Vec<Outline>> {
        let copy = self.workspace()?;
        files::copy_tree(suite, copy.path())?;
        files::open_up(copy.path())?;
        let command = vec!["outline".to_owned(), self.controller(&subject.frozen.jdk)?.view(copy.path())];
        let Some(Answer::Outlined(all)) = self.ask(command, PATIENCE)? else {
            bail!("the controller did not parse the suite")
        };
        Ok(all)
    }

    /// `None` if no answer comes in time. A controller that fails is not asked again.
    fn ask(&mut self, command: Vec<String>, limit: Duration) -> Result<Option<Answer>> {
        let Some(mut controller) = self.controller.take() else { bail!("no controller is running") };
        controller.channel.send(command);
        match controller.channel.hear(limit)? {
            Heard::Said(answer) => {
                self.controller = Some(controller);
                Ok(Some(answer))
            }
            Heard::Silence => Ok(None),
            Heard::Ended(end) => Err(controller.channel.failure("the compiler", Some(&end))),
        }
    }

    fn controller(&mut self, jdk: &Jdk) -> Result<&Controller> {
        let controller = match self.controller.take().filter(|controller| controller.jdk == *jdk) {
            Some(warm) => warm,
            None => Controller::start(self.site, jdk, self.folder.path())?,
        };
        Ok(self.controller.insert(controller))
    }
}

impl Controller {
    fn start(site: &Site, jdk: &Jdk, workspace: &Path) -> Result<Self> {
        let mut jvm = Jvm::new(site, Kind::of(jdk, Module::Controller), "javac")?;
        let mut views = vec![(workspace.to_owned(), jvm.layout.share(workspace, "/joust/bench"))];
        for (folder, inner) in site.cache.input_folders().into_iter().zip(["/joust/inputs", "/joust/unpacked"]) {
            views.push((folder.clone(), jvm.layout.show(&folder, inner)));
        }
        // javac recurses once for each operator of an expression, and its trees outlive a small young generation.
        let memory = site.limits().memory.0 >> 20;
        jvm.options.extend(["-Xss16m".into(), format!("-Xmx{}m", memory * 3 / 4), format!("-Xms{}m", memory / 8)]);
        Ok(Self { jdk: jdk.clone(), channel: jvm.start(|_| Ok(()))?, views })
    }

    fn view(&self, path: &Path) -> String {
        let inside =
            self.views.iter().find_map(|(host, inner)| Some(Path::new(inner).join(path.strip_prefix(host).ok()?)));
        inside.as_deref().unwrap_or(path).to_string_lossy().into_owned()
    }
}
