//! When joust is root, each sandbox runs as a user that no other has, since the process limit counts by user.

use std::fs;
use std::ops::Range;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use anyhow::{Context, Result};
use rustix::process::geteuid;

/// Far above the ids of people. A rootless container has only the second range, if that.
const RANGES: [Range<u32>; 2] = [1_000_000_000..2_000_000_000, 40_000..60_000];
const NOBODY: u32 = 65_534;

pub struct SandboxUser {
    pub id: u32,
    /// Tells every joust on this machine that the id is taken. It is only a name, and ends with this process.
    _claim: Option<UnixDatagram>,
}

impl SandboxUser {
    /// `None` unless joust is root.
    pub fn claim() -> Result<Option<Self>> {
        if !geteuid().is_root() {
            return Ok(None);
        }
        match free_range(&fs::read_to_string("/proc/self/uid_map").unwrap_or_default()) {
            Some(range) => Self::claim_in(range).context("every user id for sandboxes is taken").map(Some),
            None => Ok(Some(Self { id: NOBODY, _claim: None })),
        }
    }

    fn claim_in(range: Range<u32>) -> Option<Self> {
        // Chance keeps apart the jousts of containers, which do not see one another's claims.
        let first = fastrand::u32(range.clone());
        (first..range.end).chain(range.start..first).take(20_000).find_map(|id| {
            let name = SocketAddr::from_abstract_name(format!("joust-user-{id}")).ok()?;
            Some(Self { id, _claim: Some(UnixDatagram::bind_addr(&name).ok()?) })
        })
    }
}

/// The first of the ranges that a user namespace has.
fn free_range(map: &str) -> Option<Range<u32>> {
    let has = |line: &str, range: &Range<u32>| {
        let numbers: Vec<u64> = line.split_whitespace().filter_map(|number| number.parse().ok()).collect();
        matches!(numbers[..], [first, _, count] if first <= range.start.into() && first + count >= range.end.into())
    };
    RANGES.into_iter().find(|range| map.lines().any(|line| has(line, range)))
}

#[test]
fn no_id_is_given_twice_while_it_is_held() {
    let range = || 7_000_000 + std::process::id() * 300..7_000_300 + std::process::id() * 300;
    let mut held: Vec<SandboxUser> = range().map(|_| SandboxUser::claim_in(range()).unwrap()).collect();
    assert!(SandboxUser::claim_in(range()).is_none());
    let freed = held.swap_remove(7).id;
    assert_eq!(SandboxUser::claim_in(range()).unwrap().id, freed);
}

#[test]
fn a_container_gets_ids_that_it_has() {
    assert_eq!(free_range("0 0 4294967295"), Some(RANGES[0].clone()));
    assert_eq!(free_range("0 1000 1\n1 100000 65536"), Some(RANGES[1].clone()));
    assert_eq!(free_range("0 1000 1"), None);
}
