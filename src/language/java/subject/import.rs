//! Fetches or compiles a subject, and freezes its files.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use subjects::{Coordinates, JavaProject, JdkChoice, Subject, Version};
use tracing::warn;

use super::frozen::{FrozenClass, SubjectBuild, is_under_test};
use super::patch;
use crate::cache::{Cache, InputFile};
use crate::language::SubjectWorld;
use crate::language::fix_lines::buggy_source;
use crate::language::java::jdk::{self, Jdk};
use crate::language::java::{is_source, jar_file, maven};
use crate::sandbox::Host;
use crate::util::encoding;
use crate::util::exit::{BadInput, locate_refusal, refuse};
use crate::util::files::{self, Links};
use crate::util::secrets::is_withheld;

/// What javac and its launcher say when the sources are not to blame.
const MACHINE_FAILURES: [&str; 4] = [
    "error while writing",
    "Error occurred during initialization of VM",
    "Could not create the Java Virtual Machine",
    "insufficient memory for the Java Runtime Environment",
];

/// `jdk` is the round's choice, which the subject's own overrides.
pub fn import(host: &Host, subject: &Subject, jdk: Option<&JdkChoice>) -> Result<FrozenClass> {
    let project = subject.java().context("the subject is no class")?;
    let at = |key: &'static str| move |error| locate_refusal(error, |problem| subject.error(key, problem));
    let jdk = jdk::choose(project.jdk.as_ref().or(jdk)).map_err(at("jdk"))?;
    let importer = Importer { cache: &host.cache, subject, project, jdk: &jdk };
    let (fixed, sources) = importer.build(&project.fixed, None).map_err(at("fixed"))?;
    importer.check_jars(&fixed).map_err(at("fixed"))?;
    let buggy = project
        .buggy
        .as_ref()
        .map(|buggy| importer.buggy(buggy, &fixed, sources.as_ref()))
        .transpose()
        .map_err(at("buggy"))?;
    Ok(FrozenClass {
        id: subject.id.clone(),
        class: subject.class.clone(),
        sources: sources.map(|sources| importer.in_utf8(sources)).transpose()?,
        fixed,
        buggy,
        jdk,
        jvm_args: project.jvm_args.clone(),
        timezone: subject.timezone.clone().unwrap_or("UTC".into()),
        parameter_names: project.parameter_names,
        jvm_per_class: project.jvm_per_class,
        world: SubjectWorld::freeze(&host.cache, subject)?,
    })
}

/// What the buggy version has of sources, if anything: all of them, or only some that differ.
pub(super) fn buggy_sources(cache: &Cache, subject: &Subject, jdk: &Jdk) -> Result<Option<InputFile>> {
    let project = subject.java().context("the subject is no class")?;
    let importer = Importer { cache, subject, project, jdk };
    let fixed = || anyhow::Ok(importer.build(&project.fixed, None)?.1);
    let sources = match &project.buggy {
        Some(Version::Patch { patch, reverse, .. }) => importer.patched_sources(patch, *reverse, fixed()?.as_ref())?,
        Some(Version::Maven { artifact, .. }) => importer.older_source(artifact, fixed()?.as_ref())?,
        Some(Version::Sources { sources, .. } | Version::Built { sources: Some(sources), .. }) => {
            importer.add_sources(sources)?
        }
        _ => return Ok(None),
    };
    importer.in_utf8(sources).map(Some)
}

struct Importer<'a> {
    cache: &'a Cache,
    subject: &'a Subject,
    project: &'a JavaProject,
    jdk: &'a Jdk,
}

impl Importer<'_> {
    /// A version's classes and its sources. Sources that are compiled may use the classes of `base`.
    fn build(&self, version: &Version, base: Option<&SubjectBuild>) -> Result<(SubjectBuild, Option<InputFile>)> {
        match version {
            Version::Maven { artifact, classpath, dependencies, .. } => {
                let mut release = maven::release(self.cache, artifact, dependencies)?;
                release.warnings.iter().for_each(|warning| warn!("{warning}"));
                for jar in &release.optional {
                    if let Some(problem) = self.too_new(jar)? {
                        warn!(once = true, "{artifact} goes without an optional dependency: {problem}");
                        release.classpath.retain(|other| other != jar);
                    }
                }
                release.classpath.extend(self.add_all(classpath)?);
                let build = SubjectBuild {
                    maven: Some(artifact.to_string()),
                    ..SubjectBuild::new(release.jar, release.classpath)
                };
                Ok((build, release.sources))
            }
            Version::Built { sources, classes, classpath, .. } => {
                let classes = self.add(classes)?;
                let mut classpath = self.add_all(classpath)?;
                classpath.retain(|entry| entry.sha256 != classes.sha256);
                Ok((
                    SubjectBuild::new(classes, classpath),
                    sources.as_deref().map(|path| self.add_sources(path)).transpose()?,
                ))
            }
            Version::Sources { sources, classpath, .. } => {
                let (frozen, classpath) = (self.add_sources(sources)?, self.add_all(classpath)?);
                let inherited = base.into_iter().flat_map(|base| [&base.classes].into_iter().chain(&base.classpath));
                let classes = self.compile(&frozen, sources, classpath.iter().chain(inherited).collect())?;
                Ok((SubjectBuild::new(classes, classpath), Some(frozen)))
            }
            other => anyhow::bail!("this joust cannot import {other:?}"),
        }
    }

    /// A tool that reads the whole class path would crash, and lose the round to one that does not.
    fn check_jars(&self, build: &SubjectBuild) -> Result<()> {
        let remedy = if build.maven.is_some() { "`pin` an older release or `exclude` it" } else { "use an older one" };
        for jar in &build.classpath {
            if let Some(problem) = self.too_new(jar)? {
                refuse!("{problem}; {remedy}, or choose another `jdk`");
            }
        }
        Ok(())
    }

    fn too_new(&self, jar: &InputFile) -> Result<Option<String>> {
        let (needed, release) = (jar_file::needed_release(&self.cache.path(jar))?, self.jdk.release);
        Ok((needed > release).then(|| format!("{} needs JDK {needed}, and the subject has JDK {release}", jar.name)))
    }

    /// Of an older release, only the class under test is taken.
    fn buggy(&self, version: &Version, fixed: &SubjectBuild, sources: Option<&InputFile>) -> Result<SubjectBuild> {
        if let Version::Patch { patch, reverse, .. } = version {
            return self.recompiled(&self.patched_sources(patch, *reverse, sources)?, patch, fixed);
        }
        let Version::Maven { artifact, classpath, .. } = version else {
            return Ok(self.build(version, Some(fixed))?.0);
        };
        if sources.is_some() && !self.subject.fix_lines.is_empty() {
            return self.recompiled(&self.older_source(artifact, sources)?, self.subject.class.as_ref(), fixed);
        }
        let release = self.cache.unpacked(&maven::jar(self.cache, artifact)?)?;
        let keep = |file: &Path| {
            let versioned =
                file.strip_prefix(jar_file::VERSIONS).ok().map(|rest| rest.iter().skip(1).collect::<PathBuf>());
            is_under_test(&self.subject.class, &versioned.as_deref().unwrap_or(file).to_string_lossy())
        };
        let classes = self.cache.add_folder("buggy.jar", &release, Links::Keep, keep)?;
        Ok(SubjectBuild { maven: Some(artifact.to_string()), ..SubjectBuild::new(classes, self.add_all(classpath)?) })
    }

    /// Compiles some sources against the fixed version.
    fn recompiled(&self, sources: &InputFile, shown: &Path, fixed: &SubjectBuild) -> Result<SubjectBuild> {
        let classpath = [&fixed.classes].into_iter().chain(&fixed.classpath).collect();
        Ok(SubjectBuild::new(self.compile(sources, shown, classpath)?, Vec::new()))
    }

    /// The source of the class under test in an older release. With `fix_lines`, only those lines are that release's.
    fn older_source(&self, older: &Coordinates, fixed: Option<&InputFile>) -> Result<InputFile> {
        let all = maven::sources(self.cache, older)?;
        let file = format!("{}.java", self.subject.class.split('$').next().unwrap_or_default().replace('.', "/"));
        match fixed.filter(|_| !self.subject.fix_lines.is_empty()) {
            Some(fixed) => buggy_source(self.cache, self.subject, &file, [fixed, &all]),
            None => {
                self.cache.add_folder(&all.name, &self.cache.unpacked(&all)?, Links::Keep, |it| it == Path::new(&file))
            }
        }
    }

    fn patched_sources(&self, file: &Path, reverse: bool, sources: Option<&InputFile>) -> Result<InputFile> {
        let sources =
            sources.ok_or(BadInput("a patch needs the fixed version's sources; add `sources` to `fixed`".into()))?;
        let scratch = self.cache.scratch()?;
        let changed = patch::apply(self.cache, &self.cache.unpacked(sources)?, file, reverse, scratch.path())?;
        // The rest of a release may not compile here, and its classes are there already.
        if !matches!(self.project.fixed, Version::Sources { .. }) {
            patch::keep_only(scratch.path(), &changed)?;
        }
        self.cache.add_folder("patched.jar", scratch.path(), Links::Keep, |_| true)
    }

    /// Tools, the report and the exports then need not know the subject's encoding.
    fn in_utf8(&self, sources: InputFile) -> Result<InputFile> {
        let Some(name) = &self.project.encoding else { return Ok(sources) };
        let (original, copy, mut is_changed) = (self.cache.unpacked(&sources)?, self.cache.scratch()?, false);
        files::link_tree(&original, copy.path())?;
        for (relative, file) in files::listing(&[&original])?.iter().filter(|(file, _)| is_source(file)) {
            let bytes = files::read(file)?;
            let Some(text) = encoding::decode(&bytes, name) else {
                warn!(
                    "{}: joust cannot read {name}, so tools and reports get its sources as if they were UTF-8; save \
                     them so",
                    self.subject.id
                );
                return Ok(sources);
            };
            if text.as_bytes() != bytes {
                // It is a link to the cache's own file.
                files::remove(&copy.path().join(relative))?;
                files::write(&copy.path().join(relative), text.as_bytes())?;
                is_changed = true;
            }
        }
        if is_changed { self.cache.add_folder(&sources.name, copy.path(), Links::Keep, |_| true) } else { Ok(sources) }
    }

    fn add_all(&self, paths: &[PathBuf]) -> Result<Vec<InputFile>> {
        paths.iter().map(|path| self.add(path)).collect()
    }

    /// Their folder may be the project's own, with its `.env`. Such a file further down is a resource.
    fn add_sources(&self, path: &Path) -> Result<InputFile> {
        self.add_only(path, |file| file.iter().count() > 1 || !is_withheld(path, file))
    }

    fn add(&self, path: &Path) -> Result<InputFile> {
        self.add_only(path, |_| true)
    }

    fn add_only(&self, path: &Path, is_kept: impl Fn(&Path) -> bool) -> Result<InputFile> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_") + ".jar";
        if path.is_dir() {
            // A repository's history would show tools the buggy version.
            self.cache
                .add_folder(&name, path, Links::Follow, |file| !file.iter().any(|part| part == ".git") && is_kept(file))
        } else {
            self.cache.add_file(&name, path)
        }
    }

    /// `shown` is where the user has the sources, for messages.
    fn compile(&self, sources: &InputFile, shown: &Path, classpath: Vec<&InputFile>) -> Result<InputFile> {
        let encoding = self.project.encoding.as_deref().unwrap_or("UTF-8");
        let key = files::fingerprint(&(sources, &classpath, self.jdk, encoding));
        let classes = self.cache.entry("compiled", &key, |classes| {
            let root = self.cache.unpacked(sources)?;
            let mut listing = String::new();
            files::overlay(&root, classes, |source, target, relative| {
                match relative.extension().and_then(|end| end.to_str()) {
                    Some("java") if !relative.ends_with("module-info.java") => {
                        listing +=
                            &format!("\"{}\"\n", source.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""));
                        Ok(())
                    }
                    Some("java" | "class") => Ok(()),
                    _ => fs::copy(source, target).map(drop),
                }
            })?;
            if listing.is_empty() {
                return Err(
                    BadInput(format!("{} holds no .java file; name the root of the sources", shown.display())).into()
                );
            }
            let scratch = self.cache.scratch()?;
            files::write(&scratch.path().join("sources"), listing)?;
            let jars = classpath.iter().map(|input| self.cache.path(input)).chain([classes.to_owned()]);
            let mut arguments: Vec<OsString> =
                ["-g", "-proc:none", "-nowarn", "-Xmaxerrs", "10", "-encoding", encoding].map(OsString::from).into();
            arguments.extend(["-d".into(), classes.into(), "-cp".into(), env::join_paths(jars)?]);
            arguments.push(format!("@{}/sources", scratch.path().display()).into());
            let javac = self.jdk.javac(arguments)?;
            if javac.success && !javac.output.contains("unmappable character") {
                return Ok(());
            }
            // With these codes javac has judged the sources or its options, unless its JVM did not start or a disk is full.
            let is_verdict =
                matches!(javac.code, Some(0..=2)) && !MACHINE_FAILURES.iter().any(|it| javac.output.contains(it));
            anyhow::ensure!(is_verdict, "javac has failed; check the memory and the disk\n{}", javac.output.trim_end());
            let errors = javac.output.replace(&*root.to_string_lossy(), &shown.to_string_lossy());
            let remedy = "mend them, or set `classpath`, `encoding` or `jdk`";
            Err(BadInput(format!(
                "the sources do not compile with JDK {}; {remedy}\n{}",
                self.jdk.version,
                errors.trim_end()
            ))
            .into())
        })?;
        self.cache.add_folder("classes.jar", &classes, Links::Keep, |_| true)
    }
}
