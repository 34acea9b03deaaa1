//! Reads a table as spreadsheets save it.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord, Trim};

/// Why a transcript, or a sheet of ratings, was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}{}: {problem}", column.map(|name| format!(", column {name}")).unwrap_or_default())]
#[non_exhaustive]
pub struct Error {
    /// The line, from 1.
    pub line: u64,
    /// The column, where one is to blame.
    pub column: Option<&'static str>,
    /// What is wrong, and the remedy.
    pub problem: String,
}

impl Error {
    pub(crate) fn at(line: u64, problem: impl Into<String>) -> Self {
        Self { line, column: None, problem: problem.into() }
    }
}

/// How many lines of titles may stand above the header.
const TITLE_LINES: usize = 20;

pub(crate) struct Sheet<'a> {
    text: Cow<'a, str>,
    separator: u8,
}

impl<'a> Sheet<'a> {
    /// Cells may be separated by commas, semicolons or tabs. `None` if none of those gives a header.
    pub fn open(bytes: &'a [u8], is_header: fn(&StringRecord) -> bool) -> Result<Option<Self>, Error> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() as u64 + 1;
            return Err(Error::at(line, "the text is not UTF-8; save the file as \"CSV UTF-8\""));
        }
        let has_header = |&separator: &u8| rows(&text, separator).take(TITLE_LINES).any(|row| is_header(&row));
        let separator = b",;\t".iter().copied().find(has_header);
        Ok(separator.map(|separator| Self { text, separator }))
    }

    /// Those that are not blank.
    pub fn rows(&self) -> impl Iterator<Item = StringRecord> {
        rows(&self.text, self.separator)
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator);
    // A flexible reader over valid text in memory has no way to fail.
    builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok).filter(|row| width(row) > 0)
}

/// The number of cells, less empty ones at the end.
pub(crate) fn width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.is_empty()).count()
}

pub(crate) fn line_of(row: &StringRecord) -> u64 {
    row.position().map_or(0, csv::Position::line)
}

pub(crate) fn refuse_wider(row: &StringRecord, header_width: usize) -> Result<(), Error> {
    if width(row) > header_width {
        let problem = format!("{} cells under a header of {header_width}; look for a stray separator", width(row));
        return Err(Error::at(line_of(row), problem));
    }
    Ok(())
}

/// What makes a spreadsheet take a cell for a formula.
pub(crate) const FORMULA: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// A cell without the mark that kept it from being a formula.
pub(crate) fn unmarked(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(FORMULA)).unwrap_or(cell)
}
