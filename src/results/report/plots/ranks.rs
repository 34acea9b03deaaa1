//! The critical-difference diagram.

use super::canvas::{INK, Plot, TOP, WIDTH, colour, label, label_width};
use crate::results::analysis::Analysis;

pub fn critical_difference(analysis: &Analysis) -> Option<Plot> {
    let difference = analysis.statistics.critical_difference?;
    let mut tools: Vec<_> = analysis.leaderboard.tools.iter().enumerate().collect();
    tools.sort_by(|a, b| a.1.mean_rank.total_cmp(&b.1.mean_rank));
    let (count, ranks) = (tools.len(), tools.iter().map(|(_, tool)| tool.mean_rank).collect::<Vec<_>>());

    let note =
        "1 is best. A thick bar joins tools whose mean ranks lie within the critical difference (Nemenyi's test).";
    let mut plot = Plot::new("critical-difference", "Mean ranks", note);
    let left = label_width(tools.iter().map(|(_, tool)| tool.name.as_str())) + 44.0;
    let span = (count as f64 - 1.0).max(difference);
    let x = |rank: f64| left + (rank - 1.0) / span * (WIDTH - 16.0 - left);

    let (from, to, y) = (x(1.0), x(1.0 + difference), TOP + 8.0);
    plot.line([(from, y - 4.0), (from, y + 4.0), (from, y), (to, y), (to, y - 4.0), (to, y + 4.0)], INK, 1.5);
    plot.text(left - 8.0, y, "end", &format!("CD {difference:.2}"));
    let axis = TOP + 44.0;
    plot.line([(x(1.0), axis), (x(count as f64), axis)], INK, 1.0);
    for rank in (1..=count).step_by(count.div_ceil(12)) {
        plot.line([(x(rank as f64), axis - 5.0), (x(rank as f64), axis)], INK, 1.0);
        plot.text(x(rank as f64), axis - 14.0, "middle", &rank.to_string());
    }

    let groups = groups(&ranks, difference);
    for (row, (index, tool)) in tools.iter().enumerate() {
        let y = axis + 20.0 + 8.0 * groups.len() as f64 + 18.0 * row as f64;
        plot.line([(x(tool.mean_rank), axis), (x(tool.mean_rank), y), (left - 4.0, y)], colour(*index), 1.5);
        plot.text(left - 8.0, y, "end", &format!("{} {:.2}", label(&tool.name), tool.mean_rank));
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
