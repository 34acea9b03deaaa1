//! A round: from its file, through its trials, into the results folder.

mod file;
mod halves;
mod lanes;

use std::path::Path;

use anyhow::Result;
use subjects::{JdkChoice, Subject};

pub use file::{Round, find_rules, find_subjects};
pub use halves::Work;
pub use lanes::in_lanes;

use crate::exit::BadInput;
use crate::generate::Tool;
use crate::site::Site;
use crate::store::{FORMAT, Plan, Store};
use crate::subject::{self, Prepared};
use crate::{console, java};

/// Fetches, freezes and checks all of a round, and only then opens its results folder.
pub fn begin(site: &Site, round: &Round, out: &Path) -> Result<(Store, Vec<Prepared>)> {
    let mut tools = Vec::new();
    for (index, entry) in round.tools.iter().enumerate() {
        let jdk = entry.jdk.as_ref().map(|jdk| site.jdks.choose(Some(jdk))).transpose();
        let jdk = jdk
            .map_err(|error| placed(error, |problem| round.document.error(&format!("tools[{index}].jdk"), problem)))?;
        let files = entry.source.freeze(site)?;
        tools.push(Tool {
            name: entry.name.clone(),
            builtin: entry.source.builtin(),
            files,
            env: entry.env.clone(),
            jdk,
        });
    }
    if let Some(jdk) = &round.jdk {
        site.jdks.choose(Some(jdk)).map_err(|error| placed(error, |problem| round.document.error("jdk", problem)))?;
    }
    let mut subjects = Vec::new();
    for subject in &round.subjects {
        console::note(&format!("checking subject {}", subject.id));
        let prepared = prepare(site, subject, round.jdk.as_ref())?;
        round.check_jdk(subject, prepared.frozen.jdk.release)?;
        if prepared.frozen.sources.is_none() {
            console::warn(&format!("subject {} has no sources, so tools get an empty source folder", subject.id));
        }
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
        subjects: subjects.iter().map(|prepared| prepared.frozen.clone()).collect(),
        toolchain: java::toolchain(),
        intact: true,
    };
    Ok((Store::create(out, plan, &site.cache)?, subjects))
}

/// Readies the subjects of a results folder, which may have been made on another machine.
pub fn resume(site: &Site, store: &Store, wanted: impl Fn(&subject::Frozen) -> bool) -> Result<Vec<Prepared>> {
    anyhow::ensure!(
        store.plan.toolchain == java::toolchain(),
        "this round is measured with other releases of JUnit, JaCoCo or PIT; assess it with joust {}",
        store.plan.joust
    );
    store.restore_inputs(&site.cache)?;
    let ready = |frozen: &subject::Frozen| {
        Prepared::new(site, frozen.clone()).map_err(|error| error.context(format!("subject {}", frozen.id)))
    };
    store.plan.subjects.iter().filter(|subject| wanted(subject)).map(ready).collect()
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
