//! Which mutants a suite reaches, and after which checkpoint, from the lines that ran.

use std::collections::BTreeMap;

use super::wire::LineTrace;
use crate::python::subject::ModuleMutant;

#[derive(Default)]
pub struct LineReach {
    /// The earliest checkpoint that any run has shown before each line.
    first: BTreeMap<u32, i64>,
    blind_from: Option<i64>,
}

impl LineReach {
    pub fn add(&mut self, trace: LineTrace) {
        for (line, checkpoint) in trace.first {
            self.first.entry(line).and_modify(|known| *known = checkpoint.min(*known)).or_insert(checkpoint);
        }
        self.blind_from = self.blind_from.into_iter().chain(trace.blind_from).min();
    }

    pub fn reaches(&self, mutant: &ModuleMutant) -> bool {
        self.first.range(mutant.lines()).next().is_some()
    }

    /// The last checkpoint before the module is imported.
    pub fn import(&self) -> Option<i64> {
        self.first.values().copied().chain(self.blind_from).min()
    }

    /// The last checkpoint before the mutant can matter. `None` if it never can.
    pub fn checkpoint(&self, mutant: &ModuleMutant) -> Option<i64> {
        match mutant {
            ModuleMutant { has_same_code: true, .. } => None,
            ModuleMutant { acts_at_import: true, .. } => self.import(),
            _ => self.first.range(mutant.lines()).map(|(_, &checkpoint)| checkpoint).chain(self.blind_from).min(),
        }
    }
}
