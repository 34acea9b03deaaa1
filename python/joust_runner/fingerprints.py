"""Describes each module under a folder as JSON, so that two versions can be compared. It runs none."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from .answers import Function
from .modules import Module, modules_under, origin
from .public_names import PublicNames
from .sources import is_docstring


def strip(tree: ast.Module) -> None:
    """Removes what the tree still has of documentation and layout."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.kind = None
        for name, value in ast.iter_fields(node):
            if isinstance(value, list) and value and isinstance(value[0], ast.stmt):
                # `pass` goes too, since it takes the place of a docstring that was a whole body.
                setattr(node, name, [it for it in value if not is_docstring(it) and not isinstance(it, ast.Pass)])


def digest(nodes: list[ast.AST]) -> str:
    """Without recursion, since a long chain of operators or of `elif` is a deep tree."""
    words: list[str] = []
    rest: list[object] = [nodes]
    while rest:
        value = rest.pop()
        if isinstance(value, ast.AST):
            words.append(type(value).__name__)
            rest += [getattr(value, name, None) for name in value._fields]
        elif isinstance(value, list):
            words.append(f"[{len(value)}")
            rest += value
        else:
            # A huge integer has no decimal form.
            words.append(hex(value) if type(value) is int else ascii(value))
    return hashlib.sha256(" ".join(words).encode()).hexdigest()


def imported(module: Module, tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = origin(module.file, node)
            yield ".".join(package)
            yield from (".".join([*package, alias.name]) for alias in node.names if alias.name != "*")


def fingerprint(module: Module, tree: ast.Module, names: PublicNames) -> dict[str, object]:
    strip(tree)
    functions: dict[str, list[ast.AST]] = {}
    for node in ast.walk(tree):
        if isinstance(node, Function):
            functions.setdefault(node.name, []).append(node)
    return {
        "digest": digest([*tree.body]),
        "methods": {name: digest(nodes) for name, nodes in functions.items()},
        "has_code": bool(functions),
        "uses": sorted(set(imported(module, tree)) - {""}),
        "declares": sorted(names.declared(module.name)) if module.is_public else None,
        "inherits": sorted(names.inherited(module.name)),
    }


def fingerprints(root: Path) -> dict[str, dict[str, object] | None]:
    modules: dict[str, Module] = {}
    for module in modules_under(root):
        # A package comes first, and hides a file of its name, as it does for `import`.
        if not module.is_test:
            modules.setdefault(module.name, module)
    trees = {name: tree for name, module in modules.items() if (tree := module.parse())}
    names = PublicNames({name: (modules[name].file, tree) for name, tree in trees.items()})
    return {name: fingerprint(it, trees[name], names) if name in trees else None for name, it in modules.items()}


if __name__ == "__main__":
    print(json.dumps(fingerprints(Path(sys.argv[1]))))
