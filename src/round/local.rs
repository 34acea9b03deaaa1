//! Runs trials on this machine. All are generated before any is assessed, so assessing never slows a timed tool.

use std::fmt::Display;
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, Result, ensure};
use tracing::warn;

use super::executor::{Execution, Executor, MAX_TRIES, Phases, PreparedRound};
use super::lanes::{in_lanes, series};
use super::models::{ModelAccess, Postponed};
use super::ready_subjects::UnfitSubject;
use crate::assess::{Assessment, AssessmentTooLong, Engine, MEASURING_RULES};
use crate::language::Workbench;
use crate::results::store::{Activity, AssessmentRecord, HarnessFailure, PlannedTrial, Record, TrialState, layout};
use crate::sandbox::cores::Lane;
use crate::sandbox::{PlaceInSeries, ProcessEnd};
use crate::tool::generation::{GenerationRequest, ToolWaitPolicy, generate};
use crate::util::units::{millis, now};
use crate::util::{identity, progress};

/// A scheduler or a shutdown signals all processes, and perhaps the tool before joust. So when a signal has ended a
/// tool, joust waits this long for its own before it records that as the tool's result.
const SIGNAL_GRACE: Duration = Duration::from_secs(2);

pub struct LocalExecutor<'a> {
    pub round: PreparedRound<'a>,
    pub lanes: &'a [Lane],
    pub models: &'a ModelAccess,
}

impl Executor for LocalExecutor<'_> {
    fn execute(&self, trials: &[PlannedTrial], phases: Phases) -> Result<Execution> {
        let (mut generated, mut not_generated) = (Vec::new(), Vec::new());
        for (trial, state) in trials.iter().zip(self.round.store.states(trials)) {
            match state {
                _ if phases.is_done(state) => {}
                TrialState::Generated => generated.push(trial),
                _ => not_generated.push(trial),
            }
        }
        let mut unfinished = not_generated.len();
        if phases.generate {
            if !not_generated.is_empty() && self.lanes.iter().any(Lane::is_shared) {
                warn!(
                    "another joust is using this one's cores, which slows the tools; run one at a time, or lower its --jobs"
                );
            }
            let weight = |trial: &PlannedTrial| trial.budget;
            let each: Vec<_> = not_generated.chunks(1).collect();
            let done = self.run_phase("generating", &each, weight, || Ok(()), |(), trial, _| self.generate(trial))?;
            unfinished -= done.len();
            generated.extend(done);
        }
        if let Some(engine) = phases.assess {
            // A lane keeps its compiler while the runtime stays the same, and its warm processes for a series.
            let subject_and_tool = |trial: &PlannedTrial| (trial.subject.id().clone(), trial.tool.name.clone());
            generated
                .sort_by_cached_key(|it| (it.subject.frozen().map(|it| it.runtime_release()), subject_and_tool(it)));
            let all_series = series(&generated, self.lanes.len(), |a, b| subject_and_tool(a) == subject_and_tool(b));
            let assess = |bench: &mut Workbench, trial: &PlannedTrial, place: PlaceInSeries| {
                bench.warm.expect(place);
                self.assess(bench, trial, engine, phases.skip_mutation)
            };
            let done = self.run_phase("assessing", &all_series, |_| 1, || Workbench::new(self.round.host), assess)?;
            unfinished += generated.len() - done.len();
        }
        Ok(Execution::Ended { unfinished })
    }
}

impl LocalExecutor<'_> {
    /// Returns the trials for which `attempt` succeeded. It gives a line for the user. A full disk stops all trials.
    fn run_phase<'t, 'p, S>(
        &self,
        phase: &'static str,
        all_series: &[&[&'t PlannedTrial<'p>]],
        weight: fn(&PlannedTrial) -> u64,
        lane_state: impl Fn() -> Result<S> + Sync,
        attempt: impl Fn(&mut S, &PlannedTrial, PlaceInSeries) -> Result<String> + Sync,
    ) -> Result<Vec<&'t PlannedTrial<'p>>> {
        let (store, trials) = (self.round.store, all_series.concat());
        let bar = progress::start(phase, trials.len(), trials.iter().map(|trial| weight(trial)).sum());
        let disk_full = OnceLock::new();
        let run_one = |state: &mut S, trial: &'t PlannedTrial<'p>, place| {
            if disk_full.get().is_some() {
                return None;
            }
            let activity =
                Activity { trial: trial.path(), phase: phase.into(), host: identity::host_name(), since: now() };
            store.report_activity(Some(&activity));
            let outcome = with_retries(trial, || attempt(state, trial, place));
            let failure = outcome.as_ref().err().map(|error| HarnessFailure {
                exceeded_limit: error.is::<AssessmentTooLong>()
                    || matches!(error.downcast_ref(), Some(Postponed::CostCap(_))),
                ..HarnessFailure::new(trial, phase, format!("{error:#}"))
            });
            store.note_failure(trial, failure.as_ref());
            store.report_activity(None);
            bar.advance(weight(trial), &format!("{trial}: {}", outcome.as_deref().unwrap_or("unfinished")));
            match outcome {
                Ok(_) => return Some(trial),
                Err(error) if is_out_of_space(&error) => {
                    disk_full.get_or_init(|| error);
                }
                Err(_) => {}
            }
            None
        };
        let done = in_lanes(self.lanes, all_series, lane_state, |state, series| {
            let place = |index| PlaceInSeries { is_first: index == 0, following: series.len() - 1 - index };
            Vec::from_iter(series.iter().enumerate().filter_map(|(index, trial)| run_one(state, trial, place(index))))
        })?;
        match disk_full.into_inner() {
            Some(error) => Err(error.context("a disk is full; free some space, and run the same command again")),
            None => Ok(done.into_iter().flatten().collect()),
        }
    }

    fn generate(&self, trial: &PlannedTrial) -> Result<String> {
        let PreparedRound { host, store, .. } = self.round;
        let folder = store.folder(trial);
        if store.state(trial) == TrialState::Unreadable {
            warn!("{trial}: both its records are lost, so it is set aside and gets another attempt");
            store.set_aside(trial, &folder, "its records were lost")?;
        }
        if folder.exists() {
            return Ok("done by another job".into());
        }
        let subject = self.round.subject(trial)?;
        let (model, draft) = (self.models.connect(store, trial)?, store.draft()?);
        let request = GenerationRequest {
            classes: &[trial.subject.class()],
            budget: trial.budget,
            run: trial.run,
            wait: ToolWaitPolicy::AsInContest,
        };
        let output = layout::tool_output(draft.path());
        let (mut generation, _) = generate(host, trial.tool, subject, &request, model, &output)?;
        if let Some(reason) = self.models.review(trial, &mut generation)? {
            store.keep_void_attempt(trial, draft, &Record::new(trial, generation), &reason)?;
            return Err(Postponed::Outage(reason).into());
        }
        if let Some(problem) = &generation.problem {
            if generation.process.as_ref().is_some_and(ProcessEnd::was_signalled) {
                thread::sleep(SIGNAL_GRACE);
            }
            warn!("{trial}: {problem} (see {})", store.output(trial).log.display());
        }
        for warning in &generation.warnings {
            warn!("{trial}: {warning}");
        }
        let line = format!("{:.1} s", generation.generation_ms as f64 / 1000.0);
        store.publish(trial, draft, &Record::new(trial, generation))?;
        Ok(line)
    }

    fn assess(&self, bench: &Workbench, trial: &PlannedTrial, engine: Engine, skip_mutation: bool) -> Result<String> {
        let PreparedRound { host, store, .. } = self.round;
        let record = store.record(trial)?.context("the trial's record has gone")?;
        if record.assessment.is_some() {
            return Ok("done by another job".into());
        }
        ensure!(
            record.intact,
            "the record in {} is not as joust wrote it; restore it, or see `joust redo`",
            store.folder(trial).display()
        );
        let (subject, start) = (self.round.subject(trial)?, Instant::now());
        let mutants_sha256 = store.keep_mutants(subject)?;
        let mutation = (!skip_mutation).then_some(engine);
        let Assessment { summary, details } = self.round.assess(bench, trial, &record.generation, mutation)?;
        let line = summary.one_line();
        let assessed = AssessmentRecord {
            summary,
            salvage: details.salvage.as_ref().map(|salvage| Box::new(salvage.summary())),
            engine,
            measuring_rules: MEASURING_RULES,
            isolation: host.isolation(),
            runtime: subject.runtime(),
            host: identity::host_name(),
            joust: env!("CARGO_PKG_VERSION").into(),
            ms: millis(start.elapsed()),
            mutants_sha256,
        };
        store.finish(trial, record, assessed, details)?;
        Ok(line)
    }
}

/// Tries again after an error, unless that is bound to fail too.
fn with_retries<T>(trial: impl Display, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let mut number = 0;
    loop {
        number += 1;
        let error = match attempt() {
            Ok(result) => return Ok(result),
            Err(error) if error.is::<Postponed>() || error.is::<UnfitSubject>() => {
                warn!(once = true, "{error:#}");
                return Err(error);
            }
            Err(error) => error,
        };
        warn!("{trial}: the harness failed (attempt {number} of {MAX_TRIES}): {error:#}");
        if number == MAX_TRIES || is_out_of_space(&error) || error.is::<AssessmentTooLong>() {
            return Err(error);
        }
    }
}

fn is_out_of_space(error: &anyhow::Error) -> bool {
    let mut kinds = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind);
    kinds.any(|kind| matches!(kind, io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded))
}

#[test]
fn only_an_error_that_may_not_repeat_is_retried() {
    let tries = |error: fn() -> anyhow::Error| {
        let mut count = 0;
        let attempt = || -> Result<()> {
            count += 1;
            Err(error().context("while assessing"))
        };
        assert!(with_retries("a trial", attempt).is_err());
        count
    };
    assert_eq!(tries(|| anyhow::anyhow!("the compiler was killed")), 3);
    assert_eq!(tries(|| io::Error::from(io::ErrorKind::StorageFull).into()), 1);
    assert_eq!(tries(|| Postponed::Outage("the service is down".into()).into()), 1);
    assert_eq!(tries(|| AssessmentTooLong(crate::util::units::Seconds(1)).into()), 1);
}
