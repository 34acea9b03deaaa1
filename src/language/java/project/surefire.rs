//! Reads how Maven's Surefire would run a module's tests.

use std::fs;
use std::path::{Path, PathBuf};

use roxmltree::Node;

use super::outside_values::{Setting, settings_in};
use super::pom::{EffectivePom, items, nodes, texts};
use super::test_filter::TestFilter;
use super::test_jvm::TestJvm;
use crate::language::java::maven::child_text;
use crate::language::project_files::ProjectFiles;
use crate::util::files;

const DEFAULT_INCLUDES: &str = "**/Test*, **/*Test, **/*Tests, **/*TestCase";
const DEFAULT_EXCLUDES: &str = "**/*$*";
/// The settings that can change which tests run or pass, and that a subject cannot have.
const NOT_CARRIED_OVER: [&str; 11] = [
    "additionalClasspathDependencies",
    "classpathDependencyExcludes",
    "classpathDependencyScopeExclude",
    "dependenciesToScan",
    "suiteXmlFiles",
    "rerunFailingTestsCount",
    "runOrder",
    "jvm",
    "includeJUnit5Engines",
    "excludeJUnit5Engines",
    "test",
];

pub(super) struct Surefire<'a, 'input> {
    pom: EffectivePom<'a, 'input>,
    settings: Option<Node<'a, 'input>>,
    folder: &'a Path,
    /// What the user has set with `-D`. Surefire passes those on.
    given: Vec<Setting>,
}

impl<'a, 'input> Surefire<'a, 'input> {
    pub fn new(pom: EffectivePom<'a, 'input>, folder: &'a Path, arguments: &[String]) -> Self {
        let given = arguments.iter().filter_map(|argument| argument.strip_prefix("-D")?.split_once('='));
        let given = given.map(|(name, value)| Setting { name: name.to_owned(), value: value.to_owned() }).collect();
        Self { pom, settings: pom.configuration("maven-surefire-plugin", "default-test"), folder, given }
    }

    pub fn filter(&self) -> TestFilter {
        let patterns = |name: &str, default: &str| {
            let mut all: Vec<String> = self.nodes(&[name]).into_iter().flat_map(items).map(str::to_owned).collect();
            let listed = self.file(&format!("{name}File"));
            all.extend(
                listed.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')).map(str::to_owned),
            );
            if all.is_empty() {
                vec![self.property(&format!("surefire.{name}")).unwrap_or(default).to_owned()]
            } else {
                all
            }
        };
        let tags = |name| {
            let text = self.value(name).unwrap_or_default().replace(" AND ", " & ").replace(" OR ", " | ");
            let text = text.replace("NOT ", "!").replace("&&", "&").replace("||", "|").replace(".class", "");
            text.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(str::to_owned).collect()
        };
        TestFilter {
            includes: patterns("includes", DEFAULT_INCLUDES),
            excludes: patterns("excludes", DEFAULT_EXCLUDES),
            include_tags: tags("groups"),
            exclude_tags: tags("excludedGroups"),
            ..TestFilter::default()
        }
    }

    /// What it adds to the tests' class path.
    pub fn further_classpath(&self) -> Vec<PathBuf> {
        let elements = self.nodes(&["additionalClasspathElements"]).into_iter().flat_map(items);
        elements.flat_map(|list| list.split(',')).map(|path| self.folder.join(path.trim())).collect()
    }

    /// `jars` are the module's dependencies, by the properties that stand for them.
    pub fn jvm(&self, jars: &[(String, PathBuf)]) -> TestJvm {
        let mut line = self.value("argLine").unwrap_or_default().to_owned();
        for property in nodes(self.pom.0, &["properties"]).iter().flat_map(Node::children) {
            line = line.replace(&format!("@{{{}}}", property.tag_name().name()), property.text().unwrap_or_default());
        }
        let with_jars = |argument: String| {
            let fill = |text: String, (name, jar): &(String, PathBuf)| {
                ["$", "@"]
                    .iter()
                    .fold(text, |text, sign| text.replace(&format!("{sign}{{{name}}}"), &jar.to_string_lossy()))
            };
            jars.iter().fold(argument, fill)
        };
        let mut arguments = vec![format!("-Dbasedir={}", self.folder.display())];
        arguments.extend((self.value("enableAssertions") == Some("false")).then(|| "-da".to_owned()));
        arguments.extend(shlex::split(&line).unwrap_or_default().into_iter().map(with_jars));
        arguments.extend(self.system_properties().iter().map(|Setting { name, value }| format!("-D{name}={value}")));

        let is_set = |name: &&str| self.nodes(&[name]).into_iter().flat_map(items).any(|it| !it.starts_with("${"));
        let mut not_carried_over: Vec<&str> = NOT_CARRIED_OVER.into_iter().filter(is_set).collect();
        let elsewhere = self.value("workingDirectory").filter(|it| files::real(&self.folder.join(it)) != self.folder);
        not_carried_over.extend(elsewhere.map(|_| "workingDirectory"));
        if self.path("systemPropertiesFile").is_some_and(|file| file.exists() && !self.may_store(&file)) {
            not_carried_over.push("systemPropertiesFile, which is not among the module's files in git");
        }
        not_carried_over.extend(self.given.iter().filter(|it| it.has_secret_name()).map(|it| it.name.as_str()));
        not_carried_over.extend(self.has_further_execution().then_some("further executions"));
        TestJvm {
            arguments,
            env: self.pairs(&["environmentVariables"]).into_iter().map(|it| (it.name, it.value)).collect(),
            is_per_class: self.value("reuseForks") == Some("false") && self.value("forkCount") != Some("0")
                || matches!(self.value("forkMode"), Some("always" | "pertest")),
            agents: Vec::new(),
            not_carried_over: not_carried_over.iter().map(|name| format!("Surefire's {name}")).collect(),
        }
    }

    /// A later one overrules an earlier one. JUnit reads its parameters from these too.
    fn system_properties(&self) -> Vec<Setting> {
        let own = self.pairs(&["properties"]).into_iter().filter(|it| it.name == "configurationParameters");
        let mut all: Vec<Setting> = own.flat_map(|it| settings_in(&it.value)).collect();
        all.extend(self.pairs(&["systemProperties"]));
        if self.path("systemPropertiesFile").is_some_and(|file| self.may_store(&file)) {
            all.extend(settings_in(&self.file("systemPropertiesFile")));
        }
        all.extend(self.pairs(&["systemPropertyVariables"]));
        all.extend(self.given.iter().filter(|it| !it.has_secret_name() && it.name != "argLine").cloned());
        all
    }

    fn may_store(&self, file: &Path) -> bool {
        ProjectFiles::new(self.folder).may_store(file)
    }

    /// Maven takes each as an element of its name, or as a `<property>` with a name and a value.
    fn pairs(&self, path: &[&str]) -> Vec<Setting> {
        let pair = |node: Node| {
            let name = child_text(node, "name").unwrap_or(node.tag_name().name());
            let value = child_text(node, "value").or(node.text()).unwrap_or_default();
            Setting { name: name.to_owned(), value: value.trim().to_owned() }
        };
        self.nodes(path).iter().flat_map(Node::children).filter(Node::is_element).map(pair).collect()
    }

    fn has_further_execution(&self) -> bool {
        let plugins = nodes(self.pom.0, &["build", "plugins", "plugin"]).into_iter();
        let own = plugins.filter(|plugin| child_text(*plugin, "artifactId") == Some("maven-surefire-plugin"));
        own.flat_map(|plugin| texts(plugin, &["executions", "execution", "id"])).any(|id| id != "default-test")
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.join(self.value(name).or_else(|| self.property(&format!("surefire.{name}")))?))
    }

    /// The text of the file that a setting names.
    fn file(&self, name: &str) -> String {
        let bytes = self.path(name).and_then(|path| fs::read(path).ok()).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn nodes(&self, path: &[&str]) -> Vec<Node<'a, 'input>> {
        self.settings.into_iter().flat_map(|settings| nodes(settings, path)).collect()
    }

    /// Of a setting, or else of the property of its name.
    fn value(&self, name: &str) -> Option<&str> {
        let is_unset = |value: &&str| value.starts_with("${") && value.ends_with('}') && !value.contains(' ');
        let own = self.settings.and_then(|settings| child_text(settings, name)).filter(|value| !is_unset(value));
        own.or_else(|| self.property(name))
    }

    fn property(&self, name: &str) -> Option<&str> {
        let given = self.given.iter().rfind(|it| it.name == name).map(|it| it.value.as_str());
        given.or_else(|| texts(self.pom.0, &["properties", name]).next())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(properties: &str, plugin: &str) -> (TestJvm, TestFilter) {
        read_in(Path::new("/shop"), &[], properties, plugin)
    }

    fn read_in(folder: &Path, given: &[String], properties: &str, plugin: &str) -> (TestJvm, TestFilter) {
        let text = format!(
            "<project><properties>{properties}</properties><build><plugins><plugin>\
             <artifactId>maven-surefire-plugin</artifactId>{plugin}</plugin></plugins></build></project>"
        );
        let document = roxmltree::Document::parse(&text).unwrap();
        let surefire = Surefire::new(EffectivePom(document.root_element()), folder, given);
        (surefire.jvm(&[("a:b:jar".into(), "/my jars/b.jar".into())]), surefire.filter())
    }

    #[test]
    fn the_settings_are_those_of_the_usual_execution() {
        let settings = "<configuration><argLine>-Dunused</argLine></configuration><executions><execution>\
            <id>default-test</id><configuration><argLine>@{argLine} -Da='b c'</argLine><excludes><x>Slow*</x></excludes>\
            <systemPropertyVariables><d.e>f</d.e></systemPropertyVariables></configuration></execution></executions>";
        let (jvm, filter) = read("<argLine>-Xss2m</argLine>", settings);
        assert_eq!(jvm.arguments, ["-Dbasedir=/shop", "-Xss2m", "-Da=b c", "-Dd.e=f"]);
        assert_eq!([filter.includes, filter.excludes], [[DEFAULT_INCLUDES], ["Slow*"]]);
    }

    #[test]
    fn properties_from_a_file_outside_the_module_and_given_secrets_are_only_named() {
        let folder = tempfile::tempdir().unwrap();
        files::write(&folder.path().join("shop/own"), "a=1")
            .and(files::write(&folder.path().join("b"), "b=2"))
            .unwrap();
        let jvm = |file: &str| {
            let given = ["-Dmode=strict", "-Ddb.password=hunter2"].map(String::from);
            let properties = format!("<surefire.systemPropertiesFile>{file}</surefire.systemPropertiesFile>");
            read_in(&folder.path().join("shop"), &given, &properties, "").0
        };
        assert_eq!(jvm("own").arguments[1..], ["-Da=1", "-Dmode=strict"]);
        assert_eq!(jvm("own").not_carried_over, ["Surefire's db.password"]);
        assert_eq!(jvm("../b").arguments[1..], ["-Dmode=strict"]);
        assert!(jvm("../b").not_carried_over[0].contains("systemPropertiesFile"));
    }

    #[test]
    fn properties_come_in_every_form_and_settings_from_properties() {
        let settings = "<configuration><argLine>-javaagent:${a:b:jar}</argLine><runOrder>hourly</runOrder>\
            <systemProperties><property><name>a</name><value>1</value></property><b>2</b></systemProperties>\
            <properties><configurationParameters>c = 3\n  d: 4</configurationParameters></properties>\
            <excludes><exclude>**/Slow#one+two*</exclude></excludes></configuration>";
        let (jvm, filter) =
            read("<reuseForks>false</reuseForks><excludedGroups>x, y AND NOT z</excludedGroups>", settings);
        assert_eq!(jvm.arguments[1..], ["-javaagent:/my jars/b.jar", "-Dc=3", "-Dd=4", "-Da=1", "-Db=2"]);
        assert_eq!((jvm.is_per_class, jvm.not_carried_over), (true, vec!["Surefire's runOrder".to_owned()]));
        assert_eq!(
            [filter.selection().exclude_tags, filter.selection().exclude],
            [["x", "y & !z"], ["Slow.one", "Slow.two*"]]
        );
    }
}
