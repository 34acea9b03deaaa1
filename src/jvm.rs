//! Starts one of joust's Java modules in a sandbox, with a class-data archive that shortens the start.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;
use serde::de::IgnoredAny;

use crate::files;
use crate::java::channel::{self, Channel, Heard};
use crate::java::{self, JUNIT, Jdk, Module, maven};
use crate::process::{Cause, Layout};
use crate::site::Site;

/// A JVM that is about to start.
pub struct Jvm<'a> {
    pub layout: Layout<'a>,
    /// The JDK's home inside.
    pub home: String,
    pub options: Vec<String>,
    /// Begins with the module's own jars. Whatever is added comes after them.
    pub classpath: Vec<String>,
    pub environment: Vec<(String, String)>,
    module: Module,
}

/// What decides the classes that a JVM loads at its start.
#[derive(Clone, Copy)]
pub struct Kind<'a> {
    pub jdk: &'a Jdk,
    pub module: Module,
    /// Whether it has JUnit 5 too.
    pub jupiter: bool,
    /// Whether JUnit's jars are left off its class path, to be added later. It then has no archive.
    pub without_junit: bool,
}

impl<'a> Kind<'a> {
    pub fn of(jdk: &'a Jdk, module: Module) -> Self {
        Self { jdk, module, jupiter: false, without_junit: false }
    }
}

impl<'a> Jvm<'a> {
    pub fn new(site: &'a Site, kind: Kind, user: &str) -> Result<Self> {
        let mut jvm = Self::bare(site, kind, user)?;
        if kind.without_junit {
            return Ok(jvm);
        }
        // An archive holds the paths and times of the jars, and whether pointers are compressed.
        let place = (&jvm.classpath, site.cache.input_folders(), site.limits().memory);
        let key = files::fingerprint(&(kind.jdk, place, java::checksum()));
        let archive =
            site.cache.entry("archives", &key, |folder| make_archive(site, kind, folder))?.join("classes.jsa");
        if archive.exists() {
            // A JVM that cannot use it starts without it.
            let archive = jvm.layout.show(&archive, "/joust/classes.jsa");
            jvm.options.extend([format!("-XX:SharedArchiveFile={archive}"), "-Xshare:auto".into()]);
        }
        Ok(jvm)
    }

    fn bare(site: &'a Site, Kind { jdk, module, jupiter, without_junit }: Kind, user: &str) -> Result<Self> {
        let mut layout = site.layout(user)?;
        let home = jdk.show(&mut layout);
        let mut options = channel::options(site.limits());
        options.push("-XX:+UnlockDiagnosticVMOptions".into());
        if jdk.release >= 17 {
            // Otherwise each JVM moves the archive to a random address, and rewrites every pointer in it.
            options.push("-XX:ArchiveRelocationMode=0".into());
        }
        if jdk.release < 15 {
            // As in later JDKs. Where each test has a thread of its own, taking a bias back stops the whole JVM.
            options.push("-XX:-UseBiasedLocking".into());
        }
        let mut classpath = module.build(&site.cache, jdk)?.show(&mut layout);
        let for_jupiter = jupiter.then(|| Module::Jupiter.build(&site.cache, jdk)).transpose()?;
        let mut for_jupiter = for_jupiter.map(|built| built.show(&mut layout)).unwrap_or_default();
        if without_junit {
            classpath.truncate(1);
            for_jupiter.truncate(1);
        }
        classpath.extend(for_jupiter);
        if matches!(module, Module::Runner | Module::Worker) {
            options.push(format!(
                "-Xbootclasspath/a:{}",
                Module::Probes.build(&site.cache, jdk)?.show(&mut layout).join(":")
            ));
        }
        if module == Module::Controller && jdk.release == 8 {
            classpath.push(format!("{home}/lib/tools.jar"));
        }
        Ok(Self { layout, home, options, classpath, environment: Vec::new(), module })
    }

    /// `furnish` fills the home folder first.
    pub fn start(self, furnish: impl FnOnce(&Path) -> Result<()>) -> Result<Channel> {
        let cell = self.layout.open()?;
        // As text: a full home is not a full disk of the host's, which would stop the round.
        furnish(&cell.home()).map_err(|error| anyhow::anyhow!("{error:#}"))?;
        let last = ["-cp".to_owned(), self.classpath.join(":"), self.module.main_class()];
        let command = [format!("{}/bin/java", self.home)].into_iter().chain(self.options).chain(last);
        Channel::open(cell, command.collect(), self.environment)
    }
}

/// Has the module do a small piece of its work, and archives the classes that this loads. No contestant's code runs.
fn make_archive(site: &Site, kind: Kind, folder: &Path) -> Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o777))?;
    let mut jvm = Jvm::bare(site, kind, "archive")?;
    let out = jvm.layout.share(folder, "/joust/out");
    jvm.options.push(format!("-XX:DumpLoadedClassList={out}/classes"));
    let own = jvm.classpath[0].clone();
    let rehearse = |last: &[&str]| {
        let class = |style| vec!["class", "joust.runner.Rehearsal", style, "passes", "fails"];
        let other = if kind.module == Module::Worker { "by_hash" } else { "junit" };
        let commands = [class("by_name"), class(other), vec!["probes", "0"], last.to_vec()];
        commands.map(|words| words.into_iter().map(str::to_owned).collect()).to_vec()
    };
    let commands: Vec<Vec<String>> = match kind.module {
        Module::Controller => {
            files::write(&folder.join("suite/Rehearsal.java"), java::rehearsal())?;
            files::open_up(&folder.join("suite"))?;
            let junit = jvm.layout.show(
                &site.cache.path(&maven::pinned(&site.cache, &java::pinned_jars(&[JUNIT]))?[0]),
                "/joust/junit.jar",
            );
            vec![vec!["compile".into(), format!("{out}/suite"), format!("{out}/tests.jar"), junit, String::new()]]
        }
        Module::Worker => rehearse(&["baseline", "60000", &own]),
        _ if kind.jupiter => {
            let class = ["class", "joust.jupiter.Rehearsal", "jupiter", "passes", "fails", "rows(int)"];
            [vec![class.map(str::to_owned).into()], rehearse(&["run"])].concat()
        }
        _ => rehearse(&["run"]),
    };
    let mut channel = jvm.start(|_| Ok(()))?;
    commands.into_iter().for_each(|command| channel.send(command));
    channel.hang_up()?;
    while let Heard::Said(IgnoredAny) = channel.hear(channel::STARTUP)? {}

    let mut jvm = Jvm::bare(site, kind, "archive")?;
    let out = jvm.layout.share(folder, "/joust/out");
    jvm.options.extend([
        format!("-XX:SharedClassListFile={out}/classes"),
        format!("-XX:SharedArchiveFile={out}/draft.jsa"),
        "-Xshare:dump".into(),
    ]);
    // Tests use more of the JDK than a rehearsal does, and most JDKs list the classes that programs commonly load.
    let common = ["lib/classlist", "jre/lib/classlist"].into_iter().find(|list| kind.jdk.home.join(list).exists());
    if let Some(list) = common.filter(|_| kind.module == Module::Runner) {
        jvm.options.push(format!("-XX:ExtraSharedClassListFile={}/{list}", jvm.home));
    }
    if let Heard::<IgnoredAny>::Ended(end) = jvm.start(|_| Ok(()))?.hear(channel::STARTUP)?
        && end.cause == Cause::Exited(0)
    {
        fs::rename(folder.join("draft.jsa"), folder.join("classes.jsa"))?;
    }
    Ok(())
}
