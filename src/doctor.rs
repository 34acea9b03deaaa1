//! Looks at what the machine offers, and gives the command that mends each lack.

use std::path::Path;

use anyhow::Result;
use rustix::process::{Resource, geteuid, getrlimit};
use subjects::JdkChoice;

use crate::cache::Cache;
use crate::java::{self, Jdk, Jdks, maven};
use crate::process::{self, Isolation, Limits, Sandbox, cores};
use crate::subject::PIT_RELEASE;
use crate::views::checklist::{Item, Verdict};

const GIB: f64 = (1_u64 << 30) as f64;
/// Free space below the first is a failure, and below the second a warning.
const DISK_GIB: [f64; 2] = [0.5, 5.0];
const OPEN_FILES: u64 = 256;
/// The first with `smaps_rollup`, and the first that counts processes for each user namespace.
const KERNELS: [&str; 2] = ["4.14", "5.14"];

pub fn examine(limits: &Limits) -> Vec<Item> {
    let (jdks, cache) = (Jdks::default(), Cache::open());
    let jdk = |found: Result<Jdk>| verdict(found.map(|jdk| format!("{} in {}", jdk.version, jdk.home.display())));
    let with_cache = |check: &dyn Fn(&Cache) -> Verdict| cache.as_ref().map_or(Verdict::Skipped, check);
    let old_jdk = match jdk(jdks.choose(Some(&JdkChoice::Release(8)))) {
        Verdict::Failed { .. } => Verdict::warning(
            "It is not installed. EvoSuite and most of JUGE's tools need it.",
            "micromamba create -p ~/.jdks/8 -c conda-forge openjdk=8",
        ),
        found => found,
    };
    let sandbox = |cache: &Cache| {
        verdict(Sandbox::new(cache, Isolation::Bubblewrap, limits.clone()).map(|_| "bubblewrap works".into()))
    };
    let items = [
        ("jdk", "JDK", jdk(jdks.choose(None))),
        ("jdk_for_mutants", "JDK for making mutants", jdk(jdks.at_least(PIT_RELEASE))),
        ("jdk_8", "JDK 8", old_jdk),
        (
            "cache",
            "cache",
            cache.as_ref().map_or_else(
                |error| Verdict::failed_by(&format!("{error:#}")),
                |cache| disk(cache.root(), "joust cache prune, or export JOUST_CACHE=FOLDER"),
            ),
        ),
        ("maven", "Maven", with_cache(&|cache| verdict(jars(cache)))),
        ("kernel", "kernel", kernel(&rustix::system::uname().release().to_string_lossy())),
        ("sandbox", "sandbox", with_cache(&sandbox)),
        ("limits", "process and file limits", resource_limits(limits)),
        ("memory", "memory", memory(limits)),
        (
            "cores",
            "cores",
            verdict(cores::lanes(limits, None).map(|lanes| format!("{} trial(s) can run at once", lanes.len()))),
        ),
        ("disk", "disk", disk(Path::new("."), "free some, or give --out a folder on another disk (df -h lists them)")),
    ];
    items.map(|(id, title, verdict)| Item { id, title, verdict }).into()
}

fn verdict(outcome: Result<String>) -> Verdict {
    outcome.map_or_else(|error| Verdict::failed_by(&format!("{error:#}")), |note| Verdict::passed(&note))
}

fn jars(cache: &Cache) -> Result<String> {
    let version = maven::version()?;
    maven::pinned(cache, &java::measuring_jars())?;
    Ok(format!("{version}, and the jars that measure are fetched"))
}

fn kernel(release: &str) -> Verdict {
    let [least, exact] = KERNELS;
    if process::is_older(release, least) {
        Verdict::failed(
            &format!("Linux {release} is too old to measure memory."),
            &format!("use Linux {least} or later"),
        )
    } else if process::is_older(release, exact) && !geteuid().is_root() {
        Verdict::warning(
            &format!("Linux {release} counts all your processes against limits.processes."),
            &format!("raise that limit, or use Linux {exact} or later"),
        )
    } else {
        Verdict::passed(&format!("Linux {release}"))
    }
}

fn resource_limits(limits: &Limits) -> Verdict {
    let (processes, files) = (getrlimit(Resource::Nproc).maximum, getrlimit(Resource::Nofile).current);
    let wanted = u64::from(limits.processes.get());
    match (processes.filter(|&most| most < wanted), files.filter(|&most| most < OPEN_FILES)) {
        (Some(most), _) => Verdict::warning(
            &format!("Tools get {most} processes, not {wanted}."),
            &format!("sudo prlimit --pid $$ --nproc={}", 8 * wanted),
        ),
        (_, Some(most)) => Verdict::failed(&format!("A process may open only {most} files."), "ulimit -n 4096"),
        _ => Verdict::passed(&format!("{wanted} processes for each tool")),
    }
}

fn memory(limits: &Limits) -> Verdict {
    let Some(installed) = process::installed_memory() else { return Verdict::Skipped };
    let text = format!("{:.1} GiB, and {} for each trial", installed as f64 / GIB, limits.memory);
    if installed >= limits.memory.0 {
        return Verdict::passed(&text);
    }
    Verdict::warning(&text, &format!("write `limits: {{memory: {}MiB}}` in the round file", (installed * 3 / 4) >> 20))
}

fn disk(folder: &Path, remedy: &str) -> Verdict {
    let Ok(system) = rustix::fs::statvfs(folder) else { return Verdict::Skipped };
    let free = (system.f_bavail * system.f_frsize) as f64 / GIB;
    let text = format!("{free:.1} GiB free in {}", crate::files::real(folder).display());
    match DISK_GIB.map(|least| free < least) {
        [true, _] => Verdict::failed(&text, remedy),
        [_, true] => Verdict::warning(&text, remedy),
        _ => Verdict::passed(&text),
    }
}

#[test]
fn an_old_kernel_fails() {
    assert!(matches!(kernel("3.10.0-1160.el7.x86_64"), Verdict::Failed { .. }));
    assert!(!matches!(kernel("4.18.0"), Verdict::Failed { .. }));
}
