//! Prints the figures, and each difference between the results.

use std::collections::{BTreeMap, BTreeSet};

use crate::joust::{Measured, MutantName};
use crate::mutmut::Mutmut;
use crate::series::MeanTrial;
use crate::stock::Stock;

pub struct Row {
    pub id: String,
    /// From a cache without the mutants.
    pub measured: Measured,
    pub round: MeanTrial,
    pub stock: Stock,
    pub reference: Option<Measured>,
}

impl Row {
    pub fn print(&self) {
        let Self { id, measured, round, stock, reference } = self;
        let (document, verdicts) = (&measured.document, measured.verdicts());
        let (tests, mutants) = (&document["tests"], &document["mutants"]);
        println!("\n{id}: {} tests, {} broken", tests["total"], tests["broken"]);
        println!("  {} mutants, {} killed, {} by time", mutants["total"], mutants["killed"], mutants["timed_out"]);
        let others = [("cold", measured.cost), ("stock", stock.cost)].into_iter();
        let others = others.chain(reference.as_ref().map(|it| ("reference", it.cost)));
        for (name, cost) in [("round", round.cost)].into_iter().chain(others) {
            println!("  {name:<10} {:7.1} s CPU {:7.1} s wall {:5.0} MiB", cost.cpu, cost.wall, cost.peak);
        }
        for (name, cost) in &round.phases {
            println!("  phase {name}: {:.2} s CPU", cost.cpu);
        }
        let own = ["lines", "branches"].map(|key| document[key]["covered"].as_u64());
        println!("  covered lines and branches: {own:?}, and by coverage.py alone {:?}", stock.coverage);
        print_differences("cosmic-ray", &verdicts, &stock.verdicts);
        if let Some(reference) = reference {
            print_differences("--reference", &verdicts, &reference.verdicts());
        }
    }
}

fn print_differences(name: &str, own: &BTreeMap<MutantName, (u64, bool)>, other: &BTreeMap<MutantName, (u64, bool)>) {
    let all: BTreeSet<&MutantName> = own.keys().chain(other.keys()).collect();
    let differing: Vec<_> = all.iter().filter(|mutant| own.get(**mutant) != other.get(**mutant)).collect();
    println!("  {name} differs on {} of {} mutants", differing.len(), all.len());
    for mutant in differing {
        println!("    {mutant:?}: line and kill {:?}, and there {:?}", own.get(*mutant), other.get(*mutant));
    }
}

pub fn summary(rows: &[Row]) {
    println!("\n| Module | Tests | Mutants | Stock | Round | Cold | Stock / round | Stock / cold | Peak MiB |");
    for Row { id, measured, round, stock, .. } in rows {
        let (tests, mutants) = (&measured.document["tests"]["total"], &measured.document["mutants"]["total"]);
        let (stock, own, cold) = (stock.cost.cpu, round.cost.cpu, measured.cost);
        let peak = cold.peak.max(round.cost.peak);
        let ratios = format!("{:.1} | {:.1}", stock / own, stock / cold.cpu);
        println!("| {id} | {tests} | {mutants} | {stock:.1} | {own:.1} | {:.1} | {ratios} | {peak:.0} |", cold.cpu);
    }
    let mean = |cost: fn(&Row) -> f64| {
        (rows.iter().map(|row| (row.stock.cost.cpu / cost(row)).ln()).sum::<f64>() / rows.len() as f64).exp()
    };
    println!(
        "| Geometric mean | | | | | | {:.1} | {:.1} | |",
        mean(|row| row.round.cost.cpu),
        mean(|row| row.measured.cost.cpu)
    );
}

/// In milliseconds of CPU time. For joust, that is the phase of the mutants in a round, and then all of a trial there.
pub fn beside_mutmut(rows: &[Row]) {
    println!("\n| Module | mutmut's mutants | mutmut | Mutants | Trial | mutmut / mutants | mutmut / trial |");
    for Row { id, measured, round, stock, .. } in rows {
        let phase = round.phases.iter().find(|(name, _)| name == "mutation").map_or(f64::NAN, |(_, cost)| cost.cpu);
        let [own, whole] = [phase, round.cost.cpu].map(|cpu| 1000.0 * cpu / measured.details("mutants").len() as f64);
        match &stock.mutmut {
            Ok(Mutmut { cpu, mutants }) => {
                let peer = 1000.0 * cpu / *mutants as f64;
                let ratios = format!("{:.1} | {:.1}", peer / own, peer / whole);
                println!("| {id} | {mutants} | {peer:.1} | {own:.1} | {whole:.1} | {ratios} |");
            }
            Err(error) => println!("{id}: mutmut has failed: {error:#}"),
        }
    }
}
