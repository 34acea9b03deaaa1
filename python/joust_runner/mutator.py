"""Makes cosmic-ray's mutants of one module. It runs none of the module's code.

Arguments: the module's name, its file, and the folder to fill.
"""

import ast
import codecs
import json
import marshal
import os
import sys
import tokenize
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.ast.ast_query import ASTQuery
from cosmic_ray.operators.provider import OperatorProvider

from .code_units import Function, WholeModule, compiled, imports_of
from .deltas import has_same_shape, runs_alike
from .type_spans import type_spans

#: The exit code for a module that cannot be parsed.
UNFIT = 65
Span = TypeVar("Span")


def statements(tree: ast.AST) -> Iterator[tuple[int, int]]:
    """The lines of each simple statement, and of the header of each compound one."""
    blocks = (ast.stmt, ast.ExceptHandler, ast.match_case)
    for node in ast.walk(tree):
        if isinstance(node, blocks):
            own = [child for child in ast.iter_child_nodes(node) if not isinstance(child, blocks)]
            is_simple = len(own) == len(list(ast.iter_child_nodes(node)))
            parts = [part for child in own for part in ast.walk(child)] + [node] * is_simple
            lines = [getattr(part, end, None) for part in parts for end in ("lineno", "end_lineno")]
            known = [line for line in [*lines, getattr(node, "lineno", None)] if line is not None]
            yield min(known), max(known)


def by_line(spans: Iterable[tuple[int, int, Span]]) -> dict[int, list[Span]]:
    """Each comes with its first and last line."""
    found = defaultdict(list)
    for first, last, span in spans:
        for line in range(first, last + 1):
            found[line].append(span)
    return found


def edit_between(original: bytes, mutant: bytes) -> tuple[int, int, str]:
    start = len(os.path.commonprefix([original, mutant]))
    kept = len(os.path.commonprefix([original[start:][::-1], mutant[start:][::-1]]))
    return start, len(original) - kept, mutant[start : len(mutant) - kept].hex()


@contextmanager
def mutated(operator: Any, node: Any, index: int) -> Iterator[None]:
    """An operator changes a node and what is below it in place. Parsing anew would take most of the time."""
    siblings, before = node.parent.children, node.get_first_leaf().prefix
    lists = [(it, it.children, it.children[:]) for it in [node.parent, *ast_nodes(node)] if hasattr(it, "children")]
    leaves = [(it, it.value, it.prefix) for it in ast_nodes(node) if not hasattr(it, "children")]
    place = next(place for place, sibling in enumerate(siblings) if sibling is node)
    changed = operator.mutate(node, index)
    siblings[place : place + 1] = filter(None, [changed])
    # A new leaf comes without the comments and line ends that stood before the old one.
    if changed is not None and "\n" in before:
        changed.get_first_leaf().prefix = before
    yield
    for parent, children, members in lists:
        children[:], parent.children = members, children
        for child in members:
            child.parent = parent
    for leaf, value, prefix in leaves:
        leaf.value, leaf.prefix = value, prefix


class Mutator:
    def __init__(self, module: str, file: Path) -> None:
        self._module = module
        with tokenize.open(file) as stream:
            self._text, self._encoding = stream.read(), stream.encoding
        self.original = self._text.encode(self._encoding)
        self._module_unit = WholeModule(compiled(self.original), self._encoding)
        tree = ast.parse(self.original)
        self._lines, self._imports = self._text.split("\n"), imports_of(tree)
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._statements = by_line((first, last, (first, last)) for first, last in statements(tree))
        self._types = by_line((start[0], end[0], (start, end)) for start, end in type_spans(tree))
        self._tree = get_ast(self._text)
        self._functions: dict[int, Function | None] = {}
        self.deltas = bytearray()

    def mutants(self) -> Iterator[dict[str, object]]:
        """As `cosmic-ray init` finds and numbers them, without those that could be no change of behaviour."""
        provider, nodes = OperatorProvider(), list(ast_nodes(self._tree))
        for name in provider:
            if provider[name].arguments():
                continue
            operator = provider[name]()
            places = [(node, *place) for node in nodes for place in enumerate(operator.mutation_positions(node))]
            for occurrence, (node, index, ((line, column), _)) in enumerate(places):
                if self._is_in_type(line, column):
                    continue
                identity = {"class": self._module, "method": ASTQuery(node).get_definition_name() or "<module>"}
                identity |= {"descriptor": "", "operator": f"core/{name}", "indexes": [occurrence], "line": line}
                if made := self._make(operator, node, index):
                    yield identity | self._describe(line, *made)

    def _is_in_type(self, line: int, column: int) -> bool:
        place = line, len(self._lines[line - 1][:column].encode())
        return any(start <= place < end for start, end in self._types[line])

    def _unit_of(self, node: Any) -> tuple[Function | WholeModule, Any]:
        """With its node. Compiling the whole module for each mutant would take time in the square of its size."""
        chain = [node]
        while chain[-1].parent is not None:
            chain.append(chain[-1].parent)
        depth = max((depth for depth, it in enumerate(chain) if it.type == "funcdef"), default=0)
        if depth < 2 or chain[depth - 1] is not chain[depth].children[-1]:
            return self._module_unit, self._tree
        whole, *above = chain[depth + (chain[depth + 1].type in ("async_stmt", "async_funcdef")) :]
        first_line = whole.get_start_pos_of_prefix()[0]
        if first_line not in self._functions:
            classes = [it.name.value for it in above if it.type == "classdef"]
            function = Function(whole.get_code(), first_line, classes, self._imports)
            decorator_line = above[0].start_pos[0] if above[0].type == "decorated" else None
            self._functions[first_line] = function if function.locate(self._module_unit.code, decorator_line) else None
        found = self._functions[first_line]
        return (found, whole) if found else (self._module_unit, self._tree)

    def _make(self, operator: Any, node: Any, index: int) -> tuple[int, str, str, bytes | None] | None:
        """It gives None for a text that does not compile, or that compiles to the original's code."""
        unit, whole = self._unit_of(node)
        first_line = 1 if whole is self._tree else whole.get_start_pos_of_prefix()[0]
        old = self._text if whole is self._tree else whole.get_code()
        with mutated(operator, node, index):
            new = whole.get_code()
        try:
            code = unit.compile(new)
        except SyntaxError:
            return None
        if runs_alike(unit.code, code):
            return None
        # Removing a decorator moves the later lines, so none of them could show that the mutant has run.
        is_patchable = has_same_shape(unit.code, code) and new.count("\n") == old.count("\n")
        return first_line, old, new, marshal.dumps(unit.delta(code)) if is_patchable else None

    def _describe(self, line: int, first_line: int, old: str, new: str, delta: bytes | None) -> dict[str, object]:
        """`old` and `new` are the texts of a unit that begins at `first_line`."""
        around = self._statements[line] or [(line, line)]
        before, after = self._lines[line - 1].strip(), new.split("\n")[line - first_line].strip()
        is_removed = before.startswith("@") and new.count("\n") < old.count("\n")
        start = len(self.deltas)
        self.deltas += delta or b""
        return {
            "description": f"removed {before}" if is_removed else f"became {after}",
            "statement": [min(first for first, _ in around), max(last for _, last in around)],
            "acts_at_import": delta is None,
            "edit": self._edit(self._text[: self._line_starts[first_line - 1]], old, new),
            "delta": [start, len(self.deltas)],
        }

    def _edit(self, above: str, old: str, new: str) -> tuple[int, int, str]:
        encoder = codecs.getincrementalencoder(self._encoding)()
        offset = len(encoder.encode(above))
        start, end, replacement = edit_between(encoder.encode(old), encoder.encode(new))
        return offset + start, offset + end, replacement


def main(module: str, file: Path, out: Path) -> None:
    warnings.simplefilter("ignore")
    try:
        mutator = Mutator(module, file)
    except (SyntaxError, ValueError) as error:
        print(error, file=sys.stderr)
        sys.exit(UNFIT)
    (out / "mutants.json").write_text(json.dumps({"mutants": list(mutator.mutants())}))
    (out / "original.py").write_bytes(mutator.original)
    (out / "deltas").write_bytes(mutator.deltas)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
