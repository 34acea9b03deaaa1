//! Looks at what the machine offers, and gives the command that mends each lack.

use std::collections::BTreeMap;
use std::path::Path;

use rustix::process::{PidfdFlags, Resource, geteuid, getpid, getrlimit, pidfd_open};

use crate::cache::Cache;
use crate::language::{Language, RuntimeChoice};
use crate::model;
use crate::round::Round;
use crate::sandbox::{self, Host, Limits, cores};
use crate::util::checklist::{CheckItem, CheckResult};
use crate::util::{files, version};

const GIB: f64 = (1_u64 << 30) as f64;
/// Free space below the first is a failure, and below the second a warning.
const DISK_GIB: [f64; 2] = [0.5, 5.0];
const OPEN_FILES: u64 = 256;
/// The first with `pidfd_open`, which the sandbox's init needs, and the first that counts processes for each user
/// namespace.
const KERNELS: [&str; 2] = ["5.3", "5.14"];

pub fn examine(limits: &Limits, language: &dyn Language, runtime: &RuntimeChoice) -> Vec<CheckItem> {
    let cache = Cache::open();
    let with_cache = |check: &dyn Fn(&Cache) -> CheckResult| cache.as_ref().map_or(CheckResult::Skipped, check);
    let sandbox =
        |cache: &Cache| CheckResult::of(Host::working_bubblewrap(cache, limits).map(|_| "bubblewrap works".into()));
    let items = [
        (
            "cache",
            "cache",
            cache.as_ref().map_or_else(CheckResult::failed_by, |cache| {
                disk(cache.root(), "joust cache prune, or export JOUST_CACHE=FOLDER")
            }),
        ),
        (
            "kernel",
            "kernel",
            kernel(
                &rustix::system::uname().release().to_string_lossy(),
                pidfd_open(getpid(), PidfdFlags::empty()).is_ok(),
            ),
        ),
        ("sandbox", "sandbox", with_cache(&sandbox)),
        ("limits", "process and file limits", resource_limits(limits)),
        ("memory", "memory", memory(limits)),
        (
            "cores",
            "cores",
            CheckResult::of(cores::lane_count(limits).map(|count| format!("{count} trial(s) can run at once"))),
        ),
        ("disk", "disk", disk(Path::new("."), "free some, or give --out a folder on another disk (df -h lists them)")),
    ];
    language.examine(cache.as_ref().ok(), runtime).into_iter().chain(CheckItem::list(items)).collect()
}

/// Also asks each of the round's models for a few tokens, and fetches its tools' libraries.
pub fn examine_for(round: &Round) -> Vec<CheckItem> {
    let mut items = examine(&round.limits, round.language(), &round.runtime);
    let models: BTreeMap<_, _> = round.models().map(|model| (model.use_of_service(), model)).collect();
    for ((name, _), model) in models {
        let answers = model::probe(model).map(|_| format!("{name} answers at {}", model.service.url));
        items.push(CheckItem { id: "model", title: "model", result: CheckResult::of(answers) });
    }
    for fetched in round.entries().filter_map(|(_, tool)| tool.settings.fetch_libraries()) {
        items.push(CheckItem { id: "libraries", title: "libraries", result: CheckResult::of(fetched) });
    }
    items
}

fn kernel(release: &str, has_pidfd_open: bool) -> CheckResult {
    let [least, exact] = KERNELS;
    // Some distributions have added the call to an older kernel.
    if !has_pidfd_open {
        CheckResult::failed(
            &format!("Linux {release} has no pidfd_open, or it is forbidden here."),
            &format!("use Linux {least} or later"),
        )
    } else if version::is_older(release, exact) && !geteuid().is_root() {
        CheckResult::warning(
            &format!("Linux {release} counts all your processes against limits.processes."),
            &format!("raise that limit, or use Linux {exact} or later"),
        )
    } else {
        CheckResult::passed(&format!("Linux {release}"))
    }
}

fn resource_limits(limits: &Limits) -> CheckResult {
    let (processes, files) = (getrlimit(Resource::Nproc).maximum, getrlimit(Resource::Nofile).current);
    let wanted = u64::from(limits.processes.get());
    match (processes.filter(|&most| most < wanted), files.filter(|&most| most < OPEN_FILES)) {
        (Some(most), _) => CheckResult::warning(
            &format!("Tools get {most} processes, not {wanted}."),
            &format!("sudo prlimit --pid $$ --nproc={}", 8 * wanted),
        ),
        (_, Some(most)) => CheckResult::failed(&format!("A process may open only {most} files."), "ulimit -n 4096"),
        _ => CheckResult::passed(&format!("{wanted} processes for each tool")),
    }
}

fn memory(limits: &Limits) -> CheckResult {
    let Some(installed) = sandbox::installed_memory() else { return CheckResult::Skipped };
    let text = format!("{:.1} GiB, and {} for each trial", installed as f64 / GIB, limits.memory);
    if installed >= limits.memory.0 {
        return CheckResult::passed(&text);
    }
    CheckResult::warning(
        &text,
        &format!("write `limits: {{memory: {}MiB}}` in the round file", (installed * 3 / 4) >> 20),
    )
}

fn disk(folder: &Path, remedy: &str) -> CheckResult {
    let Ok(system) = rustix::fs::statvfs(folder) else { return CheckResult::Skipped };
    let free = (system.f_bavail * system.f_frsize) as f64 / GIB;
    let text = format!("{free:.1} GiB free in {}", files::real(folder).display());
    match DISK_GIB.map(|least| free < least) {
        [true, _] => CheckResult::failed(&text, remedy),
        [_, true] => CheckResult::warning(&text, remedy),
        _ => CheckResult::passed(&text),
    }
}

#[test]
fn an_old_kernel_fails() {
    assert!(matches!(kernel("4.19.0", false), CheckResult::Failed { .. }));
    assert!(!matches!(kernel("4.18.0", true), CheckResult::Failed { .. }));
}
