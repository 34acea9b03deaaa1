"""What the fixed version has and the buggy one lacks. `versions.py` finds it."""

import sys
from functools import reduce
from types import ModuleType
from typing import TypedDict

CONSTRUCTORS = "__init__", "__new__"
#: By module, and then by the dotted name of a class, or "" for the module itself.
Names = dict[str, dict[str, list[str]]]


class Difference(TypedDict):
    #: Those that are the buggy version's own code, and not taken from the fixed release.
    modules: list[str]
    members: Names
    #: What a class's methods store on its instances.
    attributes: Names
    #: What is stored on other objects, whose class the source does not tell.
    stored_elsewhere: list[str]
    #: By module: the classes with other bases or decorators, or that another call makes. They may lack any member.
    reshaped: dict[str, list[str]]
    #: By module: the qualified names of the functions whose parameters differ.
    signatures: dict[str, list[str]]


def find_class(module: ModuleType | str, name: str) -> type | None:
    """By its dotted name, if it has been made."""
    start: object = sys.modules.get(module) if isinstance(module, str) else module
    found = reduce(lambda scope, part: getattr(scope, "__dict__", {}).get(part), name.split("."), start)
    return found if isinstance(found, type) else None
