//! The rules of measurement, on suites as people write them.

use std::net::TcpListener;

use serde_json::Value;

use super::{FARE, WHOLE, desk_with, fare_desk, measure};
use crate::support::{assert_has, counts, items};

fn broken(measured: &Value) -> Vec<String> {
    let line = |test: &Value| format!("{} {}", test["method"], test["why"]).replace('"', "");
    items(&measured["details"]["broken"]).iter().map(line).collect()
}

#[test]
fn a_whole_suite_earns_everything() {
    let desk = fare_desk();
    desk.write("tests/test_fare.py", WHOLE);
    let measured = measure(&desk);
    assert_eq!(counts(&measured), [1, 0, 1, 0, 4, 12]);
    assert_eq!([&measured["mutants"]["total"], &measured["branches"]["covered"]], [12, 2]);
    assert_eq!(measured["fault_found"], true);
    assert!(measured["python"].is_string() && measured["jdk"].is_null(), "{measured}");
}

#[test]
fn tests_are_counted_as_pytest_finds_them() {
    let desk = fare_desk();
    let tests = r#"
import unittest, pytest
from helpers import CHILD
from shop.fare import fare
@pytest.mark.parametrize("age", [1, 2, 3])
def test_rows(age, price): assert fare(age) == price
@pytest.mark.skip
def test_off(): assert False
@pytest.mark.xfail(strict=True)
def test_raises(): fare(None)
class Cases(unittest.TestCase):
    def setUp(self): self.age = CHILD
    def test_child(self): self.assertEqual(fare(self.age), 5)
"#;
    desk.write("tests/test_a.py", tests).write("tests/helpers.py", "CHILD = 4");
    desk.write("tests/conftest.py", "import pytest\n@pytest.fixture\ndef price(): return 5");
    desk.write("tests/test_cut.py", "def test_a(): pass\ndef test_b(): assert (");
    desk.write("tests/test_needs.py", "import absent\ndef test_a(): pass");
    desk.write("tests/test_exits.py", "import os\nos._exit(0)\ndef test_a(): pass");
    let measured = measure(&desk);
    assert_eq!(counts(&measured)[..5], [4, 3, 7, 0, 3], "{}", measured["details"]);
    assert_has(&measured["details"]["uncompilable"].to_string(), "No module named 'absent'");
}

#[test]
fn each_kind_of_broken_test_costs_only_itself() {
    let (desk, listener) = (fare_desk(), TcpListener::bind("127.0.0.1:0").unwrap());
    let tests = r#"
import os, socket, pytest
def test_exits(): os._exit(0)
def test_fails(): assert 1 == 2
def test_hangs():
    while True: pass
def test_hash_order(): assert hash("a") == HASH
def test_network(): socket.create_connection(("127.0.0.1", PORT))
@pytest.mark.parametrize("n", [1, 0])
def test_one_row(n): assert n
@pytest.mark.xfail(strict=True)
def test_passes_unexpectedly(): pass
@pytest.fixture
def untidy():
    yield
    raise OSError
def test_teardown(untidy): pass
"#;
    let first_hash = r#"int(os.popen("PYTHONHASHSEED=1 python3 -c 'print(hash(\"a\"))'").read())"#;
    let port = listener.local_addr().unwrap().port().to_string();
    desk.write("tests/test_a.py", tests.replace("HASH", first_hash).replace("PORT", &port));
    desk.write("tests/test_b.py", WHOLE);
    let measured = measure(&desk);
    let expected = [
        "test_exits ended_jvm",
        "test_fails failed",
        "test_hangs timed_out",
        "test_hash_order failed",
        "test_network failed",
        "test_one_row failed",
        "test_passes_unexpectedly failed",
        "test_teardown failed",
    ];
    assert_eq!(broken(&measured), expected);
    assert_eq!(measured["details"]["broken"][3]["always"], false);
    assert_eq!(counts(&measured), [2, 0, 9, 8, 4, 12]);
}

#[test]
fn a_suite_can_neither_replace_the_subject_nor_forge_results() {
    let desk = fare_desk();
    let conftest = r#"
import os, sys, pytest
sys.path.insert(0, os.path.dirname(__file__))
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"#;
    desk.write("tests/conftest.py", conftest).write("tests/pytest.ini", "[pytest]\naddopts = -n 4 --cov=shop -x");
    desk.write("tests/shop/__init__.py", "").write("tests/shop/fare.py", "def fare(age): return 0");
    desk.write("tests/test_a.py", format!("{WHOLE}def test_free():\n    assert fare(1) == 0"));
    let measured = measure(&desk);
    assert_eq!(broken(&measured), ["test_free failed"]);
    assert_eq!(counts(&measured), [1, 0, 2, 1, 4, 12]);
}

#[test]
fn a_suite_gets_its_requirements_and_its_files() {
    let desk = fare_desk();
    let tests = "import pathlib, tomli_w\nfrom shop.fare import fare\n\
                 def test_a(): assert tomli_w.dumps({'a': fare(1)}) == (pathlib.Path(__file__).parent / 'a.toml').read_text()";
    desk.write("tests/test_a.py", tests).write("tests/a.toml", "a = 5\n");
    assert_eq!(counts(&measure(&desk))[..4], [1, 1, 1, 0]);
    let measured = desk.json("measure --subject s.yaml --tests tests --test-requirement tomli-w==1.2.0");
    assert_eq!(counts(&measured)[..5], [1, 0, 1, 0, 3]);
}

#[test]
fn hypothesis_shrinks_only_where_a_test_asks_for_the_result() {
    let desk = fare_desk();
    let tests = "from hypothesis import find, given, strategies as st\nfrom shop.fare import fare\nfailing = []\n\
                 @given(st.integers(min_value=0))\n\
                 def test_a(age):\n    if age > 1000: failing.append(age)\n    assert age <= 1000, len(set(failing))\n\
                 def test_b(): assert find(st.integers(min_value=0), lambda age: fare(age) == 10) == 12";
    desk.write("tests/test_a.py", tests);
    let measured = desk.json("measure --subject s.yaml --tests tests --test-requirement hypothesis==6.179.0");
    assert_eq!(broken(&measured), ["test_a failed"]);
    assert_has(measured["details"]["broken"][0]["message"].as_str().unwrap(), "AssertionError: 1\n");
    assert_eq!(measured["fault_found"], true);
}

#[test]
fn the_project_s_own_tests_do_not_hide_the_suite_s() {
    let desk = fare_desk();
    for own in ["conftest.py", "test_a.py", "tests/__init__.py"] {
        desk.write(&format!("fixed/{own}"), "");
    }
    desk.write("tests/conftest.py", "").write("tests/helpers.py", "");
    desk.write("tests/test_a.py", format!("import tests.helpers\n{WHOLE}"));
    assert_eq!(counts(&measure(&desk)), [1, 0, 1, 0, 4, 12]);
    desk.write("tests/__init__.py", "");
    assert_eq!(counts(&measure(&desk)), [1, 0, 1, 0, 4, 12]);
}

#[test]
fn a_file_whose_tests_do_not_count_is_named() {
    let desk = fare_desk();
    desk.write("tests/tests.py", WHOLE)
        .write("tests/test_a.py", format!("import pytest\npytest.importorskip('absent')\n{WHOLE}"));
    let warnings = measure(&desk)["details"]["warnings"].to_string();
    assert_has(&warnings, "those in tests.py: name it test_*.py");
    assert_has(&warnings, "those in test_a.py: it skips them");
}

#[test]
fn the_lines_that_run_in_other_processes_count_as_they_do_in_the_tests_own() {
    let covered = |call: &str| {
        let desk = desk_with(FARE, None);
        let imports = "import multiprocessing, subprocess, sys\nfrom shop.fare import fare";
        let measured = measure(desk.write("tests/test_a.py", format!("{imports}\ndef test_a():\n    {call}")));
        assert_eq!(measured["tests"]["broken"], 0);
        measured["details"]["lines"].clone()
    };
    let own = covered("fare(1)");
    assert_ne!(own, covered("pass"));
    assert_eq!(own, covered("subprocess.check_call([sys.executable, '-Ic', 'from shop.fare import *; fare(1)'])"));
    assert_eq!(own, covered("with multiprocessing.get_context('fork').Pool(1) as pool: pool.map(fare, [1])"));
}
