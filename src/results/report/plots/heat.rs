//! The heat map of subjects and tools.

use super::canvas::{Plot, ROW, TOP, label, label_width};
use crate::results::tables::{Cell, Table};

/// Colours a table's figures by their size.
pub struct Heat {
    largest: f64,
}

impl Heat {
    pub fn of(table: &Table) -> Self {
        Self { largest: table.rows.iter().flatten().filter_map(|cell| cell.value).map(f64::abs).fold(1e-9, f64::max) }
    }

    /// Faint enough for text on it to be read, on light and on dark.
    fn paint(&self, cell: &Cell) -> (&'static str, f64) {
        let value = cell.value.unwrap_or(0.0);
        (if value < 0.0 { "#d55e00" } else { "#1f88d4" }, 0.7 * value.abs() / self.largest)
    }

    /// For CSS.
    pub fn colour(&self, cell: &Cell) -> String {
        let (colour, opacity) = self.paint(cell);
        format!("{colour}{:02x}", (opacity * 255.0) as u8)
    }
}

pub fn heat_map(table: &Table) -> Plot {
    let mut plot = Plot::new("heat-map", "Score on each subject", &table.note);
    let left = label_width(table.rows.iter().map(|row| row[0].text.as_str()));
    let width = label_width(table.header[1..].iter().map(String::as_str)).max(56.0);
    let x = |column: usize| left + width * (column as f64 - 1.0);
    let heat = Heat::of(table);
    plot.width = x(table.header.len()).max(180.0).ceil();
    for (column, name) in table.header.iter().enumerate().skip(1) {
        plot.text(x(column) + width / 2.0, TOP + 6.0, "middle", &label(name));
    }
    for (index, row) in table.rows.iter().enumerate() {
        let y = TOP + 6.0 + (ROW - 4.0) * (index + 1) as f64;
        plot.text(left - 8.0, y, "end", &label(&row[0].text));
        for (column, cell) in row.iter().enumerate().skip(1) {
            let (colour, opacity) = heat.paint(cell);
            plot.bar([x(column), x(column + 1) - 1.0], y, ROW - 5.0, colour, opacity);
            plot.text(x(column) + width / 2.0, y, "middle", &cell.text);
        }
    }
    plot
}
