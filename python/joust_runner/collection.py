"""Finds a suite's tests as pytest does, and the files that it cannot collect."""

from collections.abc import Generator
from pathlib import Path

import pytest

from .channel import Channel
from .declared_tests import declared_tests, is_test_file
from .pytest_setup import describe, identify, run_pytest, skip_tracebacks


def is_ignored(item: pytest.Item) -> bool:
    """Whether it is switched off for good. One that a condition skips still counts."""
    owners = (getattr(item, "function", None), getattr(item, "cls", None))
    return item.get_closest_marker("skip") is not None or any(getattr(it, "__unittest_skip__", False) for it in owners)


class Collection:
    def __init__(self, channel: Channel, suite: Path, left_out: list[str]) -> None:
        self._channel, self._suite, self._left_out = channel, suite, left_out

    def run(self) -> None:
        # Only joust's own code has run so far, so this list is right whatever the suite does.
        for file in sorted(self._suite.rglob("*.py")):
            if file.is_file():
                tests, is_candidate = declared_tests(file.read_bytes()), is_test_file(file)
                self._channel.send("declared", {"file": self._name(file), "tests": tests, "is_candidate": is_candidate})
        self._channel.send("ready")
        run_pytest(self, self._suite, [self._suite], "--collect-only")

    def _name(self, path: Path) -> str:
        return "/".join(path.relative_to(self._suite).parts)

    def _fail(self, path: Path, error: BaseException) -> None:
        self._channel.send("uncollectable", {"path": self._name(path), "message": describe(error)})

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, None, None]:
        try:
            return (yield)
        except BaseException as error:
            self._fail(self._suite, error)
            self._channel.send("done")
            raise

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return collection_path.is_relative_to(self._suite) and self._name(collection_path) in self._left_out or None

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        skip_tracebacks(collector)
        if collector.path.is_relative_to(self._suite):
            self._channel.send("collecting", self._name(collector.path))

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[object]) -> None:
        if call.excinfo is not None:
            self._fail(node.path, call.excinfo.value)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for file, name in dict.fromkeys(identify(item) for item in session.items if not is_ignored(item)):
            self._channel.send("found", {"class": file, "method": name})
        self._channel.send("done")
