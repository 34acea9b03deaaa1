//! Has Defects4J build both versions of a bug, and describes its subjects.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::TIME_ZONE;
use super::installation::{Bug, Defects4jInstallation};
use crate::language::java::subject::{SubjectYaml, TestsYaml, VersionYaml};
use crate::language::java::{is_source, jar_file};
use crate::language::project_files::{Listing, ProjectFiles};
use crate::language::{FaultKeys, SubjectFile, SubjectFolderDraft};
use crate::util::files;

/// Defects4J writes it into each checkout.
const PROPERTIES: &str = "defects4j.build.properties";

const JUNIT: &str = "junit/framework/Test.class";
const HAMCREST: &str = "org/hamcrest/Matchers.class";

/// One folder, which has first the buggy version and then the fixed one. Each question to Defects4J starts Ant twice.
struct Checkout<'a> {
    defects4j: &'a Defects4jInstallation,
    bug: &'a Bug,
    draft: &'a SubjectFolderDraft,
    folder: PathBuf,
}

impl Defects4jInstallation {
    /// One for each class that the fix has changed.
    pub fn subjects(&self, bug: &Bug, draft: &SubjectFolderDraft) -> Result<Vec<SubjectFile>> {
        // Defects4J passes paths to a shell unquoted, so it never sees the user's.
        let scratch = tempfile::Builder::new().prefix("joust-").tempdir()?;
        let folder = scratch.path().canonicalize()?.join("work");
        let is_plain = folder.to_string_lossy().chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
        ensure!(is_plain, "Defects4J cannot work in {}; export TMPDIR=/tmp", folder.display());
        let checkout = Checkout { defects4j: self, bug, draft, folder };

        let buggy = checkout.build_buggy(&scratch.path().join("buggy"))?;
        let (common, trigger) = checkout.build_fixed(&buggy)?;
        let in_both = |class: &&str| {
            [&buggy.classes, &buggy.output].iter().all(|root| root.join(class.replace('.', "/") + ".class").is_file())
        };
        let classes: BTreeSet<&str> =
            bug.modified.iter().filter_map(|it| it.split('$').next()).filter(in_both).collect();
        ensure!(!classes.is_empty(), "its fix changes no class that both versions have");

        let fault = FaultKeys {
            fixed_on: Some(bug.fixed_on.clone()),
            bug: (classes.len() > 1).then(|| bug.name()),
            issue: None,
            issue_url: bug.report_url.clone(),
            trigger: Some(trigger),
        };
        let (template, name) = (common.template()?, bug.name());
        let simple: Vec<&str> = classes.iter().filter_map(|class| class.rsplit('.').next()).collect();
        let subject = |(class, own): (&&str, &&str)| {
            let id = match (classes.len(), simple.iter().filter(|other| *other == own).count()) {
                (1, _) => name.clone(),
                (_, 1) => format!("{name}-{own}"),
                _ => format!("{name}-{class}"),
            };
            let mut subject = template.for_unit(id, class);
            subject.fault = fault.clone();
            subject
        };
        Ok(classes.iter().zip(&simple).map(subject).collect())
    }
}

struct BuggyBuild {
    /// In the draft.
    sources: PathBuf,
    /// A copy of its classes.
    classes: PathBuf,
    /// Where the build puts either version's.
    output: PathBuf,
    /// What either version is compiled with, each with a copy of the buggy version's if the build makes it.
    libraries: Vec<(PathBuf, Option<PathBuf>)>,
}

impl Checkout<'_> {
    fn ask(&self, command: &[&str]) -> Result<String> {
        self.defects4j.ask(&[command, &["-w", &self.folder.to_string_lossy()]].concat())
    }

    fn check_out(&self, version: char) -> Result<()> {
        self.ask(&["checkout", "-p", &self.bug.project, "-v", &format!("{}{version}", self.bug.number)]).map(drop)
    }

    /// Its jars and folders, each once. Defects4J compiles the classes for it.
    fn classpath(&self, property: &str) -> Result<Vec<PathBuf>> {
        let (listed, mut seen) = (self.ask(&["export", "-p", property])?, BTreeSet::new());
        let entries = env::split_paths(listed.trim()).map(|entry| files::real(&self.folder.join(entry)));
        Ok(entries.filter(|it| (it.is_dir() || files::open_zip(it).is_ok()) && seen.insert(it.clone())).collect())
    }

    fn sources(&self, property: &str) -> Result<Listing> {
        let properties = String::from_utf8_lossy(&files::read(&self.folder.join(PROPERTIES))?).into_owned();
        let root = properties.lines().find_map(|line| line.strip_prefix(property)?.strip_prefix('='));
        let mut all =
            files::listing(&[self.folder.join(root.with_context(|| format!("{PROPERTIES} lacks {property}"))?)])?;
        all.retain(|file, _| is_source(file));
        Ok(all)
    }

    /// What is to outlive the checkout of the fixed version goes into `aside`.
    fn build_buggy(&self, aside: &Path) -> Result<BuggyBuild> {
        self.check_out('b')?;
        let classpath = self.classpath("cp.compile")?;
        let (output, libraries) = classpath.split_first().context("Defects4J has compiled no classes")?;
        files::copy_tree(output, &aside.join("classes"))?;
        let set_aside = |(index, entry): (usize, &PathBuf)| {
            let copy = aside.join(index.to_string()).join(entry.file_name().unwrap_or_default());
            let is_built = entry.starts_with(&self.folder) && entry.is_file();
            Ok((entry.clone(), is_built.then(|| files::copy(entry, &copy).map(|()| copy)).transpose()?))
        };
        Ok(BuggyBuild {
            sources: self.draft.keep_files("buggy-sources", self.sources("d4j.dir.src.classes")?)?,
            classes: aside.join("classes"),
            output: output.clone(),
            libraries: libraries.iter().enumerate().map(set_aside).collect::<Result<_>>()?,
        })
    }

    /// Returns what the subjects have in common, and their trigger.
    fn build_fixed(&self, buggy: &BuggyBuild) -> Result<(SubjectYaml, PathBuf)> {
        self.check_out('f')?;
        self.ask(&["compile"])?;
        let (sources, all_tests) = (self.sources("d4j.dir.src.classes")?, self.sources("d4j.dir.src.tests")?);
        let sources_of = |classes: &[String]| -> Listing {
            let file =
                |class: &String| PathBuf::from(class.split('$').next().unwrap_or(class).replace('.', "/") + ".java");
            classes
                .iter()
                .filter_map(|class| all_tests.get_key_value(&file(class)))
                .map(|(a, b)| (a.clone(), b.clone()))
                .collect()
        };
        let (trigger, mut relevant) = (sources_of(&self.bug.triggers), sources_of(&self.bug.relevant_tests));
        relevant.extend(trigger.clone());
        let first = trigger.keys().next().context("its trigger has no source")?.with_extension("class");

        let mut classpath = self.classpath("cp.test")?;
        let place = classpath.iter().position(|entry| entry.join(&first).exists());
        let test_classes = classpath.remove(place.context("its trigger is not on the class path of its tests")?);
        // joust has its own JUnit, but not all of Hamcrest, which Defects4J packs with one of its several JUnits.
        let has = |entry: &Path, class: &str| jar_file::classes(entry).contains_key(class);
        classpath.retain(|entry| *entry != buggy.output && (!has(entry, JUNIT) || has(entry, HAMCREST)));
        // Defects4J runs generated tests on that class path too. But the project's folders may hold its tests.
        let is_of_tests = |folder: &Path| {
            let relative = folder.strip_prefix(&self.folder).unwrap_or(folder);
            relative.as_os_str().is_empty() || relative.to_string_lossy().to_lowercase().contains("test")
        };
        let (for_all, for_tests): (Vec<_>, Vec<_>) = classpath.into_iter().partition(|entry| {
            !has(entry, JUNIT)
                && (entry.is_file()
                    || !is_of_tests(entry)
                    || buggy.libraries.iter().any(|(library, _)| library == entry))
        });
        let is_utf_8 = |file: &PathBuf| files::read(file).is_ok_and(|bytes| str::from_utf8(&bytes).is_ok());
        let data = self.test_data(&all_tests, &[&buggy.output, &test_classes])?;
        let common = SubjectYaml {
            buggy: Some(self.keep_differences(buggy)?),
            // Its older projects are in Latin-1.
            encoding: (!sources.values().chain(relevant.values()).all(is_utf_8)).then(|| "ISO-8859-1".into()),
            fixed: VersionYaml {
                maven: None,
                sources: Some(self.draft.keep_files("sources", sources)?),
                classes: Some(self.draft.keep_files("classes", files::listing(&[&buggy.output])?)?),
                classpath: self.keep_libraries(&for_all)?,
            },
            tests: Some(TestsYaml {
                sources: self.draft.keep_files("test-sources", relevant)?,
                classes: self.draft.keep_files("test-classes", files::listing(&[&test_classes])?)?,
                classpath: self.keep_libraries(&for_tests)?,
                workdir: (!data.is_empty()).then(|| self.draft.keep_files("test-workdir", data)).transpose()?,
                selection: Default::default(),
                not_carried_over: Vec::new(),
            }),
            timezone: Some(TIME_ZONE.into()),
            ..SubjectYaml::default()
        };
        Ok((common, self.draft.keep_files("trigger", trigger)?))
    }

    /// What of the buggy build is to be laid over the fixed one, which the folder now has.
    fn keep_differences(&self, buggy: &BuggyBuild) -> Result<VersionYaml> {
        // A jar that is built again has other times, so only its classes are compared.
        let rebuilt = buggy.libraries.iter().filter_map(|(fixed, copy)| Some((fixed, copy.as_ref()?)));
        let changed = rebuilt.filter(|(fixed, copy)| jar_file::classes(fixed) != jar_file::classes(copy));
        Ok(VersionYaml {
            maven: None,
            sources: Some(buggy.sources.clone()),
            classes: Some(self.draft.keep_files("buggy-classes", files::differing(&buggy.classes, &buggy.output)?)?),
            classpath: self.keep_libraries(&Vec::from_iter(changed.map(|(_, copy)| copy.clone())))?,
        })
    }

    fn keep_libraries(&self, entries: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let keep = |entry: &PathBuf| match entry.file_name().unwrap_or_default().to_string_lossy() {
            // Some projects list their source folders, for the resources there.
            name if entry.is_dir() => {
                let resources = files::listing(&[entry])?.into_iter().filter(|(file, _)| !is_source(file));
                self.draft.keep_files(&name, resources.collect::<Listing>())
            }
            name => self.draft.keep(&name, |copy| files::copy(entry, copy)),
        };
        entries.iter().map(keep).collect()
    }

    /// Defects4J runs the tests in the project's root. These are the files below what they name there. Code is
    /// taken only if it is named itself.
    fn test_data(&self, tests: &Listing, outputs: &[&PathBuf]) -> Result<Listing> {
        let mut project = ProjectFiles::whole(&self.folder);
        project.note_names_in_files(tests.values())?;
        project.list(|path| {
            let is_code = is_source(path) || path.extension().is_some_and(|end| end == "class");
            let is_built = outputs.iter().any(|output| output.starts_with(path));
            (project.is_named(path) || path.parent() != Some(&self.folder) && !is_code) && !is_built
        })
    }
}
