"""Sees whether a process that the tests start opens the module's file. Every import does, to check its hash."""

import os
from contextlib import suppress

IN_OPEN = 0x20


def _processes() -> set[str]:
    return set(filter(str.isdigit, os.listdir("/proc")))


class ChildWatch:
    """It watches only while such a process lives, since copies of the interpreter cannot share a watch."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._descriptor: int | None = None
        self._before: set[str] = set()

    def begin(self) -> bool:
        """To be called before a process starts. False if it cannot be watched."""
        if self._descriptor is None:
            with suppress(ImportError, OSError):
                from ctypes import CDLL

                libc, self._before = CDLL(None), _processes()
                descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
                if libc.inotify_add_watch(descriptor, os.fsencode(self._path), IN_OPEN) < 0:
                    os.close(descriptor)
                else:
                    self._descriptor = descriptor
        return self._descriptor is not None

    def was_opened(self) -> bool:
        """Since the last call."""
        if self._descriptor is None:
            return False
        descriptor = self._descriptor
        # Another thread may be about to start one.
        if _processes() <= self._before and len(os.listdir("/proc/self/task")) == 1:
            self._descriptor = None
        try:
            return bool(os.read(descriptor, 1 << 16))
        except BlockingIOError:
            return False
        except OSError:
            # A test has closed it.
            return True
        finally:
            if self._descriptor is None:
                with suppress(OSError):
                    os.close(descriptor)
