//! Finds the table in a transcript file.

use std::collections::HashMap;

use csv::StringRecord;

use super::row::{Row, SCORED};
use super::{BUG, COLUMNS, TASK_COLUMNS};
use crate::Trial;
use crate::sheet::{Error, Sheet, line_of, refuse_wider, width};

/// Reads a transcript by column name. Cells may be separated by commas, semicolons or tabs.
pub fn read(bytes: &[u8]) -> Result<Vec<Trial>, Error> {
    read_as(bytes, None)
}

/// False if [`read_as`] needs a tool's name for this transcript.
pub fn has_tool_column(bytes: &[u8]) -> Result<bool, Error> {
    Ok(open(bytes)?.rows().find(is_header).is_some_and(|header| header.iter().any(|cell| column(cell) == Some("tool"))))
}

fn open(bytes: &[u8]) -> Result<Sheet<'_>, Error> {
    Sheet::open(bytes, is_header)?.ok_or_else(|| {
        Error::at(1, format!("no transcript header here; it names the columns {}, ...", COLUMNS[..4].join(", ")))
    })
}

/// As [`read`], with the name of the tool for rows that have no `tool` column.
pub fn read_as(bytes: &[u8], tool: Option<&str>) -> Result<Vec<Trial>, Error> {
    let sheet = open(bytes)?;
    let mut header: Option<(HashMap<&'static str, usize>, usize)> = None;
    let mut trials = Vec::new();
    let mut spellings = HashMap::new();
    for record in sheet.rows() {
        let line = line_of(&record);
        if is_header(&record) {
            header = Some((columns(&record, line, tool.is_some())?, width(&record)));
        } else if let Some((columns, expected)) = &header {
            refuse_wider(&record, *expected)?;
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

fn column(cell: &str) -> Option<&'static str> {
    let letters = || cell.bytes().filter(|byte| !b" _-".contains(byte)).map(|byte| byte.to_ascii_lowercase());
    COLUMNS
        .into_iter()
        .chain([BUG])
        .chain(TASK_COLUMNS)
        .find(|name| letters().eq(name.bytes().map(|byte| byte.to_ascii_lowercase())))
}

fn is_header(record: &StringRecord) -> bool {
    // Rows of data have at most four cells of text, and those are no names of columns.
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
