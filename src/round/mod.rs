//! A round: from its file, through its trials, into the results folder.

mod file;
mod halves;
mod lanes;
mod secrets;
mod sweep;
mod tools;

use std::collections::BTreeMap;

use anyhow::Result;
use subjects::{JdkChoice, Subject};

pub use file::{Round, find_rules};
pub use halves::{ATTEMPTS, Halves, Work};
pub use lanes::in_lanes;
pub use tools::{check as check_tool, check_placeholders};

use crate::exit::{BadInput, refuse};
use crate::site::Site;
use crate::store::{FORMAT, Plan, Planned, Store, Trial};
use crate::subject::{self, Prepared};
use crate::tool::{Tool, missing_jdk_homes};
use crate::{console, java};

/// Fetches, freezes and checks all of a round.
pub fn begin(site: &Site, round: &Round) -> Result<(Plan, Vec<Prepared>)> {
    let mut tools = Vec::new();
    for variants in round.tools.chunk_by(|a, b| a.0 == b.0) {
        let (index, entry) = &variants[0];
        let tool = entry
            .freeze(site)
            .map_err(|error| placed(error, |problem| round.document.error(&format!("tools[{index}]"), problem)))?;
        announce_jdk_homes(site, &tool)?;
        tools.extend(variants.iter().map(|(_, it)| Tool {
            name: it.name.clone(),
            variant: it.variant.clone(),
            ..tool.clone()
        }));
    }
    if let Some(jdk) = &round.jdk {
        site.jdks.choose(Some(jdk)).map_err(|error| placed(error, |problem| round.document.error("jdk", problem)))?;
    }
    let mut subjects = Vec::new();
    for subject in &round.subjects {
        console::note(&format!("checking subject {}", subject.id));
        let prepared = prepare(site, subject, round.jdk.as_ref())?;
        round.check_jdk(subject, prepared.frozen.jdk.release)?;
        subjects.push(prepared);
    }
    let plan = Plan {
        format: FORMAT,
        joust: env!("CARGO_PKG_VERSION").into(),
        rules: round.rules.clone(),
        budgets: round.budgets.clone(),
        runs: round.runs,
        limits: round.limits.clone(),
        tools,
        subjects: subjects.iter().map(|prepared| Planned::Whole(Box::new(prepared.frozen.clone()))).collect(),
        only: None,
        changes: Vec::new(),
        toolchain: java::toolchain(),
        intact: true,
    };
    Ok((plan, subjects))
}

/// The folder's name may promise another release than the tool gets there.
pub fn announce_jdk_homes(site: &Site, tool: &Tool) -> Result<()> {
    for home in missing_jdk_homes(&site.cache.unpacked(&tool.files)?).iter().filter(|home| !tool.jdk_at.contains(home))
    {
        let jdk = tool.jdk.as_ref().map_or("the subject's JDK".to_owned(), |jdk| format!("JDK {}", jdk.release));
        console::note(&format!("{} names {}, which this machine lacks; it gets {jdk} there", tool.name, home.as_str()));
    }
    Ok(())
}

/// Readies the tools and subjects of some trials of a results folder, which may have been made on another machine.
pub fn resume(site: &Site, store: &Store, trials: &[Trial]) -> Result<Vec<Prepared>> {
    if !store.plan.can_be_assessed() {
        refuse!("{} was imported without its subjects; import it again with --subjects", store.root.display());
    }
    anyhow::ensure!(
        store.plan.toolchain == java::toolchain(),
        "this round is measured with other releases of JUnit, JaCoCo or PIT; assess it with joust {}",
        store.plan.joust
    );
    let tools: BTreeMap<_, _> = trials.iter().map(|trial| (&trial.tool.name, trial.tool)).collect();
    let subjects: BTreeMap<_, _> =
        trials.iter().filter_map(|trial| Some((trial.subject.id(), trial.subject.frozen()?))).collect();
    store.restore_inputs(&site.cache, tools.into_values().flat_map(Tool::inputs))?;
    store.restore_inputs(&site.cache, subjects.values().flat_map(|subject| subject.inputs()))?;
    let ready = |frozen: &subject::Frozen| {
        Prepared::new(site, frozen.clone()).map_err(|error| error.context(format!("subject {}", frozen.id)))
    };
    subjects.into_values().map(ready).collect()
}

/// Imports and checks one subject.
pub fn prepare(site: &Site, subject: &Subject, jdk: Option<&JdkChoice>) -> Result<Prepared> {
    let frozen = subject::import(site, subject, jdk)?;
    Prepared::new(site, frozen).map_err(|error| placed(error, |problem| subject.error("class", problem)))
}

/// Gives a refusal its place in a file.
fn placed(error: anyhow::Error, place: impl FnOnce(String) -> subjects::Error) -> anyhow::Error {
    if error.is::<BadInput>() { place(format!("{error:#}")).into() } else { error }
}
