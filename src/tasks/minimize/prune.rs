//! Removes tests from the sources of a suite.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use crate::language::{MethodCall, SourceClass, SourceMethod, SourceOutline};
use crate::util::files;

/// A test's class and name.
type TestKey = (String, String);

/// Cuts `all` but `kept` from the copy at `suite`. A method stays if a kept test inherits it, or other code calls it.
pub fn prune(suite: &Path, outlines: &[&SourceOutline], all: Vec<TestKey>, kept: Vec<TestKey>) -> Result<()> {
    let (all, kept) = (TestsByClass::of(outlines, all), TestsByClass::of(outlines, kept));
    let spare = spare_methods(outlines, &all, &kept);
    let needed = closure(
        outlines,
        |file| file.is_always_loaded || file.classes.iter().any(|class| kept.has_test_in(class)),
        mentions,
    );
    let is_free = |file: &SourceOutline| !needed.contains(file.path.as_str());
    // A test class that loses all its tests is removed, and so is each suite driver that lists it.
    let gone = closure(
        outlines,
        |file| is_free(file) && file.classes.iter().any(|class| all.has_test_in(class)),
        |inside, other| is_free(other) && mentions(other, inside),
    );
    let is_named = |class: &SourceClass| {
        outlines.iter().any(|it| !gone.contains(it.path.as_str()) && it.uses.contains(simple(&class.name)))
    };
    for file in outlines {
        let path = suite.join(&file.path);
        let emptied =
            file.classes.iter().filter(|class| all.has_test_in(class) && !kept.has_test_in(class) && !is_named(class));
        let mut cuts: Vec<(&Range<usize>, &str)> = emptied.map(|class| (&class.span, "")).collect();
        let methods: Vec<&SourceMethod> = spare.iter().filter(|(home, _)| *home == file.path).map(|it| it.1).collect();
        for class in &file.classes {
            let own: Vec<_> = methods.iter().filter(|method| method.class == class.name).collect();
            let is_emptied = own.len() == file.methods.iter().filter(|method| method.class == class.name).count();
            let stand_ins = is_emptied.then_some(class.empty_body.as_str()).into_iter().chain(std::iter::repeat(""));
            cuts.extend(own.iter().map(|method| &method.span).zip(stand_ins));
        }
        if gone.contains(file.path.as_str()) {
            files::remove(&path)?;
        } else if !cuts.is_empty() {
            files::write(&path, without(file, cuts))?;
        }
    }
    Ok(())
}

/// For each class, the names of some tests that it declares or may hand down.
struct TestsByClass<'a>(HashMap<&'a str, HashSet<String>>);

impl<'a> TestsByClass<'a> {
    fn of(outlines: &[&'a SourceOutline], tests: Vec<TestKey>) -> Self {
        let mut own: HashMap<String, Vec<String>> = HashMap::new();
        for (class, name) in tests {
            own.entry(class).or_default().push(name);
        }
        let mut homes: HashMap<&str, HashSet<String>> = HashMap::new();
        for (class, names) in own {
            let mut rest: Vec<&SourceClass> = outlines.iter().flat_map(|file| &file.classes).collect();
            let mut open: Vec<&SourceClass> = rest.extract_if(.., |it| it.name == class).collect();
            if open.is_empty() {
                // For an inherited nested class, keep its declaration and the outer class that inherits it.
                let heir = class.split('$').next();
                open.extend(rest.extract_if(.., |it| simple(&it.name) == simple(&class) || Some(&*it.name) == heir));
            }
            while let Some(home) = open.pop() {
                homes.entry(&home.name).or_default().extend(names.iter().cloned());
                open.extend(rest.extract_if(.., |other| home.parents.contains(simple(&other.name))));
            }
        }
        Self(homes)
    }

    fn contains(&self, method: &SourceMethod) -> bool {
        method.may_be_test && self.0.get(method.class.as_str()).is_some_and(|names| names.contains(&method.name))
    }

    /// In the class, or one nested in it.
    fn has_test_in(&self, class: &SourceClass) -> bool {
        self.0
            .keys()
            .filter_map(|home| home.strip_prefix(&class.name))
            .any(|rest| rest.is_empty() || rest.starts_with('$'))
    }
}

/// The tests that are not kept and that nothing calls, with their files' paths.
fn spare_methods<'a>(
    outlines: &[&'a SourceOutline],
    all: &TestsByClass,
    kept: &TestsByClass,
) -> Vec<(&'a str, &'a SourceMethod)> {
    let mut spare: HashMap<&str, Vec<(&SourceOutline, &SourceMethod)>> = HashMap::new();
    let mut open: Vec<(&SourceOutline, &MethodCall)> = Vec::new();
    for &file in outlines {
        open.extend(file.calls.iter().map(|call| (file, call)));
        for method in &file.methods {
            if all.contains(method) && !kept.contains(method) {
                spare.entry(&method.name).or_default().push((file, method));
            } else {
                open.extend(method.calls.iter().map(|call| (file, call)));
            }
        }
    }
    while let Some((caller, call)) = open.pop() {
        let is_called = |(_, method): &mut (&SourceOutline, &SourceMethod)| {
            call.arguments.is_none_or(|count| count == method.parameters)
                && (call.own || caller.uses.contains(simple(&method.class)))
        };
        for (file, method) in spare.entry(&call.name).or_default().extract_if(.., is_called) {
            open.extend(method.calls.iter().map(|call| (file, call)));
        }
    }
    spare.into_values().flatten().map(|(file, method)| (file.path.as_str(), method)).collect()
}

fn simple(class: &str) -> &str {
    class.rsplit(['.', '$']).next().unwrap_or(class)
}

fn mentions(file: &SourceOutline, other: &SourceOutline) -> bool {
    other.classes.iter().any(|class| !class.name.contains('$') && file.uses.contains(simple(&class.name)))
}

/// The paths of the first files, and of all that follow from them.
fn closure<'a>(
    files: &[&'a SourceOutline],
    first: impl Fn(&SourceOutline) -> bool,
    follows: impl Fn(&SourceOutline, &SourceOutline) -> bool,
) -> HashSet<&'a str> {
    let (mut open, mut rest): (Vec<&SourceOutline>, Vec<&SourceOutline>) = files.iter().partition(|file| first(file));
    let mut found = HashSet::new();
    while let Some(file) = open.pop() {
        found.insert(file.path.as_str());
        open.extend(rest.extract_if(.., |other| follows(file, other)));
    }
    found
}

/// Each member goes with the comments just above it, the blank lines above those, and a comment after it on its last
/// line. It may leave a stand-in.
fn without(file: &SourceOutline, mut cuts: Vec<(&Range<usize>, &str)>) -> String {
    cuts.sort_by_key(|(span, _)| span.start);
    let (mut kept, mut from) = (String::new(), 0);
    for (span, stand_in) in cuts {
        let Some(before) = file.text.get(from..file.start_with_comments(span.start)) else { continue };
        let line = file.text_of(&(span.end..file.text.len())).split(['\n', '\r']).next().unwrap_or_default();
        let rest = span.end + line.len() - line.trim_start().len()..span.end + line.trim_end().len();
        let ends_line = line.trim().is_empty()
            || file
                .comments
                .iter()
                .any(|it| it.start == rest.start && it.end >= rest.end && it.end <= span.end + line.len());
        kept += if ends_line && stand_in.is_empty() { before.trim_end() } else { before };
        kept += stand_in;
        from = span.end + if ends_line { line.len() } else { 0 };
    }
    kept + file.text_of(&(from..file.text.len()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Writes a class with one method on each line. A method is `name`, or `name>called` if it calls another.
    /// Those whose names begin with `t` are tests.
    fn class(folder: &Path, name: &str, parent: Option<&str>, methods: &[&str]) -> SourceOutline {
        let (mut text, mut outlined) = (format!("class {name} {{\n"), Vec::new());
        for method in methods {
            let (own, called) = method.split_once('>').map_or((*method, None), |(own, called)| (own, Some(called)));
            let start = text.len();
            text += &format!("{own}\n");
            outlined.push(SourceMethod {
                class: name.into(),
                name: own.into(),
                parameters: 0,
                may_be_test: own.starts_with('t'),
                span: start..text.len() - 1,
                calls: called
                    .iter()
                    .map(|&name| MethodCall { name: name.into(), arguments: Some(0), own: true })
                    .collect(),
                ..Default::default()
            });
        }
        text += "}";
        fs::write(folder.join(name), &text).unwrap();
        let parents: std::collections::BTreeSet<String> = parent.iter().map(|&name| name.into()).collect();
        let classes = vec![SourceClass {
            name: name.into(),
            span: 0..text.len(),
            parents: parents.clone(),
            empty_body: String::new(),
        }];
        SourceOutline { path: name.into(), classes, methods: outlined, uses: parents, text, ..Default::default() }
    }

    fn prune_to(folder: &Path, outlines: &[SourceOutline], all: &[&str], kept: &str) {
        let test = |name: &str| name.split_once('#').map(|(class, method)| (class.into(), method.into()));
        let all = all.iter().filter_map(|name| test(name)).collect();
        prune(folder, &outlines.iter().collect::<Vec<_>>(), all, vec![test(kept).unwrap()]).unwrap();
    }

    #[test]
    fn a_test_stays_if_a_kept_one_calls_it_however_indirectly() {
        let folder = tempfile::tempdir().unwrap();
        let outline = class(folder.path(), "A", None, &["t1>t2", "t2>t3", "t3", "t4>t5", "t5", "helper"]);
        prune_to(folder.path(), &[outline], &["A#t1", "A#t2", "A#t3", "A#t4", "A#t5"], "A#t1");
        assert_eq!(fs::read_to_string(folder.path().join("A")).unwrap(), "class A {\nt1\nt2\nt3\nhelper\n}");
    }

    #[test]
    fn an_inherited_test_keeps_its_base_and_an_emptied_class_goes() {
        let folder = tempfile::tempdir().unwrap();
        let outlines = [
            class(folder.path(), "Base", None, &["t1", "t2"]),
            class(folder.path(), "Heir", Some("Base"), &[]),
            class(folder.path(), "Other", None, &["t3"]),
        ];
        prune_to(folder.path(), &outlines, &["Heir#t1", "Heir#t2", "Other#t3"], "Heir#t2");
        assert_eq!(fs::read_to_string(folder.path().join("Base")).unwrap(), "class Base {\nt2\n}");
        assert_eq!(["Heir", "Other"].map(|name| folder.path().join(name).exists()), [true, false]);
    }

    #[test]
    fn a_member_takes_its_comments_along_and_may_leave_a_stand_in() {
        let text = "a(\"\u{1f600}\");\n\n  /** Of b. */\n  b(); // also of b\n  c(); d();";
        let file = SourceOutline::of_marked(text, &["/** Of b. */", "// also of b"], &["c();", "b();"]);
        let cut = |stand_in| without(&file, vec![(&file.methods[0].span, ""), (&file.methods[1].span, stand_in)]);
        assert_eq!(cut(""), "a(\"\u{1f600}\");\n   d();");
        assert_eq!(cut("pass"), "a(\"\u{1f600}\");\n\n  pass\n   d();");
    }
}
