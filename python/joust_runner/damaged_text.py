"""Finds the statements, the tests and the prose in text that Python cannot parse."""

import re

from .answers import PARSE_ERRORS, indent, without_thoughts
from .importer import without_warnings
from .sources import parse, split_lines

COMMENT_OR_STRING = re.compile(
    r"""(?s)#[^\r\n]*|(\"{3}|'{3})(?:\\.|[^\\])*?\1|"(?!"")(?:\\.|[^\\"\r\n])*"|'(?!'')(?:\\.|[^\\'\r\n])*'"""
)
CONTINUATION = re.compile(r"\s*([)\]}]|(else|elif|except|finally)\b|$)")
TEST = re.compile(r"(?m)^[ \t]*(?:async[ \t]+)?def[ \t]+(test\w*)")
DEFINITION = re.compile(r"(?m)^[ \t]*(?:async[ \t]+)?(def|class)[ \t]+(\w+)")
IMPORT = re.compile(r"(?m)^(?:import[ \t]+\w|from[ \t]+[\w.]+[ \t]+import\b)")
CODE = re.compile(
    r"(import|from|def|class|async|if|for|while|with|try|assert)\b|@|[\w.]+(, *\w+)*( *=|[(\[]|: *[\w.]+(\[.*\])? *=)"
)


def compile_alone(text: str) -> None:
    """Some errors, such as `await` in a plain function, pass the parser."""
    with without_warnings():
        compile(text, "<salvage>", "exec", dont_inherit=True)


def compiles(text: str) -> bool:
    try:
        compile_alone(text)
    except PARSE_ERRORS:
        return False
    return True


def names_of_tests(text: str) -> set[str]:
    return set(TEST.findall(text))


def without_any_thoughts(answer: str) -> str:
    """An answer that was cut off may end in the middle of one."""
    return re.split(r"(?m)^\s?<think>", without_thoughts(answer))[0]


def masked(lines: list[str]) -> list[str]:
    """Without comments, and with each string as `0` on its first line, so that nothing in them looks like code."""

    def mask(found: re.Match[str]) -> str:
        return "" if found[0].startswith("#") else "0" + "\n)" * (len(split_lines(found[0])) - 1)

    text = COMMENT_OR_STRING.sub(mask, "".join(line.rstrip("\r\n") + "\n" for line in lines))
    return text.split("\n")[: len(lines)]


def whole_part(lines: list[str], index: int) -> slice:
    """The statement of the module or of a class that has this line, with all its decorators."""
    code = masked(lines)
    before = [at for at in range(index) if code[at].strip()][-1:]
    # A body that is only a comment shows at the next statement, which is not to blame.
    if before and code[before[0]].rstrip().endswith(":") and indent(code[index]) <= indent(code[before[0]]):
        index = before[0]
    starts, limit, is_decorated = [], None, False
    for at, line in enumerate(code):
        if not CONTINUATION.match(line) and (limit is None or indent(line) <= limit):
            starts += [] if is_decorated else [at]
            is_decorated = line.lstrip().startswith("@")
            limit = None if re.match(r"\s*class\b", line) else indent(line)
    first = max((at for at in starts if at <= index), default=None)
    if first is None:
        end = next(iter(starts), len(lines))
        return slice(0, end if "".join(lines[:end]).strip("\n") else len(lines))
    ends = (at for at in starts if at > index and indent(code[at]) <= indent(code[first]))
    return slice(first, next(ends, len(lines)))


def trimmed(text: str) -> str:
    """Without the prose before and after its code. Blank lines keep the numbers of the others."""
    lines = split_lines(without_any_thoughts(text))
    code = masked(lines)
    margin = [at for at, line in enumerate(code) if not indent(line) and not CONTINUATION.match(line)]
    prose = [at for at in margin if not CODE.match(code[at]) and not parse(code[at])]
    first = next((at for at in margin if CODE.match(code[at])), 0)
    last = max((at for at, line in enumerate(code) if DEFINITION.match(line)), default=len(lines))
    start = first if any(at < first for at in prose) else 0
    return "\n" * start + "".join(lines[start : next((at for at in prose if at > last), len(lines))])
