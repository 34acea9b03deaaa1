"""Observes which lines of the module under test run, and when that cannot be observed."""

import _posixsubprocess
import linecache
import sys
import threading
from collections.abc import Callable, Iterator
from importlib import import_module
from os import register_at_fork
from sys import _getframe, gettrace, settrace
from types import CodeType, FrameType, FunctionType
from typing import Any

from .channel import Channel
from .children import ChildWatch
from .deltas import nested

STARTS_PROGRAM = frozenset({"subprocess.Popen", "os.posix_spawn", "os.system"})
#: These read a source file to import it, or to show a line of it.
HARMLESS_READERS = ("joust_runner.importer", "warnings", "_py_warnings", "traceback", "logging", "_pytest._code")
Trace = Callable[[FrameType, str, Any], Any]


class LineTracer:
    def __init__(self, channel: Channel, path: str) -> None:
        self._channel, self._path = channel, path
        #: The last checkpoint that the run has passed. It is -1 before the first.
        self.checkpoint = -1
        #: The checkpoint before the first execution of each line.
        self.first: dict[int, int] = {}
        #: Likewise before something first took a line's bytecode. A compiler such as numba runs it without any event.
        self.read: dict[int, int] = {}
        #: The checkpoint after which lines may first have run unseen.
        self.blind_from: int | None = None
        #: Whether something has made its own copy of the module's code, which a patch would not reach.
        self.is_code_copied = False
        #: True while joust itself forks, or builds code.
        self.is_own_work = False
        #: Whether only code-bound tests are running. What those make of the module's file kills no mutant.
        self.is_discounted: Callable[[], bool] = lambda: False
        #: For messages.
        self.running_test: Callable[[], str] = lambda: "a test"
        self._children = ChildWatch(path)
        self._watched: frozenset[int] = frozenset()
        self._has_started = self._is_on = self._has_escaped = self._was_replaced = False
        self._on_call: Trace = self._new_trace_function()

    def start(self) -> None:
        """Only the first call has an effect."""
        if self._has_started:
            return
        sys.addaudithook(self._audit)
        self._audit_fork_exec()
        # A fork has the module without opening it. That includes a `preexec_fn`.
        register_at_fork(before=lambda: self._escape("forks the interpreter"))
        self._hide()
        self._has_started = self._is_on = True
        threading.settrace(self._on_call)
        settrace(self._on_call)

    def watch(self, lines: range) -> None:
        """Reports the first execution of one of these lines as the use of the mutant, and then stops tracing."""
        self._watched = frozenset(lines)

    def report_use(self) -> None:
        if self._is_on:
            self._is_on = False
            settrace(None)
            threading.settrace(None)
            self._channel.send("used")

    def report_lines(self) -> None:
        """Only a run that was traced to its end has them all."""
        if self._is_on:
            lines = {"first": list(self.first.items()), "read": list(self.read.items())}
            self._channel.send("traced", {**lines, "blind_from": self.blind_from})

    def check(self) -> None:
        """A test can replace the trace function, and running out of stack removes it."""
        self._check_children()
        # The next test that wants the source must open the file again, or that would not be seen.
        linecache.cache.pop(self._path, None)
        if self._is_on and (self._was_replaced or gettrace() is not self._on_call):
            self.blind_from = self.checkpoint if self.blind_from is None else self.blind_from
            settrace(self._on_call)
            if self._watched:
                self.report_use()

    def _new_trace_function(self) -> Trace:
        path, first = self._path, self.first

        def on_line(frame: FrameType, event: str, _: object) -> Trace:
            line = frame.f_lineno
            if line not in first and event == "line":
                first[line] = self.checkpoint
                if line in self._watched:
                    self.report_use()
            return on_line

        def on_call(frame: FrameType, _: str, __: object) -> Trace | None:
            return on_line if frame.f_code.co_filename == path else None

        return on_call

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "object.__getattr__":
            if arguments[1] == "__code__" and type(arguments[0]) is FunctionType and _may_run_code(_getframe(1)):
                self._note_read(arguments[0].__code__)
        elif event == "open":
            if not isinstance(arguments[0], int) and str(arguments[0]) == self._path:
                # Or else this opening would pass for that of a process which has ended.
                self._check_children()
                if not _has_harmless_reader():
                    self._escape("reads the source of the module")
        elif event in STARTS_PROGRAM:
            self._watch_child()
        elif event == "os.exec":
            self._escape("replaces the interpreter")
        elif event == "sys.settrace" and _getframe(1).f_globals.get("__name__") not in (__name__, "threading"):
            self._was_replaced = True
        elif event == "code.__new__" and arguments[1] == self._path and not self.is_own_work:
            self.is_code_copied = True

    def _note_read(self, code: CodeType) -> None:
        for line in _lines_of(code) if code.co_filename == self._path else ():
            self.read.setdefault(line, self.checkpoint)
            if line in self._watched:
                self.report_use()

    def _hide(self) -> None:
        """Tracing ends when a mutant is used, so a test that could see the trace function could tell any mutant."""

        def without_own(get: Callable[[], object]) -> Callable[[], object]:
            return lambda: None if get() is self._on_call else get()

        vars(sys).update(gettrace=without_own(gettrace))
        vars(import_module("threading")).update(gettrace=without_own(threading.gettrace))

    def _audit_fork_exec(self) -> None:
        """`multiprocessing` starts its new interpreters with this function, which has no audit event before 3.14."""
        original = _posixsubprocess.fork_exec

        def fork_exec(*arguments: Any) -> int:
            self._watch_child()
            return original(*arguments)

        vars(_posixsubprocess).update(fork_exec=fork_exec)

    def _watch_child(self) -> None:
        if not self._children.begin():
            self._escape("starts a process")

    def _check_children(self) -> None:
        if self._children.was_opened():
            self._escape("starts a process that reads the module")

    def _escape(self, how: str) -> None:
        """The module can now matter through its file, where no line is seen."""
        if not self.is_own_work and not self._has_escaped and not self.is_discounted():
            self._has_escaped = True
            self._channel.send("escaped", f"{self.running_test()} {how}")


def _lines_of(code: CodeType) -> Iterator[int]:
    yield from (line for *_, line in code.co_lines() if line is not None)
    yield from (line for inner in nested(code) for line in _lines_of(inner))


def _may_run_code(reader: FrameType) -> bool:
    """The standard library and pytest take a function's code only for its name, its place and its parameters."""
    package = str(reader.f_globals.get("__name__")).partition(".")[0]
    return package == "dis" or package not in sys.stdlib_module_names and package not in ("_pytest", __package__)


def _has_harmless_reader() -> bool:
    """Whether the file is read by such a module, with only the standard library between them."""
    frame: FrameType | None = _getframe(2)
    while frame is not None:
        name = frame.f_globals.get("__name__", "")
        if name.startswith(HARMLESS_READERS):
            return True
        if name.partition(".")[0] not in sys.stdlib_module_names:
            return False
        frame = frame.f_back
    return False
