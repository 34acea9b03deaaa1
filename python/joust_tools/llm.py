"""`builtin: llm` for Python: asks a model for tests, sends their problems back, and keeps those that pass."""

import ast
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import tokenize
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from urllib.request import Request, urlopen
from xml.etree import ElementTree

PROMPT = """Write pytest tests for the Python module {module}. Its source is below.
Cover as many of its lines and branches as you can, and assert the results.
Every test must pass on this source, and give the same result each time.
Use Python {release}, pytest and the libraries that the module itself uses.
Answer with one whole file in a code block, with all its imports.

```python
{source}
```"""
REPAIR = "These are the problems with your answer:\n\n{problems}\n\nMend them, and answer with the whole file again."
MAX_PROBLEMS = 10
#: It ends a test that takes over 5 s, and goes on with the next.
CONFTEST = """import signal, pytest
@pytest.fixture(autouse=True)
def joust_time_limit():
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("it takes over 5 s"))
    signal.alarm(5)
    yield
    signal.alarm(0)
"""
#: A test or a method, a decorator, or a statement at the left margin.
PART_START = re.compile(r"\s*(async +)?def +\w+\(self\b|\s*@|(?!(else|elif|except|finally)\b)\w")
Function = ast.FunctionDef | ast.AsyncFunctionDef


def ask(messages: list[dict[str, str]], seconds: float) -> str:
    body: dict[str, object] = {"model": "model", "messages": messages}
    for name, kind in ("temperature", float), ("max_tokens", int):
        if value := setting(name):
            body[name] = kind(value)
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"}
    request = Request(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", json.dumps(body).encode(), headers)
    with urlopen(request, timeout=seconds) as answer:
        return json.load(answer)["choices"][0]["message"]["content"] or ""


def setting(name: str) -> str | None:
    return os.environ.get(f"JOUST_PARAM_{name.upper()}") or os.environ.get(f"JOUST_{name.upper()}")


def code_in(answer: str) -> tuple[str, dict[str, str]]:
    """The code block with the most tests, without the parts that cannot be parsed, and the error of each of those."""
    answer = answer.rpartition("</think>")[2]
    blocks: list[str] = re.findall(r"(?ms)^```[\w ]*\r?\n(.*?)(?:^```|\Z)", answer) or [answer]
    lines = max(blocks, key=lambda block: block.count("def test")).splitlines(keepends=True)
    problems: dict[str, str] = {}
    while True:
        try:
            ast.parse("".join(lines))
            return "".join(lines), problems
        except (SyntaxError, ValueError) as error:
            number = min(getattr(error, "lineno", None) or len(lines), len(lines))
            before = [at for at, line in enumerate(lines[: number - 1], 1) if line.strip()][-1:]
            # A block without a body shows only at the next statement, which is not to blame.
            if isinstance(error, IndentationError) and before and lines[before[0] - 1].rstrip().endswith(":"):
                number = before[0]
            problems.setdefault(f"line {number}", f"it cannot be parsed: {getattr(error, 'msg', error)}")
            # Blank lines take their place, so that later errors have the answer's own numbers.
            part = part_around(lines, number - 1)
            lines[part] = ["\n"] * len(lines[part])


def part_around(lines: list[str], index: int) -> slice:
    """The function or the top-level statement that has this line, with its decorators."""

    def indent(line: str) -> int:
        return len(line) - len(line.lstrip())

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


def try_out(code: str, seconds: float) -> tuple[set[str], dict[str, str]]:
    """The tests that pass, and the problem of each other one. A method's name has its class, as in `TestA.test_b`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_answer.py").write_text(code, encoding="utf-8")
        Path(folder, "conftest.py").write_text(CONFTEST)
        command = [sys.executable, "-m", "pytest", "-qq", "--tb=short", "--junit-xml=report.xml"]
        try:
            subprocess.run(command, cwd=folder, timeout=seconds, stdout=subprocess.DEVNULL, check=False)
            cases = list(ElementTree.parse(Path(folder, "report.xml")).iter("testcase"))
        except (subprocess.TimeoutExpired, OSError):
            return set(), {"the file": "it ends the interpreter, or does not end in time"}
    passing, problems = set(), {}
    for case in cases:
        classes = case.get("classname", "").split(".")[1:]
        name = ".".join([*classes, case.get("name", "").partition("[")[0]])
        passing.add(name)
        for problem in [*case.iter("failure"), *case.iter("error")]:
            said = " ".join(line[1:].strip() for line in (problem.text or "").splitlines() if line.startswith("E "))
            problems[name] = (said or problem.get("message", ""))[:300]
    return passing - problems.keys(), problems or ({} if passing else {"the file": "it has no test"})


def functions(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, Function]]:
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from functions(node, f"{prefix}{node.name}.")
        elif isinstance(node, Function):
            yield prefix + node.name, node


def without(code: str, names: set[str]) -> str:
    lines, defined = code.splitlines(keepends=True), list(functions(ast.parse(code)))
    for node in [node for name, node in defined if name in names]:
        first, last = min(it.lineno for it in [node, *node.decorator_list]), node.end_lineno or node.lineno
        stand_in = " " * node.col_offset + "pass\n" if node.col_offset else ""
        lines[first - 1 : last] = [stand_in] + [""] * (last - first)
    # A method that a class inherits may pass in another class, so it is only hidden in this one.
    inherited = sorted(name for name in names - dict(defined).keys() if re.fullmatch(r"\w+(\.\w+)+", name))
    return "".join(lines) + "".join(f"\n{name} = None" for name in inherited)


def main(module: str, sources: Path, budget: int, out: Path) -> None:
    start = time.monotonic()
    last_answer = start + max(budget / 2, budget - max(4, budget / 10))
    found = PathFinder.find_spec(module, [str(sources.joinpath(*module.split(".")[:-1]))])
    assert found is not None and found.origin is not None
    with tokenize.open(found.origin) as stream:
        release = ".".join(map(str, sys.version_info[:2]))
        first = {"role": "user", "content": PROMPT.format(module=module, release=release, source=stream.read())}
    messages, most = [first], 0
    for _ in range(1 + int(setting("repairs") or 3)):
        if time.monotonic() >= last_answer:
            return
        try:
            answer = ask(messages, last_answer - time.monotonic())
        except (OSError, ValueError, LookupError) as error:
            print(f"error: the model has given no answer: {error}", file=sys.stderr)
            return
        code, unparsed = code_in(answer)
        passing, failing = try_out(code, max(1, start + budget - time.monotonic()))
        problems = unparsed | failing
        if len(passing) > most:
            most = len(passing)
            (out / f"test_{module.replace('.', '_')}.py").write_text(without(code, set(failing)), encoding="utf-8")
        if not problems:
            return
        listed = "\n".join(f"- {name} fails: {problem}" for name, problem in list(problems.items())[:MAX_PROBLEMS])
        repair = REPAIR.format(problems=listed)
        messages = [first, {"role": "assistant", "content": answer}, {"role": "user", "content": repair}]


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
