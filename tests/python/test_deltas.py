"""A mutant that is patched into a running module acts as one that is compiled from its source."""

import marshal
from random import Random

import pytest

from joust_runner.deltas import LiveModule, delta_of, has_same_shape

SOURCE = """
def adder(step):
    return lambda value: value + step + 1

class Box:
    def size(self):
        return [item * 2 for item in range(3)]

def numbers():
    yield 4
    yield 5

LARGE = 1000
def is_large(value):
    return value == 1000

add_ten = adder(10)
"""


def compiled(source):
    return compile(source, "module.py", "exec")


def imported(source):
    code, names = compiled(source), {}
    exec(code, names)
    return code, names


def patch(code, mutant):
    live = LiveModule(code)
    live.survey(None)
    return live.patch(marshal.loads(marshal.dumps(delta_of(code, compiled(mutant)))))


def behaviour(names):
    functions = names["add_ten"], names["adder"](20), names["is_large"]
    return [function(1000) for function in functions], names["Box"]().size(), list(names["numbers"]())


@pytest.mark.parametrize("seed", range(20))
def test_patching_gives_what_compiling_gives(seed):
    random = Random(seed)
    old = random.choice(["step + 1", "item * 2", "range(3)", "yield 4", "== 1000"])
    mutant = SOURCE.replace(old, old[:-1] + str(random.randrange(6, 10)) if old[-1].isdigit() else "range(9)")
    code, names = imported(SOURCE)
    before = behaviour(names)
    assert patch(code, mutant) is not None
    assert behaviour(names) == behaviour(imported(mutant)[1]) != before


def test_equal_constants_stay_one_object():
    code, names = imported(SOURCE)
    with pytest.warns(SyntaxWarning):
        patch(code, SOURCE.replace("==", "is"))
    assert names["is_large"](names["LARGE"])
    assert not names["is_large"](int("1000"))


def test_a_generator_that_holds_the_old_code_prevents_the_patch():
    code, names = imported(SOURCE)
    waiting = names["numbers"]()
    assert patch(code, SOURCE.replace("yield 5", "yield 6")) is None
    assert list(waiting) == list(names["numbers"]()) == [4, 5]


@pytest.mark.parametrize(("old", "new"), [("yield 4\n    yield 5", "return 4"), ("value + step", "value + 1")])
def test_code_of_another_kind_or_with_other_closures_has_another_shape(old, new):
    assert has_same_shape(compiled(SOURCE), compiled(SOURCE))
    assert not has_same_shape(compiled(SOURCE), compiled(SOURCE.replace(old, new)))
