"""Freezes the process at checkpoints, and gives each copy its mutant. `docs/engine.md` explains the method.

The sandbox's init orders the copies with signals, ends them, and undoes what they have written.
"""

import os
import random
import stat
from contextlib import suppress
from os import fstat, listdir
from types import CodeType

from .capture_files import CaptureFiles
from .channel import Channel
from .deltas import LiveModule
from .freezing import freeze, has_threads_or_timers
from .importer import SubjectFinder
from .mutants import Mutant, MutantFolder, statement_lines
from .tracing import LineTracer


class Copies:
    def __init__(self, channel: Channel, finder: SubjectFinder, tracer: LineTracer, folder: MutantFolder) -> None:
        self._channel, self._finder, self._tracer, self._folder = channel, finder, tracer, folder
        self._stops: set[int] = set()
        self._live: LiveModule | None = None
        self._captures = CaptureFiles()

    def freeze_base(self) -> None:
        """Returns in each copy, which draws random numbers of its own, as a new interpreter would."""
        self._freeze(None)

    def pass_checkpoint(self, number: int) -> None:
        self._tracer.checkpoint = number
        if number not in self._stops:
            return
        self._channel.send("checkpoint", number)
        with self._captures.put_aside():
            if _would_share_or_lose_something():
                self._channel.send("cannot_freeze")
                return
            self._live = self._live or LiveModule(self._original())
            self._live.survey(self._finder.made_at_import)
            self._freeze(random.getstate())

    def wait_for_order(self) -> None:
        """After a failure, the harness mostly ends the copy."""
        self._channel.wait()

    def _original(self) -> CodeType:
        self._finder.code = self._finder.code or self._finder.original_code()
        return self._finder.code

    def _freeze(self, random_state: tuple[object, ...] | None) -> None:
        self._tracer.is_own_work = True
        freeze(self._channel)
        if random_state is not None:
            random.setstate(random_state)
        waking = self._channel.receive_waking()
        self._channel.send("awake", waking["number"])
        self._stops = set(waking["stops"])
        if waking["mutant"] is not None and not self._activate(self._folder.mutants[waking["mutant"]]):
            self._channel.send("too_late")
            os._exit(0)
        self._tracer.is_own_work = False

    def _activate(self, mutant: Mutant) -> bool:
        """Returns false if the mutant would have mattered already."""
        finder, tracer, lines = self._finder, self._tracer, statement_lines(*mutant["statement"])
        if mutant["acts_at_import"]:
            finder.mutant_source = self._folder.source(mutant)
            finder.on_import = tracer.report_use
            return not finder.is_imported
        is_unseen = finder.is_imported and (tracer.is_code_copied or tracer.blind_from is not None)
        if self._live is None or is_unseen or any(line in tracer.first or line in tracer.read for line in lines):
            return False
        finder.code = self._live.patch(self._folder.delta(mutant))
        tracer.watch(lines)
        return finder.code is not None


def _would_share_or_lose_something() -> bool:
    """A copy has no other thread and no timer, and shares its place in each open file. The init checks the rest."""
    for descriptor in listdir("/proc/self/fd"):
        with suppress(OSError):
            if stat.S_ISREG(fstat(int(descriptor)).st_mode):
                return True
    return has_threads_or_timers()
