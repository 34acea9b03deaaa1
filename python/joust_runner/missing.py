"""Tells when a test meets a name that the fixed version has and the buggy one lacks. That reveals no fault."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from sys import _getframe
from types import FrameType, ModuleType
from typing import NoReturn

from .askers import Askers, Step
from .difference import Difference, find_class
from .importer import SubjectFinder
from .missing_errors import MissingErrors, Stub, causes

OPERATIONS = (
    "call getattr getitem setitem iter next len bool contains eq ne lt le gt ge str format int float index neg "
    "add sub mul truediv floordiv mod pow radd rsub rmul rtruediv enter instancecheck subclasscheck"
)


class MissingNames:
    """It puts something in the place of each, so that it also sees a test that catches the error."""

    def __init__(self, difference: Difference, finder: SubjectFinder, report: Callable[[], None]) -> None:
        self._difference, self._report = difference, report
        self._askers = Askers([finder.root, finder.home], difference["modules"])
        self._errors = MissingErrors(difference, self._askers, finder.root)
        #: Whether one was met since this was last reset.
        self.is_met = False
        #: While it is true, importing a missing name succeeds, so that the file's other tests still run.
        self.is_collecting = True

    def explains(self, error: BaseException | None) -> bool:
        return self.is_met or any(map(self._errors.is_about_api, causes(error)))

    def look_up(self, name: str, asker: FrameType, has_stub: bool = True) -> object:
        """If the buggy code asks for a name which it lacks, as after a forgotten import, that is the fault itself."""
        if self._askers.is_buggy_code(_callers(asker), name):
            raise AttributeError(f"there is no attribute {name!r}")
        return self._stub(name) if self.is_collecting and has_stub else self.meet(name)

    def meet(self, name: str) -> NoReturn:
        self.is_met = True
        self._report()
        raise AttributeError(f"the buggy version has no {name}")

    def watch(self, module: ModuleType) -> None:
        members = self._difference["members"].get(module.__name__, {})
        self._watch_module(module, [name for name in members.get("", ()) if not hasattr(module, name)])
        attributes = self._difference["attributes"].get(module.__name__, {})
        for scopes, stand_in in (members, MissingMember), (attributes, MissingAttribute):
            for scope, names in scopes.items():
                owner = find_class(module, scope)
                for name in [name for name in names if owner and not _has(owner, name)]:
                    with suppress(AttributeError, TypeError):
                        setattr(owner, name, stand_in(self, name))

    def _watch_module(self, module: ModuleType, names: list[str]) -> None:
        own = vars(module).get("__getattr__")

        def find(name: str) -> object:
            if name in names:
                return self.look_up(name, _getframe(1))
            if own is None:
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            return own(name)

        if names:
            vars(module).update(__getattr__=find, __dir__=lambda: [*vars(module), *names])

    def _stub(self, name: str) -> object:
        """Any use of it meets the name. Looking at it, as pytest does with all that a file imports, does not."""

        def use(*_: object, **__: object) -> NoReturn:
            self.meet(name)

        def attribute(_: object, wanted: str) -> NoReturn:
            if self.is_collecting or wanted.startswith("__"):
                raise AttributeError(wanted)
            self.meet(name)

        methods = {f"__{operation}__": use for operation in OPERATIONS.split()}
        return type("MissingName", (Stub,), {**methods, "__getattr__": attribute, "__hash__": object.__hash__})()


class MissingMember:
    """Stands in a class for a member that it lacks."""

    def __init__(self, missing: MissingNames, name: str) -> None:
        self._missing, self._name = missing, name

    def __get__(self, instance: object, owner: type | None = None) -> object:
        return self._missing.look_up(self._name, _getframe(1))


class MissingAttribute(MissingMember):
    """Likewise for what only the fixed version stores on an instance. An instance that has it does not ask here."""

    def __get__(self, instance: object, owner: type | None = None) -> object:
        if instance is None:
            raise AttributeError(self._name)
        return self._missing.look_up(self._name, _getframe(1), has_stub=False)


def _has(kind: type, name: str) -> bool:
    """Without asking, which would meet a stand-in in a base class."""
    return any(name in vars(base) for base in kind.__mro__)


def _callers(frame: FrameType | None) -> Iterator[Step]:
    while frame is not None:
        yield frame, frame.f_lasti
        frame = frame.f_back
