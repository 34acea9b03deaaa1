//! Starts one of joust's Java modules in a sandbox, with a class-data archive that shortens the start.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;
use serde::de::IgnoredAny;

use super::jars::{self, JUNIT};
use super::jdk::Jdk;
use super::maven;
use super::modules::{self, JavaModule};
use super::wire::compiler::Compile;
use super::wire::runner::{ClassStyle, PlannedClass, ProbeCounts, RunnerRequest};
use super::wire::worker::WorkerRequest;
use crate::sandbox::channel::{self, Channel, Received};
use crate::sandbox::{EndCause, Host, Limits, SandboxSpec};
use crate::util::files;

/// What every JVM of joust's is started with.
pub fn common_options(limits: &Limits) -> Vec<String> {
    let fixed = [
        // These JVMs live for seconds: the optimising compiler would cost more than it gains.
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "-Dfile.encoding=UTF-8",
        "-Duser.language=en",
        "-Duser.country=US",
        "-Djava.awt.headless=true",
    ];
    // A JVM would size itself by the host's memory.
    fixed.into_iter().map(str::to_owned).chain([format!("-XX:MaxRAM={}", limits.memory.0)]).collect()
}

/// A JVM that is about to start.
pub struct JvmSpec<'a> {
    pub spec: SandboxSpec<'a>,
    /// The JDK's home inside.
    pub home: String,
    pub options: Vec<String>,
    /// Begins with the module's own jars. Whatever is added comes after them.
    pub classpath: Vec<String>,
    pub environment: Vec<(String, String)>,
    module: JavaModule,
}

/// What decides the classes that a JVM loads at its start.
#[derive(Clone, Copy)]
pub struct JvmKind<'a> {
    pub jdk: &'a Jdk,
    pub module: JavaModule,
    /// Whether it has JUnit 5 too.
    pub jupiter: bool,
    /// Whether JUnit's jars are left off its class path, to be added later. It then has no archive.
    pub without_junit: bool,
}

impl<'a> JvmKind<'a> {
    pub fn of(jdk: &'a Jdk, module: JavaModule) -> Self {
        Self { jdk, module, jupiter: false, without_junit: false }
    }
}

impl<'a> JvmSpec<'a> {
    pub fn new(host: &'a Host, kind: JvmKind, user: &str) -> Result<Self> {
        let mut jvm = Self::bare(host, kind, user)?;
        if kind.without_junit {
            return Ok(jvm);
        }
        // An archive holds the paths and times of the jars, and whether pointers are compressed.
        let place = (&jvm.classpath, host.cache.input_folders(), host.limits().memory);
        let key = files::fingerprint(&(kind.jdk, place, modules::checksum()));
        let archive =
            host.cache.entry("archives", &key, |folder| make_archive(host, kind, folder))?.join("classes.jsa");
        if archive.exists() {
            // A JVM that cannot use it starts without it.
            let archive = jvm.spec.mount_read_only(&archive, "/joust/classes.jsa");
            jvm.options.extend([format!("-XX:SharedArchiveFile={archive}"), "-Xshare:auto".into()]);
        }
        Ok(jvm)
    }

    fn bare(host: &'a Host, JvmKind { jdk, module, jupiter, without_junit }: JvmKind, user: &str) -> Result<Self> {
        let mut spec = host.sandbox_spec(user)?;
        let home = jdk.mount(&mut spec);
        let mut options = common_options(host.limits());
        options.push("-XX:+UnlockDiagnosticVMOptions".into());
        if jdk.release >= 17 {
            // Otherwise each JVM moves the archive to a random address, and rewrites every pointer in it.
            options.push("-XX:ArchiveRelocationMode=0".into());
        }
        if jdk.release < 15 {
            // As in later JDKs. Where each test has a thread of its own, taking a bias back stops the whole JVM.
            options.push("-XX:-UseBiasedLocking".into());
        }
        let mut classpath = module.build(&host.cache, jdk)?.mount(&mut spec);
        let for_jupiter = jupiter.then(|| JavaModule::Jupiter.build(&host.cache, jdk)).transpose()?;
        let mut for_jupiter = for_jupiter.map(|built| built.mount(&mut spec)).unwrap_or_default();
        if without_junit {
            classpath.truncate(1);
            for_jupiter.truncate(1);
        }
        classpath.extend(for_jupiter);
        if matches!(module, JavaModule::Runner | JavaModule::Worker) {
            options.push(format!(
                "-Xbootclasspath/a:{}",
                JavaModule::Probes.build(&host.cache, jdk)?.mount(&mut spec).join(":")
            ));
        }
        if module == JavaModule::Compiler && jdk.release == 8 {
            classpath.push(format!("{home}/lib/tools.jar"));
        }
        Ok(Self { spec, home, options, classpath, environment: Vec::new(), module })
    }

    pub fn add_own_agent(&mut self) {
        self.options.push(format!("-javaagent:{}", self.classpath[0]));
    }

    /// `fill_home` is called before the JVM starts.
    pub fn start(self, fill_home: impl FnOnce(&Path) -> Result<()>) -> Result<Channel> {
        let process = self.spec.open()?;
        // The error becomes plain text, or else a full home would count as a full disk of the host's, and stop the round.
        fill_home(&process.home()).map_err(|error| anyhow::anyhow!("{error:#}"))?;
        let last = ["-cp".to_owned(), self.classpath.join(":"), self.module.main_class()];
        let command = [format!("{}/bin/java", self.home)].into_iter().chain(self.options).chain(last);
        Channel::open(process, command.collect(), self.environment)
    }
}

/// Has the module do a small piece of its work, and archives the classes that this loads. No contestant's code runs.
fn make_archive(host: &Host, kind: JvmKind, folder: &Path) -> Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(0o777))?;
    let mut jvm = JvmSpec::bare(host, kind, "archive")?;
    let out = jvm.spec.mount_writable(folder, "/joust/out");
    jvm.options.push(format!("-XX:DumpLoadedClassList={out}/classes"));
    let mut channel = match kind.module {
        JavaModule::Compiler => rehearse_compiling(host, jvm, folder, &out)?,
        _ => rehearse_running(jvm, kind)?,
    };
    channel.close()?;
    while let Received::Message(IgnoredAny) = channel.receive(channel::STARTUP)? {}

    let mut jvm = JvmSpec::bare(host, kind, "archive")?;
    let out = jvm.spec.mount_writable(folder, "/joust/out");
    jvm.options.extend([
        format!("-XX:SharedClassListFile={out}/classes"),
        format!("-XX:SharedArchiveFile={out}/draft.jsa"),
        "-Xshare:dump".into(),
    ]);
    // Tests use more of the JDK than a rehearsal does, and most JDKs list the classes that programs commonly load.
    let common = ["lib/classlist", "jre/lib/classlist"].into_iter().find(|list| kind.jdk.home.join(list).exists());
    if let Some(list) = common.filter(|_| kind.module == JavaModule::Runner) {
        jvm.options.push(format!("-XX:ExtraSharedClassListFile={}/{list}", jvm.home));
    }
    if let Received::<IgnoredAny>::Ended(end) = jvm.start(|_| Ok(()))?.receive(channel::STARTUP)?
        && end.cause == EndCause::Exited(0)
    {
        fs::rename(folder.join("draft.jsa"), folder.join("classes.jsa"))?;
    }
    Ok(())
}

/// `folder` is seen at `out`.
fn rehearse_compiling(host: &Host, mut jvm: JvmSpec, folder: &Path, out: &str) -> Result<Channel> {
    files::write(&folder.join("sources/Rehearsal.java"), modules::rehearsal())?;
    files::open_up(&folder.join("sources"))?;
    let junit = host.cache.path(&maven::pinned(&host.cache, &jars::pinned_jars(&[JUNIT]))?[0]);
    let junit = jvm.spec.mount_read_only(&junit, "/joust/junit.jar");
    let mut channel = jvm.start(|_| Ok(()))?;
    channel.send(&Compile {
        suite: format!("{out}/sources"),
        output_jar: format!("{out}/tests.jar"),
        reserved_classpath: vec![junit],
        tool_classpath: Vec::new(),
        options: Vec::new(),
        is_built: false,
    });
    Ok(channel)
}

fn rehearse_running(mut jvm: JvmSpec, kind: JvmKind) -> Result<Channel> {
    let own_jar = jvm.classpath[0].clone();
    let class = |package: &str, style, tests: &[&str]| PlannedClass {
        name: format!("joust.{package}.Rehearsal"),
        style,
        tests: tests.iter().map(|&test| test.to_owned()).collect(),
    };
    let junit_4 = |style| class("runner", style, &["passes", "fails"]);
    if kind.module == JavaModule::Worker {
        jvm.add_own_agent();
    }
    let mut channel = jvm.start(|_| Ok(()))?;
    if kind.module == JavaModule::Worker {
        channel.send(&WorkerRequest::PlanClass(junit_4(ClassStyle::ByName)));
        channel.send(&WorkerRequest::PlanClass(junit_4(ClassStyle::ByHash)));
        channel.send(&WorkerRequest::AllocateProbes(ProbeCounts::default()));
        channel.send(&WorkerRequest::RunBaseline { test_limit_ms: 60_000, classpath: vec![own_jar] });
        return Ok(channel);
    }
    if kind.jupiter {
        channel.send(&RunnerRequest::PlanClass(class(
            "jupiter",
            ClassStyle::Jupiter,
            &["passes", "fails", "rows(int)"],
        )));
    }
    channel.send(&RunnerRequest::PlanClass(junit_4(ClassStyle::ByName)));
    channel.send(&RunnerRequest::PlanClass(junit_4(ClassStyle::Junit)));
    channel.send(&RunnerRequest::AllocateProbes(ProbeCounts::default()));
    channel.send(&RunnerRequest::Run);
    Ok(channel)
}
