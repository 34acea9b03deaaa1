//! Splits a table that is too wide for paper, since a browser would cut its last columns off.

use unicode_width::UnicodeWidthStr;

use crate::results::tables::Table;

/// In digits of the size that `page.css` prints: the width of A4 or Letter within its margins.
const PAGE: usize = 96;
/// The room of a column of text, which wraps, and of a heading's longest word.
const TEXT: usize = 18;
const HEADING: usize = 10;
/// The least room of a column of text.
const LEAST_TEXT: usize = 10;
const PADDING: usize = 1;

/// Each part repeats the rows' names. There are none if the table fits.
pub fn parts(table: &Table) -> Vec<Table> {
    let widths: Vec<usize> = (0..table.header.len()).map(|column| width(table, column)).collect();
    let room = PAGE.saturating_sub(widths[..table.names.end].iter().sum());
    let needed: usize = widths[table.names.end..].iter().sum();
    if needed <= room {
        return Vec::new();
    }
    // Parts of about equal width leave no column alone on a last one.
    let even = needed.div_ceil(needed.div_ceil(room));
    let (mut parts, mut first, mut used) = (Vec::new(), table.names.end, 0);
    for (column, width) in widths.iter().enumerate().skip(first) {
        if used >= even || used + width > room {
            parts.push(table.with_columns(first..column));
            (first, used) = (column, 0);
        }
        used += width;
    }
    parts.push(table.with_columns(first..widths.len()));
    parts
}

fn width(table: &Table, column: usize) -> usize {
    let cells = table.rows.iter().map(|row| row[column].text.width()).max().unwrap_or(0);
    let heading = table.header[column].split(' ').map(str::width).max().unwrap_or(0);
    let least = if table.is_numeric(column) && !table.names.contains(&column) { 0 } else { LEAST_TEXT };
    cells.clamp(least, TEXT).max(heading.min(HEADING)) + PADDING
}

#[test]
fn the_parts_have_each_column_once_beside_the_names() {
    use crate::results::tables::Cell;
    let table = |columns: usize| {
        Table::new("t", "T", (0..columns).map(|column| column.to_string())).rows([vec![Cell::points(1234.5); columns]])
    };
    assert!(parts(&table(11)).is_empty());
    let headers: Vec<String> = parts(&table(13)).iter().map(|part| part.header.join(" ")).collect();
    assert_eq!(headers, ["0 1 2 3 4 5 6", "0 7 8 9 10 11 12"]);
}
