//! Tables as Markdown, CSV and LaTeX. In each, text stays text.

use anyhow::Result;

use crate::results::tables::{Cell, Table};

pub fn csv(table: &Table) -> Result<String> {
    let text = scoring::transcript::text;
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(table.header.iter().map(|name| text(name)))?;
    for row in &table.rows {
        writer.write_record(row.iter().map(|cell| match cell.value {
            Some(value) if value != 0.0 && value.abs() < 1e-4 => format!("{value:e}"),
            Some(value) => value.to_string(),
            None if cell.is_missing => "NA".to_owned(),
            None => text(&cell.text),
        }))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn texts(row: &[Cell]) -> Vec<&str> {
    row.iter().map(|cell| cell.text.as_str()).collect()
}

fn markdown_text(text: &str) -> String {
    let escape = |c: char| if "\\`*_[]<>|&#!~$^{}:@".contains(c) { format!("\\{c}") } else { c.to_string() };
    text.chars().map(escape).collect::<String>().replace("www.", "www\\.")
}

pub fn markdown(table: &Table) -> String {
    let line =
        |cells: Vec<&str>| format!("| {} |\n", cells.into_iter().map(markdown_text).collect::<Vec<_>>().join(" | "));
    let rule: String =
        (0..table.header.len()).map(|column| if table.is_numeric(column) { "--:|" } else { "---|" }).collect();
    let rows: String = table.rows.iter().map(|row| line(texts(row))).collect();
    format!("{}|{rule}\n{rows}", line(table.header.iter().map(String::as_str).collect()))
}

pub fn markdown_document<'a>(title: &str, words: &[String], tables: impl Iterator<Item = &'a Table>) -> String {
    let words: String = words.iter().map(|line| format!("- {}\n", markdown_text(line))).collect();
    let section =
        |table: &Table| format!("\n## {}\n\n{}\n\n{}", table.title, markdown_text(&table.note), markdown(table));
    format!("# {}\n\n{words}{}", markdown_text(title), tables.map(section).collect::<String>())
}

fn latex_text(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // These would join the \\ of the row above.
        '[' | ']' | '*' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '`' => "\\textasciigrave{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        other => other.to_string(),
    };
    text.chars().map(escape).collect::<String>().replace("--", "-{}-{}")
}

/// Needs the booktabs package.
pub fn latex(table: &Table) -> String {
    let line = |cells: Vec<&str>| cells.into_iter().map(latex_text).collect::<Vec<_>>().join(" & ") + " \\\\\n";
    let columns: String =
        (0..table.header.len()).map(|column| if table.is_numeric(column) { 'r' } else { 'l' }).collect();
    let header = line(table.header.iter().map(String::as_str).collect());
    let rows: String = table.rows.iter().map(|row| line(texts(row))).collect();
    format!("\\begin{{tabular}}{{{columns}}}\n\\toprule\n{header}\\midrule\n{rows}\\bottomrule\n\\end{{tabular}}\n")
}

/// To `\input` into a document.
pub fn latex_document<'a>(words: &[String], tables: impl Iterator<Item = &'a Table>) -> String {
    let words: String = words.iter().map(|line| latex_text(line) + "\n\n").collect();
    let float = |table: &Table| {
        let caption = latex_text(&format!("{}. {}", table.title, table.note));
        format!(
            "\\begin{{table*}}\n\\centering\n\\caption{{{caption}}}\n\\label{{tab:{}}}\n{}\\end{{table*}}\n\n",
            table.id,
            latex(table)
        )
    };
    format!("% Needs \\usepackage{{booktabs}}.\n{words}{}", tables.map(float).collect::<String>())
}
