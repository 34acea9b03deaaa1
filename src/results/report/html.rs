//! The report as one page, which loads nothing else.

use anyhow::Result;
use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::comparison::{self, ComparisonData};
use super::plots::Heat;
use super::trials::{self, TrialData};
use super::{Report, Section, print};
use crate::results::analysis::Analysis;
use crate::results::tables::{self, Table, scores};

/// The files share one scope, and the last one starts the page.
const SCRIPT: &str = concat!(
    include_str!("../../../templates/report/elements.js"),
    include_str!("../../../templates/report/scrolling.js"),
    include_str!("../../../templates/report/data.js"),
    include_str!("../../../templates/report/address.js"),
    include_str!("../../../templates/report/sorting.js"),
    include_str!("../../../templates/report/trial_list.js"),
    include_str!("../../../templates/report/source.js"),
    include_str!("../../../templates/report/test_code.js"),
    include_str!("../../../templates/report/trial.js"),
    include_str!("../../../templates/report/comparison.js"),
    include_str!("../../../templates/report/page.js"),
);

#[derive(Template)]
#[template(path = "report/page.html")]
struct Page<'a> {
    title: &'a str,
    analysis: &'a Analysis,
    sections: &'a [Section],
    verdict: Vec<String>,
    findings: Vec<String>,
    warnings: Vec<String>,
    data: PageData,
    /// The page's policy lets no script run but the one with this hash.
    script_hash: String,
}

#[derive(Serialize)]
struct PageData {
    #[serde(flatten)]
    trials: TrialData,
    comparison: ComparisonData,
}

#[derive(Template)]
#[template(path = "report/table.html")]
struct PageTable {
    table: Table,
    /// What is printed in its place, if it is too wide.
    parts: Vec<Table>,
    heat: Option<Heat>,
    /// Not if its section has the same title.
    has_own_heading: bool,
}

impl Page<'_> {
    fn tables(&self, section: &Section) -> Vec<PageTable> {
        let tables = if section.id == "leaderboard" {
            scores::leaderboard_in_two(self.analysis).into()
        } else {
            section.tables.clone()
        };
        let on_page = |table: Table| PageTable {
            parts: print::parts(&table),
            heat: (table.id == "subjects").then(|| Heat::of(&table)),
            has_own_heading: table.title != section.title,
            table,
        };
        tables.into_iter().map(on_page).collect()
    }
}

/// The class in CSS of each column.
fn column_classes(table: &Table) -> Vec<&'static str> {
    let class = |column: usize| match table.names.contains(&column) {
        true => "name",
        false if table.is_numeric(column) => "number",
        false => "text",
    };
    (0..table.header.len()).map(class).collect()
}

pub fn page(report: &Report) -> Result<String> {
    let analysis = report.analysis;
    let page = Page {
        title: &report.title,
        analysis,
        sections: &report.sections,
        verdict: tables::verdict(analysis),
        findings: tables::findings(analysis),
        warnings: report.warnings(),
        data: PageData { trials: trials::gather(analysis)?, comparison: comparison::gather(analysis) },
        script_hash: BASE64_STANDARD.encode(Sha256::digest(SCRIPT)),
    };
    Ok(page.render()?)
}
