"""Lists the modules under a folder."""

import ast
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from .answers import PARSE_ERRORS
from .importer import without_warnings


class Module(NamedTuple):
    name: str
    root: Path
    #: From the root.
    file: Path
    is_test: bool
    is_public: bool

    def parse(self) -> ast.Module | None:
        try:
            with without_warnings():
                return ast.parse((self.root / self.file).read_bytes())
        except PARSE_ERRORS:
            return None


def modules_under(root: Path) -> Iterator[Module]:
    for file in sorted(file.relative_to(root) for file in root.rglob("*.py") if file.is_file()):
        parts = [part for part in file.with_suffix("").parts if part != "__init__"]
        if parts and all(part.isidentifier() for part in parts):
            is_test = any(part in ("test", "tests", "conftest") or part.startswith("test_") for part in parts)
            is_public = not is_test and not any(part.startswith("_") for part in parts)
            yield Module(".".join(parts), root, file, is_test, is_public)


def origin(file: PurePath, node: ast.ImportFrom) -> list[str]:
    """What, joined by dots, is the full name of the module that a statement of this file imports from."""
    return [*(file.parts[: -node.level] if node.level else ()), *filter(None, [node.module])]
