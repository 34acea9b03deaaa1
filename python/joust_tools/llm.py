"""Checks a model's answers for `builtin: llm`, and keeps the tests that pass. The harness asks the model.

Arguments: the module, and the root of the packages. Its first line describes the subject. Then it answers each line
`SECONDS PATH` of its input with one line. All that it prints is JSON.
"""

import ast
import json
import os
import re
import subprocess
import sys
import tempfile
import tokenize
from importlib.machinery import PathFinder
from pathlib import Path
from subprocess import DEVNULL
from xml.etree import ElementTree

from joust_runner.answers import code_blocks, cut, drop_unparsed, functions, without_thoughts

#: It ends a test that takes over 5 s, and goes on with the next.
CONFTEST = """import signal, pytest
@pytest.fixture(autouse=True)
def joust_time_limit():
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("it takes over 5 s"))
    signal.alarm(5)
    yield
    signal.alarm(0)
"""


def code_in(answer: str) -> tuple[str, dict[str, str]]:
    """The code block with the most tests, without the parts that cannot be parsed, and the error of each of those."""
    answer = without_thoughts(answer)
    blocks = [block.code for block in code_blocks(answer)] or [answer]
    lines = max(blocks, key=lambda block: block.count("def test")).splitlines(keepends=True)
    problems: dict[str, str] = {}
    for part in drop_unparsed(lines):
        problems.setdefault(f"line {part.line}", f"it cannot be parsed: {part.message}")
    return "".join(lines), problems


def try_out(code: str, seconds: float) -> tuple[set[str], dict[str, str]]:
    """The tests that pass, and the problem of each other one. A method's name has its class, as in `TestA.test_b`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_answer.py").write_text(code, encoding="utf-8")
        Path(folder, "conftest.py").write_text(CONFTEST)
        command = [sys.executable, "-m", "pytest", "-qq", "--tb=short", "--junit-xml=report.xml"]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}
        try:
            subprocess.run(command, cwd=folder, env=environment, timeout=seconds, stdin=DEVNULL, stdout=DEVNULL)
            cases = list(ElementTree.parse(Path(folder, "report.xml")).iter("testcase"))
        except (subprocess.TimeoutExpired, OSError, ElementTree.ParseError):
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


def without(code: str, names: set[str]) -> str:
    lines, defined = code.splitlines(keepends=True), list(functions(ast.parse(code)))
    for node in [node for name, node in defined if name in names]:
        cut(lines, node)
    # A method that a class inherits may pass in another class, so it is only hidden in this one.
    inherited = sorted(name for name in names - dict(defined).keys() if re.fullmatch(r"\w+(\.\w+)+", name))
    return "".join(lines) + "".join(f"\n{name} = None" for name in inherited)


def describe(module: str, sources: Path) -> dict[str, str]:
    """What the prompt needs."""
    found = PathFinder.find_spec(module, [str(sources.joinpath(*module.split(".")[:-1]))])
    assert found is not None and found.origin is not None
    with tokenize.open(found.origin) as stream:
        source = stream.read()
    words = {"language": "Python", "unit": "module", "framework": "pytest"}
    return {**words, "release": ".".join(map(str, sys.version_info[:2])), "naming": ",", "source": source}


def check(module: str, answer: str, seconds: float) -> dict[str, object]:
    code, unparsed = code_in(answer)
    passing, failing = try_out(code, seconds)
    tests = {name: problem for name, problem in failing.items() if name not in ("the file", "test_answer")}
    errors = unparsed | {name: problem for name, problem in failing.items() if name not in tests}
    file = f"test_{module.replace('.', '_')}.py"
    return {
        "passing": len(passing),
        "failing": len(tests),
        "problems": [f"{name} fails: {problem}" for name, problem in (errors | tests).items()],
        "errors": len(errors),
        "files": {file: without(code, set(failing))},
        "compiled": {file: code},
    }


def main(module: str, sources: Path) -> None:
    print(json.dumps(describe(module, sources)), flush=True)
    for line in sys.stdin.buffer:
        seconds, _, path = os.fsdecode(line.removesuffix(b"\n")).partition(" ")
        print(json.dumps(check(module, Path(path).read_bytes().decode(), float(seconds))), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
