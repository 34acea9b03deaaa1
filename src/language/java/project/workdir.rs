//! The files of a module that its tests, or any tool's, find in their working directory.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::module::{ProjectModule, TEST_TREE};
use super::tool::has_build_file;
use crate::language::java::is_source;
use crate::language::project_files::{Listing, ProjectFiles};
use crate::util::files;

const OTHER_LANGUAGES: [&str; 3] = ["kt", "groovy", "scala"];

pub(super) fn is_in_other_language(file: &Path) -> bool {
    file.extension().is_some_and(|end| OTHER_LANGUAGES.iter().any(|it| end == *it))
}

impl ProjectModule {
    /// What its code, its tests or their settings name: for every tool, and for the developers alone. No test is among
    /// those, nor what the build has made. `of_fix` are the files that a fix touches.
    pub(super) fn named_files(&self, of_fix: &[PathBuf]) -> Result<(Listing, Listing)> {
        let (mut project, tests) = (ProjectFiles::new(&self.folder), &self.tests);
        project.note_names_in_files(files::listing(&self.sources)?.values().filter(|file| is_source(file)))?;
        let of_code = project.clone();
        project.note_names_in_files(files::listing(&tests.sources)?.values().filter(|file| is_source(file)))?;
        self.jvm.arguments.iter().chain(self.jvm.env.values()).for_each(|text| project.note_names_in(text));
        let test_tree = self.folder.join(TEST_TREE);
        let of_tests: Vec<&PathBuf> = tests.sources.iter().chain(&tests.resources).chain([&test_tree]).collect();
        let mut named = project.list(|path| {
            // Above the roots of the sources, as in `src/main`, a name leads only one step further.
            let parent = path.parent().unwrap_or(path);
            let needs_name =
                parent == self.folder || self.sources.iter().any(|root| root != parent && root.starts_with(parent));
            let is_built = self.classes.iter().chain(&tests.classes).any(|output| output.starts_with(path))
                || path.extension().is_some_and(|end| end == "class");
            let is_other_code =
                (is_source(path) || is_in_other_language(path)) && !self.sources.iter().any(|it| path.starts_with(it));
            let may_be_test = of_tests.iter().any(|root| *root == path) || is_other_code && names_test(path);
            (!needs_name || project.is_named(path)) && !is_built && !may_be_test && !has_build_file(path)
        })?;
        let of_fix: Vec<&Path> = of_fix.iter().filter_map(|file| file.strip_prefix(&self.folder).ok()).collect();
        let of_tests = of_code.take_test_data(&mut named, &of_fix);
        Ok((named, of_tests))
    }

    /// What lies in `src/test` beside sources and resources.
    pub(super) fn test_data(&self) -> Result<Listing> {
        let usual = Path::new(TEST_TREE);
        let is_data = |(relative, file): &(PathBuf, PathBuf)| {
            let is_test_source = is_source(relative) && self.tests.sources.iter().any(|root| file.starts_with(root));
            !relative.starts_with("resources") && !is_test_source
        };
        let data = files::listing(&[self.folder.join(usual)])?.into_iter().filter(is_data);
        Ok(data.map(|(relative, file)| (usual.join(relative), file)).collect())
    }
}

fn names_test(source: &Path) -> bool {
    files::read(source).is_ok_and(|text| memchr::memmem::find(&text, b"Test").is_some())
}
