//! Draws a seeded sample of the classes that are worth testing.

use std::collections::HashSet;

use anyhow::Result;
use subjects::Subject;
use tracing::{info, warn};

use super::check;
use crate::language::names::simple_name;
use crate::language::{self, ReadySubject, RuntimeChoice, Survey, SurveyedUnit, Workbench, check_paths};
use crate::util::checklist::CheckResult;
use crate::util::exit::{refusal_reason, refuse};

pub struct SampleOptions {
    pub count: usize,
    pub seed: u64,
    /// The cyclomatic complexity that some method of a class must reach.
    pub min_complexity: u32,
    /// Whether a class is passed over unless the baseline can test it.
    pub testable: bool,
}

/// A class that has been drawn.
pub(super) struct DrawnClass<'a> {
    pub unit: &'a SurveyedUnit,
    pub id: String,
    /// How it was chosen, as a sentence.
    pub origin: &'a str,
}

impl SampleOptions {
    /// Offers classes to `take` until it has taken enough. It passes over one by refusing it.
    pub(super) fn draw(&self, survey: &Survey, mut take: impl FnMut(DrawnClass) -> Result<()>) -> Result<()> {
        let (Self { count, seed, min_complexity, testable }, Survey { units: all, criteria }) = (self, survey);
        let mut candidates: Vec<_> =
            all.iter().filter(|it| it.is_candidate && it.complexity >= *min_complexity).collect();
        let method = format!("{} of {} {criteria} of complexity {min_complexity} or more", candidates.len(), all.len());
        info!("{method}");
        fastrand::Rng::with_seed(*seed).shuffle(&mut candidates);

        let among = if *testable { " among those that the baseline can test" } else { "" };
        let origin = &format!("Picked with the seed {seed}{among}: {method}.");
        let mut ids = SubjectIds::default();
        for unit in candidates {
            if ids.0.len() == *count {
                break;
            }
            let class = &unit.name;
            match take(DrawnClass { unit, id: ids.free_for(class), origin }) {
                Ok(()) => drop(ids.take_for(class)),
                Err(error) => warn!("passed over {class}: {}", refusal_reason(&error).ok_or(error)?),
            }
        }
        match ids.0.len() {
            0 => refuse!(
                "nothing is fit; lower --min-complexity, or add what it needs with --classpath or --requirement"
            ),
            found if found < *count => warn!("only {found} of the {count} wanted are fit"),
            _ => {}
        }
        Ok(())
    }

    /// Refuses a subject that no round would take, or that is not testable although it must be.
    pub(super) fn try_out(
        &self,
        bench: &Workbench,
        subject: &Subject,
        runtime: &RuntimeChoice,
    ) -> Result<Box<dyn ReadySubject>> {
        check_paths(subject)?;
        let prepared = language::prepare_for_scoring(bench.host, subject, runtime)?;
        if self.testable
            && let CheckResult::Failed { cause, .. } = check::baseline(bench, prepared.as_ref())?
        {
            refuse!("{cause}");
        }
        Ok(prepared)
    }
}

/// The ids that are taken, in lower case.
#[derive(Default)]
pub(super) struct SubjectIds(HashSet<String>);

impl SubjectIds {
    /// The simple name, or the full one if that is taken, or else that with a number.
    fn free_for(&self, class: &str) -> String {
        let as_id = |name: &str| {
            let id = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
            Some(id.trim_start_matches(['_', '.'])).filter(|id| !id.is_empty()).unwrap_or("subject").to_owned()
        };
        let names = [simple_name(class), class].map(as_id);
        let numbered = (2..).map(|number| format!("{}-{number}", names[1]));
        names.iter().cloned().chain(numbered).find(|id| !self.0.contains(&id.to_lowercase())).unwrap_or_default()
    }

    pub fn take_for(&mut self, class: &str) -> String {
        let id = self.free_for(class);
        self.0.insert(id.to_lowercase());
        id
    }
}

#[test]
fn an_id_is_as_short_as_it_can_be_while_no_other_has_it_in_any_case() {
    let mut ids = SubjectIds::default();
    let taken = ["a.Url", "b.URL", "b.URL", "a.Url$Part", "a._inner"].map(|class| ids.take_for(class));
    assert_eq!(taken, ["Url", "b.URL", "b.URL-2", "Url_Part", "inner"]);
}
