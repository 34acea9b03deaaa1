"""Tells whether an error only shows that the fix has changed the API: by who asked which object for what."""

import dis
import re
from collections.abc import Iterator
from types import FrameType, ModuleType, TracebackType

from .askers import Askers, RefusedCall, Step, operation
from .difference import CONSTRUCTORS, Difference, find_class


def causes(error: BaseException | None) -> Iterator[BaseException]:
    seen: set[int] = set()
    waiting = [error]
    while waiting:
        error = waiting.pop()
        if error is not None and id(error) not in seen:
            seen.add(id(error))
            yield error
            waiting += [error.__cause__, error.__context__]
            waiting += getattr(error, "exceptions", ()) if _is_group(error) else ()


def _is_group(error: BaseException) -> bool:
    """By name, since Python 3.10 has the class only from a library."""
    return any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__)


class Stub:
    """Stands for a missing name that a file takes while it is imported."""


def has_read_stub(step: Step) -> bool:
    """Whether a function had got as far as a stub. `is`, `except` and `issubclass` use one without its knowledge."""
    frame, end = step
    passed = [it for it in dis.get_instructions(frame.f_code) if it.offset <= end]
    loaded = [it.argval for it in passed if it.opname == "LOAD_GLOBAL"]
    return any(issubclass(type(it), Stub) for it in [*map(frame.f_globals.get, loaded), *frame.f_locals.values()])


class MissingErrors:
    def __init__(self, difference: Difference, askers: Askers, root: str) -> None:
        self._difference, self._askers, self._root = difference, askers, root

    def is_about_api(self, error: BaseException) -> bool:
        steps = list(_steps(error.__traceback__))[::-1]
        if not steps:
            return False
        if any(map(has_read_stub, steps)):
            return True
        is_lacking, asked = self._what_was_asked(error, steps[0])
        return is_lacking and not self._askers.is_buggy_code(steps, asked)

    def _what_was_asked(self, error: BaseException, last: Step) -> tuple[bool, str | RefusedCall]:
        """Whether it is something that only the fixed version has, and its name, unless it is a call."""
        if self._is_lookup_in_smaller_enum(last[0]):
            return True, RefusedCall()
        match error:
            case AttributeError(name=str() as name, obj=owner):
                return self._lacks(owner, name), name
            case NameError(name=str() as name):
                # A test gets such a name by `import *`.
                return any(name in scopes.get("", ()) for scopes in self._difference["members"].values()), name
            case ImportError(path=str() as path):
                return operation(last) == "IMPORT_FROM" and path.startswith(self._root), ""
            case TypeError(args=[str() as message]) if operation(last) != "RAISE_VARARGS":
                # The interpreter has refused a call. It keeps nothing of the function but its name, at this place.
                keyword = re.search(r"unexpected keyword argument '(\w+)'", message)
                return message.partition("(")[0] in self._changed_callees(), RefusedCall(keyword[1] if keyword else None)
        return False, RefusedCall()

    def _lacks(self, owner: object, name: str) -> bool:
        kind = type(owner)
        if issubclass(kind, ModuleType):
            return str(vars(owner).get("__file__")).startswith(self._root)
        classes = [*kind.__mro__, *(owner.__mro__ if isinstance(owner, type) else ())]
        takes_attributes = kind.__dictoffset__ != 0
        return (
            issubclass(kind, Stub)
            or any(self._class_lacks(each, name) for each in classes)
            or (takes_attributes and name in self._difference["stored_elsewhere"])
        )

    def _class_lacks(self, kind: type, name: str) -> bool:
        difference, module, scope = self._difference, kind.__module__, kind.__qualname__
        lacking = (names.get(module, {}).get(scope, ()) for names in (difference["members"], difference["attributes"]))
        return any(name in names for names in lacking) or scope in difference["reshaped"].get(module, ())

    def _is_lookup_in_smaller_enum(self, frame: FrameType) -> bool:
        enum = frame.f_locals.get("cls") if frame.f_globals.get("__name__") == "enum" else None
        return isinstance(enum, type) and enum.__qualname__ in self._difference["members"].get(enum.__module__, {})

    def _changed_callees(self) -> Iterator[str]:
        """In place of a changed method, a call may find that of a base class or of a subclass."""
        for module, functions in self._difference["signatures"].items():
            for function in functions:
                yield function
                scope, _, name = function.rpartition(".")
                owner = find_class(module, scope)
                for kind in [*owner.__mro__, *_subclasses(owner)] if owner else ():
                    if name in CONSTRUCTORS:
                        yield from (kind.__name__, *(f"{kind.__qualname__}.{it}" for it in CONSTRUCTORS))
                    else:
                        yield f"{kind.__qualname__}.{name}"


def _steps(traceback: TracebackType | None) -> Iterator[Step]:
    while traceback is not None:
        yield traceback.tb_frame, traceback.tb_lasti
        traceback = traceback.tb_next


def _subclasses(kind: type) -> Iterator[type]:
    direct: list[type] = type.__subclasses__(kind)
    for subclass in direct:
        yield from (subclass, *_subclasses(subclass))
