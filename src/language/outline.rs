//! A source file of a suite, as its language's own parser sees it. A Python module is a class here, with its classes
//! nested in it.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Deserialize;

#[derive(Default, Deserialize)]
pub struct SourceOutline {
    pub path: String,
    /// Each span counts bytes of it.
    pub text: String,
    pub classes: Vec<SourceClass>,
    pub methods: Vec<SourceMethod>,
    /// Every name that its code mentions.
    pub uses: BTreeSet<String>,
    /// Outside its methods.
    pub calls: Vec<MethodCall>,
    /// In order.
    #[serde(default)]
    pub comments: Vec<Range<usize>>,
    /// Those that are code, and so belong to what they stand in.
    #[serde(default)]
    pub docstrings: Vec<Range<usize>>,
    /// Whether the test runner loads it, although no test names it.
    #[serde(default)]
    pub is_always_loaded: bool,
}

#[derive(Deserialize)]
pub struct SourceClass {
    /// With `$` before the name of each nested one.
    pub name: String,
    #[serde(flatten)]
    pub span: Range<usize>,
    /// The simple names of what it extends or implements.
    pub parents: BTreeSet<String>,
    /// What must stay in its body if all its methods go.
    #[serde(default)]
    pub empty_body: String,
}

#[derive(Deserialize)]
pub struct MethodCall {
    pub name: String,
    /// `None` for a method reference.
    pub arguments: Option<usize>,
    /// Whether it has no receiver but `this` or `super`.
    pub own: bool,
}

#[derive(Default, Deserialize)]
pub struct SourceMethod {
    pub class: String,
    pub name: String,
    pub parameters: usize,
    /// False if it is a helper, whatever its name.
    pub may_be_test: bool,
    /// Whether it is a test that runs as it is written.
    pub is_test: bool,
    /// With its annotations.
    #[serde(flatten)]
    pub span: Range<usize>,
    pub uses: BTreeSet<String>,
    pub calls: Vec<MethodCall>,
}

impl SourceOutline {
    pub fn text_of(&self, span: &Range<usize>) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// Where the comments before a member begin, or else the member. One that follows code on its line is about that
    /// code, unless it is marked as documentation.
    pub fn start_with_comments(&self, mut start: usize) -> usize {
        let before = self.comments.partition_point(|comment| comment.end <= start);
        for comment in self.comments[..before].iter().rev() {
            let is_trailing =
                !self.indent_at(comment.start).trim().is_empty() && !self.text_of(comment).starts_with("/**");
            if is_trailing || !self.text_of(&(comment.end..start)).trim().is_empty() {
                break;
            }
            start = comment.start;
        }
        start
    }

    /// What stands before a place on its line.
    pub fn indent_at(&self, place: usize) -> &str {
        self.text_of(&(0..place)).rsplit(['\n', '\r']).next().unwrap_or_default()
    }

    /// These lines, without the indent that all have.
    pub fn flush_left(&self, span: &Range<usize>, text: &str) -> String {
        let own = Some(self.indent_at(span.start)).filter(|it| it.trim().is_empty()).unwrap_or_default();
        let text = format!("{own}{text}");
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let least = text.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
        text.lines().map(|line| line.get(least..).unwrap_or_default().to_owned() + "\n").collect()
    }
}

#[cfg(test)]
impl SourceOutline {
    /// A text in which these parts are the comments and the methods.
    pub fn of_marked(text: &str, comments: &[&str], methods: &[&str]) -> Self {
        let span = |part: &&str| text.find(part).map(|start| start..start + part.len()).unwrap();
        let methods = methods.iter().map(|it| SourceMethod { span: span(it), ..SourceMethod::default() }).collect();
        Self { text: text.into(), comments: comments.iter().map(span).collect(), methods, ..Self::default() }
    }
}
