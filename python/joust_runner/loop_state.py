"""All that a loop can read, in a form that is equal only if the loop cannot tell two moments apart."""

import builtins
import gc
import re
import types
from collections import defaultdict, deque
from collections.abc import Iterable
from functools import _lru_cache_wrapper, cache
from itertools import zip_longest
from typing import Any

#: In objects.
MAX_SIZE = 20_000
#: The bit of `__flags__` that a class has unless it is a static one of C's.
HEAP_TYPE = 1 << 9
C_METHODS = (types.MethodDescriptorType, types.WrapperDescriptorType, types.ClassMethodDescriptorType)

VALUES: tuple[Any, ...] = (float, complex, str, bytes, bytearray, range)
#: These iterators count nothing themselves.
WRAPPERS = zip, zip_longest, map, filter
#: These hold nothing but their value, and what the garbage collector sees in them.
TRANSPARENT: frozenset[type] = frozenset(
    {object, int, bool, *VALUES, list, tuple, set, frozenset, dict, defaultdict, deque, slice, *WRAPPERS}
    | {property, staticmethod, classmethod, types.CellType, types.MethodType, _lru_cache_wrapper}
    | {types.NoneType, types.EllipsisType, types.NotImplementedType}
    | {kind for kind in vars(builtins).values() if isinstance(kind, type) and issubclass(kind, BaseException)}
)
#: By name, since most are private. Their objects never change, or are seen through their owner.
CONSTANT = {"Pattern", "SRE_Template", "code", "member_descriptor", "_tuplegetter", "_lru_list_elem"}

# All that follows only computes. None of it stops taking items from an iterator after a certain number.
SAFE_TYPES = TRANSPARENT | {type, super, enumerate, reversed}
SAFE_MODULES = {"math", "cmath", "_abc", "_bisect"}
SAFE_BUILTINS = frozenset(
    "abs all any ascii bin callable chr divmod format hex isinstance issubclass iter len max min next oct ord pow repr "
    "round sorted sum".split()
)


class HiddenState(Exception):
    """Something could change, or act, unseen."""


class LoopState:
    """The objects that some roots lead to. Of a module or a class, only the attributes in `names` are followed."""

    def __init__(self, roots: Iterable[object], names: Iterable[str]) -> None:
        self._names = sorted(names)
        #: Those of the generators in it. What their stacks hold is not seen.
        self.frames: list[types.FrameType] = []
        self._objects: list[object] = []
        self._numbers: dict[int, int] = {}
        #: What the shape knows by its id. That is unique only while the object lives.
        self.kept: list[object] = []
        parts: list[object] = [self._number_all(roots)]
        for thing in self._objects:
            own, children = self._describe(thing)
            kind: type = type(thing)
            parts.append((id(kind), own, self._number_all(children if _is_native(kind) else [kind, *children])))
        self.shape = tuple(parts)
        self._objects.clear()

    def has(self, thing: object) -> bool:
        return id(thing) in self._numbers

    def _number_all(self, things: Iterable[object]) -> tuple[int, ...]:
        """In the order of first sight, so the shape shows which references lead to the same object."""
        numbers = []
        for thing in things:
            numbers.append(self._numbers.setdefault(id(thing), len(self._objects)))
            if numbers[-1] == len(self._objects):
                self._objects.append(thing)
        if len(self._objects) > MAX_SIZE:
            raise HiddenState("too many objects")
        return tuple(numbers)

    def _describe(self, thing: Any) -> tuple[object, Iterable[object]]:
        """What it holds itself, and the objects that it refers to. No code of the subject's runs here."""
        kind: Any = type(thing)
        if issubclass(kind, type):
            return self._identity(thing), self._members(thing)
        if kind is types.ModuleType:
            return self._identity(thing), self._named(vars(thing))
        if kind is types.FunctionType:
            return None, [thing.__code__, thing.__closure__, thing.__defaults__, thing.__kwdefaults__, vars(thing)]
        if kind is types.BuiltinFunctionType:
            return thing.__qualname__, _owner_of_builtin(thing)
        if kind in C_METHODS:
            return thing.__name__, [thing.__objclass__]
        if kind is re.Match:
            return thing.regs, [thing.re, thing.string]
        if kind is types.GeneratorType and thing.gi_frame:
            self.frames.append(thing.gi_frame)
            return thing.gi_frame.f_lasti, [thing.gi_code, *variables(thing.gi_frame)]
        if _is_native(kind) and kind.__name__ in CONSTANT:
            return self._identity(thing), []
        if any(base not in TRANSPARENT for base in filter(_is_native, kind.__mro__)):
            raise HiddenState(kind.__name__)
        # The collector leaves out keys that are strings, and with them the names of attributes.
        keys = dict.keys(thing) if issubclass(kind, dict) else ()
        attributes = [object.__getattribute__(thing, "__dict__")] if kind.__dictoffset__ else []
        return _value(thing), [*keys, *attributes, *gc.get_referents(thing)]

    def _identity(self, thing: object) -> int:
        self.kept.append(thing)
        return id(thing)

    def _named(self, namespace: Any) -> list[object]:
        return [part for name in self._names if name in namespace for part in (name, namespace[name])]

    def _members(self, kind: type) -> list[object]:
        if not _is_native(kind):
            # Python itself calls special methods, so no instruction names them.
            special = [it for name, it in vars(kind).items() if name.startswith("__") and callable(it)]
            return [*kind.__bases__, *special, *self._named(vars(kind))]
        if kind in SAFE_TYPES or kind.__name__ in CONSTANT:
            return []
        raise HiddenState(kind.__name__)


def variables(frame: types.FrameType) -> list[object]:
    return [part for variable in frame.f_locals.items() for part in variable]


@cache
def _is_native(kind: type) -> bool:
    """Whether C code defines it."""
    own = (it for it in vars(kind).values() if type(it) in C_METHODS and it.__objclass__ is kind)
    return not kind.__flags__ & HEAP_TYPE or any(own) or kind.__name__ in ("SRE_Template", "_lru_list_elem")


def _value(thing: Any) -> object:
    """As text, in which 0.0 is not -0.0. A very large integer has no decimal text."""
    if issubclass(type(thing), int):
        return int.__add__(thing, 0)
    return next((base.__repr__(thing) for base in VALUES if issubclass(type(thing), base)), None)


def _owner_of_builtin(function: types.BuiltinFunctionType) -> list[object]:
    owner = function.__self__
    if not isinstance(owner, types.ModuleType):
        return [owner]
    if owner.__name__ in SAFE_MODULES or owner is builtins and function.__name__ in SAFE_BUILTINS:
        return []
    raise HiddenState(function.__qualname__)
