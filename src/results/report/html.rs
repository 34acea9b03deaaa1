//! The report as one page, which loads nothing else.

use anyhow::Result;
use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use super::plots::Heat;
use super::{Report, Section, trials};
use crate::results::tables;

const SCRIPT: &str = include_str!("../../../templates/report.js");

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    sections: &'a [Section],
    findings: Vec<String>,
    warnings: Vec<String>,
    trials: trials::TrialData,
    /// The page's policy lets no script run but the one with this hash.
    script_hash: String,
}

pub fn page(report: &Report) -> Result<String> {
    let page = Page {
        sections: &report.sections,
        findings: tables::findings(report.analysis),
        warnings: report.warnings(),
        trials: trials::gather(report.analysis)?,
        script_hash: BASE64_STANDARD.encode(Sha256::digest(SCRIPT)),
    };
    Ok(page.render()?)
}
