//! The task in words, which a tool finds in the file `JOUST_PROMPT`.

use std::path::Path;

use regex_lite::{Captures, Regex};
use runtool_protocol::Benchmark;
use serde::{Deserialize, Serialize};
use subjects::yaml::Document;
use tracing::warn;

use crate::language::FrozenSubject;

const PLACEHOLDERS: [&str; 10] =
    ["class", "source", "classpath", "out", "budget", "language", "unit", "framework", "naming", "runtime"];

/// A text with placeholders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompt(String);

impl Default for Prompt {
    fn default() -> Self {
        Self(include_str!("../../templates/prompt.md").into())
    }
}

fn placeholder() -> Regex {
    Regex::new(r"\{(\w+)\}").expect("the pattern is valid")
}

impl Prompt {
    pub fn read(file: &Path) -> Result<Self, String> {
        let text = Document::read(file).map_err(|error| error.to_string())?.text().replace("\r\n", "\n");
        if text.trim().is_empty() || text.contains('\0') {
            return Err(format!("{} holds no text; write the task there, and save it as UTF-8", file.display()));
        }
        // It may be code, so it is no error.
        if let Some(unknown) = placeholder().captures_iter(&text).find(|found| !PLACEHOLDERS.contains(&&found[1])) {
            let (file, known) = (file.display(), PLACEHOLDERS.join("}, {"));
            warn!(once = true, "{file}: {} is no placeholder, and stays as it is; there are {{{known}}}", &unknown[0]);
        }
        Ok(Self(text))
    }

    /// `seen` is where the tool sees the subject, and `out` where it puts its tests.
    pub fn filled(&self, subject: &dyn FrozenSubject, seen: &Benchmark, out: &str, class: &str, budget: u64) -> String {
        let language = subject.language();
        let source = match subject.has_sources() {
            true if class == subject.class() => format!("{}/{}", seen.sources, subject.source_file()),
            true => format!("under {}", seen.sources),
            false => "not available".into(),
        };
        let values = [
            class,
            &source,
            &seen.classpath.join(":"),
            out,
            &budget.to_string(),
            &language.name.to_string(),
            language.unit,
            language.framework,
            language.naming,
            &subject.runtime_release(),
        ];
        let value = |found: &Captures| {
            PLACEHOLDERS.iter().position(|name| *name == &found[1]).map_or(&found[0], |index| values[index]).to_owned()
        };
        placeholder().replace_all(&self.0, value).into_owned()
    }
}
