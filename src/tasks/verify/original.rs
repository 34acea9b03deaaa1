//! Checks a package against the results folder that it was made from.

use anyhow::Result;

use super::discrepancy::{Discrepancy, unequal};
use crate::results::store::layout::{PLAN, PUBLICATION};
use crate::results::store::{Record, Store};
use crate::util::exit::refuse;
use crate::util::files;

pub fn compare_with_original(package: &Store, original: &Store) -> Result<Vec<Discrepancy>> {
    let Some(publication) = &package.publication else {
        refuse!("{} is no package of `joust publish`; leave out --original", package.root.display());
    };
    let digest = original.digest()?;
    if digest != publication.original_digest {
        return Ok(vec![Discrepancy::at(
            PUBLICATION,
            format!("names other results than those with the digest {digest}"),
        )]);
    }
    let settings = |Store { plan, .. }: &Store| {
        files::fingerprint(&(&plan.rules, &plan.limits, &plan.subjects, &plan.bugs, plan.salvage, &plan.metrics_sha256))
    };
    let (ours, theirs) = (package.rows(), original.rows());
    if settings(package) != settings(original)
        || ours.len() != theirs.len()
        || package.repeated() != original.repeated()
    {
        return Ok(vec![Discrepancy::at(PLAN, "has another round than the original")]);
    }
    let facts = |record: &Option<Record>| {
        let record = record.as_ref()?;
        let cost = record.generation.model.as_ref().map(|it| (it.input_tokens, it.output_tokens, it.cost));
        Some(
            serde_json::json!({"suite": record.measured_suite(), "cost": cost, "figures": record.assessment.as_ref().map(|it| &it.summary)}),
        )
    };
    let differing =
        ours.iter().zip(&theirs).filter(|(a, b)| a.0 != b.0 || !unequal(&facts(&a.1), &facts(&b.1)).is_empty());
    Ok(differing
        .map(|((trial, _), _)| Discrepancy::at(trial, "has another suite or other figures in the original"))
        .collect())
}
