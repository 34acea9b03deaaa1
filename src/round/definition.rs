//! What a round consists of, and all that can be checked without doing any work.

use std::collections::HashSet;

use anyhow::Result;
use scoring::{Rules, Task, counted};
use subjects::Subject;
use subjects::yaml::Document;
use tracing::warn;

use crate::language::{self, DEVELOPERS, Language, RuntimeChoice, TaskChoice};
use crate::model::{Amount, ToolModel};
use crate::results::store::{MAX_TRIALS, Plan};
use crate::sandbox::Limits;
use crate::tool::ToolDescription;

pub struct Round {
    /// The round file, for errors that point into it.
    pub document: Document,
    pub task: TaskChoice,
    pub rules: Rules,
    /// Ascending.
    pub budgets: Vec<u64>,
    pub runs: u32,
    pub runtime: RuntimeChoice,
    pub limits: Limits,
    /// Each with the index of its entry, which the variants of a sweep share.
    pub tools: Vec<(usize, ToolDescription)>,
    pub subjects: Vec<Subject>,
    /// Whether a subject without mutants is refused.
    pub requires_mutants: bool,
    pub salvage: bool,
    pub max_cost: Option<Amount>,
    pub implied: Implied,
}

/// What a round of stored suites has left out.
#[derive(Default)]
pub struct Implied {
    pub budgets: bool,
    pub runs: bool,
}

impl Round {
    /// Refuses tools of one name, too many trials, and a subject or a runtime that does not suit a tool.
    pub fn check(&self) -> Result<()> {
        let Self { document, tools, .. } = self;
        // A sweep goes by its tool's own name.
        let sweeps = tools
            .iter()
            .filter_map(|(index, tool)| Some((tool.variant.as_ref().filter(|it| it.default)?.of.to_string(), *index)));
        refuse_repeats(
            document,
            "tools",
            tools.iter().map(|(index, tool)| (tool.name.to_string(), *index)).chain(sweeps),
            "give each its own `name`",
        )?;
        if self.trial_count() > MAX_TRIALS {
            let problem =
                format!("that makes {} trials, over the limit of {MAX_TRIALS}; split the round", self.trial_count());
            return Err(document.error("runs", problem).into());
        }
        if let Some(model) = self.models().find(|model| self.max_cost.is_some() && model.service.price.is_none()) {
            let problem = format!("model {} has no `price`, so its cost cannot be capped; give it one", model.name);
            return Err(document.error("max_cost", problem).into());
        }
        if let Some(model) = self.models().find(|it| self.max_cost.is_some() && it.service.embedding_price().is_none())
        {
            let problem = format!(
                "model {} has an `embedding_model` without a price, so its cost cannot be capped; add `embedding` \
                 to its `price`",
                model.name
            );
            return Err(document.error("max_cost", problem).into());
        }
        let has_developers = tools.iter().any(|(_, tool)| tool.builtin() == Some(DEVELOPERS));
        for subject in &self.subjects {
            self.task.check(subject)?;
            if has_developers && !subject.project.has_own_tests() {
                let problem = "it has no `tests`, which the tool developers enters; make it with `joust subjects project`, or leave it out";
                return Err(subject.error("tests", problem).into());
            }
            self.entries().try_for_each(|(_, tool)| tool.settings.check_subject(subject, &self.runtime, document))?;
        }
        Ok(())
    }

    /// Results with and without issues differ much, so the lack of one must not go unnoticed.
    pub fn warn_of_unseen_issues(&self) {
        if self.task.task != Task::Reveal || self.task.withholds_issues {
            return;
        }
        let without: Vec<&Subject> = self.subjects.iter().filter(|subject| subject.issue.is_none()).collect();
        if let Some(first) = without.first() {
            let subjects = counted(without.len(), "subject has", "subjects have");
            warn!("{subjects} no `issue`, such as {}, so tools must find the fault alone", first.id);
        }
        let is_blind = |tool: &ToolDescription| tool.prompt.as_ref().is_some_and(|prompt| !prompt.shows_issue());
        for (_, tool) in self.entries().filter(|(_, tool)| without.len() < self.subjects.len() && is_blind(tool)) {
            warn!("the prompt of {} does not show the issue; put {{issue}} into it", tool.name);
        }
    }

    /// All its subjects have the same.
    pub fn language(&self) -> &'static dyn Language {
        language::of(self.subjects.first().map_or(language::USUAL, Subject::language))
    }

    pub fn trial_count(&self) -> u64 {
        (self.tools.len() * self.subjects.len() * self.budgets.len()) as u64 * u64::from(self.runs)
    }

    /// A round that has begun keeps the budgets and runs that it began with, unless its file names others.
    pub fn go_on_from(&mut self, stored: &Plan) {
        if self.implied.budgets {
            self.budgets.clone_from(&stored.budgets);
        }
        if self.implied.runs {
            self.runs = self.runs.max(stored.runs);
        }
    }

    /// One for each tool that has a model.
    pub fn models(&self) -> impl Iterator<Item = &ToolModel> {
        self.tools.iter().flat_map(|(_, tool)| &tool.model)
    }

    /// The first tool of each entry, which has the files of all its variants.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &ToolDescription)> {
        self.tools.chunk_by(|a, b| a.0 == b.0).map(|variants| (variants[0].0, &variants[0].1))
    }
}

/// Also refuses an empty list. Letter case makes no difference: results may be copied to a disk where it makes none.
pub fn refuse_repeats(
    document: &Document,
    key: &str,
    items: impl Iterator<Item = (String, usize)>,
    remedy: &str,
) -> Result<()> {
    let mut seen = HashSet::new();
    for (name, index) in items {
        if !seen.insert(name.to_lowercase()) {
            return Err(document.error(&format!("{key}[{index}]"), format!("{name} is there twice; {remedy}")).into());
        }
    }
    if seen.is_empty() { Err(document.error(key, "the list is empty; add at least one").into()) } else { Ok(()) }
}
