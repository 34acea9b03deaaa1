//! JUGE's `benchmarks.list`, an old-style property list.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use plist::Value;

use crate::languages::check_class_name;
use crate::yaml::{Document, Error, MAX_DEPTH};
use crate::{JavaProject, Project, Subject, Version, check_jvm_args};

/// Where JUGE's lists have their projects.
pub const ROOT: &str = "/var/benchmarks";

/// A list opens with a brace and assigns with `=`, which no subject file does.
pub(crate) fn is_list(document: &Document) -> bool {
    let body = document.text().trim_start().strip_prefix('{');
    body.and_then(|body| body.chars().find(|c| ['=', ':'].contains(c))) == Some('=')
}

pub(crate) fn subjects(document: &Document) -> Result<Vec<Subject>, Error> {
    let error = |line, problem| Error { file: document.path().to_owned(), line, problem };
    // The parser has no limit of its own, and would run out of stack.
    document.check_depth(['{', '('], ['}', ')'], MAX_DEPTH)?;
    let list = Value::from_reader_ascii(document.text().as_bytes())
        .map_err(|cause| error(None, format!("not a JUGE list ({cause}); check that its brackets pair up")))?;
    let shared = Arc::new(document.clone());
    let mut subjects = Vec::new();
    for (id, entry) in list.as_dictionary().into_iter().flatten() {
        let names_entry = |line: &str| line.split('=').next().is_some_and(|key| key.trim() == id);
        let mut lines = document.text().lines().zip(1..).filter(|(text, _)| names_entry(text)).map(|(_, line)| line);
        let line = lines.next();
        // The parser would keep the last of the two without a word.
        if let Some(again) = lines.next() {
            return Err(error(Some(again), format!("{id} is listed twice; rename or remove one")));
        }
        subjects.push(subject(&shared, id, entry).map_err(|problem| error(line, format!("{id}: {problem}")))?);
    }
    Ok(subjects)
}

fn subject(document: &Arc<Document>, id: &str, entry: &Value) -> Result<Subject, String> {
    const KEYS: [&str; 5] = ["src", "bin", "classes", "classpath", "jvm_args"];
    let shape = || "write it as { src=FOLDER bin=FOLDER classes=( NAME ) classpath=( PATH, PATH ) }".to_owned();
    let entry = entry.as_dictionary().ok_or_else(shape)?;
    if let Some(key) = entry.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(format!("unknown key {key:?}; {}", shape()));
    }
    let wrong = |key: &str| format!("`{key}` is missing or malformed; {}", shape());
    let path =
        |key: &str| entry.get(key).and_then(Value::as_string).map(|p| document.resolve(p)).ok_or_else(|| wrong(key));
    let texts = |key: &str| {
        let items = entry.get(key).and_then(Value::as_array);
        items.and_then(|items| items.iter().map(Value::as_string).collect::<Option<Vec<_>>>()).ok_or_else(|| wrong(key))
    };
    let [class] = texts("classes")?[..] else {
        return Err("a subject has exactly one class; give each class an entry of its own".into());
    };
    check_class_name(class)?;
    let classpath = texts("classpath")?.into_iter().map(|entry| document.resolve(entry)).collect();
    let fixed = Version::Built { sources: Some(path("src")?), classes: path("bin")?, classpath };
    let jvm_args = if entry.contains_key("jvm_args") { texts("jvm_args")? } else { Vec::new() };
    let jvm_args: Vec<String> = jvm_args.into_iter().map(str::to_owned).collect();
    check_jvm_args(&jvm_args).map_err(|(_, problem)| format!("jvm_args: {problem}"))?;
    let project = JavaProject { from_juge: true, jvm_args, ..JavaProject::new(fixed) };
    Ok(Subject::new(id.parse()?, class.to_owned(), Project::Java(project), Arc::clone(document)))
}

/// Whether a list describes this subject.
pub fn is_entry(subject: &Subject) -> bool {
    subject.java().is_some_and(|project| project.from_juge)
}

/// Points a list's entry at this machine's files, given where [`ROOT`] really is. Removes and returns the paths that
/// JUGE would silently ignore. Any other subject stays as it is.
pub fn locate(subject: &mut Subject, benchmarks: Option<&Path>) -> Vec<PathBuf> {
    let Project::Java(JavaProject { fixed, from_juge: true, .. }) = &mut subject.project else { return Vec::new() };
    let Version::Built { sources, classes, classpath } = fixed else { return Vec::new() };
    for path in sources.iter_mut().chain([&mut *classes]).chain(classpath.iter_mut()) {
        if let (Some(root), Ok(inside)) = (benchmarks, path.strip_prefix(ROOT)) {
            *path = root.join(inside);
        }
    }
    // Then the project is absent as a whole, which is an error of its own.
    if !classes.exists() {
        return Vec::new();
    }
    let useless = |entry: &mut PathBuf| !entry.exists() || entry != classes && classes.starts_with(entry);
    classpath.extract_if(.., useless).chain(sources.take_if(|sources| !sources.exists())).collect()
}
