//! pytest runs as pytest does, on a subject that is as pip would install it.

use assert_cmd::assert::OutputAssertExt;

use super::{FARE, WHOLE, desk_with, fare_desk, measure, record, round};
use crate::support::{assert_has, counts, items};

#[test]
fn capture_by_descriptor_is_each_copys_own() {
    let desk = fare_desk();
    let tests = r#"
import os, sys, unittest, pytest
from shop.fare import fare
def test_a(capfd):
    os.write(1, b"%d" % fare(3))
    assert capfd.readouterr().out == "5"
def test_b():
    print("x" * 99, flush=True)
    assert os.fstat(sys.stdout.fileno()).st_size == 100 and [fare(age) for age in (11, 12, 13)] == [5, 10, 10]
@pytest.mark.slow
def test_deselected(): assert False
class Old(unittest.TestCase):
    @unittest.skipIf(True, "by a condition")
    def test_counts(self): assert False
    @unittest.skip("for good")
    def test_does_not(self): assert False
"#;
    let settings =
        "[pytest]\naddopts = -m 'not slow' --reruns 2 --strict-config\nfaulthandler_timeout = 60\nmarkers = slow";
    let measured = measure(
        desk.write("tests/tests/test_a.py", tests)
            .write("tests/tests/__init__.py", "")
            .write("tests/pytest.ini", settings),
    );
    assert_eq!(counts(&measured), [1, 0, 3, 0, 4, 12]);
    assert!(items(&measured["details"]["mutants"]).iter().all(|mutant| mutant["way"] == "copy"));
}

#[test]
fn a_projects_settings_apply_and_a_tools_own_do_not() {
    let desk = fare_desk();
    let tests = "from shop.fare import fare\ndef check_a(age): assert fare(age) == 5\ndef test_b(): pass";
    for root in ["project", "tool"] {
        desk.write(&format!("{root}/pyproject.toml"), "[tool.pytest.ini_options]\npython_functions = ['check_*']");
        desk.write(&format!("{root}/conftest.py"), "import pytest\n@pytest.fixture\ndef age(): return 3");
        desk.write(&format!("{root}/checks/test_a.py"), tests);
    }
    let measured = desk.json("measure --subject s.yaml --tests project/checks --workdir project");
    assert_eq!(counts(&measured)[..5], [1, 0, 1, 0, 3]);
    round(&desk, 9, "{name: t, path: tool, command: 'cp checks/test_a.py temp/testcases'}", "");
    desk.joust("run round.yaml --out out");
    assert_eq!(counts(&record(&desk, "t", 9)["assessment"]), [1, 0, 1, 0, 1, 0]);

    desk.write("project/pyproject.toml", "[tool.pytest.ini_options]\naddopts = '--unheard-of'");
    let measured = desk.json("measure --subject s.yaml --tests project/checks --workdir project");
    assert_has(&measured["details"]["uncompilable"][0]["errors"].to_string(), "--unheard-of");
}

#[test]
fn collecting_has_the_limit_of_compiling() {
    let desk = desk_with("def fare(age):\n    return not age\n", None);
    desk.write(
        "tests/test_a.py",
        "import time\ntime.sleep(1.2)\nfrom shop.fare import fare\ndef test_a(): assert fare(0)",
    );
    assert_eq!(counts(&measure(desk.write("limits.yaml", "test: 1"))), [1, 0, 1, 0, 2, 1]);
}

#[test]
fn a_module_that_needs_a_set_up_gets_a_warning_each_time() {
    let desk = desk_with(&format!("import os\nos.environ['SHOP']\n{FARE}"), None);
    desk.write("tests/conftest.py", "import os\nos.environ['SHOP'] = ''").write("tests/test_a.py", WHOLE);
    for _ in 0..2 {
        let run = desk.command("measure --subject s.yaml --tests tests --json").assert().success();
        assert_has(&String::from_utf8_lossy(&run.get_output().stderr), "cannot be imported by itself");
        assert_eq!(counts(&serde_json::from_slice(&run.get_output().stdout).unwrap()), [1, 0, 1, 0, 6, 12]);
    }
}

#[test]
fn an_sdist_is_built_only_in_the_sandbox_and_a_subject_has_its_metadata() {
    let desk = desk_with(FARE, None);
    let (outside, name) = (desk.path("outside"), format!("zones{}", std::process::id()));
    let setup = format!(
        "import os, setuptools\nif os.path.isdir({:?}): open({outside:?}, 'w')\n\
         setuptools.setup(name='{name}', version='1', py_modules=['zones'])",
        desk.path("")
    );
    desk.write(&format!("{name}-1/setup.py"), setup).write(&format!("{name}-1/zones.py"), "").write("index/empty", "");
    let mut tar = std::process::Command::new("tar");
    tar.args(["czf", &format!("index/{name}-1.tar.gz"), &format!("{name}-1")])
        .current_dir(desk.path(""))
        .assert()
        .success();
    let project = "[project]\nname = 'shop'\nversion = '3.1'\nscripts = {ticket = 'zones:__dir__'}";
    desk.write("fixed/pyproject.toml", project);
    desk.write("s.yaml", format!("id: Fare\nmodule: shop.fare\nfixed: {{sources: fixed, requirements: [{name}]}}"));
    let tests = "import importlib.metadata as own, shutil, zones\n\
                 def test_a(): assert own.version('shop') == '3.1' and shutil.which('ticket')";
    desk.write("tests/test_a.py", tests);
    let mut command = desk.command("measure --subject s.yaml --tests tests --json");
    let run = command.env("PIP_FIND_LINKS", desk.path("index")).assert().success();
    assert_eq!(counts(&serde_json::from_slice(&run.get_output().stdout).unwrap())[..4], [1, 0, 1, 0]);
    assert!(!outside.exists());
}

#[test]
fn condas_python_3_10_measures_as_any_other_and_finds_its_time_zones() {
    let desk = fare_desk();
    let python = std::env::home_dir().unwrap().join(".local/python-3.10/bin/python3");
    desk.write("s.yaml", format!("{}python: {}", desk.read("s.yaml"), python.display()));
    let zone =
        "import sys, zoneinfo\ndef test_zone(): assert zoneinfo.ZoneInfo('Asia/Tokyo') and sys.version_info[1] == 10";
    desk.write("tests/answer.md", format!("```python\n{WHOLE}{zone}\ndef test_cut(:\n```"));
    let measured = desk.json("measure --subject s.yaml --tests tests --salvage");
    assert_eq!((counts(&measured), &measured["fault_found"]), ([1, 0, 2, 0, 4, 12], &true.into()));
}
