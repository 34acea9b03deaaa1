"""Decodes and parses source as Python does, and says what its statements bind."""

import ast
import re
import tokenize
from collections.abc import Iterable, Iterator

from .answers import PARSE_ERRORS, Function
from .importer import without_warnings

DECLARATION = re.compile(r"\A((?:[^\r\n]*(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*)[-\w.]+")


def decode(source: bytes) -> str | None:
    """With its own line ends, and fit to be written as UTF-8."""
    try:
        encoding, _ = tokenize.detect_encoding(iter(source.splitlines(keepends=True)).__next__)
        text = source.decode(encoding)
    except (SyntaxError, ValueError, LookupError):
        return None
    return text if encoding in ("utf-8", "utf-8-sig") else DECLARATION.sub(r"\1utf-8", text)


def split_lines(text: str) -> list[str]:
    """`str.splitlines` also splits where Python does not, as at a form feed."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def parse(text: str) -> ast.Module | None:
    try:
        with without_warnings():
            return ast.parse(text)
    except PARSE_ERRORS:
        return None


def is_docstring(node: ast.AST) -> bool:
    """Any text that stands alone, since that is how attributes are documented."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def in_scope(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """These nodes and all in them, in order, except the insides of those that have names of their own."""
    rest = list(body)[::-1]
    while rest:
        node = rest.pop()
        yield node
        if not isinstance(node, Function | ast.ClassDef | ast.Lambda | ast.comprehension):
            rest += list(ast.iter_child_nodes(node))[::-1]


def names_bound_by(node: ast.AST) -> list[str]:
    """By itself, and not by the nodes in it."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
            return [name]
        case ast.alias(name, other):
            return [other or name.partition(".")[0]]
    return []


def bound_names(body: Iterable[ast.AST], with_imports: bool = True) -> set[str]:
    nodes = (node for node in in_scope(body) if with_imports or not isinstance(node, ast.alias))
    return {name for node in nodes for name in names_bound_by(node)}


def last_name(node: ast.expr) -> str:
    """`c` for `a.b.c`, `a.b.c(1)` and `c[T]`."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
