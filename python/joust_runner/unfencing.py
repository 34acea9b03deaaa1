"""Takes the files of tests out of an answer's code blocks."""

import re
from textwrap import dedent

from .answers import code_blocks
from .damaged_text import DEFINITION, IMPORT, compiles, names_of_tests, without_any_thoughts
from .mentions import uses
from .sources import bound_names, parse

#: Also with tildes, and indented as in a list. One that is indented further than its opener is part of the code.
ANY_FENCE = re.compile(
    r"(?ms)^(?P<margin>[ \t]*)(?P<mark>`{3,}(?!`)|~{3,}(?!~))[^`\n]*\n(?P<code>.*?)"
    r"(?:(?P<end>^(?P=margin)? {0,3}(?P=mark)[`~]*[ \t\r]*$)|\Z)"
)


def are_versions(one: str, other: str) -> bool:
    """Whether most tests of the shorter are in the longer. Unrelated files may share a name or two."""
    first, second = names_of_tests(one), names_of_tests(other)
    return 2 * len(first & second) > min(len(first), len(second))


def _replaces(new: str, old: str) -> bool:
    """A later block may be only a correction, or an excerpt."""
    has_head = bool(IMPORT.search(new)) or not IMPORT.search(old)
    has_most = 2 * len(names_of_tests(new)) >= len(names_of_tests(old))
    return has_head and has_most and (compiles(new) or not compiles(old))


def _with_helpers(code: str, helpers: list[str]) -> str:
    """An answer may give its imports or its fixtures in blocks of their own."""
    for helper in reversed(helpers):
        tree, lent = parse(code), parse(helper)
        wanted = set(uses(tree)) - bound_names(tree.body) if tree else set(re.findall(r"\w+", code))
        if lent and not wanted.isdisjoint(bound_names(lent.body)):
            code = f"{helper}\n{code}"
    return code


def unfence(answer: str, subject_names: set[str]) -> list[str]:
    """`subject_names` are the functions and classes of the module under test. A copy of it would hide it."""
    found = code_blocks(without_any_thoughts(answer), ANY_FENCE)
    # A block that is cut off counts only if the answer has no whole one with tests.
    has_whole = any(it.is_closed and names_of_tests(it.code) for it in found)
    blocks = [_flush_left(it.code) for it in found if it.is_closed or not has_whole]
    files: list[str] = []
    helpers: list[str] = []
    for code in blocks:
        earlier = next((at for at, file in enumerate(files) if are_versions(file, code)), None)
        if not names_of_tests(code):
            defined = {name for _, name in DEFINITION.findall(code)}
            is_copy = not defined.isdisjoint(subject_names) and "fixture" not in code
            helpers += [] if is_copy else [code]
        elif earlier is not None:
            files[earlier] = code if _replaces(code, files[earlier]) else files[earlier]
        elif files and not IMPORT.search(code):
            files[-1] += f"\n{code}"
        else:
            files.append(code)
    return [_with_helpers(file, helpers) for file in files]


def _flush_left(code: str) -> str:
    """`dedent` also empties lines of blanks, even in a string, so code at the margin is left alone."""
    return code if re.search(r"(?m)^\S", code) else dedent(code.replace("\r\n", "\n"))
