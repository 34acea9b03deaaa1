//! Removes tests from the sources of a suite.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use crate::assess::{Call, Class, Method, Outline, Test};
use crate::files;

/// Cuts `all` but `kept` from the copy at `suite`. A method stays if a kept test inherits it, or other code calls it.
pub fn prune(suite: &Path, outlines: &[&Outline], all: &[Test], kept: &[&Test]) -> Result<()> {
    let (all, kept) = (Homes::of(outlines, all.iter()), Homes::of(outlines, kept.iter().copied()));
    let spare = spare_methods(outlines, &all, &kept);
    let needed = closure(outlines, |file| file.classes.iter().any(|class| kept.lie_in(class)), mentions);
    let is_free = |file: &Outline| !needed.contains(file.path.as_str());
    // With an emptied test class go the drivers that list it.
    let gone = closure(
        outlines,
        |file| is_free(file) && file.classes.iter().any(|class| all.lie_in(class)),
        |inside, other| is_free(other) && mentions(other, inside),
    );
    let is_named = |class: &Class| {
        outlines.iter().any(|it| !gone.contains(it.path.as_str()) && it.uses.contains(simple(&class.name)))
    };
    for file in outlines {
        let path = suite.join(&file.path);
        let emptied = file.classes.iter().filter(|class| all.lie_in(class) && !kept.lie_in(class) && !is_named(class));
        let methods = spare.iter().filter(|(home, _)| *home == file.path).map(|(_, method)| &method.span);
        let spans: Vec<_> = emptied.map(|class| &class.span).chain(methods).collect();
        if gone.contains(file.path.as_str()) {
            files::remove(&path)?;
        } else if !spans.is_empty() {
            files::write(&path, without(&String::from_utf8(files::read(&path)?)?, spans)?)?;
        }
    }
    Ok(())
}

/// For each class, the names of some tests that it declares or may hand down.
struct Homes<'a>(HashMap<&'a str, HashSet<String>>);

impl<'a> Homes<'a> {
    fn of<'t>(outlines: &[&'a Outline], tests: impl Iterator<Item = &'t Test>) -> Self {
        let mut own: HashMap<String, Vec<String>> = HashMap::new();
        tests.map(Test::key).for_each(|(class, name)| own.entry(class).or_default().push(name));
        let mut homes: HashMap<&str, HashSet<String>> = HashMap::new();
        for (class, names) in own {
            let mut rest: Vec<&Class> = outlines.iter().flat_map(|file| &file.classes).collect();
            let mut open: Vec<&Class> = rest.extract_if(.., |it| it.name == class).collect();
            if open.is_empty() {
                // An inherited nested class is declared elsewhere, and needs its heir.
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

    fn hold(&self, method: &Method) -> bool {
        method.may_be_test && self.0.get(method.class.as_str()).is_some_and(|names| names.contains(&method.name))
    }

    /// In the class, or one nested in it.
    fn lie_in(&self, class: &Class) -> bool {
        self.0
            .keys()
            .filter_map(|home| home.strip_prefix(&class.name))
            .any(|rest| rest.is_empty() || rest.starts_with('$'))
    }
}

/// The tests that are not kept and that nothing calls, with their files' paths.
fn spare_methods<'a>(outlines: &[&'a Outline], all: &Homes, kept: &Homes) -> Vec<(&'a str, &'a Method)> {
    let mut spare: HashMap<&str, Vec<(&Outline, &Method)>> = HashMap::new();
    let mut open: Vec<(&Outline, &Call)> = Vec::new();
    for &file in outlines {
        open.extend(file.calls.iter().map(|call| (file, call)));
        for method in &file.methods {
            if all.hold(method) && !kept.hold(method) {
                spare.entry(&method.name).or_default().push((file, method));
            } else {
                open.extend(method.calls.iter().map(|call| (file, call)));
            }
        }
    }
    while let Some((caller, call)) = open.pop() {
        let is_called = |(_, method): &mut (&Outline, &Method)| {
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

fn mentions(file: &Outline, other: &Outline) -> bool {
    other.classes.iter().any(|class| !class.name.contains('$') && file.uses.contains(simple(&class.name)))
}

/// The paths of the first files, and of all that follow from them.
fn closure<'a>(
    files: &[&'a Outline],
    first: impl Fn(&Outline) -> bool,
    follows: impl Fn(&Outline, &Outline) -> bool,
) -> HashSet<&'a str> {
    let (mut open, mut rest): (Vec<&Outline>, Vec<&Outline>) = files.iter().partition(|file| first(file));
    let mut found = HashSet::new();
    while let Some(file) = open.pop() {
        found.insert(file.path.as_str());
        open.extend(rest.extract_if(.., |other| follows(file, other)));
    }
    found
}

/// A member goes with its Javadoc, the blank lines above it, and a comment after it on its last line.
fn without(text: &str, mut spans: Vec<&Range<usize>>) -> Result<String> {
    spans.sort_by_key(|span| span.start);
    let units: Vec<u16> = text.encode_utf16().collect();
    let (mut kept, mut from) = (String::new(), 0);
    for span in spans {
        let Some(between) = units.get(from..span.start) else { continue };
        let between = String::from_utf16(between)?;
        let mut before = between.as_str();
        let bare = before.trim_end();
        if let Some(start) = bare.rfind("/**").filter(|&at| bare[at..].find("*/") == Some(bare.len() - at - 2)) {
            before = &bare[..start];
        }
        let line = units[span.end..].split(|&unit| unit == u16::from(b'\n') || unit == u16::from(b'\r')).next();
        let (line, after) = (line.unwrap_or_default(), String::from_utf16(line.unwrap_or_default())?);
        let ends_line = after.trim().is_empty() || after.trim().starts_with("//");
        kept += if ends_line { before.trim_end() } else { before };
        from = span.end + if ends_line { line.len() } else { 0 };
    }
    Ok(kept + &String::from_utf16(&units[from..])?)
}
