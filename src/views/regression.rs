//! What `joust regress` found.

use std::collections::BTreeMap;

use crate::console::{inert, inline};
use crate::regress::{ApiChange, Tested};

pub fn regression(api: &[ApiChange], unloadable: &BTreeMap<String, String>, tested: &[Tested]) -> String {
    let mut lines = vec![if api.is_empty() { "The API is the same." } else { "Changes of API" }.to_owned()];
    for ApiChange { class, member, removed } in api {
        let what = member.as_ref().map_or(class.clone(), |member| format!("{class}: {member}"));
        lines.push(inline(&format!("  {} {what}", if *removed { "removed" } else { "added  " })));
    }
    lines.extend(unloadable.values().map(|why| format!("\nIn the new version only, {}", inline(why))));
    if tested.is_empty() && unloadable.is_empty() {
        lines.push("\nThere is no changed class that can be tested.".into());
    }
    for Tested { class, lines_covered, lines: total, differences, tests, unlinked } in tested {
        let count = differences.len();
        lines.push(format!(
            "\n{}: {count} change(s) of behaviour; {tests} tests cover {lines_covered} of its {total} lines",
            inline(class)
        ));
        lines.extend(
            unlinked
                .iter()
                .map(|(error, count)| inline(&format!("  {count} test(s) cannot run on the new version: {error}"))),
        );
        for it in differences {
            let methods = it.methods.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
            lines.push(String::new());
            lines.push(inline(&format!(
                "  Through {}, in {} test(s). The smallest is {} of {}:",
                if methods.is_empty() { "other code" } else { &methods },
                it.tests,
                it.test,
                it.tool
            )));
            lines.extend(flush_left(&inert(&it.source)).map(|line| format!("    {line}")));
            lines.push(inline(&format!("  On the new version: {}", it.message)));
        }
    }
    lines.join("\n")
}

/// A method's text begins at its first word, so the indentation of its last line goes from the others.
fn flush_left(method: &str) -> impl Iterator<Item = &str> {
    let last = method.lines().last().unwrap_or_default();
    let indentation = &last[..last.len() - last.trim_start().len()];
    method.lines().map(move |line| line.strip_prefix(indentation).unwrap_or(line))
}
