//! Finds the table in a transcript file.

use std::borrow::Cow;
use std::collections::HashMap;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::COLUMNS;
use super::row::{Row, SCORED};
use crate::Trial;

/// Why a transcript was refused.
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
    pub(super) fn at(line: u64, problem: impl Into<String>) -> Self {
        Self { line, column: None, problem: problem.into() }
    }
}

/// How many lines of titles may stand above the header.
const TITLE_LINES: usize = 20;

/// Reads a transcript by column name. Cells may be separated by commas, semicolons or tabs.
pub fn read(bytes: &[u8]) -> Result<Vec<Trial>, Error> {
    read_as(bytes, None)
}

/// False if [`read_as`] needs a tool's name for this transcript.
pub fn has_tool_column(bytes: &[u8]) -> Result<bool, Error> {
    let (text, separator) = open(bytes)?;
    Ok(records(&text, separator)
        .find(is_header)
        .is_some_and(|header| header.iter().any(|cell| column(cell) == Some("tool"))))
}

/// The text, and what separates its cells.
fn open(bytes: &[u8]) -> Result<(Cow<'_, str>, u8), Error> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() as u64 + 1;
        return Err(Error::at(line, "the text is not UTF-8; save the file as \"CSV UTF-8\""));
    }
    let has_header = |&separator: &u8| records(&text, separator).take(TITLE_LINES).any(|record| is_header(&record));
    let separator = b",;\t".iter().copied().find(has_header).ok_or_else(|| {
        Error::at(1, format!("no transcript header here; it names the columns {}, ...", COLUMNS[..4].join(", ")))
    })?;
    Ok((text, separator))
}

/// As [`read`], with the name of the tool for rows that have no `tool` column.
pub fn read_as(bytes: &[u8], tool: Option<&str>) -> Result<Vec<Trial>, Error> {
    let (text, separator) = open(bytes)?;
    let mut header: Option<(HashMap<&'static str, usize>, usize)> = None;
    let mut trials = Vec::new();
    let mut spellings = HashMap::new();
    for record in records(&text, separator) {
        let line = record.position().map_or(0, csv::Position::line);
        if is_header(&record) {
            header = Some((columns(&record, line, tool.is_some())?, width(&record)));
        } else if let Some((columns, expected)) = &header {
            if width(&record) > *expected {
                let problem =
                    format!("{} cells under a header of {expected}; look for a stray separator", width(&record));
                return Err(Error::at(line, problem));
            }
            let trial = Row { columns, record: &record, line, tool }.trial()?;
            for (column, name) in [("tool", &trial.tool), ("benchmark", &trial.subject)] {
                let first = spellings.entry((column, name.to_lowercase())).or_insert_with(|| name.clone());
                if first != name {
                    let problem = format!("{name:?} is written {first:?} above; spell them alike, or tell them apart");
                    return Err(Error { line, column: Some(column), problem });
                }
            }
            trials.push(trial);
        } else if width(&record) > SCORED.len() && record.iter().any(|cell| cell.parse::<u64>().is_ok()) {
            return Err(Error::at(
                line,
                "a trial stands above the header, as after sorting; move the header to the top",
            ));
        }
    }
    if trials.is_empty() {
        return Err(Error::at(1, "the transcript has a header but no trials"));
    }
    Ok(trials)
}

/// The rows that are not blank.
fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator);
    // A flexible reader over valid text in memory has no way to fail.
    builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok).filter(|record| width(record) > 0)
}

/// The number of cells, less empty ones at the end.
fn width(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| cell.is_empty()).count()
}

fn column(cell: &str) -> Option<&'static str> {
    let letters = || cell.bytes().filter(|byte| !b" _-".contains(byte)).map(|byte| byte.to_ascii_lowercase());
    COLUMNS.into_iter().find(|name| letters().eq(name.bytes().map(|byte| byte.to_ascii_lowercase())))
}

fn is_header(record: &StringRecord) -> bool {
    // Rows of data have at most three cells of text.
    record.iter().filter(|cell| cell.starts_with(char::is_alphabetic)).filter_map(column).nth(3).is_some()
}

fn columns(header: &StringRecord, line: u64, named: bool) -> Result<HashMap<&'static str, usize>, Error> {
    let mut columns = HashMap::new();
    for (index, cell) in header.iter().enumerate() {
        if let Some(name) = column(cell)
            && columns.insert(name, index).is_some()
        {
            return Err(Error::at(line, format!("two columns are called {name}; remove one")));
        }
    }
    if !named && !columns.contains_key("tool") {
        return Err(Error::at(line, "the header has no tool column; say whose trials these are with --tool NAME"));
    }
    let needed = ["benchmark", "run", "timeBudget"].into_iter().chain(SCORED);
    let absent: Vec<&str> = needed.filter(|name| !columns.contains_key(name)).collect();
    if !absent.is_empty() {
        return Err(Error::at(line, format!("the header lacks {}, which scoring needs", absent.join(", "))));
    }
    Ok(columns)
}
