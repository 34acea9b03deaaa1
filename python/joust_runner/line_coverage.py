"""Counts lines and branches from recorded arcs, as coverage.py does with its default settings. It runs no test.

Arguments: the module's file, a JSON file with lists of arcs, the file to write, which gets a result for each list, and
the module's path from the root of the packages.
"""

import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import cast

from coverage import Coverage, CoverageData
from coverage.python import PythonFileReporter
from coverage.results import analysis_from_file_reporter

Arc = tuple[int, int]


class Recorded:
    """Stands in for coverage.py's database, which is slow to fill for each test."""

    def __init__(self, arcs: frozenset[Arc]) -> None:
        self._arcs = arcs

    def has_arcs(self) -> bool:
        return True

    def arcs(self, _: str) -> list[Arc]:
        return list(self._arcs)

    def lines(self, _: str) -> list[int]:
        return [line for arc in self._arcs for line in arc if line > 0]


def count(path: str, lists: list[list[Arc]], name: str) -> Iterator[str]:
    """For each list, the JSON of each statement as `LineCoverage` in Rust has it."""
    path = str(Path(path).resolve())
    source = PythonFileReporter(path, Coverage(data_file=None, config_file=False, branch=True))
    # coverage.py would search the source again for each list.
    vars(source).update(no_branch_lines=cache(source.no_branch_lines), exit_counts=cache(source.exit_counts))
    statements = sorted(source.lines())
    last_lines = {first: line for line, first in sorted(source.multiline_map().items())}

    @cache
    def describe(line: int, is_covered: bool, taken: tuple[int, ...], untaken: int) -> str:
        counts = {"branches": len(taken) + untaken, "branches_covered": len(taken)}
        place = {"file": name, "line": line} | ({"last_line": last_lines[line]} if line in last_lines else {})
        return json.dumps({**place, "covered": is_covered, "branches_taken": list(map(str, taken)), **counts})

    for arcs in lists:
        found = analysis_from_file_reporter(cast(CoverageData, Recorded(frozenset(arcs))), 0, source, path)
        taken, untaken = found.executed_branch_arcs(), found.missing_branch_arcs()
        lines = (
            describe(line, line not in found.missing, tuple(taken.get(line, ())), len(untaken.get(line, ())))
            for line in statements
        )
        yield f"[{', '.join(lines)}]"


if __name__ == "__main__":
    recorded = [[(start, end) for start, end in arcs] for arcs in json.loads(Path(sys.argv[2]).read_bytes())]
    with open(sys.argv[3], "w") as out:
        out.write("[")
        results = count(sys.argv[1], recorded, sys.argv[4])
        out.writelines(f"{', ' if at else ''}{result}" for at, result in enumerate(results))
        out.write("]")
