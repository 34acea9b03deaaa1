"""How `builtin: llm` gets tests out of an answer."""

import ast
from random import Random

import pytest

from joust_tools.llm import code_in, without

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
    assert code_in(answer) == TESTS


@pytest.mark.parametrize("seed", range(50))
def test_an_answer_that_is_cut_off_anywhere_gives_code(seed):
    cut = TESTS[: Random(seed).randrange(len(TESTS))]
    code = code_in(f"```python\n{cut}")
    ast.parse(code)
    assert cut.startswith(code)
    assert "assert n" in code or "assert n\n" not in cut


def test_dropping_a_test_takes_its_decorators_and_leaves_its_class_valid():
    assert without(TESTS, {"test_a", "test_b"}) == "import pytest\n\n\nclass TestB:\n    pass\n"
