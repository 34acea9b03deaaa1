#!/usr/bin/env python3
"""A wrapper for joust. It speaks the runtool protocol on stdin and stdout; all else goes to stderr."""
import sys
from contextlib import redirect_stdout
from pathlib import Path


def generate(module: str, sources: str, budget: int) -> None:
    """Put your tool here. It writes pytest files for the module under temp/testcases, within `budget` seconds.

    The module can be imported, and the environment variable JOUST_RUN is a seed.
    """
    print(f"{module} from {sources}, in {budget} s")
    source = Path("test_smoke.template").read_text().replace("MODULE_UNDER_TEST", module)
    Path(f"temp/testcases/test_{module.replace('.', '_')}.py").write_text(source)


def main() -> None:
    input()  # The word BENCHMARK.
    sources = input()
    input()  # The same folder again, where a Java subject has its classes.
    for _ in range(int(input())):
        input()  # A folder that is on sys.path already.
    count = int(input())
    print("READY", flush=True)
    for _ in range(count):
        budget, module = int(input()), input()
        with redirect_stdout(sys.stderr):
            generate(module, sources, budget)
        print("READY", flush=True)


if __name__ == "__main__":
    main()
