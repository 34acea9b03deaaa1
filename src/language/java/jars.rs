//! The jars that joust pins by checksum. `jvm/pom.xml` lists them; here they are grouped by use.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use roxmltree::{Document, Node};

use crate::util::carried;

/// Maven coordinates and the SHA-256 of their jar.
#[derive(Clone, Copy)]
pub struct PinnedJar<'a> {
    pub coordinates: &'a str,
    pub classifier: Option<&'a str>,
    pub sha256: &'a str,
}

/// Pinned jars that are used together, by their artifact ids.
#[derive(Clone, Copy)]
pub struct JarSet(&'static [&'static str]);

pub const JUNIT: JarSet = JarSet(&["junit", "hamcrest-core"]);
/// JUnit 5. Only the suites that name it get it.
pub const JUPITER: JarSet = JarSet(&[
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-jupiter-params",
    "junit-platform-commons",
    "junit-platform-engine",
    "junit-platform-launcher",
    "opentest4j",
    "apiguardian-api",
]);
/// All the packages of those two sets.
pub const FRAMEWORK_PACKAGES: [&str; 5] =
    ["org/junit/", "junit/", "org/hamcrest/", "org/opentest4j/", "org/apiguardian/"];
pub const ASM: JarSet = JarSet(&["asm"]);
pub const ASM_TREE: JarSet = JarSet(&["asm-tree"]);
pub const JACOCO: JarSet = JarSet(&["org.jacoco.core", "asm-commons"]);
/// It only writes XML, so a results folder does not record it.
pub const JACOCO_REPORT: JarSet = JarSet(&["org.jacoco.report"]);
pub const PIT: JarSet = JarSet(&["pitest", "pitest-entry", "asm-analysis", "asm-util"]);
pub const EVOSUITE: JarSet = JarSet(&["evosuite-master"]);
pub const EVOSUITE_RUNTIME: JarSet = JarSet(&["evosuite-standalone-runtime"]);
/// Runs TestNG's tests on the JUnit Platform. Only a suite that brings TestNG gets it.
pub const TESTNG_ENGINE: JarSet = JarSet(&["testng-engine"]);

/// The jars of these sets, in order.
pub fn pinned_jars(sets: &[JarSet]) -> Vec<PinnedJar<'static>> {
    static PINS: LazyLock<BTreeMap<String, Pin>> = LazyLock::new(|| read_pins(carried::get().java_pom));
    let pins = sets.iter().flat_map(|set| set.0).map(|&artifact| &PINS[artifact]);
    pins.map(|pin| PinnedJar { coordinates: &pin.coordinates, classifier: None, sha256: &pin.sha256 }).collect()
}

/// All that measuring needs.
pub fn measuring_jars() -> Vec<PinnedJar<'static>> {
    pinned_jars(&[JUNIT, JUPITER, ASM, ASM_TREE, JACOCO, PIT])
}

/// The same, as checksums by coordinates.
pub fn toolchain() -> BTreeMap<String, String> {
    measuring_jars().iter().map(|jar| (jar.coordinates.to_owned(), jar.sha256.to_owned())).collect()
}

struct Pin {
    coordinates: String,
    sha256: String,
}

/// The dependencies that have a checksum among the properties, by artifact id.
fn read_pins(pom: &str) -> BTreeMap<String, Pin> {
    let pom = Document::parse(pom).expect("jvm/pom.xml is well formed");
    let text = |within: Node, tag: &str| Some(within.descendants().find(|it| it.has_tag_name(tag))?.text()?.to_owned());
    let pin = |dependency: Node| {
        let [group, artifact, version] = ["groupId", "artifactId", "version"].map(|tag| text(dependency, tag));
        let (group, artifact, version) = (group?, artifact?, version?);
        let sha256 = text(pom.root(), &format!("sha256.{artifact}"))?;
        let coordinates = format!("{group}:{artifact}:{version}");
        Some((artifact, Pin { coordinates, sha256 }))
    };
    pom.descendants().filter(|node| node.has_tag_name("dependency")).filter_map(pin).collect()
}

#[cfg(test)]
mod tests {
    use include_dir::Dir;

    use super::*;

    #[test]
    fn the_pom_pins_exactly_the_jars_that_the_sets_name() {
        static POM: carried::Carried = carried::Carried {
            java: Dir::new("", &[]),
            java_pom: include_str!("../../../jvm/pom.xml"),
            python: Dir::new("", &[]),
        };
        carried::set(&POM);
        let mut named: Vec<_> =
            [measuring_jars(), pinned_jars(&[EVOSUITE, EVOSUITE_RUNTIME, JACOCO_REPORT, TESTNG_ENGINE])].concat();
        named.sort_by_key(|jar| jar.coordinates.split(':').nth(1));
        let pins = read_pins(POM.java_pom);
        let listed: Vec<&str> = pins.values().map(|pin| pin.coordinates.as_str()).collect();
        assert_eq!(named.iter().map(|jar| jar.coordinates).collect::<Vec<_>>(), listed);
        assert!(named.iter().all(|jar| hex::decode(jar.sha256).is_ok_and(|bytes| bytes.len() == 32)));
    }
}
