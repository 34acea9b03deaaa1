"""The prover finds loops that cannot end, and no loop that can."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest

HARNESS = """
import os, sys
from joust_runner.loop_prover import LoopProver
names = {}
exec(compile(sys.stdin.read(), "subject.py", "exec"), names)
LoopProver("subject.py", lambda is_endless: os._exit(10 + is_endless)).start_after(0.02)
names["run"]()
"""

ENDLESS = {
    "nothing changes": "def run():\n    while True:\n        pass",
    "a cycle of values": "def run():\n    n = 0\n    while n != 7:\n        n = (n + 2) % 6",
    "a pattern that no longer matches": r"""
        import re
        def run(text="1234567"):
            while True:
                new = re.sub(r"^(-?\d+)(\d{3})", r"\g<1>,\g<2>", text)
                if new < "":
                    return new
                text = new""",
    "objects, methods and an inner loop": """
        class Node:
            def step(self):
                return self.next
        def run():
            node = Node()
            node.next, node.items = node, [1, 2]
            while node is not None:
                for item in node.items:
                    node = node.step()""",
    "a generator that a list drains": """
        def items(node):
            while node[0] is node:
                yield None
        def run():
            node = []
            node.append(node)
            return list(items(node))""",
    "two generators side by side": """
        from itertools import zip_longest
        def items():
            while True:
                yield 1
        def run():
            pairs = zip_longest(items(), items())
            for one, other in pairs:
                if one != other:
                    return""",
    "a generator that a comprehension drains": """
        def items():
            while True:
                yield 1
        def doubled():
            for item in items():
                yield item * 2
        def run():
            return [repr(item) for item in doubled()]""",
}

GENERATOR = "def items():\n    while True:\n        yield 1\n"
COUNTS = "def run():\n    while more():\n        pass\n"
FINITE = {
    "a local counter": "def run():\n    n = 0\n    while n < 10**9:\n        n += 1",
    "a global counter": f"n = 0\ndef more():\n    global n\n    n += 1\n    return n < 10**9\n{COUNTS}",
    "a class's counter": f"class A:\n    n = 0\ndef more():\n    A.n += 1\n    return A.n < 10**9\n{COUNTS}",
    "a slot": "class A:\n    __slots__ = 'n'\na = A()\na.n = 0\n"
    f"def more():\n    a.n += 1\n    return a.n < 1e9\n{COUNTS}",
    "a default value": f"def more(n=[0]):\n    n[0] += 1\n    return n[0] < 10**9\n{COUNTS}",
    "a cached list": "import functools\nn = functools.cache(lambda: [0])\n"
    f"def more():\n    n()[0] += 1\n    return n()[0] < 10**9\n{COUNTS}",
    "the clock": f"import time\nend = time.time() + 99\ndef more():\n    return time.time() < end\n{COUNTS}",
    "the clock, imported late": f"def more():\n    import time\n    return time.process_time() < 99\n{COUNTS}",
    "the clock, as a special method": "import time\nclass A:\n    __call__ = time.process_time\n"
    f"def more(a=A()):\n    return a() < 99\n{COUNTS}",
    "chance": f"import random\ndef more():\n    return random.random() > 1e-9\n{COUNTS}",
    "an iterator": f"import itertools\nit = itertools.repeat(1, 10**9)\ndef more():\n    return next(it, 0)\n{COUNTS}",
    "a file": f"import os\ndef more():\n    return not os.path.exists('/absent')\n{COUNTS}",
    "a thread": "import threading\nend = []\nthreading.Timer(99, end.append, [1]).start()\n"
    f"def more():\n    return not end\n{COUNTS}",
    "an alarm": f"import signal\nsignal.alarm(99)\ndef more():\n    return True\n{COUNTS}",
    "an outer loop over equal items": """
        def run():
            for _ in __import__("itertools").repeat(None, 10**9):
                n = 0
                while n < 3:
                    n += 1""",
    "many calls": """
        def count(n=0):
            while n < 3:
                n += 1
        def run():
            for _ in __import__("itertools").repeat(None, 10**9):
                count()""",
    "a slice of a generator": f"{GENERATOR}def run():\n    sum(__import__('itertools').islice(items(), 10**9))",
    "a zipped generator": f"{GENERATOR}def run():\n    for _ in zip(items(), b'0' * 10**8):\n        pass",
    "a slice of a zip": f"{GENERATOR}def run():\n    pairs = zip(items(), items())\n"
    "    for _ in __import__('itertools').islice(pairs, 10**9):\n        pass",
    "a finite generator beside it": f"{GENERATOR}def few():\n    yield from __import__('itertools').repeat(1, 10**9)\n"
    "def run():\n    pairs = zip(items(), few())\n    for _ in pairs:\n        pass",
    "a consumer that counts": f"{GENERATOR}def run(n=10**9):\n    for item in items():\n"
    "        n -= item\n        if not n:\n            break",
    "a consumer with a loop of its own": f"{GENERATOR}def run():\n    source = items()\n"
    "    for _ in __import__('itertools').repeat(None, 10**9):\n        next(source)",
}


def is_proven(source):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", HARNESS]
    ended = subprocess.run(command, input=dedent(source), text=True, env=environment, timeout=60)
    return {10: False, 11: True}[ended.returncode]


@pytest.mark.parametrize("case", ENDLESS)
def test_a_loop_whose_state_repeats_is_proven_endless(case):
    assert is_proven(ENDLESS[case])


@pytest.mark.parametrize("case", FINITE)
def test_a_loop_that_can_end_is_not(case):
    assert not is_proven(FINITE[case])
