"""The program that runs in a sandbox. Its one request says what it is to do."""

import gc
import itertools
import json
import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from .channel import Channel
from .importer import SubjectFinder
from .layout import Layout
from .placeholders import hide_listings_of_imports
from .tracing import LineTracer
from .warm_up import modules_from, warm_up
from .wire import Start, Suspect

# All that imports pytest comes later: pytest uses packages that may be the subject.
if TYPE_CHECKING:
    from .suite_run import SuiteRun

#: The checkpoints are the start, the module's import if that is before any test, and the start of each test.
START, IMPORT, FIRST_TEST = 0, 1, 2


def layout_of(request: Start) -> Layout:
    suite, home = Path(request["suite"]), Path(request["home"])
    return Layout(suite, home, request["is_project"], request["chosen"], request["is_addition"])


def import_problem(channel: Channel, finder: SubjectFinder) -> str | None:
    try:
        from .pytest_setup import describe, preload

        preload()
    except Exception as error:
        return f"pytest cannot use the subject's release of a package that both need ({error!r})"
    try:
        import_module(finder.module)
    except (ImportError, SyntaxError) as error:
        return describe(error)
    except Exception as error:
        channel.send("needs_set_up", describe(error))
        return None
    except BaseException as error:
        return describe(error)
    return None if finder.is_imported else "the import finds another module of that name"


def check_import(channel: Channel, finder: SubjectFinder) -> None:
    channel.send("ready")
    problem = import_problem(channel, finder)
    if problem:
        channel.send("uncollectable", {"path": finder.module, "message": problem})
    channel.send("done")


def new_run(channel: Channel, finder: SubjectFinder, request: Start) -> "SuiteRun":
    from .pytest_setup import preload
    from .suite_run import SuiteRun

    preload()
    # The collector then neither visits nor copies what pytest has made so far.
    gc.freeze()
    gc.enable()
    return SuiteRun(channel, layout_of(request), [(test["class"], test["method"]) for test in request["tests"]])


def run_buggy(channel: Channel, finder: SubjectFinder, request: Start) -> None:
    from .missing import MissingNames

    assert request["difference"] is not None
    difference = json.loads(Path(request["difference"]).read_bytes())
    missing = MissingNames(difference, finder, lambda: channel.send("met_missing"))
    finder.after_import = missing.watch
    run = new_run(channel, finder, request)
    run.missing = missing
    run.run(explains_assertions=True)


def run_for_coverage(channel: Channel, finder: SubjectFinder, request: Start) -> None:
    from .arcs import ArcRecorder

    recorder = ArcRecorder(finder.path)
    run = new_run(channel, finder, request)
    run.after_phase = recorder.trace_again
    run.at_end = lambda: channel.send("covered", recorder.arcs())
    if request["mode"] == "coverage_by_test":
        run.after_collection = run.after_test = lambda: channel.send("flushed", recorder.flush())
        # What runs at import belongs to no file, so it is sent before any is named.
        run.announces_imports = False
    run.run(explains_assertions=False)


def loop_proof(channel: Channel, finder: SubjectFinder, suspect: Suspect) -> Callable[[int], None]:
    """What is to be done before each test."""
    from .loop_prover import LoopProver

    prover = LoopProver(finder.path, lambda is_endless: channel.send("endless", is_endless))
    return lambda test: prover.start_after(suspect["after_ms"] / 1000) if test == suspect["test"] else None


def run_traced(channel: Channel, finder: SubjectFinder, request: Start) -> None:
    """With the mutant that is on the disk, if there is one, and in copies, if those are asked for."""
    from .copies import Copies
    from .mutants import MutantFolder, statement_lines

    tracer = LineTracer(channel, finder.path)
    if mutant := request["mutant"]:
        tracer.watch(statement_lines(*mutant["statement"]))
        if mutant["acts_at_import"]:
            finder.on_import = tracer.report_use
    finder.before_import = tracer.start
    run = new_run(channel, finder, request)
    code_bound = set(request["code_bound"])
    tracer.is_discounted = lambda: code_bound.issuperset(run.current_tests() or [None])
    tracer.running_test = run.current_name
    tracer.start()
    run.after_phase = tracer.check
    run.at_end = tracer.report_lines
    if suspect := request["suspect"]:
        run.before_test = loop_proof(channel, finder, suspect)
    if folder := request["mutants"]:
        copies, checkpoints = Copies(channel, finder, tracer, MutantFolder(folder)), itertools.count(FIRST_TEST)
        finder.before_import = lambda: None if run.is_collected else copies.pass_checkpoint(IMPORT)
        run.before_test = lambda _: copies.pass_checkpoint(next(checkpoints))
        run.after_failure, run.calls_plain_tests = copies.wait_for_order, True
        copies.freeze_base()
        copies.pass_checkpoint(START)
    run.run(explains_assertions=False)


def installed_finder(request: Start) -> SubjectFinder:
    finder = SubjectFinder(request["root"], request["module"], request["file"], request["home"], request["packages"])
    finder.install()
    return finder


def main() -> None:
    gc.disable()
    channel = Channel()
    request = channel.receive_start()
    if request["mode"] == "warm":
        request = warm_up(channel, installed_finder(request), request["preloaded"])
    hide_listings_of_imports(request["home"])
    finder = installed_finder(request)
    match request["mode"]:
        case "import":
            gc.enable()
            check_import(channel, finder)
        case "collect":
            from .collection import Collection

            gc.enable()
            Collection(channel, layout_of(request), request["left_out"]).run()
        case "buggy":
            run_buggy(channel, finder, request)
        case "outline":
            from .outline import outline_suite

            gc.enable()
            channel.send("outlined", outline_suite(Path(request["suite"])))
        case "salvage":
            from .salvage import salvage

            gc.enable()
            channel.send("salvaged", salvage(layout_of(request), finder.module, Path(finder.path)))
        case "coverage" | "coverage_by_test":
            run_for_coverage(channel, finder, request)
        case "traced":
            run_traced(channel, finder, request)
        case "explained":
            run = new_run(channel, finder, request)
            run.at_end = lambda: channel.send("imported", modules_from(request["requirements"]))
            run.run(explains_assertions=True)
        case _:
            new_run(channel, finder, request).run(explains_assertions=False)
    os._exit(0)
