"""Coverage for each test, and how arcs are counted."""

import json
from random import Random

import pytest
from coverage import Coverage
from coverage.python import PythonFileReporter

from joust_runner import placebo
from joust_runner.line_coverage import count

SUITE = """\
import pytest
from shop.fare import fare
@pytest.mark.parametrize("zone", [1, 4, 1])
def test_a(zone): fare(zone)
@pytest.fixture
def late():
    yield
    fare(4)
def test_b(late): pass
"""


def test_each_row_gets_its_own_arcs_even_if_they_ran_before(run_runner, tmp_path):
    events = run_runner("coverage_by_test", {"test_a.py": SUITE}, [("test_a.py", "test_a"), ("test_a.py", "test_b")])
    names = [event if isinstance(event, str) else next(iter(event)) for event in events]
    assert names == ["ready", "flushed", "class", *["started", "finished", "flushed"] * 4, "covered", "done"]
    lists = [list(map(tuple, event["flushed"])) for event, name in zip(events, names) if name == "flushed"]
    results = [json.loads(result) for result in count(tmp_path / "root/shop/fare.py", lists, "shop/fare.py")]
    covered = [[line["line"] for line in result if line["covered"]] for result in results]
    assert covered == [[1, 3], [4, 6], [4, 5], [4, 6], [4, 5]]
    assert [result[2]["branches_taken"] for result in results] == [[], ["6"], ["5"], ["6"], ["5"]]


@pytest.mark.parametrize("seed", range(3))
def test_the_counts_are_those_of_coverage_s_own_report(seed, tmp_path):
    random, path = Random(seed), placebo.__file__
    coverage = Coverage(data_file=None, config_file=False, branch=True)
    arcs = [arc for arc in sorted(PythonFileReporter(path, coverage).arcs()) if random.random() < seed / 3]
    coverage.get_data().add_arcs({path: arcs})
    coverage.json_report([path], outfile=str(tmp_path / "report"))
    (report,) = json.loads((tmp_path / "report").read_text())["files"].values()
    _, lines = map(json.loads, count(path, [[(1, 2)], arcs], "a.py"))
    assert [it["line"] for it in lines if not it["covered"]] == report["missing_lines"]
    assert [[it["line"], int(to)] for it in lines for to in it["branches_taken"]] == report["executed_branches"]
    assert sum(it["branches"] - it["branches_covered"] for it in lines) == len(report["missing_branches"])
