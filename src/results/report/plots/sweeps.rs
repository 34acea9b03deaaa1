//! The plots of a parameter sweep.

use scoring::tuning::{Sensitive, Spread};

use super::canvas::{INK, Plot, Swatch};
use super::style::Style;
use crate::results::analysis::SweepResult;
use crate::results::tables::sweeps::name;

const KEY: [(&str, &str); 3] = [("beyond noise", "#0072b2"), ("maybe noise", "#a6a6a6"), ("default", "#d55e00")];
/// Of variants. The table has them all.
const MOST_BARS: usize = 30;

pub fn sweep(sweep: &SweepResult) -> Vec<Plot> {
    let id = |what: &str| format!("sweep-{}-{}s-{what}", sweep.tool, sweep.budget);
    let ranges = |what: &str, title: &str, spread: fn(&Sensitive) -> Spread| {
        let note = "Each bar runs from the worst variant to the best, with a line at the median.";
        classes(Plot::new(&id(what), &format!("{}: {title}", name(sweep)), note), &sweep.tuning.sensitive, spread)
    };
    let mut plots = Vec::new();
    if !sweep.tuning.sensitive.is_empty() {
        plots.push(ranges("raw", "covered branches", |class| class.raw));
        plots.push(ranges("relative", "relative coverage", |class| class.relative));
    }
    let note = format!("Summed over subjects, for the best {MOST_BARS} variants and the default.");
    plots.push(variants(Plot::new(&id("variants"), &format!("{}: branches by variant", name(sweep)), &note), sweep));
    plots
}

fn classes(mut plot: Plot, classes: &[Sensitive], spread: fn(&Sensitive) -> Spread) -> Plot {
    let names: Vec<&str> = classes.iter().map(|class| class.subject.as_str()).collect();
    let (axis, rows) = plot.rows(&names, classes.iter().map(|class| spread(class).best));
    for (class, y) in classes.iter().zip(rows) {
        let Spread { worst, median, best, default, .. } = spread(class);
        let (_, shade) = KEY[usize::from(class.beyond_noise != Some(true))];
        plot.bar([axis.at(worst), axis.at(best)], y, 14.0, shade, 0.85);
        plot.line([(axis.at(median), y - 9.0), (axis.at(median), y + 9.0)], INK, 2.0);
        plot.dot(axis.at(default), y, Style::plain(KEY[2].1));
    }
    plot.legend(KEY.map(|(name, colour)| (name, Swatch::Box(colour))));
    plot
}

fn variants(mut plot: Plot, sweep: &SweepResult) -> Plot {
    let ranked = sweep.tuning.variants.iter().enumerate();
    let shown: Vec<_> =
        ranked.filter(|(index, it)| *index < MOST_BARS || it.name == sweep.default).map(|(_, it)| it).collect();
    let names: Vec<&str> = shown.iter().map(|variant| variant.name.as_str()).collect();
    let (axis, rows) = plot.rows(&names, shown.iter().map(|variant| variant.branches));
    for (variant, y) in shown.iter().zip(rows) {
        let shade = if variant.name == sweep.default { KEY[2].1 } else { "#56b4e9" };
        plot.bar([axis.at(0.0), axis.at(variant.branches)], y, 16.0, shade, 0.85);
    }
    plot.legend([(KEY[2].0, Swatch::Box(KEY[2].1))]);
    plot
}
