"""Lines and branches, as coverage.py counts them with its default settings."""

import json
import tempfile
from pathlib import Path

from coverage import Coverage


def new_coverage(path: str) -> Coverage:
    coverage = Coverage(data_file=None, config_file=False, branch=True, include=[path])
    coverage.set_option("run:disable_warnings", ["no-data-collected", "module-not-imported", "trace-changed"])
    return coverage


def analyse(coverage: Coverage, path: str) -> list[dict[str, object]]:
    """Each statement, as `LineCoverage` in Rust has it."""
    # Without any arc, the data would not count as being of branches.
    coverage.get_data().add_arcs({path: []})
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
