"""Which functions of a file pytest would run by its default rules, as far as the text tells."""

import ast
from collections.abc import Iterable, Iterator

from .answers import Function
from .sources import bound_names, last_name

NO_TEST_DECORATORS = {"fixture", "yield_fixture", "property", "skip"}


def unittest_classes(trees: Iterable[ast.Module]) -> set[str]:
    """The simple names of those that descend from a `TestCase`, perhaps through another file."""
    classes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    found: set[str] = set()
    while more := {it.name for it in classes if it.name not in found and _is_unittest(it, found)}:
        found |= more
    return found


def _is_unittest(node: ast.ClassDef, known: set[str]) -> bool:
    return any(name.endswith("TestCase") or name in known for name in map(last_name, node.bases))


def running_tests(scope: ast.Module | ast.ClassDef, unittests: set[str]) -> Iterator[Function]:
    if any(map(_switches_off, scope.body)):
        return
    is_unittest = isinstance(scope, ast.ClassDef) and _is_unittest(scope, unittests)
    later: set[str] = set()
    for node in reversed(scope.body):
        if isinstance(node, Function | ast.ClassDef) and node.name not in later:
            is_on = NO_TEST_DECORATORS.isdisjoint(map(last_name, node.decorator_list))
            if is_on and isinstance(node, Function) and node.name.startswith("test"):
                yield node
            elif is_on and isinstance(node, ast.ClassDef) and not is_unittest and _is_collected(node, unittests):
                yield from running_tests(node, unittests)
        later |= set(map(last_name, node.targets)) if isinstance(node, ast.Delete) else bound_names([node])


def _is_collected(node: ast.ClassDef, unittests: set[str]) -> bool:
    is_plain = node.name.startswith("Test") and bound_names(node.body).isdisjoint({"__init__", "__new__"})
    return is_plain or _is_unittest(node, unittests)


def _switches_off(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([ast.Name("__test__")], ast.Constant(False)):
            return True
        case ast.Assign([ast.Name("pytestmark")], marks):
            return "skip" in map(last_name, marks.elts if isinstance(marks, ast.List | ast.Tuple) else [marks])
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("pytest"), "skip"))):
            return True
    return False
