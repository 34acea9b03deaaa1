//! The default engine gives the reference's verdict on every mutant.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{desk_with, measure};
use crate::engines::agreed;
use crate::support::Desk;

/// Each distinct `line status way`, where the engines agree on every mutant.
fn verdicts(module: &str, tests: &str) -> Vec<String> {
    let desk = desk_with(module, None);
    desk.write("tests/test_a.py", format!("from shop.fare import *\n{tests}"));
    let line = |it: &Value| format!("{} {} {}", it["mutant"]["line"], it["status"], it["way"]).replace('"', "");
    BTreeSet::from_iter(agreed(&desk, "--subject s.yaml --tests tests").iter().map(line)).into_iter().collect()
}

#[test]
fn code_that_runs_at_import_is_mutated_before_it() {
    let module = "import functools\nLIMIT = 3\ndef of(n=True): return n\n@functools.cache\ndef new(): return []\n\
                  def unused(): return False\n";
    let tests = "SEEN = of()\ndef test_a(): assert (LIMIT, SEEN) == (3, True) and new() is new()";
    let found = verdicts(module, tests);
    assert_eq!(found, ["2 killed copy", "3 killed copy", "4 killed copy", "6 survived copy"]);
}

#[test]
fn a_removed_decorator_kills_although_it_moves_the_lines() {
    let module = "class Card:\n    name = ''\n\n    # Its owner\n\n    @property\n    def owner(self):\n        return self.name\n\n\
                  \x20   @owner.setter\n    def owner(self, name):\n        self.name = name\n";
    let tests = "def test_a(): assert Card().owner == ''";
    assert_eq!(verdicts(module, tests), ["10 killed copy", "6 killed copy"]);
}

#[test]
fn a_test_that_never_reaches_the_mutant_can_kill_it_through_state() {
    let module = "def one():\n    return True\ndef two():\n    return True\ndef three():\n    return True\n";
    let tests = "import os, pathlib\nkept = []\n\
                 def test_a(): kept.append(one()); pathlib.Path('note').open('x').write(str(two()))\n\
                 def test_b(): assert kept == [True]\n\
                 def test_c(): assert pathlib.Path('note').read_text() == 'True'";
    assert_eq!(verdicts(module, tests), ["2 killed copy", "4 killed copy", "6 not_covered unreached"]);
}

#[test]
fn generators_threads_and_open_files_that_outlive_a_test_keep_their_verdicts() {
    let module = "def steps():\n    yield None\n    yield True\ndef one():\n    return True\n";
    let tests = "import concurrent.futures\n\
                 def test_a():\n    global waiting\n    waiting = steps(); next(waiting)\n\
                 def test_b(): assert next(waiting)\n\
                 def test_c():\n    global pool, file\n    pool = concurrent.futures.ThreadPoolExecutor(); pool.submit(int)\n\
                 \x20   file = open(__file__, 'rb', buffering=0)\n\
                 def test_d(): assert file.read(4) == b'from' and pool.submit(one).result()";
    assert_eq!(verdicts(module, tests), ["3 killed copy", "5 killed copy"]);
}

#[test]
fn a_suite_that_uses_the_module_in_another_process_gets_new_interpreters() {
    let tests = "import subprocess, sys\n\
                 def test_a(): subprocess.run([sys.executable, '-c', 'from shop.fare import *; assert one()'], check=True)";
    assert_eq!(verdicts("def one():\n    return True\n", tests), ["2 killed new_jvm"]);
    let desk = desk_with("def one():\n    return True\n", None);
    let said = desk.write("tests/test_a.py", tests).fails(0, "measure --subject s.yaml --tests tests");
    assert!(said.contains("because test_a.py#test_a starts a process that reads the module"), "{said}");
}

#[test]
fn another_process_slows_down_only_the_mutants_for_which_it_opens_the_module() {
    let module = "def one():\n    return True\ndef is_quiet():\n    return True\n";
    let tests = "import platform, subprocess, sys\nplatform.platform()\n\
                 def test_a(): subprocess.run(['uname'], check=True); assert one()\n\
                 def test_b(): assert not subprocess.call([sys.executable, '-c',\n\
                 \x20   'pass' if is_quiet() else 'from shop.fare import *; assert is_quiet()'])";
    assert_eq!(verdicts(module, tests), ["2 killed copy", "4 killed new_jvm"]);
}

#[test]
fn a_fork_and_a_process_that_outlives_its_test_are_seen() {
    let forks = "import os\ndef test_a():\n    if not os.fork(): os._exit(not one())\n    assert not os.wait()[1]";
    let lives = "import subprocess, sys\ndef test_a():\n    global child\n\
                 \x20   code = 'input(); from shop.fare import *; assert one()'\n\
                 \x20   child = subprocess.Popen([sys.executable, '-c', code], stdin=-1)\n\
                 def test_b(): child.communicate(b'go'); assert not child.returncode";
    for tests in [forks, lives] {
        assert_eq!(verdicts("def one():\n    return True\n", tests), ["2 killed new_jvm"]);
    }
}

#[test]
fn an_endless_loop_is_a_kill_and_a_slow_one_is_not() {
    let module = "import time\ndef spin():\n    while False:\n        pass\ndef nap():\n    time.sleep(False)\n";
    let found = verdicts(module, "def test_a(): spin()\ndef test_b(): nap()");
    assert_eq!(found, ["3 timed_out new_jvm", "6 survived new_jvm"]);
}

#[test]
fn a_proven_loop_is_not_waited_for() {
    let desk = desk_with("def spin():\n    while False:\n        pass\n", None);
    desk.write("tests/test_a.py", "from shop.fare import spin\ndef test_a(): spin()");
    desk.write("limits.yaml", "{test: 1h, suite_time: 1h}");
    let measured = measure(&desk);
    assert_eq!([&measured["mutants"]["timed_out"], &measured["mutants"]["total"]], [2, 2]);
}

#[test]
fn equal_constants_are_one_object_in_a_copy_too() {
    let module = "LARGE = 'a b'\ndef is_large(text):\n    return text == 'a b'\n";
    let found = verdicts(module, "def test_a(): assert is_large(LARGE) and not is_large('a')");
    assert_eq!(found, ["3 killed copy", "3 survived copy"]);
}

#[test]
fn functions_that_the_collector_has_frozen_are_mutated() {
    let tests = "import gc\ngc.freeze()\ndef test_a(): assert one()";
    assert_eq!(verdicts("def one():\n    return True\n", tests), ["2 killed copy"]);
}

#[test]
fn a_module_that_pytest_itself_imports_is_mutated() {
    let desk = Desk::new();
    desk.write("s.yaml", "id: Ini\nmodule: iniconfig.exceptions\nfixed: {pypi: iniconfig==2.1.0}");
    let tests = "from iniconfig import ParseError\ndef test_a(): assert str(ParseError('f', 4, 'bad')) == 'f:5: bad'";
    desk.write("tests/test_a.py", tests);
    let all = agreed(&desk, "--subject s.yaml --tests tests");
    assert_eq!(all.iter().filter(|it| it["status"] == "killed").count(), 11);
}

#[test]
fn a_mutant_is_killed_while_a_test_has_tracing_switched_off() {
    let tests = "import sys\ndef test_a():\n    old = sys.gettrace(); sys.settrace(None)\n\
                 \x20   try: assert one()\n    finally: sys.settrace(old)";
    assert_eq!(verdicts("def one():\n    return True\n", tests), ["2 killed copy"]);
}

#[test]
fn a_mutant_is_killed_in_an_interpreter_that_multiprocessing_has_spawned() {
    let tests = "import multiprocessing\n\
                 def test_a():\n    with multiprocessing.get_context('spawn').Pool(1) as pool: assert pool.apply(one)";
    assert_eq!(verdicts("def one():\n    return True\n", tests), ["2 killed new_jvm"]);
}

#[test]
fn plain_tests_pass_and_fail_in_copies_as_under_pytest() {
    let module =
        ["strict", "loose", "skips", "logs", "warns", "exits"].map(|name| format!("def {name}(): return True\n"));
    let tests = r#"
import logging, sys, warnings, pytest
@pytest.mark.xfail(strict=True)
def test_strict(): assert not strict()
@pytest.mark.xfail
def test_loose(): assert not loose()
def test_skips(): skips() or pytest.skip()
def test_untidy(): warnings.simplefilter("error"); logging.root.handlers.clear(); sys.stdout = object()
def test_logs(): print(); logging.getLogger("a").error("%d", logs() or "no number")
def test_warns(): warns() or warnings.warn("only a warning")
def test_exits(): exits() or sys.exit()
"#;
    let expected = ["1 killed", "2 survived", "3 survived", "4 killed", "5 survived", "6 killed"];
    assert_eq!(verdicts(&module.concat(), tests), expected.map(|it| format!("{it} copy")));
}
