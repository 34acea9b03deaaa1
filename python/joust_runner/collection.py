"""Finds a suite's tests as pytest does, and the files that it cannot collect."""

import unittest.case
from collections.abc import Generator
from pathlib import Path

import pytest

from .channel import Channel
from .declared_tests import declared_tests, is_test_file
from .layout import Layout
from .pytest_setup import describe, identify, run_pytest, skip_tracebacks


class ConditionalReason(str):
    """Of `skipIf` or `skipUnless`. unittest itself keeps no trace of the condition."""


def mark_conditions() -> None:
    skip = unittest.case.skip
    # Only those two look the function up here.
    vars(unittest.case).update(skip=lambda reason: skip(ConditionalReason(reason) if type(reason) is str else reason))


def is_ignored(item: pytest.Item) -> bool:
    """Whether it is switched off for good. One that a condition skips still counts."""
    owners = (getattr(item, "function", None), getattr(item, "cls", None))
    reasons = [getattr(it, "__unittest_skip_why__", "") for it in owners if getattr(it, "__unittest_skip__", False)]
    return item.get_closest_marker("skip") is not None or any(type(it) is not ConditionalReason for it in reasons)


class Collection:
    def __init__(self, channel: Channel, layout: Layout, left_out: list[str]) -> None:
        self._channel, self._layout, self._left_out = channel, layout, left_out
        chosen = [layout.suite / name for name in layout.chosen or ()]
        #: With the folders above them.
        self._chosen = None if layout.chosen is None else {it for file in chosen for it in (file, *file.parents)}

    def run(self) -> None:
        layout = self._layout
        # Only joust's own code has run so far, so this list is right whatever the suite does.
        for file in sorted(layout.suite.rglob("*.py") if self._chosen is None else self._chosen):
            if file.is_file():
                tests, is_candidate = declared_tests(file.read_bytes()), self._chosen is not None or is_test_file(file)
                name = layout.name(file)
                self._channel.send("declared", {"file": name, "tests": tests, "is_candidate": is_candidate})
        self._channel.send("ready")
        mark_conditions()
        run_pytest(self, layout, self._targets(), "--collect-only")

    def _targets(self) -> list[Path]:
        """For tests at a project's root, its settings say where pytest looks."""
        layout = self._layout
        return [layout.suite] if layout.chosen is None or layout.suite != layout.home else []

    def _fail(self, path: Path, error: BaseException) -> None:
        self._channel.send("uncollectable", {"path": self._layout.name(path), "message": describe(error)})

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_parse(self) -> Generator[None, object, object]:
        """That includes reading the settings, and importing plug-ins and the first `conftest.py`."""
        return (yield from self._failing_whole_suite())

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self) -> Generator[None, object, object]:
        return (yield from self._failing_whole_suite())

    def _failing_whole_suite(self) -> Generator[None, object, object]:
        try:
            return (yield)
        except BaseException as error:
            self._fail(self._layout.suite, error)
            self._channel.send("done")
            raise

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        is_other = self._chosen is not None and collection_path not in self._chosen
        return is_other or self._layout.name(collection_path) in self._left_out or None

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        skip_tracebacks(collector)
        self._channel.send("collecting", self._layout.name(collector.path))

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[object]) -> None:
        if call.excinfo is not None:
            self._fail(node.path, call.excinfo.value)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        items = [it for it in session.items if not is_ignored(it) and (self._chosen is None or it.path in self._chosen)]
        for file, name in dict.fromkeys(identify(self._layout, item) for item in items):
            self._channel.send("found", {"class": file, "method": name})
        self._channel.send("done")
