//! Prints the figures.

use comfy_table::{Table, presets};
use serde_json::Value;

use crate::joust::Round;
use crate::stock::Pipeline;
use crate::timing::Cost;

pub struct Row {
    pub name: String,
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

fn is_kill(status: &str) -> bool {
    !["survived", "not_covered", "no_coverage"].contains(&status.to_lowercase().as_str())
}

impl Row {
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
    let mut summary =
        table(&["CPU s", "stock", "tuned", "floor", "joust in a round", "joust cold", "stock / round", "stock / cold"]);
    let mut logs = Vec::new();
    for row in rows.iter().filter(|row| row.stock.verdicts.is_some()) {
        let stock = row.stock.total().cpu;
        let ratios = [stock / row.round.cost.cpu, stock / row.cold.cpu];
        let figures = [
            stock,
            row.tuned.total().cpu,
            row.stock.floor().cpu,
            row.round.cost.cpu,
            row.cold.cpu,
            ratios[0],
            ratios[1],
        ];
        summary.add_row([row.name.clone()].into_iter().chain(figures.map(|figure| format!("{figure:.1}"))));
        logs.push(ratios.map(f64::ln));
    }
    if !logs.is_empty() {
        let [round, cold] =
            [0, 1].map(|which| (logs.iter().map(|pair| pair[which]).sum::<f64>() / logs.len() as f64).exp());
        println!(
            "\n{summary}\n\nGeometric mean: {round:.1} times less CPU than stock in a round, {cold:.1} times cold"
        );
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
