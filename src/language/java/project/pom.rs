//! Reads what Maven says of a module: its effective POM, and the list of its dependencies.

use std::path::{Path, PathBuf};

use regex_lite::Regex;
use roxmltree::Node;

use crate::language::java::maven::child_text;

const SCOPE_AND_FILE: &str =
    r":(compile|provided|runtime|system|test):(/.*?)(?: \(optional\))?(?:\x1b.*| -- module .*)?$";
const DEPENDENCY_FILTERS: &str = "^((in|ex)clude(Scope|Types|Classifiers|GroupIds|ArtifactIds)|excludeTransitive)$";

/// The `<project>` element of an effective POM.
#[derive(Clone, Copy)]
pub(super) struct EffectivePom<'a, 'input>(pub Node<'a, 'input>);

impl<'a, 'input> EffectivePom<'a, 'input> {
    /// As `group:artifact`.
    pub fn id(self) -> String {
        ["groupId", "artifactId"].map(|name| child_text(self.0, name).unwrap_or_default()).join(":")
    }

    pub fn has_code(self) -> bool {
        child_text(self.0, "packaging") != Some("pom")
    }

    /// A path under `<build>`, such as `outputDirectory`.
    pub fn directory(self, name: &str) -> PathBuf {
        texts(self.0, &["build", name]).next().unwrap_or_default().into()
    }

    pub fn test_resources(self) -> impl Iterator<Item = &'a str> {
        texts(self.0, &["build", "testResources", "testResource", "directory"])
    }

    /// The further roots that build-helper's `add-source` or `add-test-source` gives.
    pub fn added_sources(self, goal: &str) -> Vec<&'a str> {
        let executions =
            self.plugin("build-helper-maven-plugin").flat_map(|it| nodes(it, &["executions", "execution"]));
        let adding = executions.filter(|execution| texts(*execution, &["goals", "goal"]).any(|it| it == goal));
        adding.flat_map(|execution| nodes(execution, &["configuration", "sources"])).flat_map(items).collect()
    }

    pub fn encoding(self) -> Option<&'a str> {
        self.compiler_setting("default-compile", "encoding", "project.build.sourceEncoding")
    }

    /// Whether its tests are compiled with `-parameters`.
    pub fn keeps_parameter_names(self) -> bool {
        let settings = self.configuration("maven-compiler-plugin", "default-testCompile");
        settings.into_iter().flat_map(items).any(|item| item.split_whitespace().any(|it| it == "-parameters"))
            || self.compiler_setting("default-testCompile", "parameters", "maven.compiler.parameters") == Some("true")
    }

    /// A setting that would make `dependency:list` leave something out. No argument can overrule it.
    pub fn dependency_filter(self) -> Option<&'a str> {
        let managed = nodes(self.0, &["build", "pluginManagement", "plugins", "plugin"]).into_iter();
        let managed = managed.filter(|plugin| child_text(*plugin, "artifactId") == Some("maven-dependency-plugin"));
        let lists = self.plugin("maven-dependency-plugin").chain(managed).flat_map(|it| nodes(it, &["configuration"]));
        let mut settings = lists.chain(nodes(self.0, &["properties"])).flat_map(|list| list.children());
        let filters = Regex::new(DEPENDENCY_FILTERS).expect("the pattern is valid");
        let is_filter = |setting: &Node| {
            let (name, value) = (setting.tag_name().name(), items(*setting).next().unwrap_or("false"));
            filters.is_match(name) && value != "false" && (name, value) != ("includeScope", "test")
        };
        settings.find(is_filter).map(|setting| setting.tag_name().name())
    }

    /// The release of Java that its classes, and with `tests` also those, are compiled for.
    pub fn language_level(self, tests: bool) -> Option<u32> {
        let level = |execution, names: [&str; 3]| {
            let setting = |name: &&str| self.compiler_setting(execution, name, &format!("maven.compiler.{name}"));
            names.iter().filter_map(setting).find_map(release_number)
        };
        let of_tests = level("default-testCompile", ["testRelease", "testTarget", "release"]).filter(|_| tests);
        level("default-compile", ["release", "target", "source"]).max(of_tests)
    }

    /// The release of the JDK that its toolchain has, if it asks for exactly one.
    pub fn toolchain(self) -> Option<u32> {
        let own = self.configuration("maven-surefire-plugin", "default-test");
        let own = own.into_iter().flat_map(|settings| texts(settings, &["jdkToolchain", "version"]));
        let plugins = self.plugin("maven-toolchains-plugin").flat_map(|plugin| plugin.descendants());
        own.chain(plugins.flat_map(|node| texts(node, &["toolchains", "jdk", "version"]))).find_map(release_number)
    }

    fn plugin(self, artifact: &str) -> impl Iterator<Item = Node<'a, 'input>> {
        let plugins = nodes(self.0, &["build", "plugins", "plugin"]).into_iter();
        plugins.filter(move |plugin| child_text(*plugin, "artifactId") == Some(artifact))
    }

    /// Maven has merged the plugin's own settings into those of each execution.
    pub fn configuration(self, artifact: &str, execution: &str) -> Option<Node<'a, 'input>> {
        let plugin = self.plugin(artifact).next()?;
        let named = nodes(plugin, &["executions", "execution"])
            .into_iter()
            .filter(|it| child_text(*it, "id") == Some(execution));
        named.chain([plugin]).flat_map(|owner| nodes(owner, &["configuration"])).next()
    }

    fn compiler_setting(self, execution: &str, name: &str, property: &str) -> Option<&'a str> {
        let own = self.configuration("maven-compiler-plugin", execution).and_then(|it| child_text(it, name));
        own.into_iter().chain(texts(self.0, &["properties", property])).find(|it| !it.is_empty() && !it.contains("${"))
    }
}

/// The elements that a path of names leads to.
pub(super) fn nodes<'a, 'input>(start: Node<'a, 'input>, path: &[&str]) -> Vec<Node<'a, 'input>> {
    path.iter().fold(vec![start], |parents, name| {
        parents.iter().flat_map(Node::children).filter(|child| child.has_tag_name(*name)).collect()
    })
}

pub(super) fn texts<'a, 'input>(
    start: Node<'a, 'input>,
    path: &[&str],
) -> impl Iterator<Item = &'a str> + use<'a, 'input> {
    nodes(start, path).into_iter().filter_map(|node| node.text()).map(str::trim)
}

/// Maven takes a list's items under any name, or one item as the list's own text.
pub(super) fn items<'a>(list: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    let texts = list.descendants().filter(Node::is_text).filter_map(|node| node.text());
    texts.map(str::trim).filter(|text| !text.is_empty())
}

/// Of `1.8` or `17`.
fn release_number(text: &str) -> Option<u32> {
    text.strip_prefix("1.").unwrap_or(text).parse().ok()
}

/// The files in what `dependency:list` writes: those of the module, and those that only its tests have.
pub(super) fn dependencies(listing: &str) -> [Vec<PathBuf>; 2] {
    let line = Regex::new(&format!("(?m){SCOPE_AND_FILE}")).expect("the pattern is valid");
    [false, true].map(|for_tests| {
        let found = line.captures_iter(listing).filter(|found| (&found[1] == "test") == for_tests);
        found.map(|found| Path::new(&found[2]).to_owned()).collect()
    })
}

/// Each of those files by the property that `dependency:properties` makes for it, such as `group:artifact:jar`.
pub(super) fn dependency_properties(listing: &str) -> Vec<(String, PathBuf)> {
    let line = Regex::new(&format!(r"(?m)(\S+):[^:\s]+{SCOPE_AND_FILE}")).expect("the pattern is valid");
    line.captures_iter(listing).map(|found| (found[1].to_owned(), found[3].into())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<T>(properties: &str, plugin: &str, settings: &str, ask: impl Fn(EffectivePom) -> T) -> T {
        let text = format!(
            "<project><properties>{properties}</properties><build><plugins><plugin>\
             <artifactId>maven-{plugin}-plugin</artifactId>{settings}</plugin></plugins></build></project>"
        );
        ask(EffectivePom(roxmltree::Document::parse(&text).unwrap().root_element()))
    }

    #[test]
    fn the_language_level_is_the_release_before_the_target_and_that_of_the_tests_counts_too() {
        let levels = |properties, settings| {
            read(properties, "compiler", settings, |pom| [pom.language_level(false), pom.language_level(true)])
        };
        assert_eq!(levels("", ""), [None, None]);
        assert_eq!(levels("<maven.compiler.target>1.6</maven.compiler.target>", ""), [Some(6); 2]);
        let unset = "<configuration><release>${none}</release><target>1.8</target><testRelease>17</testRelease></configuration>";
        assert_eq!(levels("", unset), [Some(8), Some(17)]);
        let for_module_info = "<configuration><release>11</release></configuration><executions><execution><id>other</id>\
                               <configuration><release>21</release></configuration></execution></executions>";
        assert_eq!(levels("<maven.compiler.target>8</maven.compiler.target>", for_module_info), [Some(11); 2]);
    }

    #[test]
    fn parameter_names_are_asked_for_in_any_of_three_ways() {
        let keeps = |properties, settings: &str| {
            let settings = format!("<configuration>{settings}</configuration>");
            read(properties, "compiler", &settings, |pom| pom.keeps_parameter_names())
        };
        assert!(keeps("<maven.compiler.parameters>true</maven.compiler.parameters>", ""));
        assert!(
            keeps("", "<parameters>true</parameters>") && keeps("", "<compilerArgs><a>-parameters</a></compilerArgs>")
        );
        assert!(!keeps("", "<parameters>false</parameters>"));
    }

    #[test]
    fn a_filter_of_dependencies_counts_unless_it_belongs_to_one_execution() {
        let filter =
            |settings: &str| read("", "dependency", settings, |pom| pom.dependency_filter().map(str::to_owned));
        let own = "<configuration><includeScope>runtime</includeScope></configuration>";
        assert_eq!(filter(own).as_deref(), Some("includeScope"));
        assert_eq!(filter("<configuration><excludeTransitive>false</excludeTransitive></configuration>"), None);
        assert_eq!(filter(&format!("<executions><execution>{own}</execution></executions>")), None);
    }

    #[test]
    fn a_dependencys_path_ends_before_mavens_remarks() {
        let listing = "\nThe following files have been resolved:\n   a:b:jar:1:compile:/my repo/b.jar (optional) -- module b\n   \
                       a:c:jar:tests:1:test:/c/test-classes\n   a:d:jar:1:provided:/d.jar\x1b[36m -- module d\x1b[m\n";
        assert_eq!(
            dependencies(listing),
            [vec!["/my repo/b.jar".into(), "/d.jar".into()], vec![PathBuf::from("/c/test-classes")]]
        );
    }
}
