//! An assessment in the XML formats of JaCoCo and PIT.

use anyhow::Result;
use askama::Template;
use tracing::warn;

use super::compiler::CompilerJvm;
use super::subject::PreparedClass;
use super::wire::compiler::ReportCoverage;
use crate::assess::{Details, Mutant, MutantStatus, MutantVerdict};
use crate::util::text::escape_line;

const MUTATORS: &str = "org.pitest.mutationtest.engine.gregor.mutators";

/// JaCoCo itself writes it, from the stored probes.
pub fn jacoco(compiler: &CompilerJvm, subject: &PreparedClass, details: &Details, name: &str) -> Result<String> {
    let types = subject.mutants.types.clone();
    let probes = types.iter().map(|name| details.probes.get(name).cloned().unwrap_or_default()).collect();
    let classes = compiler.path_inside(&subject.classes);
    let report =
        compiler.ask(&subject.frozen.jdk, &ReportCoverage { classes, types, probes, name: name.to_owned() })?;
    let covered = details.lines.iter().filter(|line| line.covered).count() as u64;
    if [report.lines, report.branches] != [covered, details.lines.iter().map(|it| it.branches_covered).sum()] {
        warn!("{name}: jacoco.xml has other figures than the trial; see `joust redo --outdated`");
    }
    Ok(report.xml)
}

#[derive(Template)]
#[template(path = "mutations.xml")]
struct PitReport<'a> {
    file_name: &'a str,
    mutants: Vec<(&'a Mutant, &'a MutantVerdict)>,
}

/// `source_file` is its path from the root of the packages.
pub fn pit(source_file: &str, mutants: &[Mutant], verdicts: &[MutantVerdict]) -> Result<String> {
    let file_name = source_file.rsplit('/').next().unwrap_or_default();
    Ok(PitReport { file_name, mutants: mutants.iter().zip(verdicts).collect() }.render()?)
}

impl PitReport<'_> {
    fn status(verdict: &MutantVerdict) -> &'static str {
        match verdict.status {
            MutantStatus::NotCovered => "NO_COVERAGE",
            MutantStatus::Survived => "SURVIVED",
            MutantStatus::Killed => "KILLED",
            MutantStatus::TimedOut => "TIMED_OUT",
        }
    }

    fn mutator(Mutant { operator, .. }: &Mutant) -> String {
        format!("{MUTATORS}{}.{operator}", if operator.contains("Return") { ".returns" } else { "" })
    }

    /// As PIT names a test of JUnit 4.
    fn killing_test(verdict: &MutantVerdict) -> String {
        let killer = escape_line(verdict.killer.as_deref().unwrap_or_default());
        killer.split_once('#').map_or(killer.clone(), |(class, method)| format!("{class}.{method}({class})"))
    }
}
