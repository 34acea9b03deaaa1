//! Names a process so that, on its own machine, one can tell whether it still runs.

use std::str::FromStr;
use std::{fmt, fs};

use super::files;

#[derive(Clone, PartialEq)]
pub struct ProcessIdentity {
    /// Of the kernel's present run.
    boot: String,
    /// Of the namespace in which `pid` holds.
    space: String,
    pub pid: u32,
    /// In ticks since the boot. It tells a process from a later one with its id.
    started: String,
    pub host: String,
}

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().replace('/', "_")
}

/// `None` unless it runs.
fn start_time(pid: u32) -> Option<String> {
    let stat = procfs::process::Process::new(pid.try_into().ok()?).ok()?.stat().ok()?;
    (stat.state != 'Z').then(|| stat.starttime.to_string())
}

impl ProcessIdentity {
    pub fn own() -> Self {
        let short = |bytes: &[u8]| files::digest(bytes)[..8].to_owned();
        let pid = std::process::id();
        Self {
            boot: short(&fs::read("/proc/sys/kernel/random/boot_id").unwrap_or_default()),
            space: short(fs::read_link("/proc/self/ns/pid").unwrap_or_default().as_os_str().as_encoded_bytes()),
            pid,
            started: start_time(pid).unwrap_or_default(),
            host: host_name(),
        }
    }

    /// `None` if that cannot be seen from here.
    pub fn is_running(&self) -> Option<bool> {
        let own = Self::own();
        // Another boot under the same host name may be this machine's last, or another machine's present one.
        let is_visible = self.boot == own.boot && self.space == own.space;
        is_visible.then(|| start_time(self.pid).is_some_and(|started| started == self.started))
    }
}

/// It can be a file's name.
impl fmt::Display for ProcessIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}.{}.{}", self.pid, self.started, self.boot, self.space, self.host)
    }
}

impl FromStr for ProcessIdentity {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let [pid, started, boot, space, host] = text.splitn(5, '.').collect::<Vec<_>>()[..] else { return Err(()) };
        Ok(Self {
            boot: boot.into(),
            space: space.into(),
            pid: pid.parse().map_err(drop)?,
            started: started.into(),
            host: host.into(),
        })
    }
}

#[test]
fn only_a_process_of_this_boot_is_known_to_run_or_not() {
    let own: ProcessIdentity = ProcessIdentity::own().to_string().parse().unwrap();
    assert_eq!(own.is_running(), Some(true));
    assert_eq!(ProcessIdentity { started: "1".into(), ..own.clone() }.is_running(), Some(false));
    assert_eq!(ProcessIdentity { boot: "other".into(), ..own }.is_running(), None);
}
