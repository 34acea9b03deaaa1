//! What plots are drawn with. Ink is `currentColor`, so that a plot follows its page into the dark.

use anyhow::Result;
use askama::Template;

use crate::util::text::escape_line;

pub const WIDTH: f64 = 480.0;
/// Below the title.
pub const TOP: f64 = 28.0;
pub const ROW: f64 = 24.0;
pub const INK: &str = "currentColor";

/// Okabe and Ito's colours, which the colour-blind can tell apart.
const PALETTE: [&str; 7] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999"];
const LONGEST_LABEL: usize = 22;
/// A generous width of one letter.
const LETTER: f64 = 7.2;

pub fn colour(index: usize) -> &'static str {
    PALETTE[index % PALETTE.len()]
}

/// The room that the widest of some labels needs.
pub fn label_width<'a>(labels: impl IntoIterator<Item = &'a str>) -> f64 {
    labels.into_iter().map(|text| label(text).chars().count()).max().unwrap_or(0) as f64 * LETTER + 12.0
}

/// A long name loses its middle, since variants of a tool differ at the end.
pub fn label(name: &str) -> String {
    let letters: Vec<char> = escape_line(name).chars().collect();
    let half = LONGEST_LABEL / 2;
    match letters.len() {
        ..=LONGEST_LABEL => letters.iter().collect(),
        length => letters[..half - 1].iter().chain(&['…']).chain(&letters[length - half..]).collect(),
    }
}

enum Mark {
    Line { points: Vec<(f64, f64)>, colour: &'static str, width: f64, opacity: f64 },
    Box { x: f64, y: f64, width: f64, height: f64, colour: &'static str, opacity: f64 },
    Dot { x: f64, y: f64, colour: &'static str },
    Text { x: f64, y: f64, anchor: &'static str, text: String },
}

#[derive(Template)]
#[template(path = "plot.svg", escape = "html")]
pub struct Plot {
    pub id: String,
    title: String,
    /// How to read it.
    pub note: String,
    pub width: f64,
    pub height: f64,
    marks: Vec<Mark>,
}

impl Plot {
    pub fn new(id: &str, title: &str, note: &str) -> Self {
        Self {
            id: id.into(),
            title: escape_line(title),
            note: escape_line(note),
            width: WIDTH,
            height: TOP,
            marks: Vec::new(),
        }
    }

    pub fn svg(&self) -> Result<String> {
        Ok(self.render()?)
    }

    pub fn line(&mut self, points: impl Into<Vec<(f64, f64)>>, colour: &'static str, width: f64) {
        self.marks.push(Mark::Line { points: points.into(), colour, width, opacity: 1.0 });
    }

    pub fn grid_line(&mut self, from: (f64, f64), to: (f64, f64)) {
        self.marks.push(Mark::Line { points: vec![from, to], colour: INK, width: 1.0, opacity: 0.15 });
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

    pub fn dot(&mut self, x: f64, y: f64, colour: &'static str) {
        self.marks.push(Mark::Dot { x, y, colour });
    }

    /// Centred on `y`. The anchor is `start`, `middle` or `end`.
    pub fn text(&mut self, x: f64, y: f64, anchor: &'static str, text: &str) {
        self.height = self.height.max((y + 10.0).ceil());
        self.marks.push(Mark::Text { x, y: y + 4.0, anchor, text: escape_line(text) });
    }

    /// Names a row for each label, over an axis that holds the values. Returns the axis, and each row's y.
    pub fn rows(&mut self, labels: &[&str], values: impl IntoIterator<Item = f64>) -> (Axis, Vec<f64>) {
        let (left, bottom) = (label_width(labels.iter().copied()), TOP + ROW * labels.len() as f64);
        let axis = Axis::new(values, [left, WIDTH - 20.0]);
        for (x, tick) in axis.ticks() {
            self.grid_line((x, TOP), (x, bottom));
            self.text(x, bottom + 10.0, "middle", &tick);
        }
        let rows: Vec<f64> = (0..labels.len()).map(|row| TOP + ROW * (row as f64 + 0.5)).collect();
        labels.iter().zip(&rows).for_each(|(name, &y)| self.text(left - 8.0, y, "end", &label(name)));
        (axis, rows)
    }

    /// Draws a line and its value at each tick of a vertical axis.
    pub fn levels(&mut self, axis: &Axis, left: f64, right: f64) {
        for (y, tick) in axis.ticks() {
            self.grid_line((left, y), (right, y));
            self.text(left - 6.0, y, "end", &tick);
        }
    }

    /// Names colours, under all else.
    pub fn legend<'a>(&mut self, names: impl IntoIterator<Item = (&'a str, &'static str)>) {
        let (mut x, mut y) = (0.0, self.height + 10.0);
        for (name, colour) in names {
            let width = label_width([name]) + 16.0;
            if x + width > self.width {
                (x, y) = (0.0, y + 18.0);
            }
            self.bar([x, x + 10.0], y, 10.0, colour, 1.0);
            self.text(x + 14.0, y, "start", &label(name));
            x += width;
        }
    }
}

/// Maps values to positions. It holds zero, and ends at round numbers.
pub struct Axis {
    /// The lowest and the highest tick, in steps.
    ends: [i32; 2],
    step: f64,
    positions: [f64; 2],
}

impl Axis {
    pub fn new(values: impl IntoIterator<Item = f64>, positions: [f64; 2]) -> Self {
        let (low, high) =
            values.into_iter().fold((0.0_f64, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)));
        let high = if high - low < 1e-6 { 1.0 } else { high };
        let least = (high - low) / 6.0;
        let power = 10_f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least).unwrap_or(10.0) * power;
        Self { ends: [(low / step).floor() as i32, (high / step - 1e-9).ceil() as i32], step, positions }
    }

    pub fn at(&self, value: f64) -> f64 {
        let share = (value / self.step - f64::from(self.ends[0])) / f64::from(self.ends[1] - self.ends[0]);
        self.positions[0] + share * (self.positions[1] - self.positions[0])
    }

    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let values = (self.ends[0]..=self.ends[1]).map(|steps| f64::from(steps) * self.step);
        values.map(|value| (self.at(value), (value as f32).to_string()))
    }
}

#[test]
fn an_axis_holds_zero_and_ends_at_round_numbers() {
    let ticks = |values: &[f64]| {
        Axis::new(values.iter().copied(), [0.0, 1.0]).ticks().map(|(_, text)| text).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(ticks(&[-2.0, 11.0]), "-5 0 5 10 15");
    assert_eq!(ticks(&[0.3]), "0 0.05 0.1 0.15 0.2 0.25 0.3");
    assert_eq!(ticks(&[0.0]), "0 0.2 0.4 0.6 0.8 1");
}
