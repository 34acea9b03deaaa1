//! The source of single tests, as raters see it.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use regex_lite::Regex;

use crate::assess::Details;
use crate::language::{ReadySubject, SourceMethod, SourceOutline, Workbench};

pub struct TestText {
    /// As `Class#method`.
    pub name: String,
    /// With its annotations, and the comments above it.
    pub source: String,
    file: Rc<SourceOutline>,
    span: Range<usize>,
}

impl TestText {
    /// The test methods of a suite that compile and are not broken, in the order of their files.
    pub fn of_stable_tests(
        bench: &Workbench,
        subject: &dyn ReadySubject,
        suite: &Path,
        details: &Details,
    ) -> Result<Vec<Self>> {
        let broken: Vec<(String, String)> = details.broken.iter().map(|it| subject.outline_key(&it.test)).collect();
        let mut outlines = subject.outline(bench, suite)?;
        outlines.retain(|outline| details.uncompilable.iter().all(|it| it.file != outline.path));
        outlines.sort_by(|a, b| a.path.cmp(&b.path));
        let methods = outlines.iter().flat_map(|outline| &outline.methods);
        let declared: HashSet<(String, String)> = methods.map(|it| (it.class.clone(), it.name.clone())).collect();
        let is_broken = |method: &SourceMethod| {
            // A broken test that no class declares is inherited, perhaps from this one.
            let is_this = |key: &(String, String)| key.0 == method.class || !declared.contains(key);
            broken.iter().any(|key| key.1 == method.name && is_this(key))
        };
        let mut tests = Vec::new();
        for file in outlines.into_iter().map(Rc::new) {
            tests.extend(file.methods.iter().filter(|it| it.is_test && !is_broken(it)).map(|it| Self::of(&file, it)));
        }
        Ok(tests)
    }

    fn of(file: &Rc<SourceOutline>, method: &SourceMethod) -> Self {
        let span = file.start_with_comments(method.span.start)..method.span.end;
        let (name, source) = (format!("{}#{}", method.class, method.name), file.flush_left(&span, file.text_of(&span)));
        Self { name, source, file: Rc::clone(file), span }
    }

    /// Its source, with `tool` in place of each of these names in its comments.
    pub fn anonymous(&self, names: &[&str]) -> Result<String> {
        let mut longest_first: Vec<String> = names.iter().map(|name| regex_lite::escape(name)).collect();
        longest_first.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let any_name = Regex::new(&format!(r"(?i)\b(?:{})\b", longest_first.join("|")))?;
        let (Self { file, span, .. }, mut source) = (self, self.file.text_of(&self.span).to_owned());
        let all = file.comments.iter().chain(&file.docstrings);
        let mut comments: Vec<_> = all.filter(|it| span.start <= it.start && it.end <= span.end).collect();
        comments.sort_by_key(|comment| std::cmp::Reverse(comment.start));
        for comment in comments {
            let place = comment.start - span.start..comment.end - span.start;
            source.replace_range(place, &any_name.replace_all(file.text_of(comment), "tool"));
        }
        Ok(file.flush_left(span, &source))
    }
}

#[test]
fn a_test_keeps_its_comments_but_not_its_tools_name() {
    let text = "} // of the last\r\n\r\n  // By UTBot.\r\n  void utbot() {\r\n  }";
    let file = Rc::new(SourceOutline::of_marked(text, &["// of the last", "// By UTBot."], &["void utbot() {\r\n  }"]));
    let test = TestText::of(&file, &file.methods[0]);
    assert_eq!(test.anonymous(&["by ut", "utbot"]).unwrap(), "// By tool.\nvoid utbot() {\n}\n");
}
