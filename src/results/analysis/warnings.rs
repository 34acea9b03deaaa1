//! What a reader should know about stored trials before trusting their figures.

use std::collections::{BTreeMap, BTreeSet};

use scoring::{Trial, counted};

use super::pool::{TrialOrigin, TrialPool};
use super::{empty_suites, models};
use crate::assess::{GainCounts, TestCounts};
use crate::results::store::Record;

impl TrialPool {
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for store in self.stores().filter(|store| !store.plan.intact) {
            warnings.push(format!("the plan of {} is not as joust wrote it; see `joust verify`", store.root.display()));
        }
        for store in self.stores() {
            let repeated = store.repeated();
            if let Some(first) = repeated.first() {
                let own = || store.attempts_folder().display().to_string();
                let attempts = store.publication.as_ref().map_or_else(own, |_| "the original results folder".into());
                warnings.push(format!(
                    "{}, such as {first}; {attempts} has the earlier ones and the reasons",
                    counted(repeated.len(), "trial is not a first attempt", "trials are not first attempts")
                ));
            }
        }
        let hosts: BTreeSet<_> = self
            .records()
            .filter_map(|it| Some((it.generation.host.as_deref()?, it.generation.processor.as_deref())))
            .collect();
        if hosts.len() > 1 {
            let names: Vec<&str> = hosts.iter().take(3).map(|(name, _)| *name).collect();
            let models = counted(BTreeSet::from_iter(hosts.iter().map(|(_, model)| model)).len(), "model", "models");
            warnings.push(format!(
                "the tools ran on {} different hosts, such as {}, with {models} of processor; a budget buys less on a slower one",
                hosts.len(),
                names.join(", ")
            ));
        }
        warnings.extend(self.mixed_rules());
        let flaky = ["test was found flaky after the five runs", "tests were found flaky after the five runs"];
        warnings.extend(self.discounted_tests(|tests| tests.flaky, flaky, "flaky"));
        let code_bound =
            ["test is code-bound, as it fails on the placebo", "tests are code-bound, as they fail on the placebo"];
        warnings.extend(self.discounted_tests(|tests| tests.code_bound.unwrap_or(0), code_bound, "code_bound"));
        warnings.extend(self.lost_existing_tests());
        warnings.extend(self.mixed_issues());
        warnings.extend(empty_suites::warnings(self));
        warnings.extend(empty_suites::missing_samples(self));
        warnings.extend(models::warnings(self));
        let mut altered = self.rows().filter(|(_, origin)| origin.record.as_ref().is_some_and(|record| !record.intact));
        if let Some((first, _)) = altered.next() {
            let records =
                counted(1 + altered.count(), "record is not as joust wrote it", "records are not as joust wrote them");
            warnings.push(format!("{records}, such as that of {first}; see `joust verify`"));
        }
        warnings
    }

    /// `what` is said of one test and of many. `key` is that of their list in the details.
    fn discounted_tests(&self, count: fn(&TestCounts) -> u64, what: [&str; 2], key: &str) -> Option<String> {
        let count = |origin: &TrialOrigin| Some(count(&origin.record.as_ref()?.assessment.as_ref()?.summary.tests));
        let trials: Vec<(&Trial, u64)> = self
            .rows()
            .filter_map(|(trial, origin)| Some((trial, count(origin).filter(|&count| count > 0)?)))
            .collect();
        let ((first, _), tests) = (trials.first()?, trials.iter().map(|(_, count)| count).sum::<u64>());
        Some(format!(
            "{}, in {}, such as {first}; such failures earn nothing, and `{key}` in each trial's details.json names \
             the tests",
            counted(tests, what[0], what[1]),
            counted(trials.len(), "trial", "trials")
        ))
    }

    fn lost_existing_tests(&self) -> Option<String> {
        let gains = self.records().filter_map(|it| Some((&it.subject, it.assessment.as_ref()?.summary.gain.as_ref()?)));
        let subjects: BTreeMap<_, _> =
            gains.filter(|(_, it)| it.existing_tests_lost > 0 || it.existing_tests == 0).collect();
        let (first, GainCounts { existing_tests: all, existing_tests_lost: lost, .. }) =
            subjects.iter().next().map(|(id, it)| (id, &***it))?;
        Some(format!(
            "on {}, the project's own tests are missing or do not all pass here, such as {first} ({lost} of {all} do not); \
             what only those reach counts as a gain, and `joust subjects check` names them",
            counted(subjects.len(), "subject", "subjects")
        ))
    }

    fn mixed_issues(&self) -> Option<String> {
        let mut shown = BTreeMap::new();
        let mut subjects = self.stores().flat_map(|store| &store.plan.subjects).filter_map(|it| it.frozen());
        let first = subjects.find(|it| {
            let issue = it.world().task.issue();
            *shown.entry(it.id()).or_insert(issue) != issue
        })?;
        Some(format!("the folders did not show their tools the same issue, such as for {}", first.id()))
    }

    fn mixed_rules(&self) -> Option<String> {
        let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
        for version in self.records().filter_map(Record::measuring_rules) {
            *counts.entry(version).or_default() += 1;
        }
        let parts: Vec<String> = counts
            .iter()
            .map(|(version, &count)| format!("{} under version {version}", counted(count, "trial", "trials")))
            .collect();
        (parts.len() > 1).then(|| {
            format!(
                "the trials were measured under different versions of the measuring rules ({}), so their figures may \
                 not compare; `joust redo DIR --outdated`, then `joust assess DIR`, measures the older ones again",
                parts.join(", ")
            )
        })
    }
}
