//! The report of an analysis, as one page and in parts for a paper. `docs/reports.md` describes it.

mod comparison;
mod exports;
mod findings;
mod html;
mod plots;
mod print;
mod provenance;
mod spread;
mod test_code;
mod trials;

use std::path::Path;

use anyhow::Result;
use scoring::counted;

use super::analysis::{Analysis, CombinedResults, SweepResults, TrialSource};
use super::tables::{self, Table};
use crate::results::tables::scores;
use crate::util::text::escape_line;
use plots::Plot;

#[derive(Clone, Copy)]
pub enum ReportFormat {
    Html,
    Markdown,
    Csv,
    Latex,
}

impl ReportFormat {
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
    title: String,
    sections: Vec<Section>,
    /// Of the sweeps and the combination.
    study_warnings: Vec<String>,
}

impl<'a> Report<'a> {
    pub fn new(analysis: &'a Analysis, title: Option<&str>) -> Result<Self> {
        let spreads = spread::all(analysis);
        let section = |id, title, mut tables: Vec<Table>, plots| {
            tables.retain(|table| !table.rows.is_empty());
            Section { id, title, tables, plots }
        };
        let moves = analysis.what_if.iter().map(scores::moves).collect();
        let ranks = plots::critical_difference(analysis).into_iter().collect();
        let sweeps = SweepResults::of(&analysis.pool, analysis.statistics.settings.alpha);
        let combined = CombinedResults::of(&analysis.pool)?;
        let unions = vec![tables::combined::together(&combined.subjects), tables::combined::gaps(&combined.subjects)];
        let mut sections = vec![
            section(
                "leaderboard",
                "Leaderboard",
                vec![scores::leaderboard(analysis, true)],
                vec![plots::scores(analysis), plots::budgets(analysis)],
            ),
            section("moves", "What moves", moves, Vec::new()),
            section(
                "resolved",
                "Faults resolved",
                vec![tables::resolution::shares(analysis), tables::resolution::pairs(analysis)],
                Vec::new(),
            ),
            section("significance", "Significance", vec![scores::pairs(analysis), scores::places(analysis)], ranks),
            section(
                "metrics",
                "Metrics",
                vec![tables::metrics::means(analysis), tables::metrics::pairs(analysis)],
                Vec::new(),
            ),
            section("models", "Models", vec![tables::models::usage(analysis)], plots::against_usage(analysis)),
            section("salvage", "Salvage", vec![tables::models::salvage(analysis)], Vec::new()),
            section("penalties", "Penalties", Vec::new(), vec![plots::penalties(analysis)]),
            section("spread", "Spread", vec![spread::table(&spreads)], spreads.iter().map(plots::spread).collect()),
            section("subjects", "Subjects", vec![scores::subjects(analysis)], Vec::new()),
            section(
                "sweeps",
                "Sweeps",
                tables::sweeps::tables(&sweeps.sweeps),
                sweeps.sweeps.iter().flat_map(plots::sweep).collect(),
            ),
            section("combined", "Combined tools", unions, Vec::new()),
            section("juge", "JUGE's statistics", tables::juge::all(analysis), Vec::new()),
            section("provenance", "Provenance", vec![provenance::table(analysis)?], Vec::new()),
        ];
        sections.retain(|section| !section.tables.is_empty() || !section.plots.is_empty());
        let title = escape_line(&title.map_or_else(|| default_title(analysis), str::to_owned));
        Ok(Self { analysis, title, sections, study_warnings: [sweeps.warnings, combined.warnings].concat() })
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        self.sections.iter().flat_map(|section| &section.tables)
    }

    /// What a reader must know before trusting the figures.
    fn warnings(&self) -> Vec<String> {
        let warnings =
            self.analysis.leaderboard.warnings.iter().chain(&self.study_warnings).map(|warning| escape_line(warning));
        tables::notices(self.analysis).into_iter().chain(warnings).collect()
    }

    pub fn whole(&self, format: ReportFormat) -> Result<String> {
        let words = [tables::verdict(self.analysis), tables::findings(self.analysis), self.warnings()].concat();
        Ok(match format {
            ReportFormat::Html => html::page(self)?,
            ReportFormat::Markdown => exports::markdown_document(&self.title, &words, self.tables()),
            ReportFormat::Latex => exports::latex_document(&words, self.tables()),
            ReportFormat::Csv => exports::csv(&scores::leaderboard(self.analysis, true))?,
        })
    }

    /// File names and their contents.
    pub fn parts(&self) -> Result<Vec<(String, String)>> {
        let mut parts = Vec::new();
        for table in self.tables().chain([&scores::duels(self.analysis)]) {
            let texts =
                [("md", exports::markdown(table)), ("csv", exports::csv(table)?), ("tex", exports::latex(table))];
            parts.extend(texts.map(|(end, text)| (format!("{}.{end}", table.id), text)));
        }
        let heat_map = plots::heat_map(&scores::subjects(self.analysis));
        for plot in self.sections.iter().flat_map(|section| &section.plots).chain([&heat_map]) {
            parts.push((format!("{}.svg", plot.id), plot.svg()?));
        }
        Ok(parts)
    }
}

fn default_title(analysis: &Analysis) -> String {
    let sources = match &analysis.pool.sources[..] {
        [first, _, _, _, ..] => format!("{} and {} more", first.name(), analysis.pool.sources.len() - 1),
        few => few.iter().map(TrialSource::name).collect::<Vec<_>>().join(", "),
    };
    let tools = counted(analysis.leaderboard.tools.len(), "tool", "tools");
    format!("{tools} on {}: {sources}", counted(analysis.subject_count(), "subject", "subjects"))
}
