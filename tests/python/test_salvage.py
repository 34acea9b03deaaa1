"""What salvage does to a suite."""

import os
from random import Random

import pytest

from joust_runner import trial_import
from joust_runner.damaged_text import compiles, names_of_tests
from joust_runner.salvage_texts import SuiteTexts

HEAD = "import pytest\nfrom shop.fare import fare\n"
GOOD = "def test_good():\n    assert fare(1) == 1\n"
CLASS = '''\
class TestFare:
    @pytest.mark.parametrize(
        "zone", [1, 2]
    )
    def test_rows(self, zone):
        assert """
text at the margin
"""
    def test_last(self):
        pass
'''


def summary(changes):
    return changes["written"], [(step["action"], step["what"]) for step in changes["steps"]]


def mend(files):
    texts = SuiteTexts(files, set(files), "shop.fare", "def fare(zone): pass")
    texts.mend()
    return summary(texts.changes())


@pytest.fixture
def salvage(run_runner):
    def run(files):
        (event,) = run_runner("salvage", files)
        return event["salvaged"]

    return run


def test_a_sound_suite_stays_as_it_is(salvage):
    files = {
        "test_a.py": f"{HEAD}import shared\n{CLASS}def test_fails(): missing()\nTEXT = '''\n```\n{GOOD}```\n'''",
        "shared.py": GOOD,
        "test_skips.py": f"import pytest\npytest.importorskip('not_there')\n{GOOD}",
        "check_b.py": GOOD,
        "pytest.ini": "[pytest]\npython_files = test_*.py check_*.py",
        "data/broken.py": "def f(",
        "answer.md": f"```python\n{HEAD}{CLASS}```",
    }
    assert salvage(files) == {"written": {}, "removed": [], "steps": []}


def test_the_last_whole_version_of_an_answer_counts():
    blocks = ["def fare(zone): return 1\n", f"{HEAD}{GOOD}# old\n", HEAD + GOOD, f"{GOOD}# excerpt\n", CLASS]
    answer = "<think>\n```\ndef test_idea(): pass\n```\n</think>" + "".join(f"So:\n~~~py\n{it}~~~\n" for it in blocks)
    written, steps = mend({"a/1.md": f"{answer}```python\nimport os\ndef test_cut(): pass\n"})
    assert (written, steps) == ({"a/test_1.py": f"{HEAD}{GOOD}\n{CLASS}"}, [("unfenced", "a/test_1.py")])


def test_an_answer_that_is_cut_off_keeps_its_whole_tests():
    written, steps = mend({"1.md": f"```python\n{HEAD}{GOOD}def test_cut():\n    assert ("})
    assert written["test_1.py"].rstrip() == (HEAD + GOOD).rstrip()
    assert [action for action, _ in steps] == ["unfenced", "dropped_method"]


def test_a_source_loses_its_fences_or_its_prose():
    fenced = f"Imports:\n```python\n{HEAD}```\nTests:\n```python\n{GOOD}```\n"
    assert mend({"test_a.py": fenced}) == ({"test_a.py": f"{HEAD}\n{GOOD}"}, [("unfenced", "test_a.py")])
    written, steps = mend({"test_a.py": f"Here's one:\n{HEAD}{GOOD}- That is all.\n"})
    assert (written, steps) == ({"test_a.py": f"\n{HEAD}{GOOD}"}, [("trimmed", "27 character(s)")])


@pytest.mark.parametrize(
    ("text", "dropped"),
    [
        (CLASS.replace("zone):", "zone)"), "test_rows"),
        (CLASS.replace("[1, 2]", "[1 2]"), "test_rows"),
        (f"TEXT = '''\n```\n{GOOD}```\n'''\ndef test_open(): (\n", "test_open"),
        ("def test_empty():\n    # to do\n", "test_empty"),
        ("def test_waits():\n    def inner():\n        await fare(1)\n", "test_waits"),
    ],
)
def test_a_syntax_error_costs_only_its_function(text, dropped):
    written, steps = mend({"test_a.py": HEAD + text + GOOD})
    assert steps == [("dropped_method", dropped)] and "parametrize" not in written["test_a.py"]
    assert written["test_a.py"].endswith(GOOD) and written["test_a.py"].count("\n") == (HEAD + text + GOOD).count("\n")


def test_what_raises_at_import_goes_and_then_the_tests_that_need_it(salvage):
    text = f"""\
import pytest, nowhere
from shop.fare import (fare,
    invented)
A = 1; TABLE = invented()
raise SystemExit
@pytest.fixture(scope=TABLE)
def made(): pass
class TestA:
    @nowhere.mark
    def test_marked(self): pass
    def test_local(self): invented = 1; assert invented == A
@pytest.mark.parametrize("other", [1])
def test_rows(): pass
def test_invents(): invented()
def test_asks(made): pass
{GOOD}"""
    changes = salvage({"answer.py": text, "conftest.py": "import nowhere\n"})
    written, steps = summary(changes)
    others = ["import nowhere", "from shop.fare import invented", "TABLE = invented()", "raise SystemExit"]
    methods = ["made", "test_marked", "test_rows", "test_invents", "test_asks"]
    drops = [("dropped_other", it) for it in others] + [("dropped_method", it) for it in methods]
    assert steps == [("renamed", "test_answer.py"), *drops, ("dropped_other", "import nowhere")]
    assert changes["removed"] == ["answer.py"] and written["conftest.py"] == "\n"
    assert names_of_tests(written["test_answer.py"]) == {"test_local", "test_good"}
    assert written["test_answer.py"].count("\n") == text.count("\n")


def test_a_file_never_loses_its_last_test(salvage):
    files = {
        "test_a.py": f"from wrong import fare\n{GOOD}",
        "test_b.py": f"from wrong import *\n{GOOD}",
        "test_c.py": "Sure!\ndef test_cut(",
        "test_d.py": f"import os\nos._exit(1)\n{GOOD}",
        "test_e.py": f"{HEAD}import wrong\n{GOOD}",
    }
    written, steps = summary(salvage(files))
    assert (list(written), steps) == (["test_e.py"], [("gave_up", "")] * 4 + [("dropped_other", "import wrong")])


def test_an_import_that_does_not_end_is_a_failure_of_its_file(monkeypatch):
    monkeypatch.setattr(trial_import, "IMPORT_SECONDS", 0.01)
    reader, writer = os.pipe()
    with open(reader), open(writer, "w") as child:
        print('["collecting", "test_a.py"]', file=child, flush=True)
        (failure,) = trial_import._read_trial(reader).failures
    assert (failure["path"], failure["message"]) == ("test_a.py", "importing it takes over 0.01 s")


@pytest.mark.parametrize("seed", range(10))
def test_salvage_of_damaged_text_ends_and_leaves_a_test_or_nothing(seed):
    random = Random(seed)
    noise = [*"()[]:@#\\'\"\t\n\r\f\0\xa0\u2028é", '"""', "\n```\n", "<think>", "    ", "\nclass ", "(" * 300]
    for _ in range(40):
        text = random.choice(["%s", "Sure!\n```python\n%s```\nEnjoy."]) % (HEAD + CLASS + GOOD)
        for _ in range(random.randrange(5)):
            at = random.randrange(len(text))
            text = text[:at] + random.choice(noise) + text[at + random.randrange(4) :]
        text = text[: random.choice([len(text), random.randrange(len(text))])]
        written, steps = mend({random.choice(["test_a.py", "a.md"]): text})
        assert ("gave_up", "") in steps or all(compiles(it) and names_of_tests(it) for it in written.values()), text
