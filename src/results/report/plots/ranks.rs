//! The critical-difference diagram.

use super::canvas::{GAP, INK, NAME_WIDTH, Plot, WIDTH};
use super::label::{Label, widest};
use super::style::Style;
use crate::results::analysis::Analysis;

pub fn critical_difference(analysis: &Analysis) -> Option<Plot> {
    let difference = analysis.statistics.critical_difference?;
    let mut tools: Vec<_> = analysis.statistics.subject_ranks.iter().enumerate().collect();
    tools.sort_by(|a, b| a.1.mean.total_cmp(&b.1.mean));
    let (count, ranks) = (tools.len(), tools.iter().map(|(_, tool)| tool.mean).collect::<Vec<_>>());

    let note =
        "Tools are ranked on each subject, and 1 is best. A thick bar joins those within the critical difference.";
    let mut plot = Plot::new("critical-difference", "Mean ranks", note);
    let names: Vec<Label> = tools.iter().map(|(_, tool)| Label::wrapped(&tool.name, NAME_WIDTH)).collect();
    let figures: Vec<Label> = ranks.iter().map(|rank| Label::new(&format!("{rank:.2}"))).collect();
    let names_end = widest(&names).max(24.0) + GAP;
    let left = names_end + widest(&figures) + 2.0 * GAP;
    let span = (count as f64 - 1.0).max(difference);
    let x = |rank: f64| left + (rank - 1.0) / span * (WIDTH - 16.0 - left);

    let (from, to, y) = (x(1.0), x(1.0 + difference), plot.top + 8.0);
    plot.line([(from, y - 4.0), (from, y + 4.0), (from, y), (to, y), (to, y - 4.0), (to, y + 4.0)], INK, 1.5);
    plot.text(left - GAP, y, "end", Label::new(&format!("CD {difference:.2}")));
    let axis = plot.top + 44.0;
    plot.line([(x(1.0), axis), (x(count as f64), axis)], INK, 1.0);
    let ticks: Vec<(f64, String)> =
        (1..=count).step_by(count.div_ceil(12)).map(|rank| (x(rank as f64), rank.to_string())).collect();
    ticks.iter().for_each(|&(x, _)| plot.line([(x, axis - 5.0), (x, axis)], INK, 1.0));
    plot.ticks(ticks, axis - 14.0);

    let groups = groups(&ranks, difference);
    let mut top = axis + 10.0 + 8.0 * groups.len() as f64;
    for (((index, tool), name), figure) in tools.iter().zip(names).zip(figures) {
        let y = top + (name.height() + GAP) / 2.0;
        top += name.height() + GAP;
        plot.line([(x(tool.mean), axis), (x(tool.mean), y), (left - 4.0, y)], Style::of_tool(*index), 1.5);
        plot.text(names_end, y, "end", name);
        plot.text(left - GAP, y, "end", figure);
    }
    for (row, [first, last]) in groups.into_iter().enumerate() {
        let y = axis + 10.0 + 8.0 * row as f64;
        plot.line([(x(ranks[first]) - 4.0, y), (x(ranks[last]) + 4.0, y)], INK, 4.0);
    }
    Some(plot)
}

/// The first and last of each longest run of ascending ranks that lie within `difference`.
fn groups(ranks: &[f64], difference: f64) -> Vec<[usize; 2]> {
    let reach = |first: usize| [first, ranks.partition_point(|rank| rank - ranks[first] < difference) - 1];
    let mut groups: Vec<[usize; 2]> = (0..ranks.len()).map(reach).collect();
    groups.dedup_by_key(|[_, last]| *last);
    groups.retain(|[first, last]| first < last);
    groups
}

#[test]
fn only_the_longest_groups_get_a_bar() {
    assert_eq!(groups(&[1.0, 1.2, 1.4, 1.8, 4.0], 0.5), [[0, 2], [2, 3]]);
}
