"""A mutant's compiled code as its difference from the original, and how that is put into a running process."""

import gc
from collections.abc import Iterator
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import TypeAlias

#: None for equal code. Otherwise the new code without what is nested in it, or None if only that differs, and the delta
#: of each nested part that differs, by its place.
Delta: TypeAlias = "tuple[CodeType | None, dict[int, Delta]] | None"
#: Stands for each nested part.
EMPTY = compile("", "", "exec")


def nested(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def has_same_shape(one: CodeType, other: CodeType) -> bool:
    """Whether each function of one can take the other's code, and runs as before up to a changed instruction."""

    def shape(code: CodeType) -> object:
        return code.co_name, code.co_flags, code.co_freevars, {*code.co_varnames, *code.co_cellvars}, len(nested(code))

    return shape(one) == shape(other) and all(map(has_same_shape, nested(one), nested(other)))


def runs_alike(one: CodeType, other: CodeType) -> bool:
    """Whether they differ at most in the places of the source that they name."""

    def bare(code: CodeType) -> CodeType:
        constants = tuple(bare(it) if isinstance(it, CodeType) else it for it in code.co_consts)
        return code.replace(co_consts=constants, co_linetable=b"", co_firstlineno=1)

    return bare(one) == bare(other)


def delta_of(original: CodeType, mutant: CodeType) -> Delta:
    """The two have the same shape."""
    parts = enumerate(map(delta_of, nested(original), nested(mutant)))
    inner: dict[int, Delta] = {place: it for place, it in parts if it}
    handlers = {getattr(code, "co_exceptiontable", None) for code in (original, mutant)}
    if original == mutant and len(handlers) == 1 and not inner:
        return None
    constants = tuple(EMPTY if isinstance(constant, CodeType) else constant for constant in mutant.co_consts)
    return mutant.replace(co_consts=constants), inner


def _constants(values: tuple[object, ...] | frozenset[object]) -> Iterator[object]:
    for value in values:
        if isinstance(value, CodeType):
            yield from _constants(value.co_consts)
            continue
        yield value
        if isinstance(value, tuple | frozenset):
            yield from _constants(value)


class LiveModule:
    """The code of the module under test in this process, with all that runs it."""

    def __init__(self, code: CodeType) -> None:
        self._code = code
        # The compiler gives equal constants of a module one object. A mutant with `is` can tell.
        self._constants = {repr(constant): constant for constant in _constants(code.co_consts)}
        self._functions: dict[int, list[FunctionType]] = {}
        self._suspended: set[int] = set()

    def survey(self, older: object) -> None:
        """Finds the functions, and the generators that have begun or are about to. `older` is from before the first."""
        # The collector does not list what `gc.freeze` has hidden.
        if older is not None and not any(thing is older for thing in gc.get_objects()):
            gc.unfreeze()
        self._functions, self._suspended = {}, set()
        for thing in gc.get_objects():
            kind = type(thing)
            if kind is FunctionType:
                if thing.__code__.co_filename == self._code.co_filename:
                    self._functions.setdefault(id(thing.__code__), []).append(thing)
            elif kind is GeneratorType:
                self._suspended.add(id(thing.gi_code))
            elif kind is CoroutineType:
                self._suspended.add(id(thing.cr_code))
            elif kind is AsyncGeneratorType:
                self._suspended.add(id(thing.ag_code))

    def patch(self, delta: Delta) -> CodeType | None:
        """Gives each function its mutated code, and returns the module's. None if a generator holds the old code."""
        changes: list[tuple[CodeType, CodeType]] = []
        mutant = self._rebuild(self._code, delta, changes)
        if any(id(old) in self._suspended for old, _ in changes):
            return None
        for old, new in changes:
            for function in self._functions.get(id(old), ()):
                function.__code__ = new
        return mutant

    def _rebuild(self, original: CodeType, delta: Delta, changes: list[tuple[CodeType, CodeType]]) -> CodeType:
        if delta is None:
            return original
        bare, inner = delta
        parts = iter([self._rebuild(code, inner.get(place), changes) for place, code in enumerate(nested(original))])
        values = map(self._shared, bare.co_consts) if bare else original.co_consts
        constants = tuple(next(parts) if isinstance(it, CodeType) else it for it in values)
        changes.append((original, (bare or original).replace(co_consts=constants, co_filename=original.co_filename)))
        return changes[-1][1]

    def _shared(self, constant: object) -> object:
        if isinstance(constant, CodeType):
            return constant
        known = self._constants.get(repr(constant), self)
        if known is not self:
            return known
        return tuple(map(self._shared, constant)) if isinstance(constant, tuple) else constant
