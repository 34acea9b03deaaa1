"""Records the module's arcs in a process that the tests start or fork, and hands them to the runner in a file.

Each is written at once, since such a process is often killed. A new interpreter comes here from its `sites.pth`.
"""

import json
import os
import threading
from functools import cache
from sys import _getframe, settrace
from tempfile import TemporaryFile
from traceback import walk_stack
from types import FrameType, SimpleNamespace
from typing import Any

#: Holds the module's path and the file's, as JSON. `interpreter.rs` has the name too.
VARIABLE = "JOUST_ARCS"


class ChildArcs:
    """The runner's side."""

    def __init__(self, path: str) -> None:
        with TemporaryFile() as file:
            self._descriptor, self._offset = os.dup(file.fileno()), 0
        places = [path, f"/proc/{os.getpid()}/fd/{self._descriptor}"]
        os.environ[VARIABLE] = json.dumps(places)
        os.register_at_fork(after_in_child=lambda: record(*places))

    def take(self) -> set[tuple[int, int]]:
        """Those since the last call."""
        try:
            text = os.pread(self._descriptor, os.fstat(self._descriptor).st_size, self._offset)
            self._offset += len(text)
            return {(int(start), int(end)) for start, end in map(bytes.split, text.splitlines())}
        except (OSError, ValueError):
            # A test has closed it, or written to it.
            return set()


class WrittenArcs:
    """Stands in for the set of coverage.py's tracer."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._known: set[tuple[int, int]] = set()

    def add(self, arc: tuple[int, int]) -> None:
        if arc not in self._known and None not in arc:
            self._known.add(arc)
            # The process may close any descriptor, and outlive the runner.
            try:
                descriptor = os.open(self._file, os.O_WRONLY | os.O_APPEND)
            except OSError:
                return
            os.write(descriptor, b"%d %d\n" % arc)
            os.close(descriptor)


def new_tracer(arcs: WrittenArcs) -> Any:
    from coverage.pytracer import PyTracer

    tracer, disposition = PyTracer(), SimpleNamespace(trace=True, source_filename="")
    vars(tracer).update(data={"": arcs}, trace_arcs=True, should_trace=lambda *_: disposition, should_trace_cache={})
    vars(tracer).update(lock_data=lambda: None, unlock_data=lambda: None)
    return tracer


def record(path: str, file: str) -> None:
    arcs, of_thread = WrittenArcs(file), threading.local()
    is_module = cache(lambda name: os.path.realpath(name) == os.path.realpath(path))

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        if not is_module(frame.f_code.co_filename):
            return None
        if not hasattr(of_thread, "tracer"):
            of_thread.tracer = new_tracer(arcs)
        return of_thread.tracer._trace(frame, event, argument)

    settrace(None)
    # A fork may be in the middle of the module's functions.
    for frame, line in reversed(list(walk_stack(_getframe()))):
        frame.f_trace = on_call(frame, "call", None)
        if frame.f_trace is not None:
            of_thread.tracer.last_line = line
    threading.settrace(on_call)
    settrace(on_call)


def record_as_asked() -> None:
    record(*json.loads(os.environ[VARIABLE]))
