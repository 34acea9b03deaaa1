"""The placebo of a module behaves as the module does, and shares nothing else with it."""

import ast
import sysconfig
import tokenize
from pathlib import Path
from random import Random

import pytest

from joust_runner.placebo import placebo

MODULE = '''\
#!/usr/bin/env python3
"""Fares."""
from __future__ import annotations
KIND = "a child"
class Base:
    def name(self):
        self.मूल्य: str = KIND
        return self.मूल्य
class Fare(Base):
    def price(self, zones: int | None = 2 + 1, *, scale=lambda n: n * 0.0) -> list[3]:
        """In cents."""
        match zones:
            case 1 | 2 if super().name() == "a child":
                return 7
        total = -1.5 ** 2 + zones * 1000 + 1e999
        return f"{zones + 1 = } é {'}'!r:>{zones}}", total, scale(-1), self.name() is KIND, sorted(locals())
'''


def run(text):
    namespace = {}
    exec(compile(text, "fare.py", "exec"), namespace)
    return namespace


def test_it_has_the_same_members_and_results():
    def observed(namespace):
        price = namespace["Fare"]().price
        described = namespace["__doc__"], price.__doc__, price.__annotations__, price.__defaults__
        return repr([*namespace, described, price(), price(1)])

    assert observed(run(placebo(MODULE))) == observed(run(MODULE))
    assert placebo(MODULE).startswith("#!/usr/bin/env python3\n")


def test_its_code_constants_text_and_lines_differ():
    old, new = (run(text)["Fare"] for text in (MODULE, placebo(MODULE)))
    for name in "name", "price":
        assert getattr(old, name).__code__.co_code != getattr(new, name).__code__.co_code
    assert old.price.__kwdefaults__["scale"].__code__.co_code != new.price.__kwdefaults__["scale"].__code__.co_code
    assert {7, 1000, "a child"} & {*new.price.__code__.co_consts} == set()
    assert new.name.__code__.co_firstlineno > MODULE.count("\n")
    assert not any(piece in placebo(MODULE) for piece in ["return 7", "zones * 1000", "is KIND", "case 1 | 2"])


@pytest.mark.parametrize("seed", range(10))
def test_any_module_of_the_standard_library_keeps_its_definitions(seed):
    def definitions(text):
        nodes = [it for it in ast.walk(ast.parse(text)) if isinstance(it, ast.FunctionDef | ast.ClassDef)]
        return sorted((node.name, ast.get_docstring(node, clean=False) or "") for node in nodes)

    with tokenize.open(Random(seed).choice(sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))) as stream:
        text = stream.read()
    compile(placebo(text), "placebo.py", "exec", dont_inherit=True)
    assert definitions(placebo(text)) == definitions(text)
