"""Compares the fixed and the buggy version by their sources. It runs neither.

Arguments: the two roots, the file to write, and `whole` if the unchanged modules belong to the buggy version too.
"""

import ast
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from .difference import Difference
from .importer import module_name

Function = ast.FunctionDef | ast.AsyncFunctionDef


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


def definitions(scope: ast.AST, prefix: str = "") -> Iterator[tuple[str, Function | ast.ClassDef | ast.Call]]:
    """Each function and class by its qualified name, and each call whose result gets a name, as a named tuple does."""
    for node in ast.iter_child_nodes(scope):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield prefix + node.name, node
                yield from definitions(node, prefix + node.name + (".<locals>." if isinstance(node, Function) else "."))
            case ast.Assign([ast.Name(name)], ast.Call() as call):
                yield prefix + name, call
            case ast.stmt() | ast.ExceptHandler() | ast.match_case():
                yield from definitions(node, prefix)


def stores(tree: ast.AST) -> set[tuple[str | None, str]]:
    """Each attribute that is stored, with the class whose method stores it on `self`, or else with None."""
    owners: dict[ast.AST, str] = {}
    for name, owner in definitions(tree):
        for method in owner.body if isinstance(owner, ast.ClassDef) else ():
            if isinstance(method, Function):
                receivers = [it.arg for it in [*method.args.posonlyargs, *method.args.args][:1]]
                owners |= {it: name for it in ast.walk(method) if isinstance(it, ast.Name) and it.id in receivers}
    stored = (it for it in ast.walk(tree) if isinstance(it, ast.Attribute) and isinstance(it.ctx, ast.Store))
    return {(owners.get(node.value), node.attr) for node in stored}


def shapes(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """What gives each class its members, apart from its body."""
    for name, node in definitions(tree):
        if not isinstance(node, Function):
            parts = [node] if isinstance(node, ast.Call) else [*node.bases, *node.keywords, *node.decorator_list]
            yield name, repr([ast.dump(part) for part in parts])


def signatures(tree: ast.AST) -> Iterator[tuple[str, str]]:
    for name, node in definitions(tree):
        if isinstance(node, Function):
            given = node.args
            names = [[it.arg for it in kind] for kind in (given.posonlyargs, given.args, given.kwonlyargs)]
            optional = [len(given.defaults), [bool(it) for it in given.kw_defaults]]
            yield name, repr([names, optional, bool(given.vararg), bool(given.kwarg)])
        elif isinstance(node, ast.ClassDef):
            # A dataclass or a named tuple takes its fields as parameters.
            fields = [(ast.unparse(it.target), bool(it.value)) for it in node.body if isinstance(it, ast.AnnAssign)]
            yield f"{name}.__init__", repr(fields)


def compare(module: str, fixed: ast.AST, buggy: ast.AST, difference: Difference) -> None:
    difference["modules"].append(module)
    for scope, name in sorted(set(bindings(fixed)) - set(bindings(buggy))):
        # A special method, such as __eq__, is behaviour: no test has to name it.
        if not (name.startswith("__") and name.endswith("__")):
            difference["members"].setdefault(module, {}).setdefault(scope, []).append(name)
    for owner, name in sorted(stores(fixed) - stores(buggy), key=repr):
        if owner is None:
            difference["stored_elsewhere"].append(name)
        else:
            difference["attributes"].setdefault(module, {}).setdefault(owner, []).append(name)
    reshaped = {name for name, _ in set(shapes(fixed)) - set(shapes(buggy))}
    changed = {name for name, _ in set(signatures(fixed)) ^ set(signatures(buggy))}
    difference["reshaped"][module] = sorted(reshaped)
    difference["signatures"][module] = sorted(changed | {f"{name}.__init__" for name in reshaped})


def no_difference() -> Difference:
    return Difference(modules=[], members={}, attributes={}, stored_elsewhere=[], reshaped={}, signatures={})


def main(fixed: Path, buggy: Path, out: Path, is_whole: bool) -> None:
    difference = no_difference()
    for file in sorted(fixed.rglob("*.py")):
        relative = file.relative_to(fixed)
        sources = [(root / relative).read_bytes() for root in (fixed, buggy) if (root / relative).exists()]
        module = module_name(relative)
        if sources[0] != sources[-1]:
            compare(module, ast.parse(sources[0], relative), ast.parse(sources[1], relative), difference)
        elif is_whole:
            difference["modules"].append(module)
    out.write_text(json.dumps(difference))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), is_whole=sys.argv[4] == "whole")
