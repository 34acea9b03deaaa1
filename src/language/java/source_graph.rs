//! Which source files of a project depend on which, as their class files show it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::compiler::CompilerJvm;
use super::jdk::Jdk;
use super::wire::compiler::{ClassDependencies, ListDependencies};

const SERVICES: &str = "META-INF/services";

/// A file is known by its path from the root of the packages.
pub struct SourceGraph {
    /// The file of each class.
    sources: HashMap<String, PathBuf>,
    /// For each file, those that name one of its classes.
    users: HashMap<PathBuf, Vec<PathBuf>>,
}

impl SourceGraph {
    /// Each of `folders` is an unpacked input with class files.
    pub fn read(compiler: &CompilerJvm, jdk: &Jdk, folders: &[&Path]) -> Result<Self> {
        let mut classes = BTreeMap::new();
        for folder in folders {
            classes.extend(compiler.ask(jdk, &ListDependencies { classes: compiler.path_inside(folder) })?);
        }
        for file in folders.iter().flat_map(|folder| fs::read_dir(folder.join(SERVICES))).flatten().flatten() {
            let providers = fs::read_to_string(file.path()).unwrap_or_default();
            add_providers(&mut classes, &file.file_name().to_string_lossy(), &providers);
        }
        Ok(Self::of(classes))
    }

    fn of(classes: BTreeMap<String, ClassDependencies>) -> Self {
        let mut users: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
        for class in classes.values() {
            users.entry(class.source.clone()).or_default();
            for used in class.uses.iter().filter_map(|name| classes.get(name)) {
                users.entry(used.source.clone()).or_default().push(class.source.clone());
            }
        }
        Self { sources: classes.into_iter().map(|(name, class)| (name, class.source)).collect(), users }
    }

    pub fn source_of(&self, class: &str) -> Option<&Path> {
        self.sources.get(class).map(PathBuf::as_path)
    }

    /// Tells whether a chain of names leads from a file to one of `targets`. A file of which no class is known could
    /// lead anywhere.
    pub fn reaching<'a>(&'a self, targets: impl IntoIterator<Item = &'a Path>) -> impl Fn(&Path) -> bool + 'a {
        let mut reached = BTreeSet::new();
        let mut open: Vec<&Path> = targets.into_iter().collect();
        while let Some(file) = open.pop() {
            if reached.insert(file) {
                open.extend(self.users.get(file).into_iter().flatten().map(PathBuf::as_path));
            }
        }
        move |file| reached.contains(file) || !self.users.contains_key(file)
    }
}

/// Whatever names a service may get one of its providers from a `ServiceLoader`.
fn add_providers(classes: &mut BTreeMap<String, ClassDependencies>, service: &str, listing: &str) {
    let providers = listing.lines().filter_map(|line| line.split('#').next()).map(|name| name.trim().to_owned());
    let outside = || ClassDependencies { source: Path::new(SERVICES).join(service), uses: BTreeSet::new() };
    classes.entry(service.to_owned()).or_insert_with(outside).uses.extend(providers);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each class is in a file of its outer class's name.
    fn classes(uses: &[(&str, &str)]) -> BTreeMap<String, ClassDependencies> {
        let described = |(name, used): &(&str, &str)| {
            let source = name.split('$').next().unwrap().into();
            (name.to_string(), ClassDependencies { source, uses: used.split(' ').map(str::to_owned).collect() })
        };
        uses.iter().map(described).collect()
    }

    fn reaching(classes: BTreeMap<String, ClassDependencies>, target: &str, candidates: &str) -> String {
        let graph = SourceGraph::of(classes);
        let reaching = graph.reaching([Path::new(target)]);
        candidates.split(' ').filter(|file| reaching(Path::new(file))).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_test_reaches_a_class_through_helpers_nested_classes_and_cycles() {
        let uses = [
            ("Target", "Facade Below"),
            ("Target$Part", ""),
            ("Below", ""),
            ("Facade", "Target$Part"),
            ("Helper$1", "Facade"),
            ("Helper", ""),
            ("Direct", "Target"),
            ("Far", "Helper"),
            ("Other", "Below String"),
        ];
        assert_eq!(reaching(classes(&uses), "Target", "Direct Far Other Unbuilt"), "Direct Far Unbuilt");
    }

    #[test]
    fn a_service_leads_to_its_providers_wherever_it_is_declared() {
        let mut all = classes(&[("Provider", "Driver"), ("Loads", "Driver"), ("Other", "")]);
        add_providers(&mut all, "Driver", "# all of them\r\n Provider # the only one\r\n");
        assert_eq!(reaching(all, "Provider", "Loads Other"), "Loads");
    }
}
