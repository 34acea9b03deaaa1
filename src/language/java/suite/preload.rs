//! The classes that copies have had to load. Loading them before a JVM is frozen spares all its copies that work.

use std::collections::HashSet;

use crate::language::java::wire::runner::RunnerRequest;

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

    pub fn count_failed_copy(&mut self) {
        self.failed_copies += 1;
    }

    /// Whether to ask the copy that has just failed what it has loaded. Failures load much the
    /// same classes, so only the 1st, 2nd, 4th, 8th... copy is asked. None is if listing classes has never worked.
    pub fn should_ask_failed_copy(&self) -> bool {
        !self.names.is_empty() && self.failed_copies.is_power_of_two()
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// The request, if one is needed, for a JVM that has preloaded the first so many classes.
    pub fn request_after(&self, preloaded: usize) -> Option<RunnerRequest> {
        let classes = self.names[preloaded..].to_vec();
        (!classes.is_empty()).then_some(RunnerRequest::PreloadClasses { classes })
    }
}

#[test]
fn a_jvm_is_given_each_name_once() {
    let mut preload = Preload::default();
    preload.learn(vec!["A".into(), "B".into()]);
    let preloaded = preload.count();
    preload.learn(vec!["B".into(), "C".into()]);
    assert_eq!(preload.request_after(preloaded), Some(RunnerRequest::PreloadClasses { classes: vec!["C".into()] }));
    assert_eq!(preload.request_after(preload.count()), None);
}
