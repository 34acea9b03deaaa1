//! Builds a Maven project.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

use super::module::{BuiltProject, BuiltTests, ProjectModule};
use super::outside_values::Setting;
use super::pom::{self, EffectivePom};
use super::surefire::Surefire;
use super::tool::BuildCall;
use crate::language::java::declares_class;
use crate::language::java::jdk::{self, Jdk};
use crate::language::java::maven::{self, DEPENDENCY_PLUGIN, HELP_PLUGIN};
use crate::util::exit::refuse;
use crate::util::files::{self, Links};

/// The outermost project that has this one among its modules. Only there does Maven find a module's siblings.
pub(super) fn root(folder: &Path) -> PathBuf {
    let lists = |outer: &Path, inner: &Path| {
        let text = String::from_utf8_lossy(&fs::read(outer.join("pom.xml")).unwrap_or_default()).into_owned();
        Document::parse(&text).is_ok_and(|pom| {
            let mut modules = pom.descendants().filter(|node| node.has_tag_name("modules")).flat_map(pom::items);
            modules.any(|module| files::real(&outer.join(module.trim_end_matches("pom.xml"))) == inner)
        })
    };
    folder.ancestors().fold(folder, |inner, outer| if lists(outer, inner) { outer } else { inner }).to_owned()
}

pub(super) fn build(call: &BuildCall, scopes: &[PathBuf]) -> Result<BuiltProject> {
    let with_tests = !call.options.without_tests;
    let mut jdk = jdk::choose(call.options.jdk.as_ref())?;
    let mut text = effective_poms(call, &jdk)?;
    if call.options.jdk.is_none() {
        let document = Document::parse(&text)?;
        let without_toolchain = within(&document, scopes).into_iter().filter(|pom| pom.toolchain().is_none());
        let level = without_toolchain.filter_map(|pom| pom.language_level(with_tests)).max();
        let needs =
            |level| jdk::for_language_level(level).with_context(|| format!("{} is for Java {level}", call.label));
        if let Some(other) = level.map(needs).transpose()?.filter(|other| *other != jdk) {
            // Profiles may depend on the JDK.
            text = effective_poms(call, &other)?;
            jdk = other;
        }
    }
    let document = Document::parse(&text)?;
    let poms = within(&document, scopes);
    if poms.is_empty() {
        return Ok(BuiltProject { jdk, modules: Vec::new() });
    }
    if let Some((pom, setting)) = poms.iter().find_map(|pom| Some((pom, pom.dependency_filter()?))) {
        refuse!(
            "{}: {} sets {setting} for all of maven-dependency-plugin, which would hide a part of its class path from \
             joust; move that setting into the <execution> that needs it",
            call.label,
            pom.id()
        );
    }
    let ids: Vec<String> = poms.iter().map(|pom| pom.id()).collect();
    let mut arguments = vec![
        format!("--projects={}", ids.join(",")),
        "--also-make".into(),
        "process-test-classes".into(),
        format!("{DEPENDENCY_PLUGIN}:list"),
        "-DoutputAbsoluteArtifactFilename=true".into(),
        "-DoutputEncoding=UTF-8".into(),
        // Maven fills these in for each module.
        format!("-DoutputFile={}/${{project.groupId}}:${{project.artifactId}}", call.scratch.display()),
    ];
    arguments.extend((!with_tests).then(|| "-Dmaven.test.skip=true".into()));
    run(call, &jdk, &call.options.arguments, arguments)?;
    let modules = poms.into_iter().map(|pom| describe(call, pom, &jdk)).collect::<Result<_>>()?;
    Ok(BuiltProject { jdk, modules })
}

fn effective_poms(call: &BuildCall, jdk: &Jdk) -> Result<String> {
    let file = call.scratch.join("effective.xml");
    let goal = vec![format!("{HELP_PLUGIN}:effective-pom"), format!("-Doutput={}", file.display())];
    run(call, jdk, &without_phases(&call.options.arguments), goal)?;
    Ok(String::from_utf8_lossy(&files::read(&file)?).into_owned())
}

/// The properties in the profiles of Maven's settings.
pub(super) fn user_settings(call: &BuildCall, jdk: &Jdk) -> Result<Vec<Setting>> {
    let file = call.scratch.join("settings.xml");
    let goal = vec![format!("{HELP_PLUGIN}:effective-settings"), format!("-Doutput={}", file.display())];
    run(call, jdk, &without_phases(&call.options.arguments), goal)?;
    let text = String::from_utf8_lossy(&files::read(&file)?).into_owned();
    let document = Document::parse(&text)?;
    let lists = pom::nodes(document.root_element(), &["profiles", "profile", "properties"]);
    let setting =
        |node: Node| Some(Setting { name: node.tag_name().name().to_owned(), value: node.text()?.trim().to_owned() });
    Ok(lists.iter().flat_map(Node::children).filter(Node::is_element).filter_map(setting).collect())
}

/// The user's options, such as profiles, without what would start the build.
fn without_phases(arguments: &[String]) -> Vec<String> {
    let is_phase =
        |word: &str| ["clean", "compile", "test-compile", "test", "package", "verify", "install"].contains(&word);
    arguments.iter().filter(|argument| !is_phase(argument)).cloned().collect()
}

fn run(call: &BuildCall, jdk: &Jdk, of_user: &[String], own: Vec<String>) -> Result<()> {
    call.run(jdk, &[&["--batch-mode".into(), "--quiet".into()], of_user, &own].concat(), maven::reason)
}

/// The modules with code that lie within any of `scopes`.
fn within<'a, 'input>(document: &'a Document<'input>, scopes: &[PathBuf]) -> Vec<EffectivePom<'a, 'input>> {
    // Several are wrapped in `<projects>`.
    let top = document.root_element();
    let all = if top.has_tag_name("project") { vec![top] } else { pom::nodes(top, &["project"]) };
    let is_within = |pom: &EffectivePom| scopes.iter().any(|scope| folder_of(*pom).starts_with(scope));
    let wanted = all.into_iter().map(EffectivePom).filter(|pom| pom.has_code() && is_within(pom));
    // A module of integration tests gives no subject, and often needs the others packaged.
    let (with_sources, others): (Vec<_>, Vec<_>) = wanted.partition(|pom| has_sources(*pom));
    if with_sources.is_empty() { others } else { with_sources }
}

fn has_sources(pom: EffectivePom) -> bool {
    let added = pom.added_sources("add-source").into_iter().map(|root| folder_of(pom).join(root));
    let mut roots = added.chain([pom.directory("sourceDirectory")]);
    roots.any(|root| files::walk(&root, Links::Follow).flatten().any(|(file, _)| declares_class(&file)))
}

/// An effective POM does not say where it is, but its sources or its output lie below it.
fn folder_of(pom: EffectivePom) -> PathBuf {
    let inside = ["directory", "sourceDirectory"].map(|name| files::real(&pom.directory(name)));
    let mut above = inside.iter().flat_map(|path| path.ancestors());
    above.find(|folder| folder.join("pom.xml").is_file()).unwrap_or(&inside[1]).to_owned()
}

fn describe(call: &BuildCall, pom: EffectivePom, jdk: &Jdk) -> Result<ProjectModule> {
    let folder = folder_of(pom);
    let roots = |own: &str, goal: &str, generated: &str| -> Vec<PathBuf> {
        let added = pom.added_sources(goal).into_iter().map(|root| folder.join(root));
        let mut made: Vec<PathBuf> = fs::read_dir(pom.directory("directory").join(generated))
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path())
            .collect();
        made.sort();
        [pom.directory(own)].into_iter().chain(added).chain(made).map(|root| files::real(&root)).collect()
    };
    let listing = String::from_utf8_lossy(&files::read(&call.scratch.join(pom.id()))?).into_owned();
    let [classpath, for_tests] = pom::dependencies(&listing);
    let surefire = Surefire::new(pom, &folder, &call.options.arguments);
    Ok(ProjectModule {
        name: pom.id(),
        sources: roots("sourceDirectory", "add-source", "generated-sources"),
        classes: vec![pom.directory("outputDirectory")],
        classpath,
        encoding: pom.encoding().map(str::to_owned),
        jdk: pom.toolchain().unwrap_or(jdk.release),
        jvm: surefire.jvm(&pom::dependency_properties(&listing)),
        tests: BuiltTests {
            sources: roots("testSourceDirectory", "add-test-source", "generated-test-sources"),
            resources: pom.test_resources().map(|root| files::real(&folder.join(root))).collect(),
            classes: vec![pom.directory("testOutputDirectory")],
            classpath: [for_tests, surefire.further_classpath()].concat(),
            parameter_names: pom.keeps_parameter_names(),
            filter: surefire.filter(),
        },
        folder,
        outside: Default::default(),
    })
}
