//! Who has won, by how much, and whether that is significant.

use scoring::statistics::{MAX_PAIRED_TOOLS, Pair, Statistics};
use scoring::{Leaderboard, Standing, counted};

use super::table::Cell;
use crate::results::analysis::Analysis;
use crate::util::text::escape_line;

/// One sentence on the score, and one on its significance if one tool leads another.
pub fn verdict(analysis: &Analysis) -> Vec<String> {
    if let Some(failure) = failure_of_replay(analysis) {
        return vec![failure];
    }
    let sentences = sentences(&analysis.leaderboard, &analysis.statistics, analysis.complete);
    sentences.iter().map(|sentence| escape_line(sentence)).collect()
}

pub fn failure_of_replay(analysis: &Analysis) -> Option<String> {
    let differing: u64 = analysis.models.iter().map(|totals| totals.differing_suites).sum();
    let suites = counted(differing, "suite differs", "suites differ");
    (differing > 0).then(|| format!("The replay has failed: {suites} from the first time. So there is no winner."))
}

fn sentences(board: &Leaderboard, statistics: &Statistics, is_complete: bool) -> Vec<String> {
    let so_far = if is_complete { "" } else { " so far" };
    match &board.tools[..] {
        [] => Vec::new(),
        [only] => vec![format!("{} is the only tool, and has {}{so_far}.", only.name, points(only.score))],
        [first, second, ..] if second.place == 1 => {
            let tied: Vec<&str> = board.tools.iter().filter(|it| it.place == 1).map(|it| it.name.as_str()).collect();
            let names = format!("{} and {}", tied[..tied.len() - 1].join(", "), tied[tied.len() - 1]);
            vec![format!("{names} share first place{so_far}, with {}.", points(first.score))]
        }
        [first, second, ..] => {
            let wins = if is_complete { "wins" } else { "leads so far" };
            let lead = format!("{} {wins} with {}, {}.", first.name, points(first.score), margin(first, second));
            vec![lead, significance(statistics)]
        }
    }
}

fn points(score: f64) -> String {
    format!("{} points", Cell::points(score).text)
}

fn margin(first: &Standing, second: &Standing) -> String {
    let lead = first.score - second.score;
    if lead < 0.005 {
        format!("less than 0.01 ahead of {}", second.name)
    } else {
        format!("{lead:.2} ahead of {}", second.name)
    }
}

fn significance(statistics: &Statistics) -> String {
    let Some(Pair { p, better, subjects, .. }) = statistics.pairs.first() else {
        return format!("That lead is not tested, since pairs are compared for up to {MAX_PAIRED_TOOLS} tools.");
    };
    let (is, alpha, p) =
        (if better.is_some() { "is" } else { "is not" }, statistics.settings.alpha, Cell::p(Some(*p)).text);
    let correction = if statistics.pairs.len() > 1 { ", with Holm's correction" } else { "" };
    let test = match (statistics.units, &subjects[..]) {
        (1, [only]) => format!(
            "a permutation test on the runs{correction} (p = {p}). This speaks of {} alone, and of no other subject",
            only.subject
        ),
        (1, _) => format!("a permutation test on the runs{correction} (p = {p}). This speaks of their one bug alone"),
        (units, all) if units < all.len() => {
            format!("a paired permutation test on the {units} bugs{correction} (p = {p})")
        }
        (units, _) => format!("a paired permutation test on the {units} subjects{correction} (p = {p})"),
    };
    format!("That lead {is} significant at the level {alpha}, by {test}.")
}

#[cfg(test)]
mod tests {
    use scoring::statistics::Settings;
    use scoring::{Grid, Measures, Missing, Rules, Share, Trial};

    use super::*;

    /// Each tool's percentage of lines in each trial. The trials are subjects, or runs of one subject.
    fn said(tools: &[&[u64]], as_runs: bool, is_complete: bool) -> String {
        let mut trials = Vec::new();
        for (tool, all) in ["a", "b", "c"].into_iter().zip(tools) {
            for (index, &lines) in all.iter().enumerate() {
                let mut measures = Measures::default();
                (measures.tests, measures.classes, measures.lines) = (1, 1, Share::of(lines, 100));
                let (subject, run) = if as_runs { (0, index as u32) } else { (index, 1) };
                let (tool, subject, class) = (tool.into(), subject.to_string(), "C".into());
                trials.push(Trial { tool, subject, bug: None, class, budget: 1, run, measures: Some(measures) });
            }
        }
        let rules = Rules::sbst2016();
        let statistics = Statistics::of(&Grid::new(&trials, &rules, Missing::Zero), Settings::default());
        sentences(&scoring::leaderboard(&trials, &rules, Missing::Zero), &statistics, is_complete).join(" ")
    }

    #[test]
    fn without_a_lead_there_is_nothing_to_test() {
        assert_eq!(said(&[&[50]], false, true), "a is the only tool, and has 0.50 points.");
        assert_eq!(said(&[&[50], &[10], &[50]], false, false), "a and c share first place so far, with 0.50 points.");
    }

    #[test]
    fn a_lead_comes_with_the_test_that_decides_it() {
        assert_eq!(
            said(&[&[10, 20], &[50, 60]], false, false),
            "b leads so far with 1.10 points, 0.80 ahead of a. \
             That lead is not significant at the level 0.05, by a paired permutation test on the 2 subjects (p = 0.500)."
        );
        let always = said(&[&[50; 9], &[10; 9], &[0; 9]], false, true);
        assert!(always.contains("is significant at") && always.ends_with("Holm's correction (p = 0.012)."), "{always}");
    }

    #[test]
    fn with_one_subject_the_claim_is_about_that_alone() {
        let runs = said(&[&[51, 52, 53, 54, 55], &[1, 2, 3, 4, 5]], true, true);
        assert!(runs.contains("is significant at") && runs.ends_with("of 0 alone, and of no other subject."), "{runs}");
    }

    #[test]
    fn a_lead_from_one_subject_of_ten_is_not_significant() {
        let lucky = said(&[&[100, 1, 1, 1, 1, 1, 1, 1, 1, 1], &[2; 10]], false, true);
        assert!(lucky.starts_with("a wins") && lucky.contains("is not significant"), "{lucky}");
    }
}
