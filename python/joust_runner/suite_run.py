"""Runs the planned tests with pytest, and reports each."""

import os
import unittest
from collections.abc import Callable, Generator
from itertools import groupby
from operator import itemgetter
from typing import NoReturn

import pytest

from .channel import Channel
from .layout import Layout
from .missing import MissingNames
from .missing_errors import causes
from .plain_tests import PlainCaller, PlainTest, plain_tests
from .pytest_setup import describe, identify, run_pytest, skip_shrinking, skip_tracebacks

#: What a test raises to be skipped, or to fail as expected.
EXCUSES = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)


class SuiteRun:
    def __init__(self, channel: Channel, layout: Layout, plan: list[tuple[str, str]]) -> None:
        """The plan has the tests of each file together."""
        self._channel, self._layout, self._plan = channel, layout, plan
        self._numbers = {test: number for number, test in enumerate(plan)}
        self._files = {file: number for number, file in enumerate(dict.fromkeys(file for file, _ in plan))}
        self._tests_of_file = {file: [self._numbers[it] for it in own] for file, own in groupby(plan, itemgetter(0))}
        self._collected = ""
        self._unstarted = set(self._numbers.values())
        self._file: str | None = None
        self._test: int | None = None
        self._has_failed = self.is_collected = False
        self._plain: list[PlainTest] | None = None
        self.calls_plain_tests = False
        #: Whether a file is announced when it is imported too, and not only before its tests.
        self.announces_imports = True
        #: Only for the buggy version.
        self.missing: MissingNames | None = None
        self.before_test: Callable[[int], None] = lambda number: None
        self.after_collection: Callable[[], None] = lambda: None
        self.after_test: Callable[[], None] = lambda: None
        self.after_phase: Callable[[], None] = lambda: None
        self.after_failure: Callable[[], None] = lambda: None
        self.at_end: Callable[[], None] = lambda: None

    def run(self, explains_assertions: bool) -> None:
        """It does not return. If pytest ends early, as after `pytest.exit`, the process ends without `done`."""
        self._channel.send("ready")
        files = [self._layout.suite / file for file in self._files]
        run_pytest(self, self._layout, files, "--assert=rewrite" if explains_assertions else "--assert=plain")
        os._exit(1)

    def _enter_file(self, file: str) -> None:
        if file in self._files and file != self._file:
            self._file = file
            self._channel.send("class", self._files[file])

    def current_tests(self) -> list[int]:
        """The running test, or else those of the file that is being imported."""
        return self._tests_of_file.get(self._collected, []) if self._test is None else [self._test]

    def current_name(self) -> str:
        if self._test is None:
            return self._collected or "a plug-in or a conftest.py"
        return "#".join(self._plan[self._test])

    def _start_test(self, item: pytest.Item) -> None:
        with self._channel.own_work():
            file, name = identify(self._layout, item)
            self._enter_file(file)
            self.before_test(self._numbers[file, name])
            self._test, self._has_failed = self._numbers[file, name], False
            self._unstarted.discard(self._test)
            if self.missing:
                self.missing.is_met = False
            self._channel.send("started", self._test)

    def _finish_test(self) -> None:
        with self._channel.own_work():
            self.after_phase()
            self._channel.send("finished")
            self._test = None
            self.after_test()

    def _fail(self, error: BaseException | None, message: str) -> None:
        with self._channel.own_work():
            self.after_phase()
            self._has_failed = True
            failure = {
                "test": self._test,
                "message": describe(error) if error else message,
                "met_missing": self.missing is not None and self.missing.explains(error),
                "exhausted": any(isinstance(cause, MemoryError) for cause in causes(error)),
            }
            self._channel.send("failed", failure)
            self.after_failure()

    def _end(self) -> NoReturn:
        with self._channel.own_work():
            self.after_phase()
            for test in sorted(self._unstarted):
                self._channel.send("missed", test)
            self.at_end()
            self._channel.send("done")
        os._exit(0)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_parse(self) -> Generator[None, object, object]:
        """That includes importing plug-ins and the first `conftest.py`."""
        try:
            return (yield)
        except Exception as error:
            self._fail(error, "")
            self._end()

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        skip_tracebacks(collector)
        self.after_phase()
        self._collected = self._layout.name(collector.path)
        if self.announces_imports:
            self._enter_file(self._collected)
        if self.missing:
            self.missing.is_met = False

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[object]) -> None:
        if call.excinfo is not None and isinstance(node, pytest.Collector):
            # A folder fails by its conftest.py, and takes all its files with it.
            for file in [file for file in self._files if (self._layout.suite / file).is_relative_to(node.path)]:
                self._enter_file(file)
                self._fail(call.excinfo.value, "")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        try:
            return (yield)
        except pytest.UsageError:
            # pytest then finds no test in a file that it was given. The failure has been reported.
            return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        with self._channel.own_work():
            planned = [item for item in session.items if identify(self._layout, item) in self._numbers]
            session.items[:] = sorted(planned, key=lambda item: self._files[identify(self._layout, item)[0]])
            self._file, self._collected, self.is_collected = None, "", True
            self._plain = plain_tests(session, self) if self.calls_plain_tests else None
            self.after_phase()
            self.after_collection()
            if self.missing:
                self.missing.is_collecting = False

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self) -> Generator[None, object, None]:
        try:
            yield
        except pytest.Session.Failed:
            pass
        self._end()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if self._plain:
            return (yield)
        skip_tracebacks(item)
        skip_shrinking(item)
        self._start_test(item)
        result = yield
        self._finish_test()
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self) -> None:
        """In place of the first of the plain tests, it calls them all."""
        if not self._plain:
            return
        caller = PlainCaller()
        for test in self._plain:
            self._start_test(test.item)
            error = caller.call(test)
            if error is None and test.must_fail:
                self._fail(None, "[XPASS(strict)]")
            elif error is not None and not test.may_fail and not isinstance(error, EXCUSES):
                self._fail(error, "")
            self._finish_test()
        self._end()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """It goes by what the test has raised, since a hook of the suite's may have rewritten the report."""
        report = yield
        error = call.excinfo.value if call.excinfo else None
        is_expected = hasattr(report, "wasxfail")
        if report.failed or error is not None and not is_expected and not isinstance(error, EXCUSES):
            self._fail(error, str(report.longrepr))
        elif report.skipped and not is_expected:
            self._channel.send("skipped")
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and not self._has_failed:
            self._fail(None, str(report.longrepr))
