"""Removes a project's own tests from its sources, since they are the answers. It runs none of its code.

Arguments: the module under test, and the root of the packages.
"""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from .declared_tests import declared_tests
from .importer import module_name
from .modules import origin

FOLDERS = {"test", "tests", "unittests", "unit_tests"}
#: Wider than the default patterns of pytest and of unittest.
TEST_PATH = re.compile(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$|(^|/)testing/")


def imported(file: Path, source: bytes) -> Iterator[str]:
    """The names that may be modules, wherever in the file their imports stand."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (".".join([*origin(file, node), alias.name]) for alias in node.names)


def needed(root: Path, modules: dict[str, Path], wanted: list[str]) -> set[Path]:
    """The files of these modules and their packages, and of all that those import."""
    found: set[Path] = set()
    while wanted:
        name = wanted.pop()
        wanted += filter(None, [name.rpartition(".")[0]])
        if name in modules and modules[name] not in found:
            found.add(modules[name])
            wanted += imported(modules[name], (root / modules[name]).read_bytes())
    return found


def project_tests(root: Path, module: str) -> set[Path]:
    """Test files and all else in their folders for tests, except what the project's other code imports."""
    files = [file.relative_to(root) for file in root.rglob("*") if file.is_file()]
    sources = [file for file in files if file.suffix == ".py"]

    def folders_for_tests(file: Path) -> set[Path]:
        return {folder for folder in file.parents if folder.name in FOLDERS}

    candidates = [file for file in sources if TEST_PATH.search(str(file)) or file.stem in FOLDERS or folders_for_tests(file)]
    tests = {file for file in candidates if declared_tests((root / file).read_bytes())}
    tests |= {file for file in sources if file.name == "conftest.py"}
    if not tests:
        return set()
    folders = {folder for file in tests for folder in folders_for_tests(file)}
    others = [module_name(file) for file in sources if file not in tests and folders.isdisjoint(file.parents)]
    kept = needed(root, {module_name(file): file for file in sources}, [module, *others])
    # Such a package is part of the product, as `django.test` is.
    folders = {folder for folder in folders if folder / "__init__.py" not in kept}
    return (tests | {file for file in files if not folders.isdisjoint(file.parents)}) - kept


def main(module: str, root: Path) -> None:
    warnings.simplefilter("ignore")
    for file in sorted(root / name for name in project_tests(root, module)):
        for each in [file, *file.parent.glob(f"__pycache__/{file.stem}.*.pyc")]:
            each.unlink(missing_ok=True)
    # An empty folder would be a package.
    for folder in sorted(root.rglob("*"), reverse=True):
        if folder.is_dir() and not FOLDERS.isdisjoint(folder.relative_to(root).parts) and not any(folder.iterdir()):
            folder.rmdir()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
