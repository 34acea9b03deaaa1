"""The first half of salvage, which only reads: it gives a suite files that parse, with names that pytest collects."""

import re
from fnmatch import fnmatch
from itertools import count
from pathlib import PurePath

from .damaged_text import DEFINITION, compiles, masked, names_of_tests, trimmed, without_any_thoughts
from .draft import Draft, Step
from .mentions import uses
from .running_tests import running_tests, unittest_classes
from .sources import parse, split_lines
from .unfencing import ANY_FENCE, are_versions, unfence

ANSWERS = (".md", ".markdown", ".txt")
#: pytest and Python give these a meaning by their names.
SPECIAL = ("conftest", "__init__")


class SuiteTexts:
    def __init__(self, texts: dict[str, str], taken: set[str], module: str, source: str) -> None:
        """`taken` has the paths of all files, even of those that are no text."""
        self._texts, self._taken, self._module = texts, {PurePath(path).name for path in taken}, module
        self._subject_names = {it[2] for it in DEFINITION.finditer(source) if not it[0][0].isspace()}
        self.drafts = [Draft(path, text) for path, text in texts.items() if path.endswith(".py")]
        self._steps: list[Step] = []

    def mend(self) -> None:
        for draft in [it for it in self.drafts if not compiles(it.text) and self._matters(it)]:
            self._unwrap(draft)
        sources = list(self.drafts)
        for path, text in self._texts.items():
            if not path.endswith(".py") and "resources" not in PurePath(path).parts:
                self._add_answer(path, text, [it for it in sources if _folder(it.path) == _folder(path)])
        for draft in [it for it in self.drafts if not compiles(it.text) and self._matters(it)]:
            draft.drop_what_does_not_parse()

    def rename(self, patterns: list[str]) -> bool:
        """Returns whether any file has a new name."""
        trees = {draft: tree for draft in self.drafts if not draft.is_given_up and (tree := parse(draft.text))}
        unittests, has_renamed = unittest_classes(trees.values()), False
        for draft, tree in trees.items():
            if _matches(draft.path, patterns) or self._is_needed(draft) or not any(running_tests(tree, unittests)):
                continue
            # A project's own module may have a function such as `test_connection`.
            is_copy = PurePath(draft.path).stem == self._module.rpartition(".")[2]
            if is_copy and any(name in self._subject_names for _, name in DEFINITION.findall(draft.text)):
                continue
            if _matches(path := self._new_path(draft.path), patterns):
                draft.note("renamed", path)
                draft.path, has_renamed = path, True
        return has_renamed

    def changes(self) -> dict[str, object]:
        now = {draft.path: draft.text for draft in self.drafts}
        return {
            "written": {path: text for path, text in now.items() if self._texts.get(path) != text},
            "removed": [path for path in self._texts if path.endswith(".py") and path not in now],
            "steps": self._steps + [step for draft in self.drafts for step in draft.steps],
        }

    def _matters(self, draft: Draft) -> bool:
        """Any other file may be a test's input, and be broken on purpose."""
        has_tests = bool(names_of_tests(draft.text)) and "resources" not in PurePath(draft.path).parts
        return has_tests or self._is_needed(draft)

    def _is_needed(self, draft: Draft) -> bool:
        """Under its present name."""
        stem = PurePath(draft.path).stem
        if stem in SPECIAL:
            return True
        for text in [other.text for other in self.drafts if other is not draft and stem in other.text]:
            tree = parse(text)
            if stem in uses(tree) if tree else re.search(rf"(?m)^\s*(import|from)\b.*\b{re.escape(stem)}\b", text):
                return True
        return False

    def _unwrap(self, draft: Draft) -> None:
        # A fence may also be in a string of a source that has another fault.
        is_fenced = any(line.lstrip().startswith(("```", "~~~")) for line in masked(split_lines(draft.text)))
        files = unfence(draft.text, self._subject_names) if is_fenced else []
        if files:
            draft.text = files[0]
            draft.note("unfenced", draft.path)
            self._add_files(draft.path, files[1:])
            return
        rest = trimmed(draft.text)
        if rest != draft.text and (names_of_tests(rest) or not names_of_tests(draft.text)):
            draft.note("trimmed", f"{len(draft.text) - len(rest.lstrip())} character(s)")
            draft.text = rest

    def _add_answer(self, path: str, text: str, beside: list[Draft]) -> None:
        """The answer itself stays, since a test may read it. People often keep it beside the source taken from it."""
        files, said = unfence(text, self._subject_names), without_any_thoughts(text)
        self._add_files(path, [file for file in files if not any(are_versions(file, it.text) for it in beside)])
        is_answer = not path.lower().endswith(".txt") or ANY_FENCE.search(said)
        if is_answer and not files and names_of_tests(said) and not any(are_versions(said, it.text) for it in beside):
            reason = "it has a test, but none in a closed code block"
            self._steps.append(Step(file=path, action="gave_up", what="", reason=reason))

    def _add_files(self, origin: str, files: list[str]) -> None:
        for text in files:
            self.drafts.append(Draft(self._new_path(origin), text))
            self._steps.append(Step(file=origin, action="unfenced", what=self.drafts[-1].path, reason=""))

    def _new_path(self, origin: str) -> str:
        """Its name is new to the whole suite, since pytest cannot import two files of one name outside packages."""
        stem = "test_" + re.sub(r"\W", "_", PurePath(origin).stem.removeprefix("test_"))[:50]
        names = (f"{stem}.py" if number == 1 else f"{stem}_{number}.py" for number in count(1))
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return (_folder(origin) / name).as_posix()


def _folder(path: str) -> PurePath:
    return PurePath(path).parent


def _matches(path: str, patterns: list[str]) -> bool:
    name = PurePath(path).name
    return any(fnmatch(f"/tests/{path}", f"*/{it}") if "/" in it else fnmatch(name, it) for it in patterns)
