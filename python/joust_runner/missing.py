"""Tells when a test meets a name that the fixed version has and the buggy one lacks. That reveals no fault."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from types import ModuleType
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

    #: By module, and then by the dotted name of a class, or "" for the module itself.
    members: dict[str, dict[str, list[str]]]
    #: Attributes of instances.
    attributes: list[str]
    #: The functions whose parameters differ.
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
        if isinstance(error, TypeError):
            call = WRONG_CALL.search(str(error))
            return call is not None and call[1] in self._difference["signatures"]
        return isinstance(error, AttributeError | NameError) and error.name in self._names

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
                return self._stub(name) if self.is_collecting else self.meet(name)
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
        return type("MissingName", (), {**methods, "__getattr__": attribute, "__hash__": object.__hash__})()


class MissingMember:
    """Stands in a class for a member that it lacks."""

    def __init__(self, missing: MissingNames, name: str) -> None:
        self._missing, self._name = missing, name

    def __get__(self, instance: object, owner: type | None = None) -> NoReturn:
        self._missing.meet(self._name)
