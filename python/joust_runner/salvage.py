"""Does to a suite what people do with a model's answer, as `joust.salvage` does for Java.

It tries its changes on the sandbox's copy of the suite. The harness applies them to its own.
"""

from contextlib import suppress
from pathlib import Path
from time import monotonic

from .draft import Draft
from .layout import Layout
from .pytest_setup import preload
from .salvage_texts import ANSWERS, SuiteTexts
from .sources import decode
from .trial_import import Failure, try_import

#: For all imports together. Each finds only one error in each file.
SECONDS = 120


def salvage(layout: Layout, module: str, source: Path) -> dict[str, object]:
    suite = layout.suite
    paths = {path.relative_to(suite).as_posix(): path for path in sorted(suite.rglob("*"))}
    on_disk = {name: text for name, path in paths.items() if (text := _read(name, path)) is not None}
    texts = SuiteTexts(dict(on_disk), set(paths), module, decode(source.read_bytes()) or "")
    texts.mend()
    preload()
    deadline, is_first = monotonic() + SECONDS, True
    left_out: set[str] = set()
    while True:
        _write(suite, texts.drafts, on_disk)
        trial = try_import(layout, left_out | {draft.path for draft in texts.drafts if draft.is_given_up})
        goes_on = is_first and texts.rename(trial.patterns)
        if not goes_on:
            goes_on = _answer(trial.failures, texts.drafts, left_out, is_late=monotonic() > deadline)
        if not goes_on:
            break
        is_first = False
    for draft in texts.drafts:
        if draft.steps and not draft.is_given_up:
            draft.drop_tests_of_lost_names()
    return texts.changes()


def _read(name: str, path: Path) -> str | None:
    # pytest does not look into hidden folders.
    if path.is_file() and not path.is_symlink() and "/." not in f"/{name}":
        if path.suffix == ".py":
            return decode(path.read_bytes())
        with suppress(UnicodeDecodeError):
            return path.read_bytes().decode() if path.suffix.lower() in ANSWERS else None
    return None


def _write(suite: Path, drafts: list[Draft], on_disk: dict[str, str]) -> None:
    now = {draft.path: draft.text for draft in drafts}
    for path in [path for path in on_disk if path.endswith(".py") and on_disk[path] != now.get(path)]:
        (suite / path).unlink(missing_ok=True)
        del on_disk[path]
    for path in now.keys() - on_disk.keys():
        (suite / path).parent.mkdir(parents=True, exist_ok=True)
        (suite / path).write_bytes(now[path].encode())
        on_disk[path] = now[path]


def _answer(failures: list[Failure], drafts: list[Draft], left_out: set[str], is_late: bool) -> bool:
    """Returns whether another import could find more."""
    open_drafts = {draft.path: draft for draft in drafts if not draft.is_given_up}
    changed: set[str] = set()
    for failure in failures:
        # The innermost file is to blame. If it cannot be mended, then the statement that imports it is.
        place = next((it for it in reversed(failure["places"]) if it["file"] in open_drafts), None)
        path, message = place["file"] if place else failure["path"], failure["message"]
        draft = open_drafts.get(path)
        # After one change, the file's other failures may be out of date.
        if not path or path in changed or draft is None and path in left_out:
            continue
        changed.add(path)
        before = draft and draft.text
        if draft is None:
            left_out.add(path)
        elif is_late:
            draft.give_up(f"salvage takes over {SECONDS} s; {message}")
        elif place:
            draft.drop_at(place["line"], place["column"], place["imported"], message)
        elif failure["function"]:
            draft.drop_function(failure["function"], message)
        if draft and not draft.is_given_up and draft.text == before:
            draft.give_up(message)
    return bool(changed)
