//! What salvage has done to a suite, and what the suite measured before.

use serde::{Deserialize, Serialize};

use super::summary::Summary;

#[derive(Serialize, Deserialize)]
pub struct Salvage {
    pub steps: Vec<SalvageStep>,
    /// Of the suite as the tool left it.
    pub before: Summary,
}

#[derive(Serialize, Deserialize)]
pub struct SalvageStep {
    pub file: String,
    pub action: SalvageAction,
    /// The new file, or the member that was dropped.
    pub what: String,
    /// The compiler's error, if that was the cause.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SalvageAction {
    /// A file was read as UTF-16.
    Decoded,
    /// A source was taken out of its Markdown fences.
    Unfenced,
    /// Prose, or whatever followed its code, was cut away.
    Trimmed,
    Renamed,
    DroppedMethod,
    /// An import, a field or a class.
    DroppedOther,
    /// A file that was cut off got its closing braces.
    Closed,
    /// The file stays uncompilable.
    GaveUp,
}

impl SalvageStep {
    /// Without the file and the reason.
    pub fn describe(&self) -> String {
        let what = &self.what;
        match self.action {
            SalvageAction::Decoded => format!("read it as {what}"),
            SalvageAction::Unfenced => format!("took {what} out of its fences"),
            SalvageAction::Trimmed => format!("cut away {what} around its code"),
            SalvageAction::Renamed => format!("renamed it to {what}"),
            SalvageAction::DroppedMethod => format!("dropped the method {what}"),
            SalvageAction::DroppedOther => format!("dropped `{what}`"),
            SalvageAction::Closed => format!("closed {what}"),
            SalvageAction::GaveUp => "gave up".into(),
        }
    }
}

/// What a trial's record says of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SalvageSummary {
    #[serde(flatten)]
    pub counts: SalvageCounts,
    pub before: Summary,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SalvageCounts {
    pub decoded: usize,
    pub unfenced: usize,
    pub trimmed: usize,
    pub renamed: usize,
    pub closed: usize,
    pub dropped_methods: usize,
    pub dropped_other: usize,
}

impl Salvage {
    pub fn summary(&self) -> SalvageSummary {
        let count = |action| self.steps.iter().filter(|step| step.action == action).count();
        let counts = SalvageCounts {
            decoded: count(SalvageAction::Decoded),
            unfenced: count(SalvageAction::Unfenced),
            trimmed: count(SalvageAction::Trimmed),
            renamed: count(SalvageAction::Renamed),
            closed: count(SalvageAction::Closed),
            dropped_methods: count(SalvageAction::DroppedMethod),
            dropped_other: count(SalvageAction::DroppedOther),
        };
        SalvageSummary { counts, before: self.before.clone() }
    }
}

impl SalvageCounts {
    pub fn add(&mut self, other: Self) {
        self.decoded += other.decoded;
        self.unfenced += other.unfenced;
        self.trimmed += other.trimmed;
        self.renamed += other.renamed;
        self.closed += other.closed;
        self.dropped_methods += other.dropped_methods;
        self.dropped_other += other.dropped_other;
    }
}
