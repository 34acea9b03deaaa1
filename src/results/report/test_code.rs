//! The code of a trial's tests, as its page shows it.
//!
//! A report needs no JDK or Python, so a test is found by its name and ends where the indent does.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use serde::Serialize;

use crate::util::encoding;
use crate::util::files::{self, Links};
use crate::util::text::escape_line;

/// Of one test.
const MAX_LINES: usize = 120;
/// Around a line that an error names.
const CONTEXT: usize = 3;

/// What the page names, and should lead to.
pub enum Mention<'a> {
    /// As `class#method`, or a class alone.
    Test(String),
    /// A file, with its compiler errors.
    Error(&'a str, &'a [String]),
}

#[derive(Default, Serialize)]
pub struct TestCode {
    files: Vec<ShownFile>,
    /// For each name: the file's index, and the first and the last line.
    places: Vec<(String, [usize; 3])>,
    /// Whether every file is shown whole.
    is_whole: bool,
}

#[derive(Serialize)]
struct ShownFile {
    name: String,
    /// Each with the number of its first line.
    parts: Vec<(usize, String)>,
}

struct SuiteFile {
    name: String,
    lines: Vec<String>,
}

/// A file's index, and a range of indexes of its lines with both ends.
type Place = [usize; 3];

impl TestCode {
    /// A suite that is larger than `room` gets only what is mentioned, in that order, for as long as that fits.
    pub fn of(suite: &Path, is_shown: impl Fn(&Path) -> bool, mentions: &[Mention], room: usize) -> Self {
        // A folder may come from anyone, and a link would put a file of the reader's into a report.
        let is_folder = suite.symlink_metadata().is_ok_and(|it| it.is_dir());
        let found = files::walk(suite, Links::Keep)
            .flatten()
            .filter(|(name, entry)| is_folder && entry.file_type().is_file() && is_shown(name));
        let found: Vec<_> =
            found.map(|(name, entry)| (name, entry.metadata().map_or(0, |it| it.len()), entry.into_path())).collect();
        let is_whole =
            found.iter().map(|(name, size, _)| name.as_os_str().len() as u64 + size).sum::<u64>() <= room as u64;
        if !is_whole && (room == 0 || mentions.is_empty()) {
            return Self::default();
        }
        let read = |(name, _, file): &(PathBuf, u64, PathBuf)| {
            let bytes = files::read(file).unwrap_or_default();
            let text = encoding::source_text(&bytes, "utf-8");
            SuiteFile { name: name.display().to_string(), lines: text.lines().map(str::to_owned).collect() }
        };
        let all: Vec<SuiteFile> = found.iter().map(read).collect();
        let (index, mut used, mut places) = (Declarations::of(&all), 0, BTreeMap::new());
        for (name, place) in mentions.iter().flat_map(|mention| index.find(mention)) {
            let size =
                || all[place[0]].lines.iter().take(place[2] + 1).skip(place[1]).map(|it| it.len() + 1).sum::<usize>();
            if !places.contains_key(&name) && (is_whole || used + size() <= room) {
                used += name.len() + size();
                places.insert(name, place);
            }
        }
        let mut code = Self { is_whole, ..Self::default() };
        for (number, file) in all.iter().enumerate() {
            let own = places.iter().filter(|(_, place)| place[0] == number);
            let wanted: BTreeSet<usize> = if is_whole {
                (0..file.lines.len()).collect()
            } else {
                own.clone().flat_map(|(_, it)| it[1]..=it[2]).collect()
            };
            if is_whole || !wanted.is_empty() {
                let shown = code.files.len();
                code.places.extend(own.map(|(name, place)| (escape_line(name), [shown, place[1] + 1, place[2] + 1])));
                code.files.push(file.shown(&Vec::from_iter(wanted)));
            }
        }
        code
    }
}

impl SuiteFile {
    fn shown(&self, lines: &[usize]) -> ShownFile {
        let line = |&index: &usize| self.lines.get(index).map(|it| escape_line(&it.replace('\t', "    ")));
        let text = |run: &[usize]| Vec::from_iter(run.iter().filter_map(line)).join("\n");
        let parts = lines.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0] + 1, text(run)));
        ShownFile { name: escape_line(&self.name), parts: parts.collect() }
    }

    /// From its annotations to the end of its body.
    fn extent(&self, line: usize) -> [usize; 2] {
        let indent = |text: &str| text.len() - text.trim_start().len();
        let own = indent(&self.lines[line]);
        let is_annotation =
            |text: &&String| text.trim_start().starts_with('@') && !text.trim_end().ends_with(['{', '}']);
        let annotations = self.lines[..line].iter().rev().take_while(is_annotation).count();
        let mut last = line;
        for (number, text) in
            self.lines.iter().enumerate().skip(line + 1).take(MAX_LINES).filter(|(_, it)| !it.trim().is_empty())
        {
            let is_outside = indent(text) <= own && !text.trim_start().starts_with([')', '{']);
            if !is_outside || indent(text) == own && text.trim_start().starts_with('}') {
                last = number;
            }
            if is_outside {
                break;
            }
        }
        [line - annotations, last]
    }
}

/// Where each class, method or function is declared, as a file's index and a line's.
struct Declarations<'a> {
    files: &'a [SuiteFile],
    by_name: HashMap<&'a str, Vec<(usize, usize)>>,
    line_number: Regex,
}

impl<'a> Declarations<'a> {
    fn of(files: &'a [SuiteFile]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (file, (line, text)) in
            files.iter().enumerate().flat_map(|(file, it)| it.lines.iter().enumerate().map(move |line| (file, line)))
        {
            let words = text.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).filter(|word| !word.is_empty());
            for (_, name) in
                words.clone().zip(words.skip(1)).filter(|(word, _)| ["void", "def", "class"].contains(word))
            {
                by_name.entry(name).or_default().push((file, line));
            }
        }
        Self { files, by_name, line_number: Regex::new(r"\bline (\d+)").expect("the pattern is valid") }
    }

    /// Each error of a file is known by the file's name and its number, as in `A.java:0`.
    fn find(&self, mention: &Mention) -> Vec<(String, Place)> {
        match mention {
            Mention::Test(name) => Vec::from_iter(self.of_test(name).map(|place| (name.clone(), place))),
            Mention::Error(name, errors) => {
                let Some(file) = self.files.iter().position(|it| it.name == *name) else { return Vec::new() };
                let last = self.files[file].lines.len().saturating_sub(1);
                let place = |(number, error): (usize, &String)| {
                    let named = self.line_number.captures(error).and_then(|it| it[1].parse::<usize>().ok());
                    let line = named.unwrap_or(1).saturating_sub(1).min(last);
                    let around = (
                        format!("{name}:{number} around"),
                        [file, line.saturating_sub(CONTEXT), last.min(line + CONTEXT)],
                    );
                    [(format!("{name}:{number}"), [file, line, line]), around]
                };
                errors.iter().enumerate().flat_map(place).collect()
            }
        }
    }

    /// An inherited test is found in any file, and one that has no declaration at its class.
    fn of_test(&self, name: &str) -> Option<Place> {
        let (class, method) = name.split_once('#').unwrap_or((name, ""));
        let declared = |name: &str| self.by_name.get(name).into_iter().flatten().copied();
        let (mut place, mut path) = match self.files.iter().position(|file| file.name == class) {
            Some(file) => (Some((file, 0)), Vec::new()),
            None => {
                let (package, classes) = class.rsplit_once('.').unwrap_or(("", class));
                let (folder, path) = (package.replace('.', "/"), Vec::from_iter(classes.split('$')));
                let is_elsewhere = |(file, _): &(usize, usize)| {
                    !Path::new(&self.files[*file].name).parent().is_some_and(|it| it.ends_with(&folder))
                };
                (declared(path[0]).min_by_key(is_elsewhere), path[1..].to_vec())
            }
        };
        path.extend(method.split(['(', '[']).next().unwrap_or_default().split(['.', ':']).filter(|it| !it.is_empty()));
        for name in path {
            let is_after =
                |found: &(usize, usize)| place.is_some_and(|(file, line)| found.0 == file && found.1 >= line);
            place = declared(name).find(is_after).or(declared(name).next()).or(place);
        }
        let (file, line) = place.filter(|(file, line)| *line < self.files[*file].lines.len())?;
        let [first, last] = self.files[file].extent(line);
        Some([file, first, last])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const JAVA: &str = "class ATest extends Base {\n  @Test\n  void a() {\n    a();\n  }\n\n  class In {\n    @Test void a() {}\n  }\n}\n";
    const PYTHON: &str = "def test_a():\n    pass\n\n\nclass TestB:\n    @mark\n    def test_a(\n        self,\n    ):\n        pass\n\nx = 1\n";

    fn code(mentions: &[Mention], room: usize) -> TestCode {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in
            [("p/ATest.java", JAVA), ("p/Base.java", "class Base {\n  void b() {}\n}"), ("test_x.py", PYTHON)]
        {
            files::write(&folder.path().join(name), text).unwrap();
        }
        std::os::unix::fs::symlink("/etc/passwd", folder.path().join("Link.java")).unwrap();
        TestCode::of(folder.path(), |_| true, mentions, room)
    }

    #[test]
    fn a_test_is_found_in_its_own_class_or_else_where_it_is_inherited() {
        let place = |name: &str| code(&[Mention::Test(name.into())], 9999).places[0].1;
        let java = ["p.ATest#a", "p.ATest#In.a(int)", "p.ATest$In#a", "p.ATest#b", "p.ATest#made up", "p.ATest"];
        assert_eq!(java.map(place), [[0, 2, 5], [0, 8, 8], [0, 8, 8], [1, 2, 2], [0, 1, 10], [0, 1, 10]]);
        assert_eq!(["test_x.py#test_a", "test_x.py#TestB::test_a"].map(place), [[2, 1, 2], [2, 6, 10]]);
    }

    #[test]
    fn a_large_suite_keeps_what_is_mentioned_first() {
        let shown = code(&["test_x.py#test_a", "p.ATest#a"].map(|name| Mention::Test(name.into())), 50);
        assert!(!shown.is_whole && shown.files.len() == 1);
        assert_eq!(shown.files[0].parts, [(1, "def test_a():\n    pass".to_owned())]);
        let errors = ["line 4: cannot find symbol".to_owned()];
        assert_eq!(
            code(&[Mention::Error("p/ATest.java", &errors)], 150).places[0],
            ("p/ATest.java:0".into(), [0, 4, 4])
        );
    }
}
