//! Compares the classes, or the modules, of two builds.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// A class or a module, without its comments and its layout.
#[derive(Deserialize)]
pub struct ClassFingerprint {
    pub digest: String,
    /// The digest of each, by its name and any descriptor.
    pub methods: BTreeMap<String, String>,
    pub has_code: bool,
    /// Those that it names.
    pub uses: BTreeSet<String>,
    /// Its public and protected members, if it is public.
    pub declares: Option<BTreeSet<String>>,
    pub inherits: BTreeSet<String>,
}

/// By binary name.
pub type ClassFingerprints = BTreeMap<String, ClassFingerprint>;

pub struct Builds {
    pub old: ClassFingerprints,
    pub new: ClassFingerprints,
}

#[derive(Serialize)]
pub struct ApiChange {
    pub class: String,
    /// `None` for the whole class.
    pub member: Option<String>,
    pub removed: bool,
}

impl Builds {
    /// The top-level class, whose own name may hold a `$` too.
    pub fn outer<'a>(&self, class: &'a str) -> &'a str {
        let mut starts = class.match_indices('$').map(|(at, _)| &class[..at]);
        starts.find(|start| self.old.contains_key(*start) || self.new.contains_key(*start)).unwrap_or(class)
    }

    /// The top-level classes in which anything differs, nested classes included.
    fn changed(&self) -> BTreeSet<&str> {
        let digest = |classes: &'_ ClassFingerprints, name: &str| classes.get(name).map(|class| class.digest.clone());
        let names = self.old.keys().chain(self.new.keys());
        names.filter(|name| digest(&self.old, name) != digest(&self.new, name)).map(|name| self.outer(name)).collect()
    }

    /// Those that both builds have, with code. With `users`, also those that name a changed class.
    pub fn worth_testing(&self, users: bool) -> BTreeSet<&str> {
        let changed = self.changed();
        let is_affected = |name: &str, class: &ClassFingerprint| {
            changed.contains(self.outer(name))
                || users && class.uses.iter().any(|used| changed.contains(self.outer(used)))
        };
        let affected = self.old.iter().filter(|(name, class)| class.has_code && is_affected(name, class));
        affected.map(|(name, _)| self.outer(name)).filter(|name| self.new.contains_key(*name)).collect()
    }

    /// The names of a class's methods whose code differs, and of all its methods.
    pub fn methods(&self, class: &str) -> [BTreeSet<&str>; 2] {
        let (old, new) = (&self.old[class].methods, &self.new[class].methods);
        [true, false].map(|only_changed| {
            let chosen = old.iter().filter(|(method, digest)| !only_changed || new.get(*method) != Some(digest));
            chosen.filter_map(|(method, _)| method.split('(').next()).collect()
        })
    }

    /// Removals first. An inherited member can go, and one that is now inherited has not.
    pub fn api(&self) -> Vec<ApiChange> {
        let mut changes = Vec::new();
        for (here, there, removed) in [(&self.old, &self.new, true), (&self.new, &self.old, false)] {
            for (name, class) in here {
                let Some(members) = &class.declares else { continue };
                let change =
                    |member: Option<&String>| ApiChange { class: name.clone(), member: member.cloned(), removed };
                match there.get(name).and_then(|other| Some((other.declares.as_ref()?, &other.inherits))) {
                    None => changes.push(change(None)),
                    Some((declared, inherited)) => {
                        let has = |member: &str| declared.contains(member) || inherited.contains(member);
                        let is_gone =
                            |member: &&String| !has(member) && !has(&member.replacen("protected ", "public ", 1));
                        let offered = members.union(&class.inherits).filter(|it| removed || members.contains(*it));
                        changes.extend(offered.filter(is_gone).map(Some).map(change));
                    }
                }
            }
        }
        changes
    }
}
