//! `joust minimize` on a module.

use super::fare_desk;
use crate::support::assert_has;

const MINIMIZE: &str = "minimize --subject s.yaml --tests tests --limits limits.yaml --out small";

#[test]
fn the_smallest_suite_keeps_the_coverage_the_kills_the_fault_and_what_it_needs() {
    let desk = fare_desk();
    desk.write("tests/conftest.py", "from test_lender import full\n").write(
        "tests/test_lender.py",
        "import pytest\n@pytest.fixture\ndef full():\n    return 10\nclass Boom(Exception):\n    'Its whole body.'\n\
         def test_nothing():\n    pass\n",
    );
    desk.write("tests/test_idle.py", "from shop.fare import fare\ndef test_runs():\n    fare(1)\n");
    desk.write(
        "tests/test_fares.py",
        "import pytest\nfrom shop.fare import fare\nAGES = []\n\n\
         # Needed only for what it leaves.\ndef test_a_fills():\n    AGES.append(11)\n\n\
         # Spare, for “a baby”.\n@pytest.mark.parametrize('age', [1, 2])\ndef test_b_spare(age):\n    assert fare(age)\n\n\
         class Base:\n    def test_inherited(self):\n        assert fare(90)\n\n\
         class TestAll(Base):\n    def test_all(self, full):\n        \
         assert [fare(age) for age in (3, AGES[0], 12, 13)] == [5, 5, full, full]\n",
    );
    let found = desk.json(&format!("{MINIMIZE} --matrix kills.csv"));
    assert_eq!([&found["before"]["tests"]["total"], &found["after"]["tests"]["total"], &found["needed"]], [6, 2, 1]);
    for figure in ["lines", "branches", "mutants", "fault_found"] {
        assert_eq!(found["before"][figure], found["after"][figure], "{figure}");
    }
    assert_eq!(found["after"]["fault_found"], true);
    let small = desk.read("small/test_fares.py");
    assert_has(&small, "    AGES.append(11)\n\nclass Base:\n    pass\n\nclass TestAll(Base):");
    assert_eq!(["conftest.py", "test_idle.py"].map(|name| desk.path("small").join(name).exists()), [true, false]);
    let matrix = desk.read("kills.csv");
    let kills = |test: &str| matrix.lines().find(|row| row.contains(test)).unwrap().matches(",1").count() as u64;
    assert_eq!([kills("test_all"), kills("test_a_fills")], [found["before"]["mutants"]["killed"].as_u64().unwrap(), 0]);
}
