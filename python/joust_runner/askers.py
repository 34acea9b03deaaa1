"""Tells who has asked for a name, or made a call: the buggy code itself, or a test."""

import dis
from collections.abc import Iterable
from inspect import getargvalues
from types import FrameType
from typing import NamedTuple

#: A frame, and the offset of the instruction that it had come to.
Step = tuple[FrameType, int]


class RefusedCall(NamedTuple):
    #: The keyword that the function does not take, if that was the reason.
    keyword: str | None = None


def operation(step: Step) -> str:
    frame, offset = step
    return [it.opname for it in dis.get_instructions(frame.f_code) if it.offset <= offset][-1]


class Askers:
    def __init__(self, folders: Iterable[str], buggy_modules: list[str]) -> None:
        """`folders` hold the subject and the suite. Code elsewhere is a library's, which asks for its caller."""
        self._folders, self._buggy = tuple(f"{folder}/" for folder in folders), set(buggy_modules)

    def is_buggy_code(self, steps: Iterable[Step], asked: str | RefusedCall) -> bool:
        """The steps begin with the innermost. What is asked for is a name, or a call."""
        for step in steps:
            is_passing_on = _passes_name_on(step[0], asked) if isinstance(asked, str) else _passes_call_on(step, asked)
            if step[0].f_code.co_filename.startswith(self._folders) and not is_passing_on:
                return step[0].f_globals.get("__name__") in self._buggy
        return False


def _passes_name_on(frame: FrameType, name: str) -> bool:
    is_lookup = frame.f_code.co_name in ("__getattr__", "__getattribute__")
    return is_lookup and any(type(value) is str and value == name for value in frame.f_locals.values())


def _passes_call_on(step: Step, call: RefusedCall) -> bool:
    """As a decorator's wrapper does with `*args` and `**kwargs`. A keyword that it spells is its own."""
    constants = step[0].f_code.co_consts
    if call.keyword and any(call.keyword in (it if type(it) is tuple else [it]) for it in constants):
        return False
    _, positional, keywords, values = getargvalues(step[0])
    rest = [values.get(name) for name in (positional, keywords) if name]
    has_some = any(type(given) in (tuple, dict) and given for given in rest)
    return (len(rest) == 2 or has_some) and operation(step) == "CALL_FUNCTION_EX"
