//! Input files, and errors that point into them.

mod walk;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Deserializer;
use serde::de::{self, DeserializeOwned, Visitor};

use walk::{MAX_EXPANDED, MAX_VALUES, Size};

/// The largest input file, in bytes.
const MAX_BYTES: u64 = 16 << 20;
/// The deepest nesting. Past it, the parsers would be slow or run out of stack.
pub(crate) const MAX_DEPTH: usize = 100;

/// Something wrong in an input file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {problem}", file.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
#[non_exhaustive]
pub struct Error {
    /// The file.
    pub file: PathBuf,
    /// The line, from 1, where one is to blame.
    pub line: Option<usize>,
    /// What is wrong, and the remedy.
    pub problem: String,
}

/// The text of an input file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    path: PathBuf,
    text: String,
}

impl Document {
    /// Reads a file of UTF-8, or of UTF-16 with a byte order mark.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let error = |line, problem: String| Error { file: path.to_owned(), line, problem };
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| error(None, format!("cannot be read: {cause}; check the path")))?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(error(None, format!("is over the limit of {} MiB; is it the right file?", MAX_BYTES >> 20)));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER));
            return Err(error(line.map(|index| index + 1), "the text is not UTF-8; save the file as UTF-8".into()));
        }
        Ok(Self::new(path, text))
    }

    /// Text that is known by the name `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into() }
    }

    /// The file's path, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// A path written in this file, which is relative to the file. Windows' backslashes count as slashes.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(path.as_ref().to_string_lossy().replace('\\', "/"))
    }

    /// Parses the text as YAML.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        if self.text.trim().is_empty() {
            return Err(Error {
                file: self.path.clone(),
                line: None,
                problem: "the file is empty; was it saved?".into(),
            });
        }
        self.check_limits()?;
        serde_yaml::from_str(&self.text).map_err(|cause| {
            let line = cause.location().map(|place| place.line());
            let mut problem = innermost(&cause.to_string()).to_owned();
            let indentation = |text: &str| text.chars().take_while(|c| c.is_whitespace()).any(|c| c != ' ');
            if line.and_then(|line| self.text.lines().nth(line - 1)).is_some_and(indentation) {
                problem.push_str("; indent with plain spaces, not tabs");
            }
            if let Some(index) = self.text.lines().position(|line| line.contains('\u{a0}')) {
                problem.push_str(&format!("; line {} has a no-break space, where YAML needs a plain one", index + 1));
            }
            Error { file: self.path.clone(), line, problem }
        })
    }

    /// Refuses brackets that are nested more than `most` deep. It knows no syntax but quotes on one line.
    pub(crate) fn check_depth(&self, opening: [char; 2], closing: [char; 2], most: usize) -> Result<(), Error> {
        let mut depth = 0_usize;
        for (line, number) in self.text.lines().zip(1..) {
            let (mut quote, mut escaped, mut previous) = (None, false, ' ');
            for sign in line.chars() {
                match quote {
                    Some(open) => quote = quote.filter(|_| sign != open || escaped),
                    None if ['"', '\''].contains(&sign) && !previous.is_alphanumeric() => quote = Some(sign),
                    None if closing.contains(&sign) => depth = depth.saturating_sub(1),
                    None => depth += usize::from(opening.contains(&sign)),
                }
                (escaped, previous) = (sign == '\\' && !escaped, sign);
                if depth > most {
                    return Err(self.too_deep(Some(number)));
                }
            }
        }
        Ok(())
    }

    fn too_deep(&self, line: Option<usize>) -> Error {
        let problem = format!("brackets are nested over {MAX_DEPTH} deep; check that they pair up");
        Error { file: self.path.clone(), line, problem }
    }

    /// The parser has a limit of its own, but is slow to come to it in a long run of brackets. There is room here for
    /// those that stand in comments and texts.
    fn check_runs_of_brackets(&self) -> Result<(), Error> {
        self.check_depth(['[', '{'], [']', '}'], 20 * MAX_DEPTH)
    }

    /// Any other error is left to the reading that knows the keys.
    fn check_limits(&self) -> Result<(), Error> {
        self.check_runs_of_brackets()?;
        let size = Size::default();
        let Err(cause) = walk::measure(&self.text, &size) else { return Ok(()) };
        if cause.to_string().contains("recursion limit") {
            return Err(self.too_deep(cause.location().map(|place| place.line())));
        } else if !size.is_too_large() && !cause.to_string().contains("repetition limit") {
            return Ok(());
        }
        let problem = format!(
            "with its aliases written out, it holds over {MAX_VALUES} values or {} MiB; use fewer",
            MAX_EXPANDED >> 20
        );
        Err(Error { file: self.path.clone(), line: cause.location().map(|place| place.line()), problem })
    }

    pub(crate) fn has_key(&self, key: &str) -> bool {
        self.line_of(key).is_some()
    }

    /// An error about the value at `key`, written as `tools[1].path`. It has a line if the file has that key.
    pub fn error(&self, key: &str, problem: impl fmt::Display) -> Error {
        Error { file: self.path.clone(), line: self.line_of(key), problem: format!("{key}: {problem}") }
    }

    fn line_of(&self, key: &str) -> Option<usize> {
        let steps: Vec<&str> = key.split(['.', '[', ']']).filter(|step| !step.is_empty()).collect();
        self.check_runs_of_brackets().ok()?;
        walk::line_of(&self.text, &steps)
    }
}

/// An error within a value that has several forms comes with the key and the place of that value around its own.
fn innermost(problem: &str) -> &str {
    let inner = problem.rsplit_once(" at line ").and_then(|(rest, _)| rest.split_once(": "));
    inner
        .filter(|(key, inner)| inner.starts_with(key) && inner.contains(" at line "))
        .map_or(problem, |(_, inner)| inner)
}

/// Deserialises a scalar through [`FromStr`], so that a refusal carries the key and the line.
pub fn parsed<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: fmt::Display>,
{
    struct FromStrVisitor<T>(PhantomData<T>);
    impl<T: FromStr<Err: fmt::Display>> Visitor<'_> for FromStrVisitor<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a single value")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            text.trim().parse().map_err(E::custom)
        }
    }
    deserializer.deserialize_str(FromStrVisitor(PhantomData))
}

/// Implements `Deserialize` through [`parsed`] for types that implement [`FromStr`].
#[macro_export]
macro_rules! deserialize_by_parsing {
    ($($name:ty),+) => {$(
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::yaml::parsed(deserializer)
            }
        }
    )+};
}

#[test]
fn brackets_in_texts_and_comments_are_no_nesting() {
    let text = "- {path: bob's/t} # [\n- |\n  {\n".repeat(200);
    assert_eq!(Document::new("a", text).parse::<Vec<serde_yaml::Value>>().map(|it| it.len()), Ok(400));
    let deep = Document::new("a", format!("a: 1\nb: {}{}", "[".repeat(200), "]".repeat(200)));
    assert_eq!(deep.parse::<serde_yaml::Value>(), Err(deep.too_deep(Some(2))));
}

#[test]
fn an_error_has_the_line_of_its_key() {
    let document =
        Document::new("a", "runs: 1\ntools:\n  - {name: a}\n  - name: b\n    env:\n      1: !tag x\n    path: p\n");
    let lines =
        ["runs", "tools[0].name", "tools[1]", "tools[1].path", "tools[2]", "jdk"].map(|key| document.line_of(key));
    assert_eq!(lines, [Some(1), Some(3), Some(4), Some(7), None, None]);
}
