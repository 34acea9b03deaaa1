//! Tries a tool as a contest would, and says what to mend. `docs/authors.md` is the guide.

mod causes;
mod dialogue;
mod model;
mod suite;
mod tool_run;

use std::path::Path;

use anyhow::Result;
use scoring::{Measures, Rules};
use serde::Serialize;
use tracing::info;

use crate::assess::{Assessment, Engine};
use crate::language::{ReadySubject, Workbench};
use crate::model::{AnswerSource, ModelConnection, ServiceAccess};
use crate::results::store::{self, layout};
use crate::sandbox::Host;
use crate::tool::FrozenTool;
use crate::tool::generation::{GenerationOutcome, GenerationRequest, ToolWaitPolicy, TraceLine, generate};
use crate::util::checklist::{CheckItem, CheckResult};
use crate::util::exit::Problem;
use crate::util::files::{self, Links};
use tool_run::{ToolRun, read_start};

/// The ids and titles of the checklist.
const ITEMS: [(&str, &str); 10] = [
    ("starts", "starts"),
    ("handshake", "handshake"),
    ("classpath", "class path entries exist"),
    ("several_classes", "several classes in one dialogue"),
    ("budget", "keeps the budget"),
    ("place", "writes in the right place"),
    ("compile", "tests compile"),
    ("stable", "tests are stable"),
    ("coverage", "tests cover something"),
    ("processes", "no processes left"),
];

#[derive(Serialize)]
pub struct CheckReport {
    pub checks: Vec<CheckItem>,
    /// The arithmetic of the trial's score, if it had tests.
    pub steps: Option<Vec<scoring::Step>>,
    pub trace: Vec<TraceLine>,
    pub log: String,
}

impl CheckReport {
    fn of(results: Vec<CheckResult>) -> Self {
        let rest = std::iter::repeat(CheckResult::Skipped);
        let checks = ITEMS.into_iter().zip(results.into_iter().chain(rest)).map(|((id, title), result)| CheckItem {
            id,
            title,
            result,
        });
        Self { checks: checks.collect(), steps: None, trace: Vec::new(), log: String::new() }
    }

    /// For a folder that could not even be tried.
    pub fn unstartable(problem: &Problem) -> Self {
        Self::of(vec![CheckResult::failed(&problem.cause, &problem.remedy)])
    }

    /// For a tool whose model's service has failed its probe.
    pub fn without_service(error: &anyhow::Error) -> Self {
        let mut report = Self::of(Vec::new());
        report.checks.push(model::item(CheckResult::failed_by(error)));
        report
    }
}

pub struct ToolCheck<'a> {
    pub host: &'a Host,
    pub tool: &'a FrozenTool,
    pub origin: &'a Path,
    pub subject: &'a dyn ReadySubject,
    /// What is asked for after the subject's own class.
    pub second_class: &'a str,
    pub budget: u64,
    /// Of the tool's model, if it has one.
    pub access: Option<ServiceAccess>,
    pub salvage: bool,
}

impl ToolCheck<'_> {
    /// Leaves the contest's trial in `out`.
    pub fn run(&self, out: &Path) -> Result<CheckReport> {
        let class = self.subject.class();
        info!("running {} on {class} for {} s", self.tool.name, self.budget);
        let mut first = self.generate(&[class], ToolWaitPolicy::UntilStalled, out)?;
        let mut results = vec![dialogue::starts(&first)];
        if !results[0].is_failure() {
            results.push(dialogue::handshake(&first));
        }
        let mut further: Vec<CheckItem> =
            first.generation.model.iter().map(|used| model::item(model::is_used(used, &first))).collect();
        let (mut steps, mut trace) = (None, std::mem::take(&mut first.observed.trace));
        if first.observed.prepared {
            let scratch = self.host.cache.scratch()?;
            let mut second = None;
            if first.generation.outcome == GenerationOutcome::Ready {
                info!("running it on two subjects");
                second = Some(self.generate(&[class, self.second_class], ToolWaitPolicy::UntilExit, scratch.path())?);
            }
            let place = suite::place(&first, self.salvage);
            let assessment = (!place.is_failure()).then(|| self.assess(&first)).transpose()?;
            let of_second =
                |judge: &dyn Fn(&ToolRun) -> CheckResult| second.as_ref().map_or(CheckResult::Skipped, judge);
            results.extend([
                dialogue::classpath(&first),
                of_second(&|second| dialogue::several_classes(second, [class, self.second_class])),
                dialogue::budget(&first, self.budget),
                place,
            ]);
            let of_suite =
                |judge: &dyn Fn(&Assessment) -> CheckResult| assessment.as_ref().map_or(CheckResult::Skipped, judge);
            results.extend([
                of_suite(&|it| suite::compiles(it, first.language)),
                of_suite(&|it| suite::is_stable(it, first.language)),
                of_suite(&|it| suite::covers(it, first.language.unit)),
            ]);
            results.push(of_second(&dialogue::processes));
            further.extend(assessment.iter().flat_map(|it| &it.details.salvage).map(suite::salvage));
            let measures: Option<Measures> = assessment.map(|it| store::measures(&first.generation, &it.summary));
            steps = measures.map(|measures| scoring::explain(&Rules::default(), self.budget, &measures));
            trace.extend(second.into_iter().flat_map(|second| second.observed.trace));
        }
        let mut report = CheckReport { steps, trace, log: read_start(&first.output.log), ..CheckReport::of(results) };
        report.checks.extend(further);
        Ok(report)
    }

    /// `None` for a tool without a model.
    pub fn connection(&self) -> Option<ModelConnection> {
        Some(ModelConnection {
            model: self.tool.model.clone()?,
            source: AnswerSource::Service { access: self.access.clone()?, account: None },
            token_limit: self.host.limits().tokens.map(|limit| limit.0),
            budget: self.budget,
        })
    }

    fn generate(&self, classes: &[&str], wait: ToolWaitPolicy, folder: &Path) -> Result<ToolRun<'_>> {
        let request = GenerationRequest { classes, budget: self.budget, run: 1, wait };
        let output = layout::tool_output(folder);
        let (generation, observed) =
            generate(self.host, self.tool, self.subject, &request, self.connection(), &output)?;
        let is_log =
            |file: &Path| file.extension().is_some_and(|end| ["log", "txt", "err", "out"].iter().any(|it| end == *it));
        let logs = files::walk(&output.left, Links::Keep).flatten().filter(|(file, _)| is_log(file)).take(20);
        let evidence = read_start(&output.log) + &logs.map(|(_, entry)| read_start(entry.path())).collect::<String>();
        Ok(ToolRun { generation, observed, output, evidence, origin: self.origin, language: self.subject.language() })
    }

    fn assess(&self, run: &ToolRun) -> Result<Assessment> {
        info!("measuring its tests");
        let submission = run.generation.submission(&self.host.cache, self.tool, self.subject, &run.output)?;
        self.subject.assess(&Workbench::new(self.host)?, &submission, Some(Engine::Default), self.salvage)
    }
}
