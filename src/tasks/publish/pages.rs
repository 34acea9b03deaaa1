//! What a package has for its readers: the report, the tables, and a page that says how to check it.

use std::collections::BTreeSet;

use anyhow::Result;
use askama::Template;
use scoring::counted;

use super::PublishOptions;
use crate::results::analysis::Analysis;
use crate::results::export;
use crate::results::report::{Report, ReportFormat};
use crate::results::store::{Publication, Store};
use crate::results::tables;
use crate::util::files;
use crate::util::text::escape_line;

/// How many of a tool's files the page names.
const NAMED: usize = 10;

#[derive(Template)]
#[template(path = "package.md", escape = "none")]
struct PackagePage<'a> {
    standings: String,
    version: &'a str,
    digest: String,
    publication: &'a Publication,
    kept: Vec<String>,
}

/// What the original has, and its package lacks.
pub fn left_out(original: &Store, options: PublishOptions) -> Vec<String> {
    let (plan, repeated) = (&original.plan, original.repeated().len());
    let names = Vec::from_iter(plan.tools.iter().map(|tool| tool.name.as_str())).join(", ");
    let has_models = !plan.models().is_empty();
    let all = [
        (true, format!("the programs of the tools ({names}), and all their files that no test needs")),
        (plan.tools.iter().any(|tool| !tool.env.is_empty()), "the values of the tools' variables".into()),
        (true, "the names of hosts, which are numbered instead".into()),
        (has_models, "the addresses of the models' services, and the ledger of their costs".into()),
        (repeated > 0, format!("the earlier attempts of {}", counted(repeated, "trial", "trials"))),
        (!options.with_logs, "the tools' logs".into()),
        (!options.with_prompts, "prompts, and conversations with models".into()),
    ];
    all.into_iter().filter_map(|(applies, words)| applies.then_some(words)).collect()
}

/// `name` is what the package's folder will be called.
pub fn write(package: &Store, publication: &Publication, name: &str) -> Result<()> {
    let (root, analysis) = (&package.root, Analysis::of(&package.root)?);
    let report = Report::new(&analysis, Some(name))?;
    files::write(&root.join("report.html"), report.whole(ReportFormat::Html)?)?;
    let figures = export::tables(&analysis)?.map(|(name, text)| (name.to_owned(), text));
    report
        .parts()?
        .into_iter()
        .chain(figures)
        .try_for_each(|(name, text)| files::write(&root.join("tables").join(name), text))?;
    let page = PackagePage {
        standings: tables::standings(&analysis, false),
        version: env!("CARGO_PKG_VERSION"),
        digest: package.digest()?,
        publication,
        kept: kept(publication),
    };
    files::write(&root.join("README.md"), page.render()? + "\n")
}

/// A line for each tool of which the package has files.
pub fn kept(publication: &Publication) -> Vec<String> {
    let describe = |(tool, files): (_, &BTreeSet<String>)| {
        let more = if files.len() > NAMED { format!(", and {} more", files.len() - NAMED) } else { String::new() };
        escape_line(&format!(
            "{tool}: {}{more}",
            Vec::from_iter(files.iter().take(NAMED).map(String::as_str)).join(", ")
        ))
    };
    publication.kept.iter().map(describe).collect()
}
