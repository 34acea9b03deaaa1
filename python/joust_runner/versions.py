"""Compares the fixed and the buggy version by their sources. It runs neither.

Arguments: the two roots, and the file to write.
"""

import ast
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from .missing import Difference

Function = ast.FunctionDef | ast.AsyncFunctionDef
CONSTRUCTORS = "__init__", "__new__"


def bindings(scope: ast.AST, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each name that a module or a class binds, with the dotted name of its class."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, Function | ast.ClassDef):
            yield prefix, node.name
            if isinstance(node, ast.ClassDef):
                yield from bindings(node, f"{prefix}.{node.name}".lstrip("."))
        elif isinstance(node, ast.alias):
            yield prefix, (node.asname or node.name).partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield prefix, node.id
        elif not isinstance(node, ast.Lambda | ast.comprehension):
            yield from bindings(node, prefix)


def attributes(tree: ast.AST) -> set[str]:
    return {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)}


def signatures(tree: ast.AST) -> set[tuple[str, str]]:
    def shape(arguments: ast.arguments) -> str:
        names = [[it.arg for it in kind] for kind in (arguments.posonlyargs, arguments.args, arguments.kwonlyargs)]
        optional = [len(arguments.defaults), [bool(it) for it in arguments.kw_defaults]]
        return repr([names, optional, bool(arguments.vararg), bool(arguments.kwarg)])

    found = {(node.name, shape(node.args)) for node in ast.walk(tree) if isinstance(node, Function)}
    for owner in (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)):
        # A dataclass or a named tuple takes its fields as parameters.
        fields = [(ast.unparse(it.target), bool(it.value)) for it in owner.body if isinstance(it, ast.AnnAssign)]
        own = [shape(it.args) for it in owner.body if isinstance(it, Function) and it.name in CONSTRUCTORS]
        found |= {(name, repr([owner.name, fields, own])) for name in (owner.name, *CONSTRUCTORS) if fields or own}
    return found


def compare(module: str, fixed: ast.AST, buggy: ast.AST, difference: Difference) -> None:
    difference["modules"].append(module)
    for scope, name in sorted(set(bindings(fixed)) - set(bindings(buggy))):
        # A special method, such as __eq__, is behaviour: no test has to name it.
        if not (name.startswith("__") and name.endswith("__")):
            difference["members"].setdefault(module, {}).setdefault(scope, []).append(name)
    difference["attributes"] += sorted(attributes(fixed) - attributes(buggy))
    difference["signatures"] += sorted({name for name, _ in signatures(fixed) - signatures(buggy)})


def main(fixed: Path, buggy: Path, out: Path) -> None:
    difference = Difference(modules=[], members={}, attributes=[], signatures=[])
    for file in sorted(fixed.rglob("*.py")):
        relative = file.relative_to(fixed)
        sources = [(root / relative).read_bytes() for root in (fixed, buggy)]
        if sources[0] != sources[1]:
            module = ".".join(relative.with_suffix("").parts).removesuffix(".__init__")
            compare(module, ast.parse(sources[0], relative), ast.parse(sources[1], relative), difference)
    out.write_text(json.dumps(difference))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
