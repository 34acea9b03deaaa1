"""Has pytest collect a suite in a forked child, and says where each file has raised."""

import dis
import os
import signal
import sys
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from inspect import CO_OPTIMIZED
from json import dumps, loads
from os import _exit, getpid, write
from pathlib import Path
from select import select
from types import TracebackType
from typing import NoReturn, TypedDict

import pytest

from .layout import Layout
from .pytest_setup import describe, run_pytest, unwrapped

#: For one file.
IMPORT_SECONDS = 10


class Place(TypedDict):
    file: str
    line: int
    column: int
    #: The module or the name, if it was importing one.
    imported: str | None


class Failure(TypedDict):
    #: The file or folder that was being collected.
    path: str
    message: str
    #: For each of the suite's files that was being imported, from the outermost.
    places: list[Place]
    #: The function of which pytest could make no test, as for rows that do not fit its parameters.
    function: str | None


@dataclass
class Trial:
    failures: list[Failure] = field(default_factory=list)
    #: By which pytest knows a test file.
    patterns: list[str] = field(default_factory=list)


def try_import(layout: Layout, left_out: set[str]) -> Trial:
    reader, writer = os.pipe()
    child = os.fork()
    if not child:
        try:
            # Bytecode would outlive a change that keeps a file's size.
            sys.dont_write_bytecode = True
            run_pytest(Reporter(layout.suite, left_out, writer), layout, [layout.suite], "--collect-only")
        finally:
            _exit(0)
    os.close(writer)
    try:
        return _read_trial(reader)
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(reader)


def _read_trial(reader: int) -> Trial:
    trial, current, unread = Trial(), "", b""
    while (is_ready := bool(select([reader], [], [], IMPORT_SECONDS)[0])) and (more := os.read(reader, 1 << 16)):
        *lines, unread = (unread + more).split(b"\n")
        for event, content in map(loads, lines):
            match event:
                case "patterns":
                    trial.patterns = content
                case "collecting":
                    current = content
                case "failure":
                    trial.failures.append(content)
                case "done":
                    return trial
    message = "importing it ends the interpreter" if is_ready else f"importing it takes over {IMPORT_SECONDS} s"
    trial.failures.append(Failure(path=current, message=message, places=[], function=None))
    return trial


class Reporter:
    """The plug-in in the child."""

    def __init__(self, suite: Path, left_out: set[str], writer: int) -> None:
        self._suite, self._left_out, self._writer, self._owner = suite, left_out, writer, getpid()
        self._function: str | None = None

    def _send(self, event: str, content: object = None) -> None:
        unsent = (dumps([event, content]) + "\n").encode()
        while unsent and getpid() == self._owner:
            unsent = unsent[write(self._writer, unsent) :]

    def _end(self) -> NoReturn:
        self._send("done")
        _exit(0)

    def _name(self, path: Path) -> str:
        return "/".join(path.relative_to(self._suite).parts) if path.is_relative_to(self._suite) else ""

    def _fail(self, path: Path, error: BaseException) -> None:
        places = list(self._places(unwrapped(error).__traceback__))
        failure = Failure(path=self._name(path), message=describe(error), places=places, function=self._function)
        self._send("failure", failure)

    def _places(self, step: TracebackType | None) -> Iterator[Place]:
        while step is not None:
            code = step.tb_frame.f_code
            if code.co_name == "<module>" and (file := self._name(Path(code.co_filename))):
                # The body of a class is a frame of its own, and tells which member has raised.
                while step.tb_next is not None and _is_class_body(step.tb_next, code.co_filename):
                    step = step.tb_next
                last = [it for it in dis.get_instructions(step.tb_frame.f_code) if it.offset <= step.tb_lasti][-1]
                imported = last.argval if last.opname in ("IMPORT_NAME", "IMPORT_FROM") else None
                # Python 3.10 knows no columns.
                column = getattr(getattr(last, "positions", None), "col_offset", None) or 0
                yield Place(file=file, line=step.tb_lineno, column=column, imported=imported)
            step = step.tb_next

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, None, None]:
        self._send("patterns", early_config.getini("python_files"))
        try:
            return (yield)
        except BaseException as error:
            self._fail(self._suite, error)
            self._end()

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return self._name(collection_path) in self._left_out or None

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, object, object]:
        self._function = None
        self._send("collecting", self._name(collector.path))
        try:
            return (yield)
        except BaseException as error:
            # pytest does not survive `sys.exit`.
            self._fail(collector.path, error)
            self._end()

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> Generator[None, object, object]:
        try:
            return (yield)
        except BaseException:
            self._function = ".".join([*collector.nodeid.split("::")[1:], name])
            raise

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[object]) -> None:
        if call.excinfo is not None:
            self._fail(node.path, call.excinfo.value)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self) -> None:
        self._end()


def _is_class_body(step: TracebackType, file: str) -> bool:
    code = step.tb_frame.f_code
    return code.co_filename == file and not code.co_flags & CO_OPTIMIZED
