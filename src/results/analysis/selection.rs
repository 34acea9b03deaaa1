//! A choice among trials.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::Result;
use scoring::Trial;
use wildmatch::WildMatch;

use crate::util::exit::refuse;
use crate::util::units::Seconds;

/// An empty list chooses all. In names, `*` and `?` are wildcards.
#[derive(Clone, Default)]
pub struct Selection {
    pub tools: Vec<String>,
    pub subjects: Vec<String>,
    pub budgets: Vec<Seconds>,
    pub runs: Vec<u32>,
}

impl Selection {
    fn patterns(&self) -> [(&'static str, Vec<String>); 4] {
        [
            ("tools", self.tools.clone()),
            ("subjects", self.subjects.clone()),
            ("budgets", self.budgets.iter().map(|budget| budget.0.to_string()).collect()),
            ("runs", self.runs.iter().map(u32::to_string).collect()),
        ]
    }

    /// Whether each trial is chosen. A pattern that fits nothing is refused: it is probably mistyped.
    pub fn choose(&self, trials: &[Trial]) -> Result<Vec<bool>> {
        let parts: [fn(&Trial) -> String; 4] =
            [|t| t.tool.clone(), |t| t.subject.clone(), |t| t.budget.to_string(), |t| t.run.to_string()];
        let mut chosen = vec![true; trials.len()];
        for ((flag, patterns), part) in self.patterns().into_iter().zip(parts).filter(|((_, all), _)| !all.is_empty()) {
            let known: BTreeSet<String> = trials.iter().map(part).collect();
            let mut wanted = BTreeSet::new();
            for pattern in &patterns {
                let matcher = WildMatch::new_case_insensitive(pattern.trim());
                let fitting: Vec<&String> = known.iter().filter(|name| matcher.matches(name)).collect();
                if fitting.is_empty() {
                    let some: Vec<&str> = known.iter().take(10).map(String::as_str).collect();
                    refuse!(
                        "--{flag}: no trial has {pattern:?}; choose from {}{}",
                        some.join(", "),
                        if known.len() > 10 { ", ..." } else { "" }
                    );
                }
                wanted.extend(fitting);
            }
            for (chosen, trial) in chosen.iter_mut().zip(trials) {
                *chosen &= wanted.contains(&part(trial));
            }
        }
        if !chosen.contains(&true) {
            refuse!("no trial has all of {self}; choose more widely");
        }
        Ok(chosen)
    }
}

/// Empty if all is chosen.
impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let given = self.patterns().into_iter().filter(|(_, patterns)| !patterns.is_empty());
        f.write_str(
            &given.map(|(flag, patterns)| format!("{flag} {}", patterns.join(", "))).collect::<Vec<_>>().join("; "),
        )
    }
}
