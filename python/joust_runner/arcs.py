"""Records the jumps between a module's lines with coverage.py's tracer. `line_coverage.py` counts them elsewhere.

Nothing here opens a file once the tests run, since a test may have replaced `open` or the whole file system.
"""

import sys
import threading
from sys import gettrace, settrace
from types import FrameType
from typing import Any

from coverage import Coverage
from coverage.disposition import disposition_init
from coverage.types import TFileDisposition

from .child_arcs import ChildArcs

#: The tracer in C packs an arc into one integer: two lines of so many bits, and then their two signs.
LINE_BITS = 28


class ArcRecorder(Coverage):
    def __init__(self, path: str) -> None:
        super().__init__(data_file=None, config_file=False, branch=True)
        self._path = path
        self._flushed: set[Any] = set()
        self._children = ChildArcs(path)
        self._of_children: set[tuple[int, int]] = set()
        self.start()
        # From 3.14 coverage.py has no trace function, so these are None.
        self._tracer, self._for_threads, self._thread = gettrace(), threading.gettrace(), threading.get_ident()
        if self._tracer is not None:
            vars(sys).update(settrace=self._settrace)

    def _should_trace(self, filename: str, frame: FrameType) -> TFileDisposition:
        assert self._core is not None
        disposition = disposition_init(self._core.file_disposition_class, filename)
        disposition.trace, disposition.source_filename = filename == self._path, filename
        return disposition

    def _settrace(self, function: Any) -> None:
        """A test that switches tracing off still runs lines."""
        if function is None and threading.get_ident() == self._thread:
            self.trace_again()
        else:
            settrace(function)

    def trace_again(self) -> None:
        """A test may have left its own trace function, or have run out of stack, which removes any."""
        if self._tracer is not None:
            threading.settrace(self._for_threads)
            if gettrace() is not self._tracer:
                settrace(self._tracer)

    def arcs(self) -> list[object]:
        """All of them, flushed or not."""
        self._take_from_children()
        return [*self._listed(self._flushed | self._recorded()), *self._of_children]

    def flush(self) -> list[object]:
        """Those since the last call. One that runs again is recorded again."""
        assert self._collector is not None
        recorded = self._recorded()
        taken = recorded.copy()
        # The tracers hold this very set, and another thread may be adding to it.
        recorded -= taken
        self._flushed |= taken
        if sys.version_info >= (3, 12) and self._tracer is None:
            for tracer in self._collector.tracers:
                # Or else an arc would lead from one test's last line to the next one's first.
                for code in list(getattr(tracer, "code_infos", {}).values()):
                    code.last_line = None
            # coverage.py switches each event of sys.monitoring off once it has seen it.
            sys.monitoring.restart_events()
        return [*self._listed(taken), *self._take_from_children()]

    def _take_from_children(self) -> set[tuple[int, int]]:
        taken = self._children.take()
        self._of_children |= taken
        return taken

    def _recorded(self) -> set[Any]:
        assert self._collector is not None
        return self._collector.data.get(self._path, set())

    def _listed(self, arcs: set[Any]) -> list[object]:
        assert self._collector is not None
        return [_unpacked(arc) if self._collector.core.packed_arcs else arc for arc in arcs]


def _unpacked(arc: Any) -> list[int]:
    lines = [arc >> LINE_BITS * place & (1 << LINE_BITS) - 1 for place in (0, 1)]
    return [-line if arc >> 2 * LINE_BITS + place & 1 else line for place, line in enumerate(lines)]
