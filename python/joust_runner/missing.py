"""Tells when a test meets a name that the fixed version has and the buggy one lacks. That reveals no fault."""

import dis
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from sys import _getframe
from traceback import walk_tb
from types import FrameType, ModuleType, TracebackType
from typing import NoReturn, TypedDict

WRONG_CALL = re.compile(
    r"(\w+)\(\) (got an unexpected keyword|got multiple values|got some positional-only|takes|missing \d+ required)"
)
OPERATIONS = (
    "call getattr getitem setitem iter next len bool contains eq ne lt le gt ge str format int float index neg "
    "add sub mul truediv floordiv mod pow radd rsub rmul rtruediv enter instancecheck subclasscheck"
)


class Difference(TypedDict):
    """What `versions.py` has found."""

    #: Those whose source differs.
    modules: list[str]
    #: By module, and then by the dotted name of a class, or "" for the module itself.
    members: dict[str, dict[str, list[str]]]
    #: Attributes of instances.
    attributes: list[str]
    #: The functions and classes whose parameters differ.
    signatures: list[str]


def causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: set[int] = set()
    waiting = [error]
    while waiting:
        error = waiting.pop()
        if error is not None and id(error) not in seen:
            seen.add(id(error))
            yield error
            waiting += [error.__cause__, error.__context__]
            waiting += error.exceptions if isinstance(error, BaseExceptionGroup) else ()


class Stub:
    """Stands for a missing name that a file takes while it is imported."""


def has_read_stub(traceback: TracebackType | None) -> bool:
    """Whether a function had got as far as a stub. `is`, `except` and `issubclass` use one without its knowledge."""
    while traceback is not None:
        frame, end = traceback.tb_frame, traceback.tb_lasti
        passed = [it for it in dis.get_instructions(frame.f_code) if it.offset <= end]
        loaded = [it.argval for it in passed if it.opname == "LOAD_GLOBAL"]
        if any(issubclass(type(it), Stub) for it in [*map(frame.f_globals.get, loaded), *frame.f_locals.values()]):
            return True
        traceback = traceback.tb_next
    return False


class MissingNames:
    def __init__(self, difference: Difference, report: Callable[[], None]) -> None:
        self._difference, self._report = difference, report
        members = (name for scopes in difference["members"].values() for names in scopes.values() for name in names)
        self._names = {*members, *difference["attributes"]}
        #: Whether one was met since this was last reset.
        self.is_met = False
        #: While it is true, importing a missing name succeeds, so that the file's other tests still run.
        self.is_collecting = True

    def explains(self, error: BaseException | None) -> bool:
        return self.is_met or any(map(self._is_about_missing_name, causes(error)))

    def _is_about_missing_name(self, error: BaseException) -> bool:
        frames = [frame for frame, _ in walk_tb(error.__traceback__)]
        if has_read_stub(error.__traceback__) or any(map(self._is_lookup_in_smaller_enum, frames[-1:])):
            return True
        if isinstance(error, TypeError):
            call = WRONG_CALL.search(str(error))
            return call is not None and call[1] in self._difference["signatures"]
        askers = [frame for frame in frames if frame.f_code.co_name not in ("__getattr__", "__getattribute__")]
        is_missing = isinstance(error, AttributeError | NameError) and error.name in self._names
        return is_missing and not any(map(self._is_buggy_code, askers[-1:]))

    def _is_lookup_in_smaller_enum(self, frame: FrameType) -> bool:
        enum = frame.f_locals.get("cls") if frame.f_globals.get("__name__") == "enum" else None
        return isinstance(enum, type) and enum.__qualname__ in self._difference["members"].get(enum.__module__, {})

    def _is_buggy_code(self, frame: FrameType) -> bool:
        """If that asks for a name which it lacks, as after a forgotten import, this is the fault itself."""
        return frame.f_globals.get("__name__") in self._difference["modules"]

    def look_up(self, name: str, asker: FrameType) -> object:
        if self._is_buggy_code(asker):
            raise AttributeError(f"there is no attribute {name!r}", name="")
        return self._stub(name) if self.is_collecting else self.meet(name)

    def meet(self, name: str) -> NoReturn:
        self.is_met = True
        self._report()
        raise AttributeError(f"the buggy version has no {name}", name=name)

    def watch(self, module: ModuleType) -> None:
        for scope, names in self._difference["members"].get(module.__name__, {}).items():
            if not scope:
                self._watch_module(module, [name for name in names if not hasattr(module, name)])
                continue
            with suppress(AttributeError, TypeError):
                owner = reduce(getattr, scope.split("."), module)
                for name in [name for name in names if not hasattr(owner, name)]:
                    setattr(owner, name, MissingMember(self, name))

    def _watch_module(self, module: ModuleType, names: list[str]) -> None:
        own = vars(module).get("__getattr__")

        def find(name: str) -> object:
            if name in names:
                return self.look_up(name, _getframe(1))
            if own is None:
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}", name=name)
            return own(name)

        if names:
            vars(module).update(__getattr__=find, __dir__=lambda: [*vars(module), *names])

    def _stub(self, name: str) -> object:
        """Any use of it meets the name. Looking at it, as pytest does with all that a file imports, does not."""

        def use(*_: object, **__: object) -> NoReturn:
            self.meet(name)

        def attribute(_: object, wanted: str) -> NoReturn:
            if self.is_collecting or wanted.startswith("__"):
                raise AttributeError(wanted, name=name)
            self.meet(name)

        methods = {f"__{operation}__": use for operation in OPERATIONS.split()}
        return type("MissingName", (Stub,), {**methods, "__getattr__": attribute, "__hash__": object.__hash__})()


class MissingMember:
    """Stands in a class for a member that it lacks."""

    def __init__(self, missing: MissingNames, name: str) -> None:
        self._missing, self._name = missing, name

    def __get__(self, instance: object, owner: type | None = None) -> object:
        return self._missing.look_up(self._name, _getframe(1))
