//! What plots are drawn with. Ink is `currentColor`, so that a plot follows its page into the dark.

use anyhow::Result;
use askama::Template;

use super::axis::Axis;
use super::label::{LINE_HEIGHT, Label, highest, widest};
use super::style::Style;
use crate::util::text::escape_line;

pub const WIDTH: f64 = 480.0;
pub const INK: Style = Style::plain("currentColor");
/// The most room that a row's name gets before it wraps.
pub const NAME_WIDTH: f64 = 200.0;
/// Around a label, and at the plot's edges.
pub const GAP: f64 = 8.0;
/// Bold letters are up to this much wider.
const BOLD: f64 = 1.2;

enum Mark {
    Line { points: Vec<(f64, f64)>, style: Style, width: f64, opacity: f64 },
    Box { x: f64, y: f64, width: f64, height: f64, colour: &'static str, opacity: f64 },
    Dot { x: f64, y: f64, style: Style },
    Text { x: f64, y: f64, anchor: &'static str, is_bold: bool, lines: Vec<String> },
}

/// What stands for a name in a legend.
#[derive(Clone, Copy)]
pub enum Swatch {
    Box(&'static str),
    Line(Style),
    Dot(Style),
    LineAndDot(Style),
}

#[derive(Template)]
#[template(path = "report/plot.svg", escape = "html")]
pub struct Plot {
    pub id: String,
    title: String,
    /// How to read it.
    pub note: String,
    pub width: f64,
    /// It grows with each label.
    pub height: f64,
    /// Below the title.
    pub top: f64,
    marks: Vec<Mark>,
}

impl Plot {
    pub fn new(id: &str, title: &str, note: &str) -> Self {
        let heading = Label::wrapped(title, (WIDTH - GAP) / BOLD);
        let top = heading.height() + 2.0 * GAP;
        let marks = vec![Mark::Text { x: 2.0, y: 16.0, anchor: "start", is_bold: true, lines: heading.lines }];
        Self {
            id: id.into(),
            title: escape_line(title),
            note: escape_line(note),
            width: WIDTH,
            height: top,
            top,
            marks,
        }
    }

    pub fn svg(&self) -> Result<String> {
        Ok(self.render()?)
    }

    pub fn line(&mut self, points: impl Into<Vec<(f64, f64)>>, style: Style, width: f64) {
        self.marks.push(Mark::Line { points: points.into(), style, width, opacity: 1.0 });
    }

    fn grid_line(&mut self, from: (f64, f64), to: (f64, f64)) {
        self.marks.push(Mark::Line { points: vec![from, to], style: INK, width: 1.0, opacity: 0.15 });
    }

    /// A box between two x, around `y`.
    pub fn bar(&mut self, [from, to]: [f64; 2], y: f64, height: f64, colour: &'static str, opacity: f64) {
        self.marks.push(Mark::Box {
            x: from.min(to),
            y: y - height / 2.0,
            width: (to - from).abs(),
            height,
            colour,
            opacity,
        });
    }

    pub fn dot(&mut self, x: f64, y: f64, style: Style) {
        self.marks.push(Mark::Dot { x, y, style });
    }

    /// Centred on `y`. The anchor is `start`, `middle` or `end`.
    pub fn text(&mut self, x: f64, y: f64, anchor: &'static str, label: Label) {
        self.height = self.height.max((y + label.height() / 2.0 + GAP / 2.0).ceil());
        let first_baseline = y + 4.0 - (label.height() - LINE_HEIGHT) / 2.0;
        self.marks.push(Mark::Text { x, y: first_baseline, anchor, is_bold: false, lines: label.lines });
    }

    /// Writes values along a horizontal axis, from left to right, and leaves out those that have no room.
    pub fn ticks(&mut self, ticks: impl IntoIterator<Item = (f64, String)>, y: f64) {
        let mut taken = 0.0;
        for (x, text) in ticks {
            let label = Label::new(&text);
            let half = label.width() / 2.0;
            let x = x.min(self.width - half - 1.0);
            if x - half >= taken {
                taken = x + half + GAP / 2.0;
                self.text(x, y, "middle", label);
            }
        }
    }

    /// Names a row for each name, over an axis that holds the values. Returns the axis, and each row's y.
    pub fn rows(&mut self, names: &[&str], values: impl IntoIterator<Item = f64>) -> (Axis, Vec<f64>) {
        let labels: Vec<Label> = names.iter().map(|name| Label::wrapped(name, NAME_WIDTH)).collect();
        let left = widest(&labels) + 2.0 * GAP;
        let (mut rows, mut bottom) = (Vec::new(), self.top);
        for label in labels {
            let height = label.height() + GAP + 2.0;
            rows.push(bottom + height / 2.0);
            self.text(left - GAP, bottom + height / 2.0, "end", label);
            bottom += height;
        }
        let axis = Axis::new(values, [left, WIDTH - 20.0]);
        axis.ticks().for_each(|(x, _)| self.grid_line((x, self.top), (x, bottom)));
        self.ticks(axis.ticks(), bottom + 10.0);
        (axis, rows)
    }

    /// Draws a vertical axis that holds the values, with a line at each tick. Returns it, its x, and its lowest y.
    pub fn levels(&mut self, values: impl IntoIterator<Item = f64>, height: f64, right: f64) -> (Axis, f64, f64) {
        let bottom = self.top + GAP + height;
        let axis = Axis::new(values, [bottom, self.top + GAP]);
        let ticks: Vec<(f64, Label)> = axis.ticks().map(|(y, text)| (y, Label::new(&text))).collect();
        let left = widest(ticks.iter().map(|(_, label)| label)) + 2.0 * GAP;
        for (y, label) in ticks {
            self.grid_line((left, y), (right, y));
            self.text(left - GAP, y, "end", label);
        }
        (axis, left, bottom)
    }

    /// Says what stands for each name, in columns under all else.
    pub fn legend<'a>(&mut self, entries: impl IntoIterator<Item = (&'a str, Swatch)>) {
        const SWATCH: f64 = 26.0;
        let room = WIDTH / 2.0 - SWATCH - 2.0 * GAP;
        let mut entries: Vec<_> =
            entries.into_iter().map(|(name, swatch)| (Label::wrapped(name, room), swatch)).collect();
        let width = widest(entries.iter().map(|(label, _)| label)) + SWATCH + 2.0 * GAP;
        let mut top = self.height + GAP / 2.0;
        while !entries.is_empty() {
            let row: Vec<_> = entries.drain(..entries.len().min((self.width / width) as usize)).collect();
            let height = highest(row.iter().map(|(label, _)| label)) + GAP;
            for (column, (label, swatch)) in row.into_iter().enumerate() {
                let (x, y) = (2.0 + width * column as f64, top + height / 2.0);
                self.swatch(swatch, [x, x + SWATCH], y);
                self.text(x + SWATCH + GAP / 2.0, y, "start", label);
            }
            top += height;
        }
    }

    fn swatch(&mut self, swatch: Swatch, [from, to]: [f64; 2], y: f64) {
        if let Swatch::Box(colour) = swatch {
            self.bar([to - 12.0, to], y, 12.0, colour, 1.0);
        }
        if let Swatch::Line(style) | Swatch::LineAndDot(style) = swatch {
            self.line([(from, y), (to, y)], style, 2.0);
        }
        if let Swatch::Dot(style) | Swatch::LineAndDot(style) = swatch {
            self.dot((from + to) / 2.0, y, style);
        }
    }
}
