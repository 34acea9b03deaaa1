//! Chooses the JUnit and the Hamcrest of a suite: those that it brings, where they can run it, and else joust's own.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::cache::Cache;
use crate::language::java::jars::{FRAMEWORK_PACKAGES, JUNIT, JUPITER, PinnedJar, TESTNG_ENGINE, pinned_jars};
use crate::language::java::{jar_file, maven};
use crate::util::version::is_older;

const HAMCREST: &str = "org/hamcrest/Matcher.class";
const TESTNG: &str = "org/testng/TestNG.class";
const ENGINE: &str = "org.junit.platform.engine.TestEngine";
const JUNITS_ENGINES: [&str; 3] = ["org.junit.jupiter.", "org.junit.vintage.", "org.junit.platform.suite."];
/// JUnit 4.12 brought this class. The runner needs that release, and joust's own runs the tests of any earlier one.
const JUNIT_4: &str = "org/junit/runners/model/TestTimedOutException.class";
/// The runner needs this release of JUnit 5, likewise.
const LEAST_JUPITER: &str = "5.8";
/// A class of each part of JUnit 5, in the order of [`JUPITER`].
const JUPITER_PARTS: [&str; 8] = [
    "org/junit/jupiter/api/Test.class",
    "org/junit/jupiter/engine/JupiterTestEngine.class",
    "org/junit/jupiter/params/ParameterizedTest.class",
    "org/junit/platform/commons/JUnitException.class",
    "org/junit/platform/engine/TestEngine.class",
    "org/junit/platform/launcher/Launcher.class",
    "org/opentest4j/AssertionFailedError.class",
    "org/apiguardian/api/API.class",
];

/// A jar or a folder on the tests' class path.
#[derive(Clone)]
pub struct Library {
    /// For messages, and for its place in a sandbox.
    pub name: String,
    pub path: PathBuf,
    /// With their checksums, where those are known.
    pub classes: BTreeMap<String, Option<u32>>,
}

impl Library {
    pub fn new(name: &str, path: &Path) -> Self {
        Self { name: name.to_owned(), path: path.to_owned(), classes: jar_file::classes(path) }
    }

    /// A jar with anything else in it stays behind the subject's libraries, none of which it may replace.
    fn is_framework_with(&self, class: &str) -> bool {
        let is_pure = || self.classes.keys().all(|name| FRAMEWORK_PACKAGES.iter().any(|it| name.starts_with(it)));
        self.classes.contains_key(class) && self.path.is_file() && is_pure()
    }

    fn version(&self) -> String {
        jar_file::attribute(&jar_file::manifest(&self.path), "Implementation-Version").unwrap_or_default().to_owned()
    }
}

pub struct Frameworks {
    /// In the order of the class path.
    pub jars: Vec<Library>,
    /// Whether all are joust's own.
    pub are_pinned: bool,
    /// Whether the suite has an engine of the JUnit Platform that is not JUnit's own.
    pub has_other_engines: bool,
}

impl Frameworks {
    /// `brought` are the tool's libraries, and `of_subject` the subject's. Only a suite that names JUnit 5, or
    /// brings an engine for it, gets it.
    pub fn choose(cache: &Cache, brought: &[Library], of_subject: &[Library], jupiter: bool) -> Result<Self> {
        let engines: Vec<String> =
            brought.iter().chain(of_subject).flat_map(|it| jar_file::providers(&it.path, ENGINE)).collect();
        let has_testng = brought.iter().chain(of_subject).any(|library| library.classes.contains_key(TESTNG));
        let has_other_engines =
            has_testng || engines.iter().any(|engine| !JUNITS_ENGINES.iter().any(|it| engine.starts_with(it)));
        let jupiter = jupiter || has_other_engines;
        let pins = pinned_jars(if jupiter { &[JUNIT, JUPITER] } else { &[JUNIT] });
        let pinned: Vec<Library> =
            maven::pinned(cache, &pins)?.iter().map(|jar| Library::new(&jar.name, &cache.path(jar))).collect();
        let mut jars = pinned.clone();
        jars[0] = first_with(brought, JUNIT_4).unwrap_or(&pinned[0]).clone();
        // Each release of Hamcrest has the classes of those before it. In a tie, the last one wins.
        let hamcrests = of_subject.iter().chain(brought).filter(|library| library.is_framework_with(HAMCREST));
        let newest = hamcrests.chain([&pinned[1]]).max_by_key(|library| library.classes.len());
        jars[1] = newest.unwrap_or(&pinned[1]).clone();
        if let Some(version) = jupiter_version(brought).filter(|_| jupiter) {
            let first = pins.len() - JUPITER_PARTS.len();
            for (index, (pin, class)) in pins[first..].iter().zip(JUPITER_PARTS).enumerate() {
                if let Some(part) = jupiter_part(cache, brought, (pin, class), &version)? {
                    jars[first + index] = part;
                }
            }
        }
        if has_testng && !engines.iter().any(|engine| engine.starts_with("org.junit.support.testng.")) {
            let engine = &maven::pinned(cache, &pinned_jars(&[TESTNG_ENGINE]))?[0];
            jars.push(Library::new(&engine.name, &cache.path(engine)));
        }
        let are_pinned =
            jars.len() == pinned.len() && jars.iter().zip(&pinned).all(|(jar, own)| jar.classes == own.classes);
        // One jar may hold several parts. It must not hide the chosen Hamcrest with one of its own.
        jars.swap(0, 1);
        let mut seen = HashSet::new();
        jars.retain(|jar| seen.insert(jar.path.clone()));
        Ok(Self { jars: if are_pinned { pinned } else { jars }, are_pinned, has_other_engines })
    }
}

fn first_with<'a>(libraries: &'a [Library], class: &str) -> Option<&'a Library> {
    libraries.iter().find(|library| library.is_framework_with(class))
}

/// The release of JUnit 5 or later that a suite asks for. An older API alone, as Mockito brings it, asks for none.
fn jupiter_version(brought: &[Library]) -> Option<String> {
    let [api, engine] = [0, 1].map(|part| first_with(brought, JUPITER_PARTS[part]).map(Library::version));
    let own = pinned_jars(&[JUPITER])[0].coordinates.rsplit(':').next()?;
    // JUnit's standalone console jar has all parts, and a version 1.x where Jupiter has 5.x.
    let newer = engine.or(api.filter(|api| is_older(own, api)))?;
    let version = newer.strip_prefix("1.").map_or(newer.clone(), |rest| format!("5.{rest}"));
    (!version.is_empty() && !is_older(&version, LEAST_JUPITER)).then_some(version)
}

/// One part at this release: as the suite brings it, or else fetched, as Maven does. `None` if joust's own will do.
fn jupiter_part(
    cache: &Cache,
    brought: &[Library],
    (pin, class): (&PinnedJar, &str),
    version: &str,
) -> Result<Option<Library>> {
    let (library, own) = pin.coordinates.rsplit_once(':').context("a pinned jar has no version")?;
    // JUnit's own dependencies have other version numbers.
    if !library.starts_with("org.junit.") {
        return Ok(first_with(brought, class).cloned());
    }
    let platform = version.strip_prefix("5.").map_or(version.to_owned(), |rest| format!("1.{rest}"));
    let wanted = if library.starts_with("org.junit.platform") { &platform } else { version };
    let fits = |it: &&Library| it.is_framework_with(class) && [version, &platform].contains(&it.version().as_str());
    match brought.iter().find(fits) {
        None if wanted == own => Ok(None),
        None => {
            let artifact = format!("{library}:{wanted}");
            let jar = artifact.parse().map_err(anyhow::Error::msg).and_then(|it| maven::unpinned(cache, &it));
            // The error becomes plain text, so that it does not count as bad input from the user.
            let jar = jar.map_err(|error| {
                anyhow::anyhow!(
                    "the suite brings JUnit {version} without {artifact}; add that to its class path. {error:#}"
                )
            })?;
            Ok(Some(Library::new(&jar.file_name().unwrap_or_default().to_string_lossy(), &jar)))
        }
        found => Ok(found.cloned()),
    }
}

/// A warning for each library that hides other classes of the same names in a later one, from the index `first` on.
pub fn hidden_classes(classpath: &[&Library], first: usize) -> Vec<String> {
    let mut warnings = Vec::new();
    for (index, hidden) in classpath.iter().enumerate().skip(first) {
        let mut by_hider: BTreeMap<usize, Vec<&String>> = BTreeMap::new();
        for (name, checksum) in &hidden.classes {
            let hider = classpath[..index].iter().position(|earlier| earlier.classes.contains_key(name));
            if let Some(hider) = hider.filter(|&it| checksum.is_none() || classpath[it].classes[name] != *checksum) {
                by_hider.entry(hider).or_default().push(name);
            }
        }
        for (hider, names) in by_hider {
            let example = names[0].trim_end_matches(".class").replace('/', ".");
            warnings.push(format!(
                "{} hides {} other class(es) of {}, such as {example}",
                classpath[hider].name,
                names.len(),
                hidden.name
            ));
        }
    }
    warnings
}

#[test]
fn only_a_class_that_differs_is_hidden() {
    let library = |name: &str, classes: &[(&str, u32)]| Library {
        name: name.into(),
        path: PathBuf::new(),
        classes: classes.iter().map(|(class, checksum)| (format!("p/{class}.class"), Some(*checksum))).collect(),
    };
    let (old, new) = (library("old.jar", &[("A", 1), ("B", 2)]), library("new.jar", &[("A", 1), ("B", 3), ("C", 4)]));
    assert_eq!(hidden_classes(&[&old, &old, &new], 1), ["old.jar hides 1 other class(es) of new.jar, such as p.B"]);
    assert!(hidden_classes(&[&old, &new], 2).is_empty());
}
