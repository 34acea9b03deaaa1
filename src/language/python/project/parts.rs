//! Sorts a project's files: the subject's, those of its own tests, and the data that any test may read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use regex_lite::Regex;

use super::build::PythonBuild;
use crate::cache::Cache;
use crate::language::BuildOptions;
use crate::language::project_files::{Listing, ProjectFiles};
use crate::language::python::own_code;
use crate::util::exit::BadInput;
use crate::util::files;

/// pytest reads these at a project's root.
const SETTINGS: [&str; 8] = [
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
    "conftest.py",
];
/// What a test imports may lie at the root, and so may what the settings name.
const MODULE_NAMES: &str = r#"(?m)(?:^\s*(?:from|import)\s+|["'=]\s*)(\w+)[\s."']"#;

pub(super) struct ProjectParts {
    /// From the root of the packages, and without tests.
    pub sources: Listing,
    /// Where the project has that root.
    pub packages: PathBuf,
    /// From the project's root. It is empty if there are no tests.
    pub of_tests: Listing,
    pub data: Listing,
    tests: Vec<PathBuf>,
}

fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|end| end == "py")
}

fn top(file: &Path) -> &Path {
    file.iter().next().map_or(file, Path::new)
}

impl ProjectParts {
    /// `of_fix` are the files that a fix touches, from the project's root.
    pub fn of(cache: &Cache, built: &PythonBuild, options: &BuildOptions, of_fix: &[&Path]) -> Result<Self> {
        let (root, wheel) = (files::real(&built.folder()), built.wheel());
        let all = files::listing(&[&root])?;
        let tests: Vec<PathBuf> = own_code::ask_reader(cache, &built.python, "own_tests", &[&root, &root, &root])?
            .map_err(|said| {
                BadInput(format!("the project's tests cannot be listed; mend pytest's settings: {said}"))
            })?;
        let has_build = wheel.exists();
        let packages = if has_build {
            packages_of_wheel(&files::listing(&[&wheel])?, &all)
        } else {
            lay_out_without_build(&all, &wheel)?
        };
        tests
            .iter()
            .filter_map(|test| test.strip_prefix(&packages).ok())
            .try_for_each(|test| files::remove(&wheel.join(test)))?;
        let said =
            own_code::run_reader(cache, &built.python, "project_tests", &[], &["".into(), wheel.clone().into()])?;
        ensure!(said.success, "the project's own tests cannot be told from its code\n{}", said.output);
        let mut sources = files::listing(&[&wheel])?;

        let own_tops: BTreeSet<PathBuf> = sources.keys().map(|file| top(&packages.join(file)).to_owned()).collect();
        let with_code: BTreeSet<&Path> =
            tests.iter().map(|test| top(test)).chain(own_tops.iter().map(PathBuf::as_path)).collect();
        let is_setting = |file: &Path| SETTINGS.iter().any(|name| file == Path::new(name));
        let (mut project, module_names) = (ProjectFiles::whole(&root), Regex::new(MODULE_NAMES)?);
        let mut imported = BTreeSet::new();
        for (relative, file) in
            all.iter().filter(|(it, _)| is_setting(it) || is_source(it) && with_code.contains(top(it)))
        {
            let text = String::from_utf8_lossy(&files::read(file)?).into_owned();
            imported.extend(module_names.captures_iter(&text).map(|found| PathBuf::from(&found[1])));
            if is_source(relative) {
                project.note_names_in(&text);
            }
        }
        let modules: BTreeSet<&Path> = all
            .keys()
            .filter(|file| is_source(file) && imported.contains(&top(file).with_extension("")))
            .map(|it| top(it))
            .collect();
        let has_code = |top: &Path| with_code.contains(top) || modules.contains(top) || is_setting(top);
        let mut of_tests = project
            .list(|path| path.strip_prefix(&root).is_ok_and(|it| has_code(top(it)) || project.is_named(top(it))))?;
        of_tests.retain(|file, _| !file.strip_prefix(&packages).is_ok_and(|inner| sources.contains_key(inner)));
        let mut data = of_tests.clone();
        data.retain(|file, _| !has_code(top(file)) && !is_source(file));
        let mut of_code = ProjectFiles::whole(&root);
        of_code.note_names_in_files(sources.values().filter(|file| is_source(file)))?;
        of_code.take_test_data(&mut data, of_fix);
        if !has_build && packages.as_os_str().is_empty() {
            // An application finds its files from where its modules lie, or from where it is started.
            let beside = data.clone().into_iter().filter(|(file, _)| of_code.is_named(top(file)));
            data.extend(sources.clone().into_iter().filter(|(file, _)| !is_source(file)));
            sources.extend(beside);
        }
        if tests.is_empty() || options.without_tests {
            of_tests.clear();
        }
        Ok(Self { sources, packages, of_tests, data, tests })
    }

    /// Whether a file is a test, or lies with some, as their helpers and their data do.
    pub fn is_of_tests(&self, file: &Path) -> bool {
        self.of_tests.contains_key(file) && (is_source(file) || self.tests.iter().any(|test| top(test) == top(file)))
    }
}

/// The shortest path under which the project has a source of its wheel.
fn packages_of_wheel(wheel: &Listing, project: &Listing) -> PathBuf {
    let above = |source: &PathBuf| {
        let copies = project.keys().filter(|file| file.ends_with(source));
        copies.filter_map(|file| file.ancestors().nth(source.iter().count())).min_by_key(|folder| folder.iter().count())
    };
    wheel.keys().filter(|file| is_source(file)).find_map(above).map(Path::to_owned).unwrap_or_default()
}

/// An application has no wheel. Its modules, and the folders that hold some, take the place of one.
fn lay_out_without_build(project: &Listing, wheel: &Path) -> Result<PathBuf> {
    let has_src = project.keys().any(|file| file.starts_with("src") && is_source(file));
    let packages =
        PathBuf::from(if has_src && !project.contains_key(Path::new("src/__init__.py")) { "src" } else { "" });
    let inner = project
        .iter()
        .filter_map(|(relative, file)| Some((relative.strip_prefix(&packages).ok()?.to_owned(), file.clone())));
    let mut sources: Listing = inner.filter(|(relative, _)| !relative.to_string_lossy().starts_with('.')).collect();
    let tops: BTreeSet<PathBuf> =
        sources.keys().filter(|file| is_source(file)).map(|file| top(file).to_owned()).collect();
    sources.retain(|file, _| tops.contains(top(file)));
    files::copy_listing(&sources, wheel).map(|()| packages)
}
