//! Whether a subject's class loads in a JVM, as it will have to for its tests.

use anyhow::Result;

use super::frozen::FrozenClass;
use super::prepared::{PreparedClass, SubjectClasses};
use crate::language::java::jdk::Jdk;
use crate::language::java::jvm::{JvmKind, JvmSpec};
use crate::language::java::modules::JavaModule;
use crate::language::java::wire::runner::{LoadCheck, RunnerRequest};
use crate::sandbox::Host;
use crate::sandbox::channel::{self, Received};
use crate::util::exit::refuse;
use crate::util::files;

impl PreparedClass {
    /// Also corrects the letter case of the time zone.
    pub(super) fn check_loads_and_correct_zone(&mut self, host: &Host, version: SubjectClasses) -> Result<()> {
        let FrozenClass { class, timezone, jdk, .. } = &self.frozen;
        let kind = JvmKind { without_junit: self.overlaps_junit(), ..JvmKind::of(jdk, JavaModule::Runner) };
        let (mut jvm, classpath) = self.jvm(host, kind, version, "check")?;
        jvm.classpath.extend(classpath);
        if kind.without_junit {
            jvm.classpath.extend(JavaModule::Runner.build(&host.cache, jdk)?.mount(&mut jvm.spec));
        }
        let workdir = self.frozen.world.folder(&host.cache)?;
        let mut jvm = jvm.start(|home| workdir.iter().try_for_each(|folder| files::copy_tree(folder, home)))?;
        if timezone.contains(char::is_control) {
            refuse!("{timezone:?} is not a time zone; write it as in America/Los_Angeles");
        }
        jvm.send(&RunnerRequest::CheckSubject { class: class.clone(), timezone: timezone.clone() });
        jvm.send(&RunnerRequest::Run);
        let trouble = match jvm.receive(channel::STARTUP)? {
            Received::Message(LoadCheck::Done) => return Ok(()),
            Received::Message(LoadCheck::UnknownZone(Some(known))) if known != *timezone => {
                self.frozen.timezone = known;
                return self.check_loads_and_correct_zone(host, version);
            }
            Received::Message(LoadCheck::UnknownZone(_)) => {
                refuse!("Java knows no time zone {timezone:?}; write it as in America/Los_Angeles")
            }
            Received::Message(LoadCheck::Unloadable(reason)) => reason,
            Received::Ended(end) if end.was_signalled() => return Err(jvm.failure("the JVM", Some(&end))),
            Received::Ended(end) => {
                check_machine(host, jdk).map(|()| jvm.failure("the JVM", Some(&end)).to_string())?
            }
            Received::Silence => check_machine(host, jdk).map(|()| jvm.failure("the JVM", None).to_string())?,
        };
        refuse!(
            "{class} does not load on JDK {}; check `classpath`, `jdk`, `jvm_args` and the limits. {trouble}",
            jdk.version
        )
    }
}

/// Fails unless a JVM works without any subject. Only then is a JVM's failure the subject's.
fn check_machine(host: &Host, jdk: &Jdk) -> Result<()> {
    let mut jvm = JvmSpec::new(host, JvmKind::of(jdk, JavaModule::Runner), "check")?.start(|_| Ok(()))?;
    jvm.send(&RunnerRequest::Run);
    match jvm.receive::<LoadCheck>(channel::STARTUP)? {
        Received::Message(_) => Ok(()),
        Received::Silence => Err(jvm.failure("even without the subject, the JVM", None)),
        Received::Ended(end) => Err(jvm.failure("even without the subject, the JVM", Some(&end))),
    }
}
