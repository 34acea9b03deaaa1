"""What the name and the text of a file say of its tests."""

import ast
import re
from pathlib import Path


def is_test_file(file: Path) -> bool:
    """By pytest's default patterns."""
    return file.match("test_*.py") or file.match("*_test.py")


def declared_tests(source: bytes) -> int | None:
    """How many tests a file seems to have, without running it. None if it has none, and can be parsed."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return len(re.findall(rb"(?m)^[ \t]*(?:async[ \t]+)?def[ \t]+test", source))

    def count(scope: ast.Module | ast.ClassDef) -> int:
        functions = [it for it in scope.body if isinstance(it, ast.FunctionDef | ast.AsyncFunctionDef)]
        inner = sum(count(it) for it in scope.body if isinstance(it, ast.ClassDef))
        return inner + len({function.name for function in functions if function.name.startswith("test")})

    return count(tree) or None
