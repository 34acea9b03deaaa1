//! Subjects of Python projects and of their fix commits, and the projects' own tests as a contestant.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use super::FARE;
use crate::support::{Desk, assert_has, counts};

const PROJECT: &str = r#"
[build-system]
requires = ["flit_core<4"]
build-backend = "flit_core.buildapi"
[project]
name = "shop"
version = "1.0"
description = ""
dependencies = ["tomli-w"]
[dependency-groups]
test = ["pytest-mock", "other @ https://example.org/other.zip"]
[tool.pytest.ini_options]
python_files = "check_*.py"
addopts = "--cov=shop --ignore=tests/check_ignored.py"
"#;

const CHECKS: &str = "from shop.fare import fare\n\
    def test_child(age, mocker): assert fare(age) == 5 and 'def fare' in open('src/shop/__init__.py').read()\n\
    def test_child_process():\n    import subprocess, sys\n    assert not subprocess.call([sys.executable, '-c', 'import tomli_w'], env={})\n\
    def test_online(): raise OSError('no server')\n";

pub fn project() -> Desk {
    let desk = Desk::new();
    desk.write("p/pyproject.toml", PROJECT).write("p/uv.lock", "[[package]]\nname = 'tomli-w'\nversion = '1.1.0'");
    desk.write("p/src/shop/__init__.py", "# def fare is elsewhere").write("p/src/shop/fare.py", FARE);
    desk.write("p/src/shop/tests/__init__.py", "");
    desk.write("p/src/shop/tests/check_inner.py", "from .. import fare\ndef test_adult(): assert fare.fare(40) == 10");
    desk.write("p/conftest.py", "import pytest\n@pytest.fixture\ndef age(): return int(open('samples/age').read())");
    desk.write("p/tests/check_fare.py", CHECKS).write("p/tests/check_other.py", "def test_other(): pass");
    desk.write("p/tests/check_ignored.py", "import shop.fare\ndef test_a(): assert False");
    desk.write("p/samples/age", "3").write("p/notes.txt", "hunter2");
    desk
}

fn said(desk: &Desk, arguments: &str) -> String {
    String::from_utf8(desk.command(arguments).assert().success().get_output().stderr.clone()).unwrap()
}

fn assessed(desk: &Desk, tool: &str, subject: &str) -> Value {
    let record = desk.read(&format!("out/trials/{tool}/{subject}/9s/1/record.json"));
    serde_json::from_str::<Value>(&record).unwrap()["assessment"].take()
}

#[test]
fn a_projects_own_tests_compete_and_no_tool_sees_them() {
    let desk = project();
    let said = said(&desk, "subjects project p --class shop.fare --out made");
    assert_has(&said, "3 of 4 tests of the project's pass");
    assert_has(&said, "tests/check_fare.py#test_online fails in the sandbox: OSError: no server");
    assert_has(&said, "not carried over: the requirement other,");
    assert_has(&desk.read("made/fare.yaml"), "tomli_w==1.1.0");
    std::fs::remove_dir_all(desk.path("p")).unwrap();

    desk.tool(
        "spy",
        "",
        "cat samples/age >&2; grep -rl 'hunter[2]\\|def test[_]\\|fixtur[e]' . /subject/site-packages >&2",
    );
    let tools = "[{builtin: developers}, {name: own, builtin: developers, classes: 'check_{class}'}, {path: spy}]";
    desk.write("round.yaml", format!("budgets: [9]\nruns: 1\nsubjects: [made]\ntools: {tools}"));
    desk.joust("run round.yaml --out out");
    assert_eq!(counts(&assessed(&desk, "developers", "fare"))[..5], [2, 0, 4, 1, 4]);
    assert_eq!(counts(&assessed(&desk, "own", "fare"))[..5], [1, 0, 3, 1, 3]);
    assert_eq!(desk.read("out/trials/spy/fare/9s/1/tool.log").trim(), "3");
    std::fs::remove_dir_all(desk.path("made")).unwrap();
    desk.joust("verify out --sample 1");
}

#[test]
fn a_fix_commit_of_an_application_without_a_build_gives_a_subject_with_its_trigger() {
    let desk = Desk::new();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=t", "-c", "user.email=t@example.org"]).args(arguments.split(' '));
        git.current_dir(desk.path("p")).assert().success();
    };
    desk.write("p/requirements.txt", "").write("p/shop/fare.py", FARE.replace('<', "<="));
    let pages =
        "import pathlib\nassert (pathlib.Path(__file__).parents[1] / 'pages/a').read_text() == open('shop/b').read()";
    desk.write("p/shop/__init__.py", pages).write("p/pages/a", "x").write("p/shop/b", "x");
    desk.write("p/tests/test_old.py", "from shop import fare\ndef test_a(): assert fare.fare(1) == 5");
    ["init", "add .", "commit --message start"].into_iter().for_each(git);
    let new = "from shop import fare\ndef test_a(): assert fare.fare(int(open('cases/age').read())) == 10";
    desk.write("p/shop/fare.py", FARE).write("p/tests/test_new.py", new).write("p/cases/age", "12");
    ["add .", "commit --message fix"].into_iter().for_each(git);
    let said = said(&desk, "subjects git p HEAD --out made");
    assert_has(&said, "running the 1 test file(s)");
    assert_has(&said, "tests/test_new.py#test_a reveals the fault");
    let shown = walkdir::WalkDir::new(desk.path("made")).into_iter().map(|it| it.unwrap().path().display().to_string());
    let with_age: Vec<String> = shown.filter(|path| path.ends_with("cases/age")).collect();
    assert!(with_age.len() == 1 && with_age[0].contains("project"), "{with_age:?}");
    let checked = desk.json("subjects check made");
    assert_eq!([1, 3].map(|check| checked[0]["checks"][check]["status"].clone()), ["passed", "passed"]);
}
