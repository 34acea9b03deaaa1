"""Lists a project's test files as JSON, or those that may reach some sources. It runs none of its code.

Arguments: the project's root, the folder of its packages in that, and the root of the subject's packages. Then, if any,
the module's source and the changed sources, of which a test must reach the first and one of the others.
"""

import ast
import json
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from .importer import module_name
from .project_tests import imported
from .settings import Settings, find_settings
from .sources import decode, parse

NOT_SEARCHED = "*.egg .* _darcs build CVS dist node_modules venv {arch}"
#: Code with one of these may import any module.
DYNAMIC = re.compile(r"\b(import_module|__import__|pkgutil|runpy|entry_points)\b")


def test_files(project: Path, settings: Settings) -> list[Path]:
    """By name and place. pytest may yet leave some out."""
    named = settings.words("testpaths")
    starts = [path for it in named for path in (project.glob(it) if "*" in it else [project / it])]
    patterns = settings.words("python_files", "test_*.py *_test.py")
    skipped = settings.words("norecursedirs", NOT_SEARCHED)

    def under(folder: Path) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            if path.is_dir() and not any(map(path.match, skipped)) and not (path / "pyvenv.cfg").exists():
                yield from under(path)
            elif path.suffix == ".py" and any(
                fnmatch(str(path), f"*/{it}") if "/" in it else path.match(it) for it in patterns
            ):
                yield path

    starts = [path for path in starts if path.exists()] or [project]
    return sorted({file for start in starts for file in (under(start) if start.is_dir() else [start])})


class ImportGraph:
    """It errs on the side of an edge, since a test that is left out would flatter the tools."""

    def __init__(self, project: Path, packages: Path, root: Path) -> None:
        self._places = {file: file.relative_to(root) for file in root.rglob("*.py") if file.is_file()}
        self._of_subject = {module_name(place): file for file, place in self._places.items()}
        self._programs = {name for it in root.glob("*.dist-info/entry_points.txt") for name in _keys(it.read_text())}
        self._by_name = {name: {file} for name, file in self._of_subject.items()}
        for file in filter(Path.is_file, project.rglob("*.py")):
            self._places[file] = file.relative_to(packages if file.is_relative_to(packages) else project)
            # pytest may put any folder above it on the path.
            parts = module_name(file.relative_to(project)).split(".")
            for start in range(len(parts)):
                self._by_name.setdefault(".".join(parts[start:]), set()).add(file)
        self._uses = cache(self._find_uses)

    def reached(self, starts: set[Path]) -> set[Path]:
        found, rest = set(starts), list(starts)
        while rest:
            new = self._uses(rest.pop()) - found
            found |= new
            rest += new
        return found

    def named(self, text: str) -> set[Path]:
        """A package that a text names may be searched for modules, as Django does with its apps."""
        if text in self._programs:
            return set(self._of_subject.values())
        name = text.partition(":")[0]
        return self._imported(name) | {file for it, file in self._of_subject.items() if it.startswith(f"{name}.")}

    def _imported(self, name: str) -> set[Path]:
        parts = name.split(".")
        return {file for end in range(len(parts)) for file in self._by_name.get(".".join(parts[: end + 1]), ())}

    def _find_uses(self, file: Path) -> set[Path]:
        source = file.read_bytes()
        text = decode(source) or ""
        found = {it for name in imported(self._places[file], source) for it in self._imported(name)}
        for node in ast.walk(parse(text) or ast.Pass()):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                # A program for another interpreter, or a single name.
                is_code = re.match(r"\s*(from|import) ", node.value)
                names = re.findall(r"[\w.]+", node.value) if is_code else [node.value]
                found.update(it for name in names if re.fullmatch(r"[\w.:-]+", name) for it in self.named(name))
        return found | set(self._of_subject.values()) if DYNAMIC.search(text) else found


def _keys(text: str) -> list[str]:
    return re.findall(r"(?m)^\s*([\w.-]+)\s*=", text)


def main(project: Path, packages: Path, root: Path, wanted: list[Path]) -> list[str]:
    settings = find_settings([project])
    tests = test_files(project, settings)
    if wanted:
        graph = ImportGraph(project, packages, root)
        names = [name for name in re.findall(r"\w+\.[\w.]+", str(settings.values)) if not name.endswith(".py")]
        of_settings = {it for name in names for it in graph.named(name)}
        is_plugin = any("[pytest11]" in it.read_text() for it in root.glob("*.dist-info/entry_points.txt"))

        def is_chosen(test: Path) -> bool:
            conftests = {it / "conftest.py" for it in test.parents if it.is_relative_to(project)}
            reached = graph.reached({test, *filter(Path.is_file, conftests), *of_settings})
            return (is_plugin or wanted[0] in reached) and (not wanted[1:] or not reached.isdisjoint(wanted[1:]))

        tests = [test for test in tests if test.suffix != ".py" or is_chosen(test)]
    return [str(test.relative_to(project)) for test in tests]


if __name__ == "__main__":
    paths = list(map(Path, sys.argv[1:]))
    print(json.dumps(main(paths[0], paths[1], paths[2], paths[3:])))
