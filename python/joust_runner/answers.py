"""Gets code out of a model's answer, for salvage and for `builtin: llm`.

That tool gets a copy of this file alone, so it imports only the standard library.
"""

import ast
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

PLAIN_FENCE = re.compile(r"(?ms)^```[\w ]*\r?\n(?P<code>.*?)(?:(?P<end>^```)|\Z)")
#: Text that is nested too deeply exhausts the parser.
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
#: A test or a method, a decorator, or a statement at the left margin.
PART_START = re.compile(r"\s*(async +)?def +\w+\(self\b|\s*@|(?!(else|elif|except|finally)\b)\w")
Function = ast.FunctionDef | ast.AsyncFunctionDef


class Block(NamedTuple):
    code: str
    is_closed: bool


class Unparsed(NamedTuple):
    """A part that was dropped, with the line and the message of its error."""

    text: str
    line: int
    message: str


def without_thoughts(answer: str) -> str:
    return answer.rpartition("</think>")[2]


def code_blocks(answer: str, fence: re.Pattern[str] = PLAIN_FENCE) -> list[Block]:
    return [Block(found["code"], found["end"] is not None) for found in fence.finditer(answer)]


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def part_around(lines: list[str], index: int) -> slice:
    """The function or the top-level statement that has this line, with its decorators."""
    code = [at for at, line in enumerate(lines) if line.strip()]
    starts = [at for at in code if at <= index and (PART_START.match(lines[at]) or at == code[0])]
    if not starts:
        return slice(0, len(lines))
    first = starts[-1]
    while first > 0 and lines[first - 1].lstrip().startswith("@"):
        first -= 1
    later = (at for at in code if at > index and not lines[at - 1].lstrip().startswith("@"))
    ends = (at for at in later if PART_START.match(lines[at]) and indent(lines[at]) <= indent(lines[first]))
    return slice(first, next(ends, len(lines)))


def drop_unparsed(
    lines: list[str],
    parse: Callable[[str], object] = ast.parse,
    find_part: Callable[[list[str], int], slice] = part_around,
) -> list[Unparsed]:
    """Changes the lines until they parse. `find_part` must give a part that is not blank."""
    dropped: list[Unparsed] = []
    while True:
        try:
            parse("".join(lines))
            return dropped
        except PARSE_ERRORS as error:
            number = min(getattr(error, "lineno", None) or len(lines), len(lines))
            before = [at for at, line in enumerate(lines[: number - 1], 1) if line.strip()][-1:]
            # A block without a body shows only at the next statement, which is not to blame.
            if isinstance(error, IndentationError) and before and lines[before[0] - 1].rstrip().endswith(":"):
                number = before[0]
            part = find_part(lines, number - 1)
            dropped.append(Unparsed("".join(lines[part]), number, str(getattr(error, "msg", error))))
            # Blank lines take their place, so that later errors have the answer's own numbers.
            lines[part] = ["\n"] * len(lines[part])


def functions(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, Function]]:
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from functions(node, f"{prefix}{node.name}.")
        elif isinstance(node, Function):
            yield prefix + node.name, node


def first_line(node: ast.stmt) -> int:
    """With its decorators."""
    return min(it.lineno for it in [node, *getattr(node, "decorator_list", [])])


def cut(lines: list[str], node: ast.stmt, filler: str = "") -> None:
    """Takes out a statement that has its lines to itself. `pass` keeps a class valid. `filler` replaces other lines."""
    first, last = first_line(node), node.end_lineno or node.lineno
    margin = lines[node.lineno - 1][: node.col_offset]
    stand_in = (margin if margin.isspace() else " " * node.col_offset) + "pass\n" if node.col_offset else filler
    lines[first - 1 : last] = [stand_in] + [filler] * (last - first)
