//! One suite's measurement.

use std::collections::{BTreeMap, BTreeSet};

use scoring::Share;

use crate::assess::{AddedGoal, Assessment, CoverageCounts, Mutant, Salvage, SalvageStep, Summary, Transition};
use crate::util::text::escape_line;

/// How many uncompilable files and broken tests are named. `--json` has them all.
const SHOWN: usize = 5;

pub fn measurement(Assessment { summary, details }: &Assessment, all_mutants: &[&Mutant]) -> String {
    let Summary { tests, lines, branches, mutants, .. } = summary;
    let share = |count, total| format!("{count} of {total} ({:.1}%)", Share::of(count, total).percent);
    let fault = match details.revealing.as_deref() {
        None => "the subject has no buggy version".to_owned(),
        Some([]) => "not found".to_owned(),
        Some(all @ [first, ..]) => format!("found by {} test(s), such as {}", all.len(), first.test),
    };
    let mut text = vec![
        format!("classes   {}, {} uncompilable", tests.classes, tests.uncompilable_classes),
        format!("tests     {}, {} broken", tests.total, tests.broken),
        format!("lines     {}", share(lines.covered, lines.total)),
        format!("branches  {}", share(branches.covered, branches.total)),
        format!(
            "mutants   {} killed, {} of them by timing out; {} covered",
            share(mutants.killed, mutants.total),
            mutants.timed_out,
            mutants.covered
        ),
        format!("fault     {fault}"),
    ];
    if let Some((counts, transitions)) = summary.transitions.as_ref().zip(details.transitions.as_ref()) {
        text.retain(|line| mutants.total > 0 || !line.starts_with("mutants"));
        let CoverageCounts { covered, total } = counts.changed_lines;
        text.push(format!("changed   {covered} of the fix's {total} line(s) covered"));
        text.push(format!("resolved  {}", if summary.resolves_fault() { "yes" } else { "no" }));
        for kind in BTreeSet::from_iter(transitions.tests.iter().map(|it| it.transition)) {
            let tests = transitions.tests.iter().filter(|it| it.transition == kind);
            let names = Vec::from_iter(tests.map(|it| format!("{}#{}", it.class, it.method)));
            let cause = if kind == Transition::Unlinked { ", since the buggy version lacks a member" } else { "" };
            list(&mut text, &format!("{} test(s): {kind}{cause}", names.len()), names);
        }
    }
    if let Some((counts, gain)) = summary.gain.as_ref().zip(details.gain.as_ref()) {
        let (existing, lost) = (counts.existing_tests, counts.existing_tests_lost);
        text.push(format!(
            "\nOf what the project's own {existing} tests miss ({lost} of them do not pass here), it adds:"
        ));
        let kinds = [("lines", counts.lines), ("branches", counts.branches), ("kills", counts.mutants)];
        text.extend(kinds.map(|(name, it)| format!("{name:10}{}", share(it.covered, it.total))));
        let describe = |goal: &AddedGoal| {
            let [line, what, test] = goal.describe(|index| all_mutants.get(index).copied());
            format!("line {line}: {what}, by {test}")
        };
        list(&mut text, "New", gain.added.iter().map(describe).collect());
    }
    if let Some(Salvage { steps, before }) = &details.salvage {
        let classes = format!("{} class(es), {} uncompilable", before.tests.classes, before.tests.uncompilable_classes);
        text.push(format!("\nThese are the figures after salvage. Before it: {classes}, {}.", before.one_line()));
        let describe = |step: &SalvageStep| {
            let reason = if step.reason.is_empty() { String::new() } else { format!(" ({})", step.reason) };
            format!("{}: {}{reason}", step.file, step.describe())
        };
        let (moves, losses): (Vec<_>, Vec<_>) = steps.iter().partition(|step| step.reason.is_empty());
        list(&mut text, "Unwrapped", moves.into_iter().map(describe).collect());
        list(&mut text, "Did not compile before salvage", losses.into_iter().map(describe).collect());
    }
    let uncompilable = details.uncompilable.iter().map(|file| {
        format!(
            "{}: {}",
            file.file,
            file.errors.first().map_or(String::new(), |error| error.split_whitespace().collect::<Vec<_>>().join(" "))
        )
    });
    list(&mut text, "Does not compile", uncompilable.collect());
    let broken = details.broken.iter().map(|broken| {
        format!("{} ({}): {}", broken.test, if broken.always { "always" } else { "sometimes" }, broken.message)
    });
    list(&mut text, "Broken", broken.collect());
    let flaky = details.flaky.iter().map(|flaky| format!("{} ({}): {}", flaky.test, flaky.check, flaky.message));
    list(&mut text, "Found flaky after the five runs, so that their failures earn nothing", flaky.collect());
    let code_bound = details.code_bound.iter().flatten().map(|it| format!("{}: {}", it.test, it.message));
    list(&mut text, "Code-bound: they fail on the placebo, so that their failures earn nothing", code_bound.collect());
    let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
    for reason in details.mutants.iter().filter_map(|verdict| verdict.because.as_deref()) {
        *reasons.entry(reason).or_default() += 1;
    }
    let reasons = reasons.into_iter().map(|(reason, count)| format!("{count} mutant(s), because {reason}"));
    list(&mut text, "Judged the slow way, in a new process each", reasons.collect());
    text.join("\n")
}

fn list(text: &mut Vec<String>, title: &str, items: Vec<String>) {
    if !items.is_empty() {
        text.push(format!("\n{title}:"));
        text.extend(items.iter().take(SHOWN).map(|item| format!("  {}", escape_line(item))));
    }
    if items.len() > SHOWN {
        text.push(format!("  and {} more (see --json)", items.len() - SHOWN));
    }
}
