//! Makes subjects of a project, by running its own build.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tracing::{info, warn};

use super::own_tests::TriedTests;
use super::sample::{DrawnClass, SampleOptions, SubjectIds};
use crate::language::names::{fits, simple_name};
use crate::language::{self, BuildOptions, RuntimeChoice, SubjectFolderDraft, SurveyedUnit, Workbench};
use crate::sandbox::Host;
use crate::util::exit::{refusal_reason, refuse};

pub struct ProjectOptions {
    pub folder: PathBuf,
    pub build: BuildOptions,
    /// Full or simple names, or patterns. With none, a sample is drawn.
    pub classes: Vec<String>,
    pub sample: SampleOptions,
}

/// Returns the subject files that it has written into `out`.
pub fn write_subjects(host: &Host, options: &ProjectOptions, out: &Path) -> Result<Vec<PathBuf>> {
    let (bench, draft) = (Workbench::new(host)?, SubjectFolderDraft::new(&host.cache)?);
    let language = language::of_project(&options.folder, &options.build);
    let survey = language.survey_project(&bench, &draft, &options.folder, &options.classes, &options.build)?;
    let (all, mut subjects, mut untested) = (&survey.units, Vec::new(), None);
    let mut tried = TriedTests::default();
    let mut take = |DrawnClass { unit, id, origin }: DrawnClass| {
        let file = unit.template.for_unit(id, &unit.name);
        let subject = draft.add(&file, origin)?;
        let prepared = options.sample.try_out(&bench, &subject, &RuntimeChoice::default())?;
        tried.report_on(&bench, &subject, prepared.as_ref())?;
        untested = untested.take().or((!subject.project.has_own_tests()).then_some(subject.id));
        subjects.push(file);
        Ok(())
    };
    if options.classes.is_empty() {
        options.sample.draw(&survey, take)?;
    } else {
        let mut ids = SubjectIds::default();
        for (index, is_exact) in named(all, &options.classes, language.unit)? {
            let class = &all[index].name;
            let Err(error) =
                take(DrawnClass { unit: &all[index], id: ids.take_for(class), origin: "Chosen by its name." })
            else {
                continue;
            };
            match refusal_reason(&error).ok_or(error)? {
                reason if is_exact => refuse!("--class {class}: {reason}"),
                reason => warn!("passed over {class}: {reason}"),
            }
        }
    }
    if subjects.is_empty() {
        refuse!("--class: none of those classes is fit; choose others");
    }
    if let Some(untested) = untested.filter(|_| !options.build.without_tests) {
        info!("the project of {untested} has no tests, so a round with `builtin: developers` will refuse it");
    }
    draft.publish(&subjects, out)
}

/// The index of each class that is named, and whether it is named without a wildcard.
fn named(all: &[SurveyedUnit], names: &[String], unit: &str) -> Result<BTreeMap<usize, bool>> {
    let mut chosen = BTreeMap::new();
    for name in names {
        let is_exact = !name.contains(['*', '?']);
        let is_named = |class: &SurveyedUnit| (is_exact || !class.is_nested) && fits(name, &class.name);
        let found: Vec<usize> = (0..all.len()).filter(|&index| is_named(&all[index])).collect();
        match found[..] {
            [] => {
                let wanted = simple_name(name.trim().trim_end_matches(".java").trim_end_matches(".py"));
                let similar = all
                    .iter()
                    .find(|it| it.name.rsplit(['.', '$']).next().is_some_and(|it| it.eq_ignore_ascii_case(wanted)));
                let remedy =
                    similar.map_or("check its name and package".to_owned(), |it| format!("did you mean {}?", it.name));
                refuse!("--class: the project has no {unit} {name}; {remedy}");
            }
            [first, second, ..] if is_exact => refuse!(
                "--class: {name} is both {} and {}; give its full name, or the folder of its module",
                all[first].name,
                all[second].name
            ),
            _ => found.into_iter().for_each(|index| *chosen.entry(index).or_default() |= is_exact),
        }
    }
    Ok(chosen)
}
