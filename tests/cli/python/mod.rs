//! Python modules, with the real pytest, coverage.py and cosmic-ray.

mod engines;
mod faults;
mod measure;
mod minimize;
mod patches;
pub mod projects;
mod pytest_says;
mod regress;
mod rounds;
mod stored_suites;
mod subjects;
mod tools;

use serde_json::Value;

use crate::support::Desk;

/// The module `shop.fare`. In its buggy version a child of 12 still pays half.
pub const FARE: &str = "def fare(age):\n    if age < 12:\n        return 5\n    return 10\n";

/// It covers all, kills all that can be killed, and finds the fault.
const WHOLE: &str = "from shop.fare import fare\n\
                     def test_fares():\n    assert [fare(age) for age in (3, 11, 12, 13)] == [5, 5, 10, 10]\n";

/// Writes the subject `s.yaml`, whose module is `shop.fare`, and limits that keep endless loops short.
pub fn desk_with(fixed: &str, buggy: Option<&str>) -> Desk {
    let desk = Desk::new();
    let mut subject = "id: Fare\nmodule: shop.fare\n".to_owned();
    for (version, source) in [("fixed", Some(fixed)), ("buggy", buggy)] {
        if let Some(source) = source {
            desk.write(&format!("{version}/shop/__init__.py"), "").write(&format!("{version}/shop/fare.py"), source);
            subject += &format!("{version}: {{sources: {version}}}\n");
        }
    }
    desk.write("s.yaml", subject).write("limits.yaml", "test: 3");
    desk
}

pub fn fare_desk() -> Desk {
    desk_with(FARE, Some(&FARE.replace('<', "<=")))
}

fn measure(desk: &Desk) -> Value {
    desk.json("measure --subject s.yaml --tests tests --limits limits.yaml")
}

/// Writes `round.yaml` for `s.yaml`, with one run.
fn round(desk: &Desk, budget: u32, tools: &str, more: &str) {
    desk.write("round.yaml", format!("budgets: [{budget}]\nruns: 1\nsubjects: [s.yaml]\ntools: [{tools}]\n{more}\n"));
}

fn record(desk: &Desk, tool: &str, budget: u32) -> Value {
    serde_json::from_str(&desk.read(&format!("out/trials/{tool}/Fare/{budget}s/1/record.json"))).unwrap()
}
