"""What the runner learns from sources without running anything."""

import ast

import pytest

from joust_runner.declared_tests import declared_tests
from joust_runner.plugin_project import GROUP, requirements, versions
from joust_runner.survey import complexity
from joust_runner.versions import compare, no_difference


@pytest.mark.parametrize(
    ("source", "count"),
    [
        (b"def helper(): pass", None),
        (b"def test_a(): pass\ndef test_a(): pass\nasync def test_b():\n  def test_inner(): pass", 2),
        (b"class TestA:\n  def test_a(self): pass\n  class TestB:\n    def test_a(self): pass", 2),
        (b"def test_a(): pass\nclass T:\n  def test_b(self): assert (", 2),
        (b"Sure! Here are your tests.", 0),
        (b"\xff\xfed\x00", 0),
    ],
)
def test_the_tests_that_a_file_declares(source, count):
    assert declared_tests(source) == count


def test_what_the_buggy_version_lacks():
    fixed = "import os\nLIMIT = 1\nclass A:\n  def new(self): self.size = 1\n  def __eq__(s, o): ...\ndef f(a, b=1): x = 1"
    difference = no_difference()
    compare("m", ast.parse(fixed + "; a.tag = 1\nB = make(2)"), ast.parse("class A: pass\ndef f(a): pass\nB = make(1)"), difference)
    assert difference == {
        "modules": ["m"],
        "members": {"m": {"": ["LIMIT", "os"], "A": ["new"]}},
        "attributes": {"m": {"A": ["size"]}},
        "stored_elsewhere": ["tag"],
        "reshaped": {"m": ["B"]},
        "signatures": {"m": ["A.__eq__", "A.new", "B.__init__", "f"]},
    }


def test_complexity_counts_each_decision():
    assert complexity(ast.parse("def f(a):\n  if a and b or c:\n    return [x for x in a if x]")) == 6


@pytest.mark.parametrize(
    ("poetry", "pip"),
    [
        ("^6.82.7", ">=6.82.7,<7"),
        ("^0.1.0", ">=0.1.0,<0.2"),
        ("^0.0.3", ">=0.0.3,<0.0.4"),
        ("~1.2.3", ">=1.2.3,<1.3"),
        ("~1", ">=1,<2"),
        ("~=1.2", "~=1.2"),
        ("1.2.*", "==1.2.*"),
        ("*", ""),
    ],
)
def test_poetry_s_constraints_become_pip_s(poetry, pip):
    assert versions(poetry) == pip


def test_a_plug_in_needs_one_entry_point_and_releases_of_the_index():
    def project(plugins, **dependencies):
        return {"tool": {"poetry": {"plugins": {GROUP: plugins}, "dependencies": dependencies}}}

    needs = project({"a": "b:C"}, python="^3.11", lib={"extras": ["cli"], "version": ">=1, <3"})
    assert requirements(needs) == ["lib[cli]>=1,<3"]
    with pytest.raises(ValueError, match="exactly one entry point"):
        requirements(project({}))
    with pytest.raises(ValueError, match="lib has no single version"):
        requirements(project({"a": "b:C"}, lib={"path": "../lib"}))
