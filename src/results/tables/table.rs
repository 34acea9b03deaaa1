//! A table, apart from any format.

use std::ops::Range;

use comfy_table::{CellAlignment, TableComponent, presets};

use crate::util::text::escape_line;

#[derive(Clone)]
pub struct Table {
    /// Names its files and anchors.
    pub id: &'static str,
    pub title: &'static str,
    /// How to read it.
    pub note: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// The one or two columns that name a row.
    pub names: Range<usize>,
}

#[derive(Clone)]
pub struct Cell {
    /// Free of control characters.
    pub text: String,
    /// The figure that the text rounds, if it is one.
    pub value: Option<f64>,
    /// Whether the text says why there is no figure.
    pub is_missing: bool,
}

impl Cell {
    pub fn text(text: &str) -> Self {
        Self { text: escape_line(text), value: None, is_missing: false }
    }

    pub fn missing(why: &str) -> Self {
        Self { is_missing: true, ..Self::text(why) }
    }

    pub fn count(count: usize) -> Self {
        Self::number(count as f64, 0)
    }

    pub fn number(value: f64, decimals: usize) -> Self {
        let text = format!("{value:.decimals$}");
        let zero = text.strip_prefix('-').filter(|digits| digits.chars().all(|c| "0.".contains(c)));
        Self { text: zero.unwrap_or(&text).to_owned(), value: Some(value + 0.0), is_missing: false }
    }

    pub fn points(value: f64) -> Self {
        Self::number(value, 2)
    }

    /// A small amount keeps three significant digits.
    pub fn money(amount: f64) -> Self {
        let decimals = if amount > 0.0 { (2.0 - amount.log10().floor()).clamp(2.0, 9.0) } else { 2.0 };
        Self::number(amount, decimals as usize)
    }

    /// From a share of 0 to 1.
    pub fn percent(share: f64) -> Self {
        Self { text: format!("{:.1}%", 100.0 * share + 0.0), value: Some(100.0 * share + 0.0), is_missing: false }
    }

    /// A p-value, if the test could be made.
    pub fn p(p: Option<f64>) -> Self {
        let text = match p {
            None => "n/a".to_owned(),
            Some(0.0) => "0".to_owned(),
            Some(p) if p < 0.01 => format!("{p:.3e}"),
            Some(p) => format!("{p:.3}"),
        };
        Self { text, value: p, is_missing: false }
    }
}

impl Table {
    pub fn new<S: AsRef<str>>(id: &'static str, title: &'static str, header: impl IntoIterator<Item = S>) -> Self {
        let header = header.into_iter().map(|name| escape_line(name.as_ref())).collect();
        Self { id, title, note: String::new(), header, rows: Vec::new(), names: 0..1 }
    }

    pub fn note(self, note: &str) -> Self {
        Self { note: escape_line(note), ..self }
    }

    pub fn rows<R: IntoIterator<Item = Cell>>(self, rows: impl IntoIterator<Item = R>) -> Self {
        Self { rows: rows.into_iter().map(|row| row.into_iter().collect()).collect(), ..self }
    }

    pub fn named_by(self, names: Range<usize>) -> Self {
        Self { names, ..self }
    }

    /// A copy with the columns up to the rows' names, and then `others`.
    pub fn with_columns(&self, others: impl IntoIterator<Item = usize>) -> Self {
        let columns: Vec<usize> = (0..self.names.end).chain(others).collect();
        let part = Self::new(self.id, self.title, columns.iter().map(|&column| &self.header[column]));
        let rows = self.rows.iter().map(|row| columns.iter().map(|&column| row[column].clone()));
        part.note(&self.note).named_by(self.names.clone()).rows(rows)
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row[column].value.is_some() || row[column].is_missing)
    }

    /// For a terminal.
    pub fn titled(&self) -> String {
        format!("{}\n{}\n{}", self.title, self.plain(), self.note)
    }

    /// For a terminal, without its title and note.
    pub fn plain(&self) -> String {
        let folded = |name: &String| match name.rsplit_once(' ') {
            Some((start, last)) if name.len() > 8 => format!("{start}\n{last}"),
            _ => name.clone(),
        };
        let mut table = comfy_table::Table::new();
        table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '-');
        table.set_header(self.header.iter().map(folded));
        table.add_rows(self.rows.iter().map(|row| row.iter().map(|cell| &cell.text)));
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_cell_alignment(if self.is_numeric(index) { CellAlignment::Right } else { CellAlignment::Left });
        }
        table.trim_fmt()
    }
}
