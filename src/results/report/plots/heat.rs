//! The heat map of subjects and tools.

use super::canvas::{GAP, NAME_WIDTH, Plot};
use super::label::{Label, highest, widest};
use crate::results::tables::{Cell, Table};

/// The most room that a tool's name gets before it wraps.
const HEADING_WIDTH: f64 = 96.0;
const KEY_STEPS: u32 = 4;

/// Colours a table's figures by their size.
pub struct Heat {
    /// The range holds zero.
    lowest: f64,
    highest: f64,
}

impl Heat {
    pub fn of(table: &Table) -> Self {
        let values = || table.rows.iter().flatten().filter_map(|cell| cell.value);
        Self { lowest: values().fold(0.0, f64::min), highest: values().fold(0.0, f64::max) }
    }

    /// Figures from the lowest to the highest, whose colours explain the others.
    pub fn key(&self) -> Vec<Cell> {
        let steps = (0..=KEY_STEPS).map(|step| self.highest * f64::from(step) / f64::from(KEY_STEPS));
        let mut key: Vec<Cell> = [self.lowest].into_iter().chain(steps).map(Cell::points).collect();
        key.dedup_by(|a, b| a.text == b.text);
        key
    }

    /// Faint enough for text on it to be read, on light and on dark.
    fn paint(&self, cell: &Cell) -> (&'static str, f64) {
        let (value, largest) = (cell.value.unwrap_or(0.0), self.highest.max(-self.lowest).max(1e-9));
        (if value < 0.0 { "#d55e00" } else { "#1f88d4" }, 0.7 * value.abs() / largest)
    }

    /// For CSS.
    pub fn colour(&self, cell: &Cell) -> String {
        let (colour, opacity) = self.paint(cell);
        format!("{colour}{:02x}", (opacity * 255.0) as u8)
    }
}

pub fn heat_map(table: &Table) -> Plot {
    let (mut plot, heat) = (Plot::new("heat-map", table.title, &table.note), Heat::of(table));
    let names: Vec<Label> = table.rows.iter().map(|row| Label::wrapped(&row[0].text, NAME_WIDTH)).collect();
    let headings: Vec<Label> = table.header[1..].iter().map(|name| Label::wrapped(name, HEADING_WIDTH)).collect();
    let key = heat.key();
    let figures: Vec<Label> = table.rows.iter().flat_map(|row| &row[1..]).map(|cell| Label::new(&cell.text)).collect();
    let (left, width) = (widest(&names).max(24.0) + 2.0 * GAP, widest(headings.iter().chain(&figures)).max(40.0) + GAP);
    let x = |column: usize| left + width * column as f64;
    plot.width = x(headings.len().max(key.len())).max(200.0).ceil();

    let mut top = plot.top + highest(&headings) + GAP;
    for (column, heading) in headings.into_iter().enumerate() {
        plot.text(x(column) + width / 2.0, top - (GAP + heading.height()) / 2.0, "middle", heading);
    }
    let mut draw_row = |name: Label, cells: &[Cell], space_above: f64| {
        let height = name.height() + GAP;
        let y = top + space_above + height / 2.0;
        plot.text(left - GAP, y, "end", name);
        for (column, cell) in cells.iter().enumerate() {
            let (colour, opacity) = heat.paint(cell);
            plot.bar([x(column), x(column + 1) - 1.0], y, height - 1.0, colour, opacity);
            plot.text(x(column) + width / 2.0, y, "middle", Label::new(&cell.text));
        }
        top += space_above + height;
    };
    names.into_iter().zip(&table.rows).for_each(|(name, row)| draw_row(name, &row[1..], 0.0));
    draw_row(Label::new("key"), &key, 2.0 * GAP);
    plot
}
