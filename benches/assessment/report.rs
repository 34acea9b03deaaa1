//! Prints the figures.

use comfy_table::{Table, presets};
use serde_json::Value;

use crate::joust::Round;
use crate::stock::Pipeline;
use crate::timing::Cost;
use crate::workload::Group;

pub struct Row {
    pub name: String,
    pub group: Group,
    pub round: Round,
    pub cold: Cost,
    pub stock: Pipeline,
    pub tuned: Pipeline,
}

fn table(header: &[&str]) -> Table {
    let mut table = Table::new();
    table.load_preset(presets::ASCII_MARKDOWN).set_header(header);
    table
}

fn mutants(measured: &Value) -> impl Iterator<Item = &Value> {
    measured["details"]["mutants"].as_array().into_iter().flatten()
}

fn names(tests: &Value) -> Vec<String> {
    tests.as_array().into_iter().flatten().map(|test| format!("{}.{}", test["class"], test["method"])).collect()
}

fn is_kill(status: &str) -> bool {
    !["survived", "not_covered", "no_coverage"].contains(&status.to_lowercase().as_str())
}

impl Row {
    /// How many times less CPU time joust takes: in a round than stock and than tuned, cold, and for the mutants alone.
    fn ratios(&self) -> [f64; 4] {
        let (stock, round) = (self.stock.total().cpu, self.round.cost.cpu);
        let mutation: f64 =
            self.round.phases.iter().filter(|(name, _)| name == "mutation").map(|(_, cost)| cost.cpu).sum();
        [stock / round, self.tuned.total().cpu / round, stock / self.cold.cpu, self.stock.mutation().cpu / mutation]
    }

    pub fn print(&self, measured: &Value, reference: Option<&Value>) {
        println!(
            "\n## {}: {} tests, {} mutants\n",
            self.name, measured["tests"]["total"], measured["mutants"]["total"]
        );
        let times = |cost: &Cost| format!("{:.2} / {:.2}", cost.cpu, cost.wall);
        let mut phases = table(&["CPU / wall, s", "joust in a round", "stock", "stock tuned"]);
        for (name, cost) in &self.round.phases {
            let theirs = |pipeline: &Pipeline| {
                pipeline.phases.iter().find(|(phase, _)| phase == name).map_or(String::new(), |(_, cost)| times(cost))
            };
            phases.add_row([name.clone(), times(cost), theirs(&self.stock), theirs(&self.tuned)]);
        }
        let totals = [self.round.cost, self.stock.total(), self.tuned.total()];
        phases.add_row(["all".to_owned()].into_iter().chain(totals.iter().map(times)));
        phases
            .add_row(["peak MiB".to_owned()].into_iter().chain(totals.iter().map(|cost| format!("{:.0}", cost.peak))));
        println!("{phases}\n\ncold measure {}; floor {}", times(&self.cold), times(&self.stock.floor()));

        if self.stock.verdicts.is_none() {
            println!("PIT cannot run this suite, so there is no ratio");
        }
        let code_bound = names(&measured["details"]["code_bound"]);
        if !code_bound.is_empty() {
            println!("code-bound: {code_bound:?}");
        }
        if let Some(reference) = reference {
            let lost = |document: &Value| [&document["details"]["broken"], &document["details"]["flaky"]].map(names);
            if lost(measured) != lost(reference) {
                println!(
                    "differs: broken and flaky tests: joust {:?}, --reference {:?}",
                    lost(measured),
                    lost(reference)
                );
            }
        }
        let mut defined = reference.into_iter().flat_map(mutants);
        for verdict in mutants(measured) {
            let field = |name: &str| {
                verdict["mutant"][name]
                    .as_str()
                    .map_or_else(|| verdict["mutant"][name].to_string().replace(['[', ']'], ""), str::to_owned)
            };
            let key = ["class", "method", "descriptor", "operator", "indexes"].map(field);
            let pit = self.stock.verdicts.as_ref().map(|all| all.get(&key).map_or("survived", String::as_str));
            let ours = verdict["status"].as_str().unwrap_or_default();
            for (other, theirs) in
                [("PIT", pit), ("--reference", defined.next().and_then(|verdict| verdict["status"].as_str()))]
            {
                if let Some(theirs) = theirs.filter(|theirs| is_kill(theirs) != is_kill(ours)) {
                    println!(
                        "differs: {} line {}, {}: joust {ours}, {other} {theirs}",
                        key[1],
                        field("line"),
                        field("description")
                    );
                }
            }
        }
    }
}

pub fn summary(rows: &[Row]) {
    for (group, title) in [(Group::Plain, "Plain"), (Group::Contest, "Contest"), (Group::Other, "Other")] {
        let rows: Vec<&Row> = rows.iter().filter(|row| row.group == group && row.stock.verdicts.is_some()).collect();
        if rows.is_empty() {
            continue;
        }
        let times = ["CPU s", "stock", "tuned", "floor", "joust in a round", "joust cold"];
        let ratios = ["stock / round", "tuned / round", "stock / cold", "PIT / mutation"];
        let mut summary = table(&[&times[..], &ratios[..]].concat());
        let rounded = |figure: f64| format!("{figure:.1}");
        for row in &rows {
            let costs = [row.stock.total(), row.tuned.total(), row.stock.floor(), row.round.cost, row.cold];
            let figures = costs.map(|cost| cost.cpu).into_iter().chain(row.ratios());
            summary.add_row([row.name.clone()].into_iter().chain(figures.map(rounded)));
        }
        let mean =
            |which: usize| (rows.iter().map(|row| row.ratios()[which].ln()).sum::<f64>() / rows.len() as f64).exp();
        let label = ["geometric mean", "", "", "", "", ""].map(str::to_owned);
        summary.add_row(label.into_iter().chain((0..ratios.len()).map(mean).map(rounded)));
        println!("\n## {title} workloads\n\n{summary}");
    }
}

pub fn scale(small: &(Cost, Value), large: &(Cost, Value)) {
    println!();
    for (cost, measured) in [small, large] {
        println!(
            "{} tests: {:.1} s CPU, {:.1} s wall, peak {:.0} MiB",
            measured["tests"]["total"], cost.cpu, cost.wall, cost.peak
        );
    }
    println!("The larger takes {:.1} times the CPU time", large.0.cpu / small.0.cpu);
}
