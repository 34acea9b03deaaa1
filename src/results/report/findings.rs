//! What an assessment has found, as the page of its trial shows it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::test_code::Mention;
use crate::assess::{Details, FailingTest, Mutant, MutantStatus, Transition};
use crate::util::text::{escape_line, escape_lines};

/// Each list gets `room` bytes. In a list of tests or errors, the first cell of a row is a name of [`mentions`].
pub fn found(details: &Details, mutants: &[Mutant], room: usize) -> Value {
    let how_often = |always| if always { "always" } else { "sometimes" };
    let broken = details
        .broken
        .iter()
        .map(|it| vec![it.test.to_string(), format!("{}, {}", it.why, how_often(it.always)), it.message.clone()]);
    let flaky = details.flaky.iter().map(|it| vec![it.test.to_string(), it.check.to_string(), it.message.clone()]);
    let errors = details.uncompilable.iter().flat_map(|it| {
        it.errors.iter().enumerate().map(|(number, error)| vec![format!("{}:{number}", it.file), error.clone()])
    });
    let failing =
        |tests: &[FailingTest]| list(tests.iter().map(|it| vec![it.test.to_string(), it.message.clone()]), room);
    let steps = details.salvage.iter().flat_map(|salvage| &salvage.steps);
    let salvage = steps.map(|step| vec![step.file.clone(), step.describe(), step.reason.clone()]);
    let added = details.gain.iter().flat_map(|gain| &gain.added).map(|goal| {
        let [line, what, test] = goal.describe(|index| mutants.get(index));
        vec![test, line, what]
    });
    let letter = |status| match status {
        MutantStatus::NotCovered => 'n',
        MutantStatus::Survived => 's',
        MutantStatus::Killed | MutantStatus::TimedOut => 'k',
    };
    let killers = Vec::from_iter(BTreeSet::from_iter(details.mutants.iter().flat_map(|verdict| &verdict.killer)));
    let has_room = killers.iter().map(|name| name.len()).sum::<usize>() + details.mutants.len() <= 2 * room;
    let killed_by =
        details.mutants.iter().map(|it| it.killer.as_ref().and_then(|name| killers.binary_search(&name).ok()));
    json!({
        "warnings": list(details.warnings.iter().map(|warning| vec![warning.clone()]), room),
        "broken": list(broken, room),
        "flaky": list(flaky, room),
        "code_bound": failing(details.code_bound.as_deref().unwrap_or_default()),
        "errors": list(errors, room),
        "salvage": list(salvage, room),
        "revealing": failing(details.revealing.as_deref().unwrap_or_default()),
        "unlinked": failing(&details.unlinked),
        "transitions": list(transitions(details).into_iter().map(|(kind, test)| vec![test, kind.to_string()]), room),
        "changed_lines": details.transitions.as_ref().map(|it| &it.changed_lines),
        "added": details.gain.as_ref().map(|_| list(added, 4 * room)),
        // For each line with code: -1 if it is missed, or else its covered branches.
        "lines": details.lines.iter().map(|line| if line.covered { line.branches_covered as i64 } else { -1 }).collect::<Value>(),
        "mutants": details.mutants.iter().map(|verdict| letter(verdict.status)).collect::<String>(),
        "killers": has_room.then(|| json!({
            "names": killers.iter().map(|name| escape_line(name)).collect::<Value>(),
            "by_mutant": killed_by.map(|index| index.map_or(-1, |it| it as i64)).collect::<Value>(),
        })),
    })
}

/// Those that pass on both versions come last.
fn transitions(details: &Details) -> BTreeSet<(Transition, String)> {
    let tests = details.transitions.iter().flat_map(|it| &it.tests);
    tests.map(|it| (it.transition, format!("{}#{}", it.class, it.method))).collect()
}

/// The tests and errors that the page names, the most wanted first.
pub fn mentions(details: &Details) -> Vec<Mention<'_>> {
    let (revealing, code_bound) =
        (details.revealing.as_deref().unwrap_or_default(), details.code_bound.iter().flatten());
    let failing = revealing.iter().chain(code_bound).chain(&details.unlinked).map(|it| &it.test);
    let tests = details.broken.iter().map(|it| &it.test).chain(details.flaky.iter().map(|it| &it.test)).chain(failing);
    let added = details.gain.iter().flat_map(|gain| &gain.added).map(|goal| goal.describe(|_| None)[2].clone());
    let killers = details.mutants.iter().filter_map(|verdict| verdict.killer.clone());
    let others = transitions(details).into_iter().map(|(_, test)| test);
    let names = tests.map(ToString::to_string).chain(added).chain(killers).chain(others);
    let errors = details.uncompilable.iter().map(|it| Mention::Error(&it.file, &it.errors));
    let first_revealing = revealing.first().map(|it| Mention::Test(it.test.to_string()));
    first_revealing.into_iter().chain(errors).chain(names.map(Mention::Test)).collect()
}

/// As many rows as there is room for, and at least one.
fn list(rows: impl Iterator<Item = Vec<String>>, room: usize) -> Value {
    let (mut shown, mut used, mut total) = (Vec::new(), 0, 0);
    for row in rows {
        if used < room {
            used += row.iter().map(String::len).sum::<usize>();
            shown.push(row.iter().map(|text| escape_lines(text).trim_end().to_owned()).collect::<Value>());
        }
        total += 1;
    }
    json!({"rows": shown, "total": total})
}
