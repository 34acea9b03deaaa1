//! The tables of parameter sweeps.

use scoring::tuning::{Placed, Project, Sensitive};

use super::table::{Cell, Table};
use crate::results::analysis::SweepResult;

pub fn name(sweep: &SweepResult) -> String {
    format!("{} at {} s", sweep.tool, sweep.budget)
}

pub fn tables(sweeps: &[SweepResult]) -> Vec<Table> {
    let table = |id, title, header: &str, note, rows: fn(&SweepResult) -> Vec<Vec<Cell>>| {
        let named = |sweep| rows(sweep).into_iter().map(move |row| [vec![Cell::text(&name(sweep))], row].concat());
        let header = ["sweep"].into_iter().chain(header.split(", "));
        Table::new(id, title, header).note(note).rows(sweeps.iter().flat_map(named))
    };
    vec![
        table(
            "sweeps",
            "Sweeps",
            "variants, classes, insensitive, within noise, beyond noise, default's place",
            "An insensitive class has the same mean of covered branches under every variant. The others differ within \
             the noise between runs or beyond it; with one run, that is unknown.",
            |sweep| vec![overview(sweep)],
        ),
        table(
            "sweep-classes",
            "Sensitive classes",
            "subject, worst, median, best, default, relative worst, relative median, relative best, noise, p, spread",
            "Covered branches by variant, as means over runs. The relative figures run from a class's worst run to its \
             best, however near those are. Noise is the standard deviation between runs. p is by permutation of the \
             runs, with Holm's correction, and speaks of that class alone.",
            |sweep| sweep.tuning.sensitive.iter().map(class).collect(),
        )
        .named_by(0..2),
        table(
            "sweep-projects",
            "Projects",
            "project, classes, default, best single, best for each class, best variant",
            "Covered branches, summed over a project's classes. The best is chosen on the very runs that measure it, \
             so luck counts in its favour.",
            |sweep| sweep.tuning.projects.iter().map(project).collect(),
        )
        .named_by(0..2),
        table(
            "sweep-variants",
            "Variants",
            "place, variant, branches, relative, p, against default, parameters",
            "Covered branches summed over all classes, and the mean relative coverage of the sensitive ones. p is \
             from a paired permutation test against the default over the classes, with Holm's correction. With one \
             class, it speaks of that class alone.",
            |sweep| sweep.tuning.variants.iter().map(|placed| variant(sweep, placed)).collect(),
        )
        .named_by(2..3),
    ]
}

fn overview(sweep: &SweepResult) -> Vec<Cell> {
    let tuning = &sweep.tuning;
    let count = |beyond| tuning.sensitive.iter().filter(|class| class.beyond_noise == Some(beyond)).count();
    let default = tuning.variants.iter().filter(|variant| variant.name == sweep.default);
    let mut row = [tuning.variants.len(), tuning.insensitive.len() + tuning.sensitive.len()].map(Cell::count).to_vec();
    row.push(Cell::percent(tuning.insensitive_share));
    row.extend([count(false), count(true)].into_iter().chain(default.map(|it| it.place)).map(Cell::count));
    row
}

fn class(class: &Sensitive) -> Vec<Cell> {
    let (raw, relative) = (class.raw, class.relative);
    let mut row = vec![Cell::text(&class.subject)];
    row.extend([raw.worst, raw.median, raw.best, raw.default].map(|branches| Cell::number(branches, 1)));
    row.extend([relative.worst, relative.median, relative.best].map(Cell::points));
    row.push(optional(class.noise.map(|noise| noise.deviation)));
    row.push(Cell::p(class.noise.map(|noise| noise.p)));
    row.push(Cell::text(match class.beyond_noise {
        Some(true) => "beyond noise",
        Some(false) => "within noise",
        None => "needs two runs",
    }));
    row
}

fn project(project: &Project) -> Vec<Cell> {
    let mut row = vec![Cell::text(&project.name), Cell::count(project.classes)];
    row.extend([project.default, project.best_single, project.best_for_each].map(|sum| Cell::number(sum, 1)));
    row.push(Cell::text(&match &project.best_variants[..] {
        [first, _, ..] => format!("{first}, tied with {}", project.best_variants.len() - 1),
        one => one.concat(),
    }));
    row
}

fn variant(sweep: &SweepResult, placed: &Placed) -> Vec<Cell> {
    let variant = &sweep.parameters[&placed.name];
    let values: Vec<String> = variant.parameters.iter().map(|(name, value)| format!("{name}={value}")).collect();
    vec![
        Cell::count(placed.place),
        Cell::text(&placed.name),
        Cell::number(placed.branches, 1),
        optional(placed.relative),
        Cell::p(placed.p),
        Cell::text(match placed.beats_default {
            Some(true) => "better",
            Some(false) => "worse",
            None if variant.default => "",
            None => "undecided",
        }),
        Cell::text(&(values.join(" ") + if variant.default { " (default)" } else { "" })),
    ]
}

fn optional(value: Option<f64>) -> Cell {
    value.map_or(Cell::text("n/a"), Cell::points)
}
