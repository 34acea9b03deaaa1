//! What a process would share with its copies, as `/proc` shows it.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use super::saved_files::{self, FileId};

/// `/proc/net/unix` marks a listening socket so.
const LISTENING: &str = "00010000";

/// The files that a process has open. Fails, with the reason, if it has anything that a copy could change for it and
/// that cannot be put back. `own_pipes` lead to the harness.
pub fn open_files(pid: i32, own_pipes: &[FileId]) -> io::Result<HashSet<FileId>> {
    let process = Path::new("/proc").join(pid.to_string());
    let refuse = |what: &str| Err(io::Error::other(format!("the tests keep {what} from one test to the next")));
    if fs::read_to_string(process.join("maps"))?.lines().any(is_shared_and_writable) {
        return refuse("a file mapped for writing");
    }
    let (mut files, mut sockets) = (HashSet::new(), Vec::new());
    for entry in fs::read_dir(process.join("fd"))? {
        let entry = entry?;
        let file = fs::metadata(entry.path())?;
        let (id, kind) = (saved_files::id(&file), file.file_type());
        if kind.is_socket() {
            sockets.push(file.ino());
        } else if kind.is_fifo() && !own_pipes.contains(&id) {
            return refuse("a pipe open");
        } else if fs::read_link(entry.path())?.to_string_lossy().starts_with("anon_inode:") {
            return refuse("a selector or a watch open");
        } else if kind.is_file() && file.nlink() == 0 {
            return refuse("a deleted file open");
        } else if kind.is_file() && is_locked(&process.join("fdinfo").join(entry.file_name()))? {
            return refuse("a file locked");
        }
        files.insert(id);
    }
    if !sockets.is_empty() && !are_idle(&sockets, &fs::read_to_string(process.join("net/unix"))?) {
        return refuse("a socket open");
    }
    Ok(files)
}

/// Fails if the kernel keeps something for the sandbox that outlives its processes, such as a port that is closing.
pub fn check_nothing_lingers() -> io::Result<()> {
    for table in ["sysvipc/msg", "sysvipc/sem", "net/tcp", "net/tcp6"] {
        // Each has a heading.
        if fs::read_to_string(Path::new("/proc").join(table)).is_ok_and(|rows| rows.lines().count() > 1) {
            return Err(io::Error::other(format!("the tests have left an entry in /proc/{table}")));
        }
    }
    Ok(())
}

fn is_shared_and_writable(mapping: &str) -> bool {
    mapping.split(' ').nth(1).is_some_and(|access| access.contains('w') && access.ends_with('s'))
}

fn is_locked(info: &Path) -> io::Result<bool> {
    Ok(fs::read_to_string(info)?.lines().any(|line| line.starts_with("lock:")))
}

/// Whether these are only the JDK's own: the one on which it listens for agents, and halves of pairs that it keeps
/// for closing other descriptors. The other half of such a pair is closed, which the kernel shows as one reference less.
fn are_idle(sockets: &[u64], unix_table: &str) -> bool {
    let rows = unix_table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    let by_inode: HashMap<u64, Vec<&str>> = rows.filter_map(|row| Some((row.get(6)?.parse().ok()?, row))).collect();
    let is_idle = |row: &Vec<&str>| match row.get(7) {
        Some(path) => row[3] == LISTENING && path.contains("/.java_pid"),
        None => row[1] == "00000002" && row[4] == "0001" && row[5] == "03",
    };
    sockets.iter().all(|inode| by_inode.get(inode).is_some_and(is_idle))
}

#[test]
fn only_a_socket_whose_other_end_is_closed_is_idle() {
    use std::os::fd::AsRawFd;
    use std::os::unix::net::{UnixDatagram, UnixStream};

    let idle = |socket: &dyn AsRawFd| {
        let inode = fs::metadata(format!("/proc/self/fd/{}", socket.as_raw_fd())).unwrap().ino();
        are_idle(&[inode], &fs::read_to_string("/proc/self/net/unix").unwrap())
    };
    let (one, other) = UnixStream::pair().unwrap();
    assert!(!idle(&one));
    drop(other);
    assert!(idle(&one));
    assert!(!idle(&UnixDatagram::unbound().unwrap()));
    assert!(!idle(&std::net::TcpListener::bind("127.0.0.1:0").unwrap()));
}
