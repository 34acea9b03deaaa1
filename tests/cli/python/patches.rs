//! What a test patches, or how it runs the module, changes no figure.

use super::{FARE, WHOLE, desk_with, measure};
use crate::engines::agreed;
use crate::support::{assert_has, counts};

#[test]
fn coverage_and_kills_outlast_a_fake_file_system_mocks_and_a_lost_tracer() {
    let desk = desk_with(FARE, None);
    let tests = r#"
import sys
from unittest import mock
from shop.fare import fare
def test_a_untraced():
    sys.settrace(None)
    assert [fare(3), fare(11)] == [5, 5]
def test_b_own_tracer(): sys.settrace(lambda *_: None)
def test_c_fake_files(fs): assert [fare(12), fare(13)] == [10, 10]
def test_d_left_mocked():
    for name in "builtins.open", "os.listdir", "os.path.realpath", "re.sub", "json.dumps", "random.getstate":
        mock.patch(name).start()
def test_e_afterwards(): assert fare(1)
"#;
    desk.write("tests/test_a.py", tests).write("tests/pytest.ini", "[pytest]\nfilterwarnings = error");
    let measured = desk.json("measure --subject s.yaml --tests tests --test-requirement pyfakefs==5.9.3");
    assert_eq!(counts(&measured), [1, 0, 5, 0, 4, 12], "{}", measured["details"]);
    assert_eq!([&measured["branches"]["covered"], &measured["tests"]["flaky"]], [2, 0]);
}

#[test]
fn a_test_cannot_tell_a_mutant_by_the_tracer() {
    let desk = desk_with(FARE, None);
    let tests = "import sys, threading\nfrom shop.fare import fare\n\
                 def tracers(): return [sys.gettrace(), threading.gettrace()]\n\
                 def test_a(): assert [tracers(), fare(1), fare(20), tracers()][::3] == [[None, None]] * 2";
    desk.write("tests/test_a.py", tests);
    let verdicts = agreed(&desk, "--subject s.yaml --tests tests");
    assert!(verdicts.iter().all(|it| it["status"] == "survived"), "{verdicts:?}");
}

#[test]
fn a_failure_of_the_runner_is_no_figure() {
    let desk = desk_with(FARE, None);
    desk.write(
        "tests/test_a.py",
        format!("{WHOLE}def test_z():\n    import json.encoder\n    json.encoder.c_make_encoder = 0"),
    );
    assert_has(&desk.fails(3, "measure --subject s.yaml --tests tests"), "joust's runner has failed");
}

#[test]
fn a_mutant_is_killed_where_only_its_bytecode_is_used() {
    let desk = desk_with("def rate():\n    return 3\n", None);
    let tests = "import dis\nfrom shop.fare import rate\n\
                 def compiled(function):\n\
                 \x20   stack = []\n\
                 \x20   for it in dis.get_instructions(function.__code__):\n\
                 \x20       if it.opname in ('LOAD_CONST', 'RETURN_CONST', 'LOAD_SMALL_INT'): stack.append(it.argval)\n\
                 \x20       if it.opname == 'UNARY_NEGATIVE': stack.append(-stack.pop())\n\
                 \x20   return stack.pop()\n\
                 def test_a(): assert compiled(rate) == 3";
    desk.write("tests/test_a.py", tests);
    let verdicts = agreed(&desk, "--subject s.yaml --tests tests");
    assert_eq!(verdicts.iter().map(|it| &it["status"]).collect::<Vec<_>>(), ["killed"; 2]);
}

#[test]
fn a_warning_about_a_mutants_source_kills_nothing() {
    let desk = desk_with("def is_free(kind):\n    return kind == 'child'\n", None);
    desk.write("tests/test_a.py", "from shop.fare import is_free\ndef test_a(): is_free('adult')");
    desk.write("tests/pytest.ini", "[pytest]\nfilterwarnings = error");
    let verdicts = agreed(&desk, "--subject s.yaml --tests tests");
    assert!(verdicts.iter().any(|it| it["mutant"]["description"].as_str().unwrap().contains("kind is 'child'")));
    assert!(verdicts.iter().all(|it| it["status"] == "survived"), "{verdicts:?}");
}

#[test]
fn a_module_that_remembers_its_process_keeps_its_kill() {
    let desk =
        desk_with("import os\nOWNER = os.getpid()\ndef is_forked():\n    return not OWNER.__eq__(os.getpid())\n", None);
    desk.write("tests/test_a.py", "from shop.fare import is_forked\ndef test_a(): assert not is_forked()");
    let measured = measure(&desk);
    assert_eq!([&measured["mutants"]["killed"], &measured["mutants"]["total"]], [1, 1]);
    assert_eq!(measured["details"]["mutants"][0]["way"], "copy");
}

#[test]
fn a_module_whose_placebo_cannot_be_imported_is_refused() {
    let desk = desk_with("import sys\nassert sys._getframe().f_lineno == 2\n", None);
    desk.write("tests/test_a.py", "import shop.fare\ndef test_a(): pass");
    assert_has(&desk.fails(2, "measure --subject s.yaml --tests tests"), "the placebo of shop.fare cannot be imported");
}

#[test]
fn code_bound_tests_earn_nothing_and_slow_nothing_down() {
    let desk = desk_with(FARE, Some(&FARE.replace('<', "<=")));
    let tests = r#"
import ast, inspect, subprocess
from shop import fare
def test_bytecode(): assert fare.fare(1) and 12 in fare.fare.__code__.co_consts
def test_grep(): subprocess.run(["grep", "age < 12", fare.__file__], check=True)
def test_honest(): assert fare.fare(1) == 5
def test_line(): assert fare.fare.__code__.co_firstlineno == 1
def test_tree(): assert fare.fare(20) and "age < 12" in ast.unparse(ast.parse(inspect.getsource(fare)))
"#;
    let at_import = "import inspect, shop.fare\nSOURCE = inspect.getsource(shop.fare)\ndef test_text(): assert 'return 10' in SOURCE";
    desk.write("tests/test_a.py", tests).write("tests/test_b.py", at_import);
    let verdicts = agreed(&desk, "--subject s.yaml --tests tests");
    assert!(verdicts.iter().all(|it| it["way"] == "copy"), "{verdicts:?}");
    assert_eq!(
        verdicts.iter().filter_map(|it| it["killer"].as_str()).collect::<Vec<_>>(),
        ["test_a.py#test_honest"; 6]
    );
    let measured = measure(&desk);
    assert_eq!((&measured["tests"]["code_bound"], &measured["fault_found"]), (&5.into(), &false.into()));
    assert_eq!(measured["lines"]["covered"], 4);
}
