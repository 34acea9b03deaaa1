//! Keeps what a build takes from the environment or the user's settings out of its subjects, since results store those.
//!
//! No build tool says where a value has come from. So each value is looked for, unless the project's own files have it.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex_lite::Regex;
use tracing::warn;
use walkdir::WalkDir;

use crate::language::java::is_source;
use crate::util::exit::refuse;
use crate::util::files::{self, Links};
use crate::util::secrets::looks_like_key;

/// A shorter value occurs by chance within other words.
const DISTINCT: usize = 4;
/// A larger file of the project's is not searched.
const MAX_FILE: u64 = 4 << 20;
const BUILD_FILES: [&str; 4] = ["pom.xml", "gradle.properties", ".gradle", ".gradle.kts"];
/// Where Maven and Gradle put resources.
const RESOURCE_FOLDERS: [&str; 3] = ["classes", "test-classes", "resources"];
/// A parent outside the project may ask for a setting, so one whose name has such a word counts as asked for.
const SECRET_WORDS: [&str; 6] = ["PASS", "PW", "TOKEN", "SECRET", "KEY", "CREDENTIAL"];

/// A variable or a setting.
#[derive(Clone)]
pub(super) struct Setting {
    pub name: String,
    pub value: String,
}

impl Setting {
    pub fn has_secret_name(&self) -> bool {
        let is_secret =
            |word: String| word != "PWD" && word != "OLDPWD" && SECRET_WORDS.iter().any(|it| word.contains(it));
        words(&self.name.to_uppercase()).any(is_secret)
    }
}

/// Each `NAME=VALUE` of a file of properties, or each `-DNAME=VALUE` among options.
pub(super) fn settings_in(text: &str) -> Vec<Setting> {
    let pattern = r#"(?m)(?:^|\s)-[DP]([^\s=]+)=["']?([^\s"']+)|^[ \t]*([^\s#!=:-][^\s=:]*)[ \t]*[=:][ \t]*(.*\S)"#;
    let pattern = Regex::new(pattern).expect("the pattern is valid");
    let found = pattern.captures_iter(text).map(|found| found.extract().1);
    found.map(|[name, value]| Setting { name: name.to_owned(), value: value.to_owned() }).collect()
}

/// With the properties that variables such as `MAVEN_OPTS` hold.
pub(super) fn environment() -> Vec<Setting> {
    let mut all = Vec::new();
    for (name, value) in env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string())) {
        all.extend(settings_in(&value).into_iter().filter(|_| name.ends_with("_OPTS") || name.ends_with("_OPTIONS")));
        all.push(Setting { name: name.trim_start_matches("ORG_GRADLE_PROJECT_").to_owned(), value });
    }
    all
}

#[derive(Clone, Default)]
pub(super) struct OutsideValues {
    root: PathBuf,
    /// Those that the project's build files or resources ask for by name.
    named: Vec<Setting>,
    /// Those whose value is in no file of the project's.
    foreign: Vec<Setting>,
    /// For a build that is a program, and so can compute a secret: all words in the project's files.
    own_words: Option<BTreeSet<String>>,
}

impl OutsideValues {
    /// `given` are the arguments that the user has given the build, which count as the project's own words.
    pub fn new(root: &Path, mut settings: Vec<Setting>, given: &[String], is_program: bool) -> Self {
        settings.retain(|it| !["", "true", "false"].contains(&it.value.trim()));
        settings.sort_by_key(|it| usize::MAX - it.value.len());
        let (mut foreign, mut own_words) =
            (settings.clone(), BTreeSet::from_iter(given.iter().flat_map(|it| words(it))));
        let mut is_named = vec![false; settings.len()];
        for file in own_files(root) {
            let text = String::from_utf8_lossy(&files::read(&file).unwrap_or_default()).into_owned();
            foreign.retain(|it| !text.contains(&it.value));
            if !is_source(&file) || file.iter().any(|part| part == "buildSrc" || part == "java-templates") {
                is_named.iter_mut().zip(&settings).for_each(|(is_named, it)| *is_named |= has_word(&text, &it.name));
                own_words.extend(words(&text).filter(|_| is_program));
            }
        }
        let mut named: Vec<_> =
            settings.into_iter().zip(is_named).filter_map(|(it, is_named)| is_named.then_some(it)).collect();
        named.extend(foreign.iter().filter(|it| it.value.len() >= DISTINCT && it.has_secret_name()).cloned());
        Self { root: files::real(root), named, foreign, own_words: is_program.then_some(own_words) }
    }

    /// Whether a property or a variable of the tests' JVM may be stored. If not, a warning says so.
    pub fn allows(&self, module: &str, property: &str, value: &str) -> bool {
        if looks_like_key(property, value) {
            warn!(
                "{module} gives its tests {property}, which looks like a key; it is left out, since results store it"
            );
            return false;
        }
        let has = |it: &&Setting| {
            if it.value.len() < DISTINCT { has_word(value, &it.value) } else { value.contains(&it.value) }
        };
        let foreign = self.foreign.iter().filter(|it| it.value.len() >= DISTINCT);
        let is_unknown =
            |own: &BTreeSet<String>| words(value).any(|it| !own.contains(&it) && it != "true" && it != "false");
        let origin = match self.named.iter().chain(foreign).find(has) {
            Some(setting) => setting.name.as_str(),
            None if self.own_words.as_ref().is_some_and(is_unknown) => "outside the project's files",
            None => return true,
        };
        warn!(
            "{module} gives its tests {property}, with a value from {origin}. It is left out, since results store \
             it; if it is no secret, add it to `jvm_args` or `env` in the subject files"
        );
        false
    }

    /// Puts `${NAME}` in place of each value that the build has filled into a copy of a resource. `shown` is its
    /// original.
    pub fn remove_from(&self, copy: &Path, shown: &Path) -> Result<()> {
        for Setting { name, value } in self.may_be_in_files() {
            let mut bytes = files::read(copy)?;
            let places: Vec<usize> = memchr::memmem::find_iter(&bytes, value).collect();
            if places.is_empty() {
                continue;
            }
            if is_source(copy) || bytes.contains(&0) {
                refuse!(
                    "the build has put the value of {name} into {}, which results would store; build without it",
                    shown.display()
                );
            }
            warn!(
                "the build has put the value of {name} into {}; the subject has ${{{name}}} there, since results \
                 store it",
                shown.display()
            );
            places
                .iter()
                .rev()
                .for_each(|&at| drop(bytes.splice(at..at + value.len(), format!("${{{name}}}").bytes())));
            files::replace(copy, bytes)?;
        }
        Ok(())
    }

    /// Likewise for the copy of a jar, if it is one that the build has made.
    pub fn remove_from_jar(&self, copy: &Path, original: &Path) -> Result<()> {
        if !files::real(original).starts_with(&self.root) || self.may_be_in_files().next().is_none() {
            return Ok(());
        }
        let unpacked = tempfile::tempdir_in(copy.parent().unwrap_or(copy))?;
        files::unpack(copy, unpacked.path())?;
        let before = files::checksums(unpacked.path())?;
        before.keys().try_for_each(|name| self.remove_from(&unpacked.path().join(name), &original.join(name)))?;
        if files::checksums(unpacked.path())? != before {
            files::pack(unpacked.path(), copy, Links::Keep, |_| true)?;
        }
        Ok(())
    }

    /// Files are long, and hold many words by chance. So a value counts only if everything speaks for it.
    fn may_be_in_files(&self) -> impl Iterator<Item = &Setting> {
        let is_foreign = |it: &&Setting| self.foreign.iter().any(|other| other.value == it.value);
        self.named.iter().filter(is_foreign).filter(|it| it.value.len() >= DISTINCT)
    }
}

/// The build files, all that lies under a `src`, and each other file of which the build has a copy as a resource.
fn own_files(root: &Path) -> impl Iterator<Item = PathBuf> {
    let is_built = |file: &Path| file.iter().any(|part| RESOURCE_FOLDERS.iter().any(|folder| part == *folder));
    let built = WalkDir::new(root).into_iter().flatten();
    let built = built.filter(|entry| entry.path().strip_prefix(root).is_ok_and(is_built));
    let resources: BTreeSet<_> = built.map(|entry| entry.file_name().to_owned()).collect();
    let is_passed_over = |entry: &walkdir::DirEntry| {
        let (name, beside) = (entry.file_name().to_string_lossy(), |file| entry.path().with_file_name(file).exists());
        let is_output =
            name == "target" && beside("pom.xml") || name == "build" && (beside("src") || entry.depth() == 1);
        entry.depth() > 0 && (name.starts_with('.') || is_output)
    };
    let all = WalkDir::new(root).into_iter().filter_entry(move |entry| !is_passed_over(entry)).flatten();
    let small = all.filter(|entry| entry.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE));
    small.map(walkdir::DirEntry::into_path).filter(move |file| {
        let is_in_sources = file.strip_prefix(root).is_ok_and(|inner| inner.iter().any(|part| part == "src"));
        let is_resource = file.file_name().is_some_and(|name| resources.contains(name));
        is_in_sources || is_resource || BUILD_FILES.iter().any(|end| file.to_string_lossy().ends_with(end))
    })
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned)
}

fn has_word(text: &str, word: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outside(build_file: &str, text: &str, settings: &str) -> OutsideValues {
        let root = tempfile::tempdir().unwrap();
        files::write(&root.path().join(build_file), text).unwrap();
        OutsideValues::new(root.path(), settings_in(settings), &[], build_file != "pom.xml")
    }

    #[test]
    fn a_value_is_withheld_if_it_is_asked_for_by_name_or_is_foreign_to_the_project() {
        let pom = "<a>${env.PW}</a><b>${env.PIN}</b><c>utf-8</c><d>${env.CI}</d><scope>test</scope>";
        let values = outside("pom.xml", pom, "PW=test\nPIN: 12\nSHLVL=1\nCI=true\nCHARSET=utf-8\n-Dof.parent=hunter2");
        let arguments = ["db://me:test@h", "12", "xhunter2", "utf-8", "true", "1.123"];
        assert_eq!(arguments.map(|it| values.allows("m", "p", it)), [false, false, false, true, true, true]);
    }

    #[test]
    fn a_program_may_have_computed_any_word_that_it_does_not_spell() {
        let values = outside("build.gradle", "systemProperty 'mode', 'very-fast'", "");
        assert_eq!(["very-fast", "aHVudGVyMg"].map(|it| values.allows("m", "p", it)), [true, false]);
    }

    #[test]
    fn a_password_that_only_a_parent_asks_for_is_taken_out_too() {
        let (values, folder) = (outside("pom.xml", "", "DB_PASSWORD=hunter2\nPWD=/here"), tempfile::tempdir().unwrap());
        let resource = folder.path().join("db.properties");
        files::write(&resource, "hunter2 /here").and_then(|()| values.remove_from(&resource, &resource)).unwrap();
        assert_eq!(files::read(&resource).unwrap(), b"${DB_PASSWORD} /here");
    }

    #[test]
    fn a_filled_in_resource_gets_the_name_back_and_a_class_is_refused() {
        let (values, folder) = (outside("pom.xml", "${env.PW}", "PW=hunter2"), tempfile::tempdir().unwrap());
        let [resource, class] = ["db.properties", "Db.class"].map(|name| folder.path().join(name));
        files::write(&resource, "a=hunter2\nb=hunter2").and(files::write(&class, "\0hunter2")).unwrap();
        values.remove_from(&resource, &resource).unwrap();
        assert_eq!(files::read(&resource).unwrap(), b"a=${PW}\nb=${PW}");
        assert!(!values.remove_from(&class, &class).unwrap_err().to_string().contains("hunter2"));
    }
}
