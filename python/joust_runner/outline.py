"""Lists the classes and functions of a suite's files, as `SourceOutline.java` does for Java. It only parses."""

import ast
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from .answers import Function, first_line
from .declared_tests import is_test_file
from .mentions import calls, uses
from .running_tests import running_tests, unittest_classes
from .sources import decode, is_docstring, last_name, parse, split_lines


def outline_suite(suite: Path) -> list[dict[str, object]]:
    files = []
    for file in sorted(suite.rglob("*.py")):
        text = decode(file.read_bytes()) if file.is_file() else None
        if text is not None and (tree := parse(text)):
            files.append((file.relative_to(suite), text, tree))
    unittests = unittest_classes(tree for *_, tree in files)
    return [Outline(*file, unittests).describe() for file in files]


class Outline:
    def __init__(self, path: Path, text: str, tree: ast.Module, unittests: set[str]) -> None:
        self._path, self._text, self._tree, self._lines = path, text, tree, split_lines(text)
        self._starts = [0, *accumulate(len(line.encode()) for line in self._lines)]
        self._tests = set(running_tests(tree, unittests) if is_test_file(path) else ())
        self._classes: list[dict[str, object]] = []
        self._methods: list[dict[str, object]] = []
        self._outside: list[ast.AST] = []
        whole = {"start": 0, "end": self._starts[-1]}
        self._add_class(".".join(path.with_suffix("").parts), tree.body, whole, _lenders(tree))

    def describe(self) -> dict[str, object]:
        docstrings = [self._span(it) for it in ast.walk(self._tree) if isinstance(it, ast.Expr) and is_docstring(it)]
        return {
            "path": self._path.as_posix(),
            "text": self._text,
            "classes": self._classes,
            "methods": self._methods,
            "uses": uses(self._tree),
            "calls": calls(self._outside),
            "comments": list(self._comments()),
            "docstrings": docstrings,
            "is_always_loaded": self._path.name in ("conftest.py", "__init__.py"),
        }

    def _add_class(self, name: str, body: list[ast.stmt], span: dict[str, int], parents: list[str]) -> None:
        """What is defined under an `if` or a `try` is no member, since cutting it could leave that without a body."""
        can_be_emptied = all(isinstance(node, Function | ast.ClassDef) for node in body)
        self._classes.append({"name": name, **span, "parents": parents, "empty_body": "pass" if can_be_emptied else ""})
        for node in body:
            if isinstance(node, ast.ClassDef):
                self._outside += [*node.decorator_list, *node.bases, *node.keywords]
                bases = list(filter(None, map(last_name, node.bases)))
                self._add_class(f"{name}${node.name}", node.body, self._span(node), bases)
            elif isinstance(node, Function):
                self._add_method(name, node)
            else:
                self._outside.append(node)

    def _add_method(self, owner: str, node: Function) -> None:
        self._methods.append(
            {
                "class": owner,
                "name": node.name,
                "parameters": sum(isinstance(it, ast.arg) for it in ast.iter_child_nodes(node.args)),
                "may_be_test": node.name.startswith("test"),
                "is_test": node in self._tests,
                **self._span(node),
                "uses": uses(node),
                "calls": calls([node]),
            }
        )

    def _span(self, node: ast.stmt) -> dict[str, int]:
        assert node.end_lineno is not None and node.end_col_offset is not None
        index, column = first_line(node) - 1, node.col_offset
        if getattr(node, "decorator_list", None):
            # The tree has only the expression, which may begin lines after its `@`.
            while not self._lines[index].lstrip().startswith("@"):
                index -= 1
            column = self._lines[index].index("@")
        return {"start": self._starts[index] + column, "end": self._starts[node.end_lineno - 1] + node.end_col_offset}

    def _comments(self) -> Iterator[dict[str, int]]:
        bare = [line.rstrip("\r\n") for line in self._lines]
        # Before 3.12 this tokenizer is not the parser's, and refuses a few odd indents.
        with suppress(tokenize.TokenError, SyntaxError):
            for token in tokenize.generate_tokens((line + "\n" for line in bare).__next__):
                if token.type == tokenize.COMMENT:
                    end = self._starts[token.start[0] - 1] + len(bare[token.start[0] - 1].encode())
                    yield {"start": end - len(token.string.encode()), "end": end}


def _lenders(tree: ast.Module) -> list[str]:
    """The modules whose test functions this one may import. pytest runs those here too, as if they were inherited."""
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
    lending = [node for node in imports if any(alias.name.startswith(("*", "test")) for alias in node.names)]
    return sorted({node.module.rpartition(".")[2] for node in lending if node.module})
