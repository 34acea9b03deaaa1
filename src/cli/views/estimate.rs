//! What `--dry-run` says of a round.

use scoring::Task;

use crate::model::Amount;
use crate::results::tables::Cell;
use crate::round::{GreatestCost, Round};

/// The least and the most that a suite takes in the benchmark of `docs/speed.md`.
const ASSESSMENT_SECONDS: [u64; 2] = [2, 25];

pub fn estimate(round: &Round, lanes: usize) -> String {
    let (tools, subjects, budgets, trials) =
        (round.tools.len(), round.subjects.len(), round.budgets.len(), round.trial_count());
    let hours = (trials / budgets as u64 * round.budgets.iter().sum::<u64>()) as f64 / 3600.0;
    let here = hours / (lanes as u64).min(trials) as f64;
    let [least, most] = ASSESSMENT_SECONDS.map(|seconds| (trials * seconds) as f64 / 3600.0);
    let time = format!(
        "{trials} trials: {tools} tool(s) x {subjects} subject(s) x {budgets} budget(s) x {} run(s)\n\
         {hours:.2} hours of budget: {here:.2} hours here, with {lanes} at once, or twice that if every tool overruns\n\
         {least:.2} to {most:.2} hours of assessment on one core, at the {} to {} s that real suites take\n\
         The tools' preparation comes on top.",
        round.runs, ASSESSMENT_SECONDS[0], ASSESSMENT_SECONDS[1]
    );
    let salvage = round.salvage.then(|| "A suite that salvage changes is assessed twice.".to_owned());
    let cost = round.greatest_cost().map(|greatest| cost(&greatest, round.max_cost));
    let task = match round.task.task {
        Task::Regression => None,
        Task::Reveal => Some("Under reveal, a suite also runs five times on the buggy version.".to_owned()),
        Task::Extend => Some("Under extend, each subject's own tests are assessed too, once.".to_owned()),
    };
    [time].into_iter().chain(task).chain(salvage).chain(cost).collect::<Vec<_>>().join("\n")
}

fn cost(&GreatestCost { trials, tokens, cost }: &GreatestCost, cap: Option<Amount>) -> String {
    let greatest = match (tokens, cost) {
        (None, _) => "Their tokens and cost have no bound; set limits.tokens.".to_owned(),
        (Some(tokens), None) => format!("They get up to {tokens} tokens; give each model a `price` to see the cost."),
        (Some(tokens), Some(cost)) => format!(
            "They get up to {tokens} tokens, at a greatest cost of {}. The answers that are under way when a trial \
             reaches its limit come on top.",
            Cell::money(cost).text
        ),
    };
    let cap = cap.map(|cap| format!(" The round stops at its max_cost of {}.", cap.0)).unwrap_or_default();
    format!("{trials} trial(s) have a model. {greatest}{cap}")
}
