"""Gives each copy of the process its own files for pytest's capture. They have no name, so no other process can."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any


class CaptureFiles:
    def __init__(self) -> None:
        self._folder = tempfile.gettempdir()
        self._made: list[Any] = []
        capture = vars(import_module("_pytest.capture"))
        make = capture["TemporaryFile"]

        def make_and_note(*arguments: Any, **options: Any) -> Any:
            self._made = [*self._open(), make(*arguments, **options)]
            return self._made[-1]

        capture.update(TemporaryFile=make_and_note)

    def _open(self) -> list[Any]:
        return [file for file in self._made if not file.closed]

    @contextmanager
    def put_aside(self) -> Iterator[None]:
        """Meanwhile their descriptors lead to the null device. Afterwards they lead to new files with the same text."""
        kept = []
        for own in [file.fileno() for file in self._open()]:
            descriptors = _duplicates(own)
            kept.append((descriptors, os.pread(own, os.fstat(own).st_size, 0), os.lseek(own, 0, os.SEEK_CUR)))
            _replace(descriptors, os.open(os.devnull, os.O_RDWR))
        yield
        for descriptors, text, position in kept:
            new = os.open(self._folder, os.O_TMPFILE | os.O_RDWR, 0o600)
            os.write(new, text)
            os.lseek(new, position, os.SEEK_SET)
            _replace(descriptors, new)


def _duplicates(own: int) -> list[int]:
    found = []
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):
            found += [descriptor] if os.fstat(descriptor)[1:3] == os.fstat(own)[1:3] else []
    return found


def _replace(descriptors: list[int], new: int) -> None:
    for descriptor in descriptors:
        os.dup2(new, descriptor, os.get_inheritable(descriptor))
    os.close(new)
