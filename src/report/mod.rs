//! The report of an analysis, as one page and in parts for a paper. `docs/reports.md` describes it.

mod exports;
mod html;
mod plots;
mod provenance;
mod spread;
mod trials;

use std::path::Path;

use anyhow::Result;

use crate::analysis::{Analysis, Combined, Sweeps};
use crate::console::inline;
use crate::views::{self, Table, tables};
use plots::Plot;

#[derive(Clone, Copy)]
pub enum Format {
    Html,
    Markdown,
    Csv,
    Latex,
}

impl Format {
    pub fn of(file: &Path) -> Option<Self> {
        match file.extension()?.to_str()?.to_lowercase().as_str() {
            "html" | "htm" => Some(Self::Html),
            "md" => Some(Self::Markdown),
            "csv" => Some(Self::Csv),
            "tex" => Some(Self::Latex),
            _ => None,
        }
    }
}

/// A heading, and what stands under it.
struct Section {
    id: &'static str,
    title: &'static str,
    tables: Vec<Table>,
    plots: Vec<Plot>,
}

pub struct Report<'a> {
    analysis: &'a Analysis,
    sections: Vec<Section>,
    /// Of the sweeps and the combination.
    study_warnings: Vec<String>,
}

impl<'a> Report<'a> {
    pub fn new(analysis: &'a Analysis) -> Result<Self> {
        let spreads = spread::all(analysis);
        let section = |id, title, mut tables: Vec<Table>, plots| {
            tables.retain(|table| !table.rows.is_empty());
            Section { id, title, tables, plots }
        };
        let moves = analysis.what_if.iter().map(tables::moves).collect();
        let ranks = plots::critical_difference(analysis).into_iter().collect();
        let sweeps = Sweeps::of(&analysis.pool, analysis.statistics.settings.alpha);
        let combined = Combined::of(&analysis.pool)?;
        let unions = vec![views::combined::together(&combined.subjects), views::combined::gaps(&combined.subjects)];
        let mut sections = vec![
            section(
                "leaderboard",
                "Leaderboard",
                vec![tables::leaderboard(analysis, true)],
                vec![plots::scores(analysis), plots::budgets(analysis)],
            ),
            section("moves", "What moves", moves, Vec::new()),
            section("significance", "Significance", vec![tables::pairs(analysis), tables::places(analysis)], ranks),
            section("penalties", "Penalties", Vec::new(), vec![plots::penalties(analysis)]),
            section("spread", "Spread", vec![spread::table(&spreads)], spreads.iter().map(plots::spread).collect()),
            section("subjects", "Subjects", vec![tables::subjects(analysis)], Vec::new()),
            section(
                "sweeps",
                "Sweeps",
                views::sweeps::tables(&sweeps.sweeps),
                sweeps.sweeps.iter().flat_map(plots::sweep).collect(),
            ),
            section("combined", "Combined tools", unions, Vec::new()),
            section("provenance", "Provenance", vec![provenance::table(analysis)?], Vec::new()),
        ];
        sections.retain(|section| !section.tables.is_empty() || !section.plots.is_empty());
        Ok(Self { analysis, sections, study_warnings: [sweeps.warnings, combined.warnings].concat() })
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        self.sections.iter().flat_map(|section| &section.tables)
    }

    /// What a reader must know before trusting the figures.
    fn warnings(&self) -> Vec<String> {
        let warnings =
            self.analysis.leaderboard.warnings.iter().chain(&self.study_warnings).map(|warning| inline(warning));
        views::notices(self.analysis).into_iter().chain(warnings).collect()
    }

    pub fn whole(&self, format: Format) -> Result<String> {
        let words = [views::findings(self.analysis), self.warnings()].concat();
        Ok(match format {
            Format::Html => html::page(self)?,
            Format::Markdown => exports::markdown_document(&words, self.tables()),
            Format::Latex => exports::latex_document(&words, self.tables()),
            Format::Csv => exports::csv(&tables::leaderboard(self.analysis, true))?,
        })
    }

    /// File names and their contents.
    pub fn parts(&self) -> Result<Vec<(String, String)>> {
        let mut parts = Vec::new();
        for table in self.tables().chain([&tables::duels(self.analysis)]) {
            let texts =
                [("md", exports::markdown(table)), ("csv", exports::csv(table)?), ("tex", exports::latex(table))];
            parts.extend(texts.map(|(end, text)| (format!("{}.{end}", table.id), text)));
        }
        let heat_map = plots::heat_map(&tables::subjects(self.analysis));
        for plot in self.sections.iter().flat_map(|section| &section.plots).chain([&heat_map]) {
            parts.push((format!("{}.svg", plot.id), plot.svg()?));
        }
        Ok(parts)
    }
}
