"""Reads the mutants that `mutator.py` has written."""

import json
import marshal
from pathlib import Path
from typing import TypedDict

from .deltas import Delta


class Mutant(TypedDict):
    """The fields that the runner needs."""

    #: The first and last line of its statement, or of the header of a compound one.
    statement: list[int]
    #: Whether it can matter although that statement never runs, as one that removes a decorator does.
    acts_at_import: bool
    #: The bytes from one offset to another of `original.py` are replaced by these, which are in hexadecimal.
    edit: tuple[int, int, str]
    #: Where its delta is in `deltas`, unless it acts at import.
    delta: list[int]


class MutantFolder:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self.mutants: list[Mutant] = json.loads((self._folder / "mutants.json").read_bytes())["mutants"]
        self._deltas = (self._folder / "deltas").read_bytes()
        self._original = (self._folder / "original.py").read_bytes()

    def delta(self, mutant: Mutant) -> Delta:
        delta: Delta = marshal.loads(self._deltas[slice(*mutant["delta"])])
        return delta

    def source(self, mutant: Mutant) -> bytes:
        start, end, replacement = mutant["edit"]
        return self._original[:start] + bytes.fromhex(replacement) + self._original[end:]


def statement_lines(first: int, last: int) -> range:
    return range(first, last + 1)
