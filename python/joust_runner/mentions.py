"""The names that code mentions."""

import ast
from collections.abc import Iterable, Iterator


def uses(code: ast.AST) -> list[str]:
    """Parameters count, since they ask for fixtures."""
    names: set[str] = set()
    for node in ast.walk(code):
        match node:
            case ast.Name(name) | ast.Attribute(attr=name) | ast.arg(name) | ast.alias(name):
                names.update(name.split("."))
            case ast.ImportFrom(str(name)):
                names.update(name.split("."))
            case ast.Assign([ast.Name("pytest_plugins")], value) | ast.Call(
                ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module" | "importorskip"),
                [value, *_],
            ):
                names.update(part for text in _texts(value) for part in text.split("."))
    return sorted(names - {"*", ""})


def _texts(code: ast.AST) -> Iterator[str]:
    return (it.value for it in ast.walk(code) if isinstance(it, ast.Constant) and isinstance(it.value, str))


def calls(code: Iterable[ast.AST]) -> list[dict[str, object]]:
    """Each mention by which a test function could be used. It need not be a call, so no arguments are counted."""
    found: set[tuple[str, bool]] = set()
    for node in (node for part in code for node in ast.walk(part)):
        match node:
            case ast.Name(name) | ast.arg(name):
                found.add((name, True))
            case ast.Attribute(ast.Name("self" | "cls") | ast.Call(ast.Name("super")), name):
                found.add((name, True))
            case ast.Attribute(attr=name) | ast.alias(name):
                found.add((name, False))
            # As for `getattr`, or for a `TestCase` that is made by hand.
            case ast.Constant(str(name)) if name.isidentifier():
                found.add((name, True))
    return [{"name": name, "arguments": None, "own": own} for name, own in sorted(found) if name.startswith("test")]
