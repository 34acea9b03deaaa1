//! Removes tests from the sources of a suite.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;

use crate::assess::{Method, Outline, Test};
use crate::files;

/// Cuts `all` but `kept` from the copy at `suite`. A method stays if a kept test inherits it, or other code names it.
pub fn prune(suite: &Path, outlines: &[&Outline], all: &[Test], kept: &[&Test]) -> Result<()> {
    let methods = || outlines.iter().flat_map(|file| &file.methods);
    let declared: HashSet<_> = methods().map(Method::key).collect();
    let (all, kept): (HashSet<_>, HashSet<_>) =
        (all.iter().map(Test::key).collect(), kept.iter().map(|it| it.key()).collect());
    let mut named: HashSet<&String> = kept.difference(&declared).map(|(_, name)| name).collect();
    let unwanted = |method: &Method, named: &HashSet<&String>| {
        all.contains(&method.key()) && !kept.contains(&method.key()) && !named.contains(&method.name)
    };
    loop {
        let before = named.len();
        let used: Vec<_> = methods().filter(|it| !unwanted(it, &named)).flat_map(|it| &it.uses).collect();
        named.extend(used);
        if named.len() == before {
            break;
        }
    }
    let has = |file: &Outline, tests: &HashSet<(String, String)>| {
        let outer = |class: &str| class.split('$').next().unwrap_or_default().to_owned();
        let own: BTreeSet<String> = file.classes.iter().map(|class| outer(class)).collect();
        tests.iter().any(|(class, _)| own.contains(&outer(class)))
    };
    let needed = closure(outlines, |file| has(file, &kept), mentions);
    let is_free = |file: &Outline| !needed.contains(file.path.as_str());
    // With an emptied test class go the drivers that list it.
    let gone = closure(
        outlines,
        |file| is_free(file) && has(file, &all),
        |inside, other| is_free(other) && mentions(other, inside),
    );
    for file in outlines {
        let path = suite.join(&file.path);
        if gone.contains(file.path.as_str()) {
            files::remove(&path)?;
        } else if file.methods.iter().any(|method| unwanted(method, &named)) {
            let text = String::from_utf8(files::read(&path)?)?;
            files::write(&path, without(&text, file.methods.iter().filter(|method| unwanted(method, &named)))?)?;
        }
    }
    Ok(())
}

fn mentions(file: &Outline, other: &Outline) -> bool {
    other.classes.iter().any(|class| class.rsplit('.').next().is_some_and(|simple| file.uses.contains(simple)))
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

/// A method goes with its Javadoc, and the blank lines above it.
fn without<'a>(text: &str, methods: impl Iterator<Item = &'a Method>) -> Result<String> {
    let units: Vec<u16> = text.encode_utf16().collect();
    let (mut kept, mut from) = (String::new(), 0);
    for method in methods {
        let between = String::from_utf16(&units[from..method.span.start])?;
        let mut before = between.trim_end();
        if let Some(start) = before.rfind("/**").filter(|&at| before[at..].find("*/") == Some(before.len() - at - 2)) {
            before = before[..start].trim_end();
        }
        kept += before;
        // What follows must not join a comment.
        if before.lines().last().is_some_and(|line| line.contains("//")) {
            kept.push('\n');
        }
        from = method.span.end;
    }
    Ok(kept + &String::from_utf16(&units[from..])?)
}
