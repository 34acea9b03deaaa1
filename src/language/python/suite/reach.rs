//! Which mutants a suite reaches, and after which checkpoint, from the lines that ran.

use std::collections::BTreeMap;

use super::wire::LineTrace;
use crate::language::python::subject::ModuleMutant;

/// Each map has the earliest checkpoint that any run has shown before a line.
#[derive(Default)]
pub struct LineReach {
    executed: BTreeMap<u32, i64>,
    /// Executed, or taken as bytecode by something that may run it unseen.
    used: BTreeMap<u32, i64>,
    blind_from: Option<i64>,
}

impl LineReach {
    pub fn add(&mut self, LineTrace { first, read, blind_from }: LineTrace) {
        for (known, seen) in [(&mut self.used, [&first[..], &read].concat()), (&mut self.executed, first)] {
            for (line, checkpoint) in seen {
                known.entry(line).and_modify(|known| *known = checkpoint.min(*known)).or_insert(checkpoint);
            }
        }
        self.blind_from = self.blind_from.into_iter().chain(blind_from).min();
    }

    pub fn reaches(&self, mutant: &ModuleMutant) -> bool {
        self.executed.range(mutant.lines()).next().is_some()
    }

    /// The last checkpoint before the module is imported.
    pub fn import(&self) -> Option<i64> {
        self.used.values().copied().chain(self.blind_from).min()
    }

    /// The last checkpoint before the mutant can matter. `None` if it never can.
    pub fn checkpoint(&self, mutant: &ModuleMutant) -> Option<i64> {
        if mutant.acts_at_import {
            return self.import();
        }
        self.used.range(mutant.lines()).map(|(_, &checkpoint)| checkpoint).chain(self.blind_from).min()
    }
}
