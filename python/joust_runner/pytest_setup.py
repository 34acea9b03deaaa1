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
from .layout import Layout
from .placeholders import hide_listings_of_pytest
from .settings import Settings, find_settings, kept_options

#: In characters.
MAX_MESSAGE = 2000
#: Where `@given` keeps the settings of a test.
HYPOTHESIS_SETTINGS = "_hypothesis_internal_use_settings"


def preload() -> None:
    """Imports what `run_pytest` would, so that copies need not."""
    for plugin in default_plugins:
        import_module(f"_pytest.{plugin}")


def settings_of(layout: Layout) -> Settings:
    """The nearest, from the suite up to a project's root."""
    above = [it for it in layout.suite.parents if layout.is_project and it.is_relative_to(layout.home)]
    return find_settings([layout.suite, *above])


def run_pytest(plugin: object, layout: Layout, targets: list[Path], *options: str) -> None:
    """Without targets, the settings say where the tests are."""
    sys.stdout = open(os.devnull, "w")
    sys.path += dict.fromkeys([str(layout.suite), str(layout.home)])
    settings, top = settings_of(layout), layout.home if layout.is_project else layout.suite
    root = settings.file.parent if settings.file else top
    places = ["-c", str(settings.file or os.devnull), f"--rootdir={root}", f"--confcutdir={top}", *map(str, targets)]
    # pytest-randomly needs no option to reorder tests.
    fixed = ["-qq", "-o", "addopts=", "--maxfail=0", "--continue-on-collection-errors", "-p", "no:randomly"]
    arguments = [*kept_options(settings.words("addopts")), *fixed, *options, *places]
    _leave_subject_to_its_finder()
    hide_listings_of_pytest(str(layout.home))
    isolate_runner()
    pytest.main(arguments, plugins=[plugin, OnlyTargets(targets), *([UsualNames()] if layout.is_addition else [])])


class UsualNames:
    """A tool names its tests as pytest does by default, also in a project that names its own otherwise."""

    def pytest_configure(self, config: pytest.Config) -> None:
        for pattern in ("test_*.py", "*_test.py"):
            config.addinivalue_line("python_files", pattern)
        config.addinivalue_line("python_classes", "Test")
        config.addinivalue_line("python_functions", "test")


class OnlyTargets:
    """`addopts` may name further folders."""

    def __init__(self, targets: list[Path]) -> None:
        self._targets = targets

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        session.config.args = list(map(str, self._targets)) or session.config.args
        session.config.pluginmanager.unregister(self)


def _leave_subject_to_its_finder() -> None:
    """pytest would import and rewrite all modules of a distribution that has a plug-in, and so perhaps the subject."""
    (finder,) = [it for it in sys.meta_path if isinstance(it, SubjectFinder)]
    own = AssertionRewritingHook.find_spec
    setattr(AssertionRewritingHook, "find_spec", lambda hook, *wanted: finder.find_spec(*wanted) or own(hook, *wanted))


def identify(layout: Layout, item: pytest.Item) -> tuple[str, str]:
    """Its file, and its name there. The rows of a parameterised test have one name."""
    return layout.name(item.path), item.nodeid.partition("::")[2].partition("[")[0]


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
