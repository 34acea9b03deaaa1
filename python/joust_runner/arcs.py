"""Records the jumps between a module's lines with coverage.py's tracer. `line_coverage.py` counts them elsewhere.

Nothing here touches a file, since a test may have replaced `open` or the whole file system.
"""

import sys
import threading
from sys import gettrace, settrace
from types import FrameType
from typing import Any

from coverage import Coverage
from coverage.disposition import disposition_init
from coverage.types import TFileDisposition

#: The tracer in C packs an arc into one integer: two lines of so many bits, and then their two signs.
LINE_BITS = 28


class ArcRecorder(Coverage):
    def __init__(self, path: str) -> None:
        super().__init__(data_file=None, config_file=False, branch=True)
        self._path = path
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
        assert self._collector is not None
        recorded = self._collector.data.get(self._path, set()).copy()
        return [_unpacked(arc) if self._collector.core.packed_arcs else arc for arc in recorded]


def _unpacked(arc: Any) -> list[int]:
    lines = [arc >> LINE_BITS * place & (1 << LINE_BITS) - 1 for place in (0, 1)]
    return [-line if arc >> 2 * LINE_BITS + place & 1 else line for place, line in enumerate(lines)]
