"""The private line to the harness. `src/language/python/suite/wire.rs` lists every request and event."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from json import JSONDecoder, dumps
from os import getpid, read, write
from typing import cast

from .wire import Start, Waking

REQUESTS, EVENTS = 3, 4


class Channel:
    """It keeps the functions that it was imported with, since a test may patch `os` or `json`."""

    def __init__(self) -> None:
        for descriptor in REQUESTS, EVENTS:
            os.set_inheritable(descriptor, False)
        self._unread, self._decode = b"", JSONDecoder().raw_decode
        self._token = self._line()
        self._owner = getpid()

    def take_over(self) -> None:
        """Lets a copy speak. A process that a test has forked stays silent."""
        self._owner = getpid()

    def send(self, event: str, content: object = None) -> None:
        self._write(dumps(event if content is None else {event: content}, ensure_ascii=False))

    def _write(self, message: str) -> None:
        unsent = f"{self._token}{message}\n".encode(errors="replace")
        while unsent and getpid() == self._owner:
            unsent = unsent[write(EVENTS, unsent) :]

    @contextmanager
    def own_work(self) -> Iterator[None]:
        """An error in here is the runner's. It must not pass for a test's, so it ends the run."""
        try:
            yield
        except (MemoryError, RecursionError):
            # What the tests have used up is their doing.
            raise
        except Exception as error:
            try:
                # The JSON encoder may be what has failed.
                text = "".join(it for it in ascii(error) if it not in '"\\')
                self._write(f'{{"runner_failed": "{text}"}}')
            finally:
                os._exit(1)

    def receive_start(self) -> Start:
        return cast("Start", self._decode(self._line())[0])

    def receive_waking(self) -> Waking:
        return cast("Waking", self._decode(self._line())[0])

    def wait(self) -> None:
        """For a request that only says to go on."""
        self._line()

    def _line(self) -> str:
        while b"\n" not in self._unread:
            self._unread += read(REQUESTS, 1 << 16) or os._exit(0)
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode()
