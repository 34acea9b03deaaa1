//! Surveys and compares Maven releases, built Maven projects, folders of classes and jars.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use subjects::{Coordinates, Dependencies};
use tracing::warn;

use super::written::{SubjectYaml, VersionYaml};
use crate::cache::{Cache, InputFile};
use crate::language::java::compiler::CompilerJvm;
use crate::language::java::is_class;
use crate::language::java::jdk::{self, Jdk};
use crate::language::java::maven;
use crate::language::java::wildcards::existing_classpath;
use crate::language::{Builds, Comparison, Origin, SubjectTemplate, Survey, SurveyedUnit};
use crate::util::exit::{BadInput, refuse};
use crate::util::files::{self, Links};

pub fn survey(compiler: &CompilerJvm, origin: &Origin) -> Result<Survey> {
    let (fixed, classes) = locate(&compiler.host.cache, origin)?;
    let template = SubjectYaml { fixed, ..SubjectYaml::default() }.template()?;
    let survey = survey_of(compiler, &[(&jdk::choose(origin.runtime.jdk.as_ref())?, &classes, template)])?;
    if survey.units.is_empty() {
        refuse!("{} holds no class file; build it first, or name the root of its packages", origin.from);
    }
    Ok(survey)
}

/// Of the classes of several modules.
pub fn survey_of(compiler: &CompilerJvm, modules: &[(&Jdk, &InputFile, Rc<SubjectTemplate>)]) -> Result<Survey> {
    let mut units = Vec::new();
    for (jdk, classes, template) in modules {
        units.extend(compiler.survey(jdk, &compiler.host.cache.unpacked(classes)?)?.into_iter().map(|class| {
            SurveyedUnit {
                is_candidate: class.public && class.concrete && !class.nested,
                is_nested: class.nested,
                complexity: class.complexity,
                name: class.name,
                template: Rc::clone(template),
            }
        }));
    }
    Ok(Survey { units, criteria: "classes are public, concrete and have a method" })
}

pub fn compare(compiler: &CompilerJvm, [old, new]: [&Origin; 2]) -> Result<Comparison> {
    let (cache, jdk) = (&compiler.host.cache, jdk::choose(old.runtime.jdk.as_ref())?);
    let read = |origin: &Origin| -> Result<_> {
        let (version, classes) = locate(cache, origin)?;
        Ok((version, compiler.fingerprints(&jdk, &classes, &origin.from)?))
    };
    let ((fixed, old), (mut buggy, new)) = (read(old)?, read(new)?);
    // Of a Maven release that is a subject's buggy version, only the class under test is used. Here all of it must be.
    if let Some(artifact) = buggy.maven.take() {
        let release = maven::release(cache, &artifact.parse().map_err(BadInput)?, &Dependencies::default())?;
        buggy.classes = Some(cache.path(&release.jar));
        buggy.classpath.splice(..0, release.classpath.iter().map(|jar| cache.path(jar)));
    }
    let template = SubjectYaml { fixed, buggy: Some(buggy), ..SubjectYaml::default() }.template()?;
    Ok(Comparison { builds: Builds { old, new }, template })
}

/// It as a subject's version, and its classes.
fn locate(cache: &Cache, Origin { from, sources, classpath, .. }: &Origin) -> Result<(VersionYaml, InputFile)> {
    let classpath =
        existing_classpath(classpath.clone()).map_err(|problem| BadInput(format!("--classpath: {problem}")))?;
    let mut classpath: Vec<PathBuf> = classpath.iter().map(|path| files::real(path)).collect();
    if !Path::new(from).exists() {
        let artifact: Coordinates = match from.parse() {
            Ok(artifact) => artifact,
            Err(problem) => refuse!("{} is no file or folder, and {problem}", from),
        };
        let classes = maven::jar(cache, &artifact)?;
        return Ok((VersionYaml { maven: Some(artifact.to_string()), classpath, ..VersionYaml::default() }, classes));
    }
    let root = files::real(Path::new(from));
    let present = |relative: &str| Some(root.join(relative)).filter(|path| path.is_dir());
    let classes = present("target/classes").unwrap_or(root.clone());
    let sources = sources.as_deref().map(files::real).or_else(|| present("src/main/java"));
    if let Some(jars) = &present("target/dependency") {
        let for_tests = test_scope_jars(cache, &root);
        let is_needed = |jar: &PathBuf| {
            jar.extension().is_some_and(|end| end == "jar") && !for_tests.iter().any(|name| jar.ends_with(name))
        };
        classpath.extend(files::walk(jars, Links::Keep).flatten().map(|(_, jar)| jar.into_path()).filter(is_needed));
    }
    if !classes.is_dir() && files::open_zip(&classes).is_err() {
        refuse!("{} is neither a folder nor a jar; name the built classes", from);
    }
    let input = if classes.is_dir() {
        cache.add_folder("classes.jar", &classes, Links::Follow, is_class)?
    } else {
        cache.add_file("classes.jar", &classes)?
    };
    Ok((VersionYaml { maven: None, sources, classes: Some(classes), classpath }, input))
}

/// Maven copies these along with the others. On a subject's class path they would hide the libraries of a tool's tests.
fn test_scope_jars(cache: &Cache, project: &Path) -> Vec<String> {
    let pom = project.join("pom.xml");
    let listed = if pom.exists() { maven::test_scope_jars(cache, &pom) } else { Ok(Vec::new()) };
    listed.unwrap_or_else(|error| {
        warn!(
            "the class path may hold jars that only the project's tests need; fill target/dependency with \
             `mvn dependency:copy-dependencies -DincludeScope=compile`. {error:#}"
        );
        Vec::new()
    })
}
