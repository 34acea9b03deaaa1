//! Prints the figures, and each difference between the results.

use std::collections::{BTreeMap, BTreeSet};

use crate::joust::{Measured, MutantName};
use crate::mutmut::Mutmut;
use crate::stock::Stock;
use crate::timing::Cost;

pub struct Row {
    pub id: String,
    pub measured: Measured,
    pub cold: Cost,
    pub stock: Stock,
    pub reference: Option<Measured>,
}

impl Row {
    pub fn print(&self) {
        let Self { id, measured, cold, stock, reference } = self;
        let (document, verdicts) = (&measured.document, measured.verdicts());
        let (tests, mutants) = (&document["tests"], &document["mutants"]);
        println!("\n{id}: {} tests, {} broken", tests["total"], tests["broken"]);
        println!("  {} mutants, {} killed, {} by time", mutants["total"], mutants["killed"], mutants["timed_out"]);
        let others = [("cold", *cold), ("stock", stock.cost)].into_iter();
        let others = others.chain(reference.as_ref().map(|it| ("reference", it.cost)));
        for (name, cost) in [("joust", measured.cost)].into_iter().chain(others) {
            println!("  {name:<10} {:7.1} s CPU {:7.1} s wall {:5.0} MiB", cost.cpu, cost.wall, cost.peak);
        }
        for phase in measured.details("phases") {
            println!("  phase {}: {} ms CPU", phase["name"], phase["cpu_ms"]);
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
    println!("\n| Module | Tests | Mutants | Stock | joust | Cold | Stock / joust | Stock / cold | Peak MiB |");
    for Row { id, measured, cold, stock, .. } in rows {
        let (tests, mutants) = (&measured.document["tests"]["total"], &measured.document["mutants"]["total"]);
        let (stock, own, peak) = (stock.cost.cpu, measured.cost.cpu, cold.peak.max(measured.cost.peak));
        let ratios = format!("{:.1} | {:.1}", stock / own, stock / cold.cpu);
        println!("| {id} | {tests} | {mutants} | {stock:.1} | {own:.1} | {:.1} | {ratios} | {peak:.0} |", cold.cpu);
    }
    let mean = |cost: fn(&Row) -> f64| {
        (rows.iter().map(|row| (row.stock.cost.cpu / cost(row)).ln()).sum::<f64>() / rows.len() as f64).exp()
    };
    println!(
        "| Geometric mean | | | | | | {:.1} | {:.1} | |",
        mean(|row| row.measured.cost.cpu),
        mean(|row| row.cold.cpu)
    );
}

/// In milliseconds of CPU time. For joust, that is the phase of the mutants, and then all of a cold assessment.
pub fn beside_mutmut(rows: &[Row]) {
    println!("\n| Module | mutmut's mutants | mutmut | joust | Cold | mutmut / joust | mutmut / cold |");
    for Row { id, measured, cold, stock, .. } in rows {
        let phase = measured.details("phases").iter().find(|phase| phase["name"] == "mutation");
        let all = [phase.and_then(|phase| phase["cpu_ms"].as_f64()).unwrap_or(f64::NAN), 1000.0 * cold.cpu];
        let [own, cold] = all.map(|ms| ms / measured.details("mutants").len() as f64);
        match &stock.mutmut {
            Ok(Mutmut { cpu, mutants }) => {
                let peer = 1000.0 * cpu / *mutants as f64;
                let ratios = format!("{:.1} | {:.1}", peer / own, peer / cold);
                println!("| {id} | {mutants} | {peer:.1} | {own:.1} | {cold:.1} | {ratios} |");
            }
            Err(error) => println!("{id}: mutmut has failed: {error:#}"),
        }
    }
}
