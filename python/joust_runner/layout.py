"""Where a suite lies in the working directory."""

from pathlib import Path
from typing import NamedTuple


class Layout(NamedTuple):
    suite: Path
    #: The working directory.
    home: Path
    #: Whether that is a project's root, whose settings and `conftest.py` apply.
    is_project: bool = False
    #: For tests that lie among a project's other files: those that are the suite.
    chosen: list[str] | None = None
    #: Whether the suite is a tool's addition to a project's tests.
    is_addition: bool = False

    def name(self, path: Path) -> str:
        """From the suite's folder. It is empty for that folder, and for all outside it."""
        text, start = str(path), f"{self.suite}/"
        return text[len(start) :] if text.startswith(start) else ""
