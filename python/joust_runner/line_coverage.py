"""Counts lines and branches from recorded arcs, as coverage.py does with its default settings. It runs no test.

Arguments: the module's file, a JSON file of arcs, and the file to write.
"""

import json
import sys
import tempfile
from pathlib import Path

from coverage import Coverage


def count(path: str, arcs: list[tuple[int, int]]) -> list[dict[str, object]]:
    """Each statement, as `LineCoverage` in Rust has it."""
    path = str(Path(path).resolve())
    coverage = Coverage(data_file=None, config_file=False, branch=True)
    coverage.get_data().add_arcs({path: arcs})
    _, statements, _, missed, _ = coverage.analysis2(path)
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "coverage.json")
        coverage.json_report([path], outfile=str(report))
        (measured,) = json.loads(report.read_bytes())["files"].values()

    def describe(line: int) -> dict[str, object]:
        taken = [str(to) for start, to in measured["executed_branches"] if start == line]
        untaken = sum(start == line for start, _ in measured["missing_branches"])
        counts = {"branches": len(taken) + untaken, "branches_covered": len(taken)}
        return {"line": line, "covered": line not in missed, "branches_taken": taken, **counts}

    return [describe(line) for line in statements]


if __name__ == "__main__":
    recorded = [(start, end) for start, end in json.loads(Path(sys.argv[2]).read_bytes())]
    Path(sys.argv[3]).write_text(json.dumps(count(sys.argv[1], recorded)))
