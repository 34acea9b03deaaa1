//! The classes that copies have had to load. Loading them before a JVM is frozen spares all its copies that work.

use std::collections::HashSet;

#[derive(Default)]
pub struct Preload {
    /// In the order in which they were learnt of.
    names: Vec<String>,
    failed_copies: usize,
}

impl Preload {
    pub fn learn(&mut self, names: Vec<String>) {
        let known: HashSet<&String> = self.names.iter().collect();
        let new: Vec<String> = names.into_iter().filter(|name| !known.contains(name)).collect();
        self.names.extend(new);
    }

    /// Counts a copy in which a test has failed, and says whether to ask what it has loaded. Failures are much alike,
    /// so ever fewer are asked. None is if the whole suite's classes could not be listed.
    pub fn note_failed_copy(&mut self) -> bool {
        self.failed_copies += 1;
        !self.names.is_empty() && self.failed_copies.is_power_of_two()
    }

    /// The command, if one is needed, for a JVM that has been given so many names. It counts the new ones as given.
    pub fn command(&self, given: &mut usize) -> Option<Vec<String>> {
        let new = &self.names[std::mem::replace(given, self.names.len())..];
        (!new.is_empty()).then(|| ["preload".to_owned()].into_iter().chain(new.iter().cloned()).collect())
    }
}

#[test]
fn a_jvm_is_given_each_name_once() {
    let (mut preload, mut given) = (Preload::default(), 0);
    preload.learn(vec!["A".into(), "B".into()]);
    assert_eq!(preload.command(&mut given).unwrap(), ["preload", "A", "B"]);
    preload.learn(vec!["B".into(), "C".into()]);
    assert_eq!(preload.command(&mut given).unwrap(), ["preload", "C"]);
    assert_eq!(preload.command(&mut given), None);
}
