"""How `builtin: llm` gets tests out of an answer."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from joust_runner import answers
from joust_tools import llm
from joust_tools.llm import code_in, try_out, without

TESTS = """\
import pytest

@pytest.mark.parametrize("n", [1,
                               2])
def test_a(n):
    assert n

class TestB:
    def test_b(self):
        assert "```"
"""


@pytest.mark.parametrize(
    "answer",
    [
        TESTS,
        f"Sure!\n```sh\npip install pytest\n```\nThen:\n```python\n{TESTS}```\nEnjoy.",
        f"<think>\n```python\ndef test_1(): ...\ndef test_2(): ...\ndef test_3(): ...\n```\n</think>\n```\n{TESTS}```",
    ],
)
def test_the_code_is_found(answer):
    assert code_in(answer) == (TESTS, {})


@pytest.mark.parametrize("seed", range(50))
def test_an_answer_that_is_cut_off_anywhere_gives_code(seed):
    cut = TESTS[: Random(seed).randrange(len(TESTS))]
    code, _ = code_in(f"```python\n{cut}")
    ast.parse(code)
    assert all(line in cut.splitlines() for line in code.splitlines() if line)
    assert "assert n" in code or "assert n\n" not in cut


def test_dropping_a_test_takes_its_decorators_and_leaves_its_class_valid():
    assert without(TESTS, {"test_a", "TestB.test_b"}) == "import pytest\n\n\nclass TestB:\n    pass\n"


def test_a_syntax_error_costs_only_its_own_test_and_is_reported():
    broken = "@mark\ndef test_open():\n    assert f(1\n\nclass TestC:\n    def test_c(self):\n        1 +\n"
    code, problems = code_in(f"{broken}    def test_d(self):\n        pass\n{TESTS}")
    assert [node.name for node in ast.walk(ast.parse(code)) if isinstance(node, ast.FunctionDef)] == ["test_a", "test_d", "test_b"]
    assert list(problems) == ["line 3", "line 7"]


def test_a_class_that_loses_its_only_test_takes_no_other_with_it():
    assert code_in(f"class TestC:\n    def test_c(self): 1 +\n{TESTS}")[0] == f"\n\n{TESTS}"


def test_tests_of_one_name_are_told_apart_by_their_class():
    code = "def test_a(): assert 0\nclass TestB:\n    n = 1\n    def test_a(self): assert self.n\nclass TestC(TestB):\n    n = 0\n"
    passing, problems = try_out(code, 60)
    assert (passing, set(problems)) == ({"TestB.test_a"}, {"test_a", "TestC.test_a"})
    assert try_out(without(code, set(problems)), 60) == (passing, {})


def test_the_checker_answers_each_line_and_keeps_its_input_and_the_key_from_the_tests(write):
    copied = {"generate.py": llm, "joust_runner/answers.py": answers}
    tool = write("tool", {name: Path(module.__file__).read_text() for name, module in copied.items()})
    sources = write("sources", {"shop/fare.py": "LIMIT = 3\n"})
    good = "import os\ndef test_a(capfd):\n    with capfd.disabled(): print('noise')\n"
    good += "    assert 'OPENAI_API_KEY' not in os.environ\n"
    folder = write("the answers", {"1": f"```python\n{good}def test_b(): assert 1 == 2\n```", "2": "No, I won't."})
    said = subprocess.run(
        [sys.executable, "-B", "-P", "generate.py", "shop.fare", sources, "ignored"],
        cwd=tool,
        env=os.environ | {"PYTHONPATH": str(tool), "OPENAI_API_KEY": "made-up"},
        input=f"60 {folder}/1\n59.5 {folder}/2\n".encode(),
        stdout=subprocess.PIPE,
        check=True,
    )
    subject, first, second = map(json.loads, said.stdout.splitlines())
    assert (subject["unit"], subject["source"]) == ("module", "LIMIT = 3\n")
    assert "def test_b" in first.pop("compiled")["test_shop_fare.py"]
    assert (first.pop("passing"), first.pop("failing"), first.pop("errors")) == (1, 1, 0)
    assert first == {"problems": ["test_b fails: assert 1 == 2"], "files": {"test_shop_fare.py": good}}
    assert (second["passing"], second["problems"][-1]) == (0, "the file fails: it has no test")
