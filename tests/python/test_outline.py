"""The outline of a suite's files."""

import pytest

from joust_runner.outline import outline_suite

SOURCE = '''\
# coding: latin-1
"""é"""
from lib.base import test_lent
@(  # @é
  mark)
def test_a(x, *, y): "é"; return "#"
class TestB(lib.Base[int]):
    class TestC:
        size = other.test_z
        async def test_c(self): self.test_d(); test_a; B.test_e; getattr(self, "test_f")
'''


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_spans_are_in_bytes_of_the_text(run_runner, end):
    source = SOURCE.replace("\n", end)
    (event,) = run_runner("outline", {"a/test_b.py": source.encode("latin-1"), "cut.py": "def f(", "odd.py": b"\xff"})
    (file,) = event["outlined"]
    assert (file["path"], file["text"]) == ("a/test_b.py", source.replace("latin-1", "utf-8"))

    def texts(spans):
        return [file["text"].encode()[it["start"] : it["end"]].decode().replace(end, "\n") for it in spans]

    assert texts(file["comments"]) == ["# coding: utf-8", "# @é"]
    assert texts(file["docstrings"]) == ['"""é"""', '"é"']
    assert texts(file["methods"])[0] == '@(  # @é\n  mark)\ndef test_a(x, *, y): "é"; return "#"'
    assert [(it["name"], it["parents"], it["empty_body"]) for it in file["classes"]] == [
        ("a.test_b", ["base"], ""),
        ("a.test_b$TestB", ["Base"], "pass"),
        ("a.test_b$TestB$TestC", [], ""),
    ]
    calls = {it["name"]: it["own"] for it in file["methods"][1]["calls"]}
    assert calls == {"test_a": True, "test_d": True, "test_e": False, "test_f": True}
    assert [it["name"] for it in file["calls"]] == ["test_lent", "test_z"]
    assert {"lib", "base", "Base", "mark"} <= set(file["uses"]) and file["methods"][0]["parameters"] == 2


def test_the_tests_are_those_that_pytest_finds(run_runner, tmp_path):
    source = """\
import pytest, unittest
from base import Base
def test_twice(): pass
def test_twice(): pass
@pytest.fixture
def test_fixture(): pass
@pytest.mark.skip(reason="")
def test_off(): pass
@pytest.mark.skipif(False, reason="")
def test_on(): pass
class Helper:
    def test_a(self): pass
class Heir(Base):
    def test_a(self): pass
    @unittest.skip("")
    def test_b(self): pass
class TestMade:
    def __init__(self): pass
    def test_a(self): pass
class TestOff:
    pytestmark = [pytest.mark.skip]
    def test_a(self): pass
class TestOuter:
    class TestInner:
        def test_a(self): pass
"""
    base = "import unittest\nclass Base(unittest.TestCase): pass\ndef test_elsewhere(): pass"
    events = run_runner("collect", {"test_a.py": source, "base.py": base})
    found = [event["found"]["method"] for event in events if isinstance(event, dict) and "found" in event]
    methods = [it for file in outline_suite(tmp_path / "home/tests") for it in file["methods"] if it["is_test"]]
    assert ["::".join([*it["class"].split("$")[1:], it["name"]]) for it in methods] == found
    assert len(found) == 4
