//! Chooses tests by integer programming. Nothing here runs one.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use microlp::{ComparisonOp, OptimizationDirection, Problem, SolutionStatus, Variable};

use crate::assess::TestSet;

/// Each set of tests that reach some goals, and what those goals are worth.
pub type Rows<'a> = BTreeMap<&'a TestSet, f64>;

pub struct Choice {
    pub tests: TestSet,
    /// False if the time ran out first.
    pub optimal: bool,
}

/// The fewest tests that cover every row.
pub fn smallest(rows: &Rows, limit: Duration) -> Result<Choice> {
    let mut sorted: Vec<&TestSet> = rows.keys().copied().collect();
    sorted.sort_by_key(|row| row.len());
    // Supersets are dropped: tests that cover a row also cover its supersets.
    let mut needed: Vec<&TestSet> = Vec::new();
    for row in sorted {
        if !needed.iter().any(|other| other.is_subset(row)) {
            needed.push(row);
        }
    }
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let variables = variables(&mut problem, &needed, 1.0);
    for row in &needed {
        problem.add_constraint(terms(&variables, row), ComparisonOp::Ge, 1.0);
    }
    let greedy = greedy(&rows.keys().map(|row| (*row, 1.0)).collect(), usize::MAX);
    Ok(solve(problem, &variables, limit)?.filter(|found| found.tests.len() <= greedy.len()).unwrap_or(unproven(greedy)))
}

/// The tests, up to `size`, whose rows are worth most.
pub fn best(rows: &Rows, size: usize, limit: Duration) -> Result<Choice> {
    let mut problem = Problem::new(OptimizationDirection::Maximize);
    let variables = variables(&mut problem, &rows.keys().copied().collect::<Vec<_>>(), 0.0);
    for (row, &weight) in rows {
        let met = problem.add_var(weight, (0.0, 1.0));
        problem.add_constraint(terms(&variables, row).chain([(met, -1.0)]), ComparisonOp::Ge, 0.0);
    }
    problem.add_constraint(variables.values().map(|&test| (test, 1.0)), ComparisonOp::Le, size as f64);
    let greedy = greedy(rows, size);
    let floor = worth(rows, &greedy) - 1e-9;
    Ok(solve(problem, &variables, limit)?
        .filter(|found| worth(rows, &found.tests) >= floor)
        .unwrap_or(unproven(greedy)))
}

fn unproven(tests: TestSet) -> Choice {
    Choice { tests, optimal: false }
}

fn worth(rows: &Rows, tests: &TestSet) -> f64 {
    rows.iter().filter(|(row, _)| !row.is_disjoint(tests)).map(|(_, weight)| weight).sum()
}

/// One variable for each test, unless another test covers all the rows that it covers.
fn variables(problem: &mut Problem, rows: &[&TestSet], cost: f64) -> BTreeMap<usize, Variable> {
    let mut columns: BTreeMap<usize, TestSet> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        for &test in *row {
            columns.entry(test).or_default().insert(index);
        }
    }
    let mut sorted: Vec<(&usize, &TestSet)> = columns.iter().collect();
    sorted.sort_by_key(|(_, column)| Reverse(column.len()));
    let mut variables = BTreeMap::new();
    for (&test, column) in sorted {
        let rivals = column.iter().map(|&row| rows[row]).min_by_key(|row| row.len());
        if !rivals.into_iter().flatten().any(|rival| variables.contains_key(rival) && column.is_subset(&columns[rival]))
        {
            variables.insert(test, problem.add_binary_var(cost));
        }
    }
    variables
}

fn terms(variables: &BTreeMap<usize, Variable>, row: &TestSet) -> impl Iterator<Item = (Variable, f64)> {
    row.iter().filter_map(|test| Some((*variables.get(test)?, 1.0)))
}

fn solve(mut problem: Problem, variables: &BTreeMap<usize, Variable>, limit: Duration) -> Result<Option<Choice>> {
    problem.set_time_limit(limit);
    Ok(problem.solve()?.into_solution().ok().map(|solution| Choice {
        tests: variables.iter().filter(|(_, x)| solution.var_value(**x) > 0.5).map(|(&test, _)| test).collect(),
        optimal: solution.status() == SolutionStatus::Optimal,
    }))
}

fn greedy(rows: &Rows, size: usize) -> TestSet {
    let (mut left, mut chosen) = (rows.clone(), TestSet::new());
    while chosen.len() < size {
        let mut gains: BTreeMap<usize, f64> = BTreeMap::new();
        for (row, weight) in &left {
            for &test in *row {
                *gains.entry(test).or_default() += weight;
            }
        }
        let Some((test, _)) = gains.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        chosen.insert(test);
        left.retain(|row, _| !row.contains(&test));
    }
    chosen
}

#[test]
fn the_solver_matches_a_search_of_all_subsets() {
    let (mut random, limit, mut beaten) = (fastrand::Rng::with_seed(1), Duration::from_secs(600), 0);
    for _ in 0..60 {
        let sets: Vec<TestSet> = (0..14).map(|_| (0..3).map(|_| random.usize(..9)).collect()).collect();
        let rows: Rows = sets.iter().map(|row| (row, f64::from(random.u8(1..9)))).collect();
        let subsets = || (0..512).map(|bits| (0..9).filter(|test| bits >> test & 1 == 1).collect::<TestSet>());
        let whole: f64 = rows.values().sum();
        let fewest = subsets().filter(|tests| worth(&rows, tests) == whole).map(|tests| tests.len()).min().unwrap();
        let most = subsets().filter(|tests| tests.len() == 2).map(|tests| worth(&rows, &tests)).fold(0.0, f64::max);
        let (cover, pair) = (smallest(&rows, limit).unwrap(), best(&rows, 2, limit).unwrap());
        assert_eq!((cover.tests.len(), worth(&rows, &cover.tests), cover.optimal), (fewest, whole, true));
        assert_eq!((pair.tests.len(), worth(&rows, &pair.tests), pair.optimal), (2, most, true));
        assert_eq!(worth(&rows, &smallest(&rows, Duration::ZERO).unwrap().tests), whole);
        beaten += usize::from(greedy(&rows, usize::MAX).len() > fewest);
    }
    assert!(beaten > 0);
}
