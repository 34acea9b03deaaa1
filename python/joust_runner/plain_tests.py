"""Calls tests that need nothing of pytest, in far less time than its runner takes. Only the default engine does so."""

import logging
import os
import sys
import warnings
from collections.abc import Callable
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE
from pathlib import Path
from types import FunctionType
from typing import NamedTuple

import pytest
from _pytest.skipping import evaluate_xfail_marks


class PlainTest(NamedTuple):
    item: pytest.Item
    function: Callable[[], object]
    #: Whether it may raise, as an `xfail` may, and whether it must.
    may_fail: bool
    must_fail: bool


def plain_tests(session: pytest.Session, own_plugin: object) -> list[PlainTest] | None:
    """None unless every test is plain, and no plug-in or setting could change a result."""
    plugins = session.config.pluginmanager.get_plugins() - {own_plugin}
    if session.config.inipath != Path(os.devnull) or not all(map(_is_pytest_s_own, plugins)):
        return None
    tests = [test for test in map(_plain_test, session.items) if test]
    return tests if len(tests) == len(session.items) else None


def _is_pytest_s_own(plugin: object) -> bool:
    return getattr(plugin, "__name__", type(plugin).__module__).startswith("_pytest.")


def _plain_test(item: pytest.Item) -> PlainTest | None:
    """A function of a module, with no fixture, and no mark but an `xfail` without a condition."""
    if type(item) is not pytest.Function or item.cls or item.fixturenames or type(item.obj) is not FunctionType:
        return None
    marks = item.iter_markers()
    is_bare = all(it.name == "xfail" and not it.args and it.kwargs.keys() <= {"strict", "reason"} for it in marks)
    if not is_bare or item.obj.__code__.co_flags & (CO_COROUTINE | CO_ASYNC_GENERATOR):
        return None
    xfail = evaluate_xfail_marks(item)
    return PlainTest(item, item.obj, xfail is not None, xfail is not None and xfail.strict)


class PlainCaller:
    """It is made while pytest calls the first test, so that output and log records are captured as usual."""

    def __init__(self) -> None:
        self._streams = sys.stdin, sys.stdout, sys.stderr
        self._handlers = list(logging.root.handlers)

    def call(self, test: PlainTest) -> BaseException | None:
        """Puts back what pytest does between two tests. Returns what the test has raised."""
        sys.stdin, sys.stdout, sys.stderr = self._streams
        for handler in self._handlers:
            logging.root.addHandler(handler)
        os.environ["PYTEST_CURRENT_TEST"] = f"{test.item.nodeid} (call)"
        try:
            with warnings.catch_warnings():
                result = test.function()
            if hasattr(result, "__await__") or hasattr(result, "__aiter__"):
                pytest.fail("async def functions are not natively supported")
        except (KeyboardInterrupt, pytest.exit.Exception):
            os._exit(1)
        except BaseException as error:
            return error
        return None
