//! Turns one row of a transcript into a trial.

use std::collections::{BTreeMap, HashMap};

use csv::StringRecord;

use super::{BUG, Error, LOST};
use crate::sheet::unmarked;
use crate::{Measures, Share, Task, Trial};

/// The measurements that the formula reads.
pub(super) const SCORED: [&str; 9] = [
    "generationTime",
    "testcaseNumber",
    "uncompilableNumber",
    "brokenTests",
    "failTests",
    "linesCoverageRatio",
    "conditionsCoverageRatio",
    "mutantsKillRatio",
    "totalTestClasses",
];

pub(super) struct Row<'a> {
    pub columns: &'a HashMap<&'static str, usize>,
    pub record: &'a StringRecord,
    pub line: u64,
    /// The tool, if there is no column for it.
    pub tool: Option<&'a str>,
}

impl Row<'_> {
    pub fn trial(&self) -> Result<Trial, Error> {
        // R and data frames save a lost trial's cells in their own ways.
        let lost = SCORED.iter().all(|column| [LOST, "NA", "NaN", ""].contains(&self.cell(column)));
        let budget = self.count("timeBudget")?;
        if budget == 0 {
            return Err(self.error("timeBudget", "a budget of at least 1 second"));
        }
        Ok(Trial {
            tool: self
                .tool
                .filter(|_| !self.columns.contains_key("tool"))
                .map_or_else(|| self.name("tool"), |name| Ok(name.to_owned()))?,
            subject: self.name("benchmark")?,
            bug: Some(self.text(BUG))
                .filter(|bug| !["", "NA", self.text("benchmark")].contains(bug))
                .map(str::to_owned),
            class: self.text("class").to_owned(),
            budget,
            run: self.count("run")?.try_into().map_err(|_| self.error("run", "the number of a run"))?,
            measures: if lost { None } else { Some(self.measures()?) },
        })
    }

    fn measures(&self) -> Result<Measures, Error> {
        let task = self.columns.contains_key("task").then(|| self.cell("task").parse::<Task>()).transpose();
        Ok(Measures {
            task: task.map_err(|_| self.error("task", "regression, reveal or extend"))?.unwrap_or_default(),
            fail_to_fail: self.count("failToFail")?,
            pass_to_fail: self.count("passToFail")?,
            preparation_ms: self.count("preparationTime")?,
            generation_ms: self.count("generationTime")?,
            execution_ms: self.count("executionTime")?,
            classes: self.count("totalTestClasses")?,
            uncompilable_classes: self.count("uncompilableNumber")?,
            tests: self.count("testcaseNumber")?,
            broken_tests: self.count("brokenTests")?,
            revealing_tests: self.count("failTests")?,
            lines: self.share("linesCovered", "linesTotal", "linesCoverageRatio")?,
            branches: self.share("conditionsCovered", "conditionsTotal", "conditionsCoverageRatio")?,
            mutants_covered: self.share("mutantsCovered", "mutantsTotal", "mutantsCoverageRatio")?,
            mutants_killed: self.share("mutantsKilled", "mutantsTotal", "mutantsKillRatio")?,
            metrics: BTreeMap::new(),
        })
    }

    fn share(&self, count: &'static str, total: &'static str, percent: &'static str) -> Result<Share, Error> {
        Ok(Share { count: self.count(count)?, total: self.count(total)?, percent: self.percent(percent)? })
    }

    fn name(&self, column: &'static str) -> Result<String, Error> {
        let name = self.text(column);
        if name.is_empty() || name == LOST { Err(self.error(column, "a name")) } else { Ok(name.to_owned()) }
    }

    fn text(&self, column: &str) -> &str {
        unmarked(self.cell(column))
    }

    fn count(&self, column: &'static str) -> Result<u64, Error> {
        // Data frames write 12 as "12.0", and R writes "1e+05". "12.000" could be twelve thousand, and is refused.
        let text = self.number(column);
        let digits = [".0", ",0", ".00", ",00"].iter().find_map(|zeros| text.strip_suffix(zeros)).unwrap_or(text);
        let scientific = || {
            text.parse::<f64>()
                .ok()
                .filter(|value| text.contains(['e', 'E']) && value.fract() == 0.0 && (0.0..1e15).contains(value))
        };
        let value = digits.parse().ok().or_else(|| scientific().map(|value| value as u64));
        value.ok_or_else(|| self.error(column, "a whole number of 0 or more, without separators"))
    }

    fn percent(&self, column: &'static str) -> Result<f64, Error> {
        // No percentage has thousands, so a comma can only be the decimal mark.
        let value = self.number(column).trim_end_matches('%').trim_end().replace(',', ".").parse();
        let valid = value.ok().filter(|value| (0.0..=100.0).contains(value));
        valid.ok_or_else(|| self.error(column, "a percentage from 0 to 100, such as 62.5"))
    }

    /// A numeric cell. Columns that do not score may be absent.
    fn number(&self, column: &str) -> &str {
        if self.columns.contains_key(column) { self.cell(column) } else { "0" }
    }

    fn cell(&self, column: &str) -> &str {
        self.columns.get(column).and_then(|&index| self.record.get(index)).unwrap_or("")
    }

    fn error(&self, column: &'static str, expected: &str) -> Error {
        let found = match self.cell(column) {
            "" => "nothing".to_owned(),
            LOST => format!("{LOST} (a lost trial has {LOST} in every measurement, and only there)"),
            text => format!("{text:?}"),
        };
        Error { line: self.line, column: Some(column), problem: format!("expected {expected}, but found {found}") }
    }
}
