//! What `joust regress` found.

use std::collections::BTreeMap;

use crate::language::ApiChange;
use crate::tasks::regress::TestedClass;
use crate::util::text::{escape_line, escape_lines};

pub fn regression(
    api: &[ApiChange],
    unloadable: &BTreeMap<String, String>,
    tested: &[TestedClass],
    unit: &str,
) -> String {
    let mut lines = vec![if api.is_empty() { "The API is the same." } else { "Changes of API" }.to_owned()];
    for ApiChange { class, member, removed } in api {
        let what = member.as_ref().map_or(class.clone(), |member| format!("{class}: {member}"));
        lines.push(escape_line(&format!("  {} {what}", if *removed { "removed" } else { "added  " })));
    }
    lines.extend(unloadable.values().map(|why| format!("\nIn the new version only, {}", escape_line(why))));
    if tested.is_empty() && unloadable.is_empty() {
        lines.push(format!("\nThere is no changed {unit} that can be tested."));
    }
    for TestedClass { class, lines_covered, lines: total, differences, tests, unlinked } in tested {
        let count = differences.len();
        lines.push(format!(
            "\n{}: {count} change(s) of behaviour; {tests} tests cover {lines_covered} of its {total} lines",
            escape_line(class)
        ));
        lines.extend(
            unlinked.iter().map(|(error, count)| {
                escape_line(&format!("  {count} test(s) cannot run on the new version: {error}"))
            }),
        );
        for it in differences {
            let methods = it.methods.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
            lines.push(String::new());
            lines.push(escape_line(&format!(
                "  Through {}, in {} test(s). The smallest is {} of {}:",
                if methods.is_empty() { "other code" } else { &methods },
                it.tests,
                it.test,
                it.tool
            )));
            lines.extend(escape_lines(&it.source).lines().map(|line| format!("    {line}")));
            lines.push(escape_line(&format!("  On the new version: {}", it.message)));
        }
    }
    lines.join("\n")
}
