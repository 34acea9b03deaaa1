#!/usr/bin/env python3
"""A wrapper for joust. It speaks the runtool protocol on stdin and stdout; all else goes to stderr."""

import re
import sys
from pathlib import Path


def generate(name: str, classpath: list[str], sources: str, budget: int) -> None:
    """Put your tool here. It writes JUnit sources for the class under temp/testcases, within `budget` seconds.

    The environment variable JOUST_RUN is a seed.
    """
    print(f"{name} from {':'.join(classpath)} and {sources}, in {budget} s", file=sys.stderr)
    test = re.sub(r"[.$]", "_", name) + "Test"
    source = Path("SmokeTest.template").read_text().replace("SmokeTest", test).replace("CLASS_UNDER_TEST", name)
    Path(f"temp/testcases/{test}.java").write_text(source)


def main() -> None:
    input()  # The word BENCHMARK.
    sources, classes = input(), input()
    classpath = [classes] + [input() for _ in range(int(input()))]
    count = int(input())

    # If your tests need a jar of yours, name it here: print("CLASSPATH", 1, "lib/runtime.jar", sep="\n")
    print("READY", flush=True)

    for _ in range(count):
        budget, name = int(input()), input()
        generate(name, classpath, sources, budget)
        print("READY", flush=True)


if __name__ == "__main__":
    main()
