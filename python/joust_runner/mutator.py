"""Makes cosmic-ray's mutants of one module. It runs none of the module's code.

Arguments: the module's name, its file, and the folder to fill.
"""

import ast
import json
import marshal
import os
import sys
import tokenize
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing import Pipe
from pathlib import Path
from types import CodeType
from typing import Any

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.ast.ast_query import ASTQuery
from cosmic_ray.operators.provider import OperatorProvider

from .deltas import delta_of, has_same_shape, runs_alike
from .type_spans import type_spans

#: The exit code for a module that cannot be parsed.
UNFIT = 65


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


def edit_between(original: bytes, mutant: bytes) -> tuple[int, int, str]:
    start = len(os.path.commonprefix([original, mutant]))
    kept = len(os.path.commonprefix([original[start:][::-1], mutant[start:][::-1]]))
    return start, len(original) - kept, mutant[start : len(mutant) - kept].hex()


def in_fork(work: Callable[[], bytes]) -> bytes:
    """An operator changes the tree in place, and parsing it anew for each mutant would take most of the time."""
    reader, writer = Pipe(duplex=False)
    child = os.fork()
    if child == 0:
        try:
            writer.send_bytes(work())
        finally:
            os._exit(0)
    writer.close()
    with reader:
        result = reader.recv_bytes()
    os.waitpid(child, 0)
    return result


class Mutator:
    def __init__(self, module: str, file: Path) -> None:
        self._module = module
        with tokenize.open(file) as stream:
            self._text, self._encoding = stream.read(), stream.encoding
        self.original = self._text.encode(self._encoding)
        self._code = self._compile(self.original)
        tree = ast.parse(self.original)
        self._lines, self._statements, self._types = self._text.split("\n"), list(statements(tree)), type_spans(tree)
        self._tree = get_ast(self._text)
        self.deltas = bytearray()

    @staticmethod
    def _compile(source: bytes) -> CodeType:
        return compile(source, "<module>", "exec", dont_inherit=True)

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
                if made := marshal.loads(in_fork(partial(self._make, operator, node, index))):
                    yield identity | self._describe(line, *made)

    def _is_in_type(self, line: int, column: int) -> bool:
        place = line, len(self._lines[line - 1][:column].encode())
        return any(start <= place < end for start, end in self._types)

    def _make(self, operator: Any, node: Any, index: int) -> bytes:
        """It gives None for a text that does not compile, or that compiles to the original's code."""
        siblings, before = node.parent.children, node.get_first_leaf().prefix
        place = next(place for place, sibling in enumerate(siblings) if sibling is node)
        changed = operator.mutate(node, index)
        siblings[place : place + 1] = filter(None, [changed])
        # A new leaf comes without the comments and line ends that stood before the old one.
        if changed is not None and "\n" in before:
            changed.get_first_leaf().prefix = before
        source = self._tree.get_code().encode(self._encoding)
        try:
            code = self._compile(source)
        except SyntaxError:
            return marshal.dumps(None)
        if runs_alike(self._code, code):
            return marshal.dumps(None)
        # Removing a decorator moves the later lines, so none of them could show that the mutant has run.
        is_patchable = has_same_shape(self._code, code) and source.count(b"\n") == self.original.count(b"\n")
        delta = marshal.dumps(delta_of(self._code, code)) if is_patchable else None
        return marshal.dumps((source, edit_between(self.original, source), delta))

    def _describe(self, line: int, source: bytes, edit: object, delta: bytes | None) -> dict[str, object]:
        around = [ends for ends in self._statements if ends[0] <= line <= ends[1]] or [(line, line)]
        before, after = self._lines, source.decode(self._encoding).split("\n")
        is_removed = before[line - 1].lstrip().startswith("@") and len(after) < len(before)
        start = len(self.deltas)
        self.deltas += delta or b""
        return {
            "description": f"removed {before[line - 1].strip()}" if is_removed else f"became {after[line - 1].strip()}",
            "statement": [min(first for first, _ in around), max(last for _, last in around)],
            "acts_at_import": delta is None,
            "edit": edit,
            "delta": [start, len(self.deltas)],
        }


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
