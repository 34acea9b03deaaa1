//! Bubblewrap's command line, and what to do when it fails.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rustix::process::{getegid, geteuid};

use super::helper::run_helper;
use super::init;
use crate::util::exit::Problem;
use crate::util::files;
use crate::util::units::Bytes;
use crate::util::version::is_older;

const INIT: &str = "/joust/init";
/// The first with `--size`, which enforces `limits.disk`.
const LEAST_VERSION: &str = "0.7";

/// What programs need of the host, where it exists. All of it is read-only.
const SYSTEM: [&str; 16] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/ssl/certs",
    "/etc/fonts",
    "/etc/os-release",
    "/etc/crypto-policies",
    "/etc/pki/java",
    // Debian's Maven starts from these. Its settings.xml may hold passwords.
    "/etc/maven/m2.conf",
    "/etc/maven/logging",
];

/// Containers keep their work here, so an empty folder hides it.
const HIDDEN: &str = "/usr/src";

/// Whether every sandbox sees this path of the host.
pub fn is_visible(path: &Path) -> bool {
    path.starts_with("/usr") && !path.starts_with(HIDDEN)
}

/// The files of one sandbox, beside the system's.
pub struct SandboxFiles {
    pub user: String,
    /// The home folder's path inside.
    pub home: String,
    pub mounts: Vec<BindMount>,
}

impl SandboxFiles {
    /// The writable folders. Each is a file system of its own, in memory.
    pub fn volumes(&self) -> [&str; 3] {
        [&self.home, "/tmp", "/dev/shm"]
    }
}

#[derive(Clone)]
pub struct BindMount {
    /// On the host.
    pub source: PathBuf,
    /// In the sandbox.
    pub target: String,
    pub writable: bool,
}

pub struct Bubblewrap {
    program: PathBuf,
    /// joust's own program, as sandboxes see it.
    pub init: PathBuf,
    /// The arguments that mount [`SYSTEM`].
    system: Vec<OsString>,
}

impl Bubblewrap {
    pub fn find(init: PathBuf) -> Result<Self> {
        let program = which::which("bwrap").ok().context(Problem::new(
            "there is no sandbox, because bubblewrap is not installed",
            "install it (apt install bubblewrap), or pass --no-sandbox if you trust every tool and test",
        ))?;
        let version = run_helper(&program, ["--version"])?.output;
        ensure!(
            !is_older(&version, LEAST_VERSION),
            Problem::new(
                format!("there is no sandbox, because {} is too old", version.trim()),
                format!("install bubblewrap {LEAST_VERSION} or later (conda-forge has it)")
            )
        );
        // Distributions keep their JDKs' settings in /etc/java*.
        let etc =
            fs::read_dir("/etc")?.flatten().filter(|entry| entry.file_name().to_string_lossy().starts_with("java"));
        let mut system = Vec::new();
        for path in SYSTEM.into_iter().map(PathBuf::from).chain(etc.map(|entry| entry.path())) {
            match fs::read_link(&path) {
                Ok(target) if path.parent() == Some(Path::new("/")) => {
                    system.extend(["--symlink".into(), target.into(), path.into()])
                }
                _ if path.exists() => system.extend(["--ro-bind".into(), path.clone().into(), path.into()]),
                _ => {}
            }
        }
        if Path::new(HIDDEN).is_dir() {
            system.extend(["--tmpfs", HIDDEN, "--remount-ro", HIDDEN].map(OsString::from));
        }
        Ok(Self { program, init, system })
    }

    /// `etc` is an empty folder for the files that name the sandbox's user and host.
    pub fn command(&self, sandbox: &SandboxFiles, etc: &Path, user: Option<u32>, disk: Bytes) -> Result<Command> {
        let mut arguments: Vec<OsString> = Vec::new();
        let mut add = |words: &str| arguments.extend(words.split(' ').map(OsString::from));
        add("--unshare-pid --unshare-net --unshare-ipc --unshare-uts --unshare-cgroup-try --hostname sandbox");
        add("--as-pid-1 --new-session --clearenv --cap-drop ALL --proc /proc --dev /dev");
        // Root in a user namespace is still root to the host's files. So root gets no user namespace, and the init
        // changes to another user instead.
        add(if user.is_some() {
            "--cap-add CAP_SETUID --cap-add CAP_SETGID --cap-add CAP_KILL --cap-add CAP_SYS_PTRACE"
        } else {
            "--unshare-user"
        });
        for volume in sandbox.volumes() {
            let mode = if volume == sandbox.home { "0755" } else { "1777" };
            add(&format!("--size {} --tmpfs {volume} --chmod {mode} {volume}", disk.0));
        }

        let (uid, gid) = user.map_or((geteuid().as_raw(), getegid().as_raw()), |user| (user, user));
        let name = &sandbox.user;
        let read_only = |source, target| BindMount { source, target, writable: false };
        let mut binds = vec![read_only(self.init.clone(), INIT.to_owned())];
        for (file, text) in [
            ("passwd", format!("{name}:x:{uid}:{gid}::{}:/bin/sh\n", sandbox.home)),
            ("group", format!("{name}:x:{gid}:\n")),
            ("hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n".to_owned()),
        ] {
            files::write(&etc.join(file), text)?;
            binds.push(read_only(etc.join(file), format!("/etc/{file}")));
        }
        files::open_up(etc)?;
        binds.extend(sandbox.mounts.iter().cloned());

        // Left to itself, bubblewrap would make the folders above a mount readable only by root.
        let mut parents: Vec<&Path> =
            binds.iter().flat_map(|bind| Path::new(&bind.target).ancestors().skip(1)).collect();
        parents.extend(["/etc/ssl", "/etc/pki", "/etc/maven"].map(Path::new));
        parents.sort();
        parents.dedup();
        let folders = |visible: bool| {
            parents[1..]
                .iter()
                .filter(move |parent| is_visible(parent) == visible)
                .flat_map(|parent| ["--dir".into(), parent.into()])
        };
        let points: Vec<&Path> =
            binds.iter().map(|bind| Path::new(&bind.target)).filter(|inner| is_visible(inner)).collect();
        let (rebuilt, room) = make_room(&points)?;
        arguments.extend(folders(false).chain(self.system.iter().cloned()).chain(room).chain(folders(true)));
        for BindMount { source, target, writable } in &binds {
            arguments.extend([if *writable { "--bind" } else { "--ro-bind" }.into(), source.into(), target.into()]);
        }
        arguments.extend(rebuilt.into_iter().flat_map(|folder| ["--remount-ro".into(), folder.into()]));
        let last = ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", INIT, init::ARGUMENT, &sandbox.home];
        let mut command = Command::new(&self.program);
        command.args(arguments).args(last);
        Ok(command)
    }
}

/// `/usr` is read-only, so a new mount point there needs the folder above it built again, entry by entry.
/// Returns those folders, and the arguments that build them.
fn make_room<'a>(points: &[&'a Path]) -> Result<(BTreeSet<&'a Path>, Vec<OsString>)> {
    let is_real = |folder: &Path| folder.is_dir() && folder.canonicalize().is_ok_and(|real| real == folder);
    let holders: BTreeSet<&Path> =
        points.iter().filter_map(|point| point.ancestors().skip(1).find(|above| is_real(above))).collect();
    let mut arguments: Vec<OsString> = Vec::new();
    for holder in &holders {
        arguments.extend(["--tmpfs".into(), holder.into(), "--chmod".into(), "0755".into(), holder.into()]);
        for entry in fs::read_dir(holder)? {
            let path = entry?.path();
            let replaced = points.iter().any(|point| *point == path || point.starts_with(&path) && !is_real(&path));
            match fs::read_link(&path) {
                _ if replaced || path == Path::new(HIDDEN) => {}
                Ok(target) => arguments.extend(["--symlink".into(), target.into(), path.into()]),
                Err(_) => arguments.extend(["--ro-bind".into(), path.clone().into(), path.into()]),
            }
        }
    }
    Ok((holders, arguments))
}

/// What to do when bubblewrap has failed with this output. It exits with 1 whatever the cause.
pub fn remedy(output: &str) -> &'static str {
    if output.contains("RTM_NEWADDR") || output.contains("uid map") {
        "AppArmor restricts user namespaces here. Allow them for bubblewrap with a profile, or for everyone with \
         `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
    } else if output.contains("mount proc") {
        "This container masks parts of /proc. Start it with `--security-opt systempaths=unconfined`, or `--privileged`"
    } else if output.contains("namespace") {
        "This user may not create namespaces. Set the sysctls user.max_user_namespaces and \
         kernel.unprivileged_userns_clone above 0, or start the container with `--privileged`"
    } else {
        "Check that `bwrap --unshare-all --ro-bind / / true` works"
    }
}
