"""How every run starts pytest, and what it calls a test."""

import os
import sys
from importlib import import_module
from pathlib import Path

import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook
from _pytest.config import default_plugins

from .importer import SubjectFinder
from .isolation import isolate_runner

#: In characters.
MAX_MESSAGE = 2000
#: Where `@given` keeps the settings of a test.
HYPOTHESIS_SETTINGS = "_hypothesis_internal_use_settings"


def preload() -> None:
    """Imports what `run_pytest` would, so that copies need not."""
    for plugin in default_plugins:
        import_module(f"_pytest.{plugin}")


def run_pytest(plugin: object, suite: Path, targets: list[Path], *options: str) -> None:
    """The suite's own settings apply, but not its further arguments, which could choose, repeat or spread the tests."""
    sys.stdout = open(os.devnull, "w")
    sys.path += [str(suite), str(suite.parent)]
    fixed = ["-qq", "-o", "addopts=", "--capture=sys", "--continue-on-collection-errors", "-p", "no:faulthandler"]
    places = [f"--rootdir={suite}", f"--confcutdir={suite}", *map(str, targets)]
    _leave_subject_to_its_finder()
    isolate_runner()
    pytest.main([*fixed, *options, *places], plugins=[plugin])


def _leave_subject_to_its_finder() -> None:
    """pytest would import and rewrite all modules of a distribution that has a plug-in, and so perhaps the subject."""
    (finder,) = [it for it in sys.meta_path if isinstance(it, SubjectFinder)]
    own = AssertionRewritingHook.find_spec
    setattr(AssertionRewritingHook, "find_spec", lambda hook, *wanted: finder.find_spec(*wanted) or own(hook, *wanted))


def identify(item: pytest.Item) -> tuple[str, str]:
    """Its file, and its name there. The rows of a parameterised test have one name."""
    file, _, name = item.nodeid.partition("::")
    return file, name.partition("[")[0]


def unwrapped(error: BaseException) -> BaseException:
    """pytest wraps the error of a file that it cannot import."""
    while type(error).__module__.startswith("_pytest.") and error.__cause__ is not None:
        error = error.__cause__
    return error


def describe(error: BaseException) -> str:
    error = unwrapped(error)
    try:
        text = str(error)
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}".removesuffix(": ")[:MAX_MESSAGE]


def skip_tracebacks(node: pytest.Item | pytest.Collector) -> None:
    """Formatting one takes longer than most tests do, and nobody reads it."""
    vars(node).update(repr_failure=lambda *_, **__: "")
    # A collector needs this one to report a file that skips itself.
    if isinstance(node, pytest.Item):
        vars(node).update(_repr_failure_py=lambda *_, **__: "")


def skip_shrinking(item: pytest.Item) -> None:
    """Has Hypothesis stop at the first failing example. Simplifying it takes seconds, and cannot make the test pass."""
    function = getattr(item, "function", None)
    settings = getattr(function, HYPOTHESIS_SETTINGS, None)
    # An `xfail` may expect one kind of error.
    if settings is not None and item.get_closest_marker("xfail") is None:
        phases = [phase for phase in settings.phases if phase.name not in ("shrink", "explain")]
        setattr(function, HYPOTHESIS_SETTINGS, type(settings)(settings, phases=phases, report_multiple_bugs=False))
