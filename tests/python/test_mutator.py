"""joust makes the mutants in its own, faster way. They must be cosmic-ray's."""

import ast
import marshal
import textwrap
from random import Random

import pytest
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.provider import OperatorProvider

from joust_runner.code_units import compiled
from joust_runner.deltas import LiveModule, runs_alike
from joust_runner.mutator import Mutator, edit_between, statements

EVERY_KIND = """\
import functools

@functools.cache
def f(a, b=2.5):
    for item in a:
        if not item and item is None or -item >= b:
            break
        continue
    try:
        return a[0] // b, True, "é"
    except (KeyError, IndexError):
        return ~a | 1
"""


def applied(original, edit):
    start, end, replacement = edit
    return original[:start] + bytes.fromhex(replacement) + original[end:]


def compiles(source):
    try:
        return bool(compile(source, "m.py", "exec"))
    except SyntaxError:
        return False


def described(tmp_path, source):
    (tmp_path / "m.py").write_text(source, encoding="utf-8")
    return {(it["line"], it["description"]) for it in Mutator("m", tmp_path / "m.py").mutants()}


def test_nothing_that_names_a_type_is_mutated(tmp_path):
    source = """\
import os, typing
from fractions import Decimal, Fraction
Number = int | float
Exact = Decimal | Fraction
Paths = os.PathLike | typing.Sequence[Exact, str]
Pair: typing.TypeAlias = typing.Literal[1, 2]
Handler = typing.Callable[[Number | None], None]
class A:
    size: int | None
def é(a: "é" | int, *b: tuple[1] | None) -> int | None:
    c: Number | Pair = a
    return c
"""
    assert described(tmp_path, source) == set()
    flags = "import re\nfrom m import Align, READ\na = re.I | READ\nb = Align.Left | Align['Top']"
    assert {line for line, _ in described(tmp_path, flags)} == {3, 4}
    assert {line for line, _ in described(tmp_path, "a = b | c\ndef f(x: int | None = 1): ...")} == {1, 2}


def test_what_does_not_compile_or_compiles_to_the_same_is_no_mutant(tmp_path):
    found = {text for _, text in described(tmp_path, "a = b == -1\nc = 2 + 2")}
    assert found >= {"became a = b == +1", "became c = 2 - 2"}
    assert not found & {"became a = b == not 1", "became c = 2 * 2"}


def test_a_number_keeps_the_comment_before_it(tmp_path):
    assert described(tmp_path, "a = (\n    # one\n    # more\n    1)") == {(4, "became 2)"), (4, "became 0)")}


def test_each_mutant_has_the_source_that_cosmic_ray_gives_it(tmp_path):
    (tmp_path / "m.py").write_text(EVERY_KIND, encoding="utf-8")
    mutator, provider, expected = Mutator("m", tmp_path / "m.py"), OperatorProvider(), {}
    for name in [name for name in provider if not provider[name].arguments()]:
        operator = provider[name]()
        places = [place for node in ast_nodes(get_ast(EVERY_KIND)) for place in operator.mutation_positions(node)]
        expected |= {(f"core/{name}", at): mutate_code(EVERY_KIND, operator, at) for at in range(len(places))}
    made = {(it["operator"], *it["indexes"]): applied(mutator.original, it["edit"]).decode() for it in mutator.mutants()}
    assert made == {key: source for key, source in expected.items() if compiles(source)}
    assert len(made) > 40


def test_a_mutant_that_loses_a_decorator_says_which(tmp_path):
    (tmp_path / "m.py").write_text("@staticmethod\ndef f(*a):\n    return a\n")
    (removed,) = [it for it in Mutator("m", tmp_path / "m.py").mutants() if "Decorator" in it["operator"]]
    assert (removed["description"], removed["line"], removed["method"]) == ("removed @staticmethod", 1, "<module>")


def test_a_compound_statement_is_only_its_header():
    source = """\
        if (a and
                b):
            c = (1,
                 2)
        """
    assert sorted(statements(ast.parse(textwrap.dedent(source)))) == [(1, 2), (3, 4)]


@pytest.mark.parametrize("seed", range(50))
def test_an_edit_turns_any_text_into_any_other(seed):
    random = Random(seed)
    original, mutant = (bytes(random.choices(b"ab", k=random.randrange(6))) for _ in range(2))
    assert applied(original, edit_between(original, mutant)) == mutant


NESTED = """\
from __future__ import annotations
import math
class Outer:
    # a comment
    class Inner:
        @staticmethod
        @property
        async def __hidden(a, b=lambda: 1):
            return math.floor(__class__.__size + 2), [it * 3 for it in a]
    if math.pi:
        def twin(self): return 4
    else:
        def twin(self):
            return "é", 5
def last():
    return 6"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_function_is_compiled_alone_and_gives_what_the_whole_module_gives(tmp_path, encoding):
    (tmp_path / "m.py").write_text(NESTED, encoding=encoding)
    mutator = Mutator("m", tmp_path / "m.py")
    patchable = [it for it in mutator.mutants() if not it["acts_at_import"]]
    alone = set()
    for mutant in patchable:
        delta = marshal.loads(mutator.deltas[slice(*mutant["delta"])])
        patched = LiveModule(compiled(mutator.original)).patch(delta)
        assert runs_alike(patched, compiled(applied(mutator.original, mutant["edit"]))), mutant
        alone |= {mutant["line"]} if delta[0] is None else set()
    assert alone == {9, 11, 14, 16}
