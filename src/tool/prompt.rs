//! The task in words, which a tool finds in the file `JOUST_PROMPT`.

use std::path::Path;

use regex_lite::{Captures, Regex};
use runtool_protocol::Benchmark;
use scoring::Task;
use serde::{Deserialize, Serialize};
use subjects::yaml::Document;
use tracing::warn;

use crate::language::FrozenSubject;

const PLACEHOLDERS: [&str; 12] = [
    "class",
    "source",
    "classpath",
    "out",
    "budget",
    "language",
    "unit",
    "framework",
    "naming",
    "runtime",
    "issue",
    "tests",
];

/// What a tool is told, beside its subject.
pub struct PromptFacts<'a> {
    /// Where it sees the subject.
    pub seen: &'a Benchmark,
    /// Where it puts its tests.
    pub out: &'a str,
    pub class: &'a str,
    pub budget: u64,
    pub issue: Option<&'a str>,
    /// Where it sees the project's tests.
    pub tests: Option<&'a str>,
}

/// A text with placeholders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompt(String);

fn placeholder() -> Regex {
    Regex::new(r"\{(\w+)\}").expect("the pattern is valid")
}

impl Prompt {
    /// The usual one.
    pub fn of(task: Task) -> Self {
        let text = match task {
            Task::Regression => include_str!("../../templates/prompts/regression.md"),
            Task::Reveal => include_str!("../../templates/prompts/reveal.md"),
            Task::Extend => include_str!("../../templates/prompts/extend.md"),
        };
        Self(text.into())
    }

    pub fn shows_issue(&self) -> bool {
        self.0.contains("{issue}")
    }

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

    pub fn filled(&self, subject: &dyn FrozenSubject, facts: &PromptFacts) -> String {
        let &PromptFacts { seen, out, class, budget, issue, tests } = facts;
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
            &describe_issue(issue),
            tests.unwrap_or("not available"),
        ];
        let value = |found: &Captures| {
            PLACEHOLDERS.iter().position(|name| *name == &found[1]).map_or(&found[0], |index| values[index]).to_owned()
        };
        placeholder().replace_all(&self.0, value).into_owned()
    }
}

pub fn describe_issue(issue: Option<&str>) -> String {
    issue.map_or("There is no report of the fault, so find it in the source.".into(), |text| {
        format!("This is the report of the fault:\n\n{text}")
    })
}
