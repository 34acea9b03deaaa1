"""Keeps the search for modules and tests from touching the placeholders of `src/sandbox/placeholders.rs`."""

from collections.abc import Callable
from importlib import import_module
from importlib.machinery import FileFinder
from os import DirEntry, scandir, stat, utime


def _hide(home: str, owner: object, name: str, function: Callable[[object], object]) -> None:
    def unseen(argument: object) -> object:
        before = stat(home)
        found = function(argument)
        if before.st_atime_ns == 0:
            utime(home, ns=(0, before.st_mtime_ns))
        return found

    setattr(owner, name, unseen)


def hide_listings_of_imports(home: str) -> None:
    """They take only the names in the working directory, and then look at any entry that they want."""
    if stat(home).st_atime_ns == 0:
        for owner, name in (FileFinder, "_fill_cache"), (import_module("importlib.metadata").FastPath, "children"):
            _hide(home, owner, name, getattr(owner, name))


def hide_listings_of_pytest(home: str) -> None:
    """It lists each folder from a project's root to the suite, and enters only the next."""
    main = import_module("_pytest.main")
    original = main.scandir

    def is_placeholder(entry: DirEntry[str]) -> bool:
        return entry.is_symlink() and entry.stat(follow_symlinks=False).st_atime_ns == 0

    def entries(folder: object) -> object:
        if str(folder) != home:
            return original(folder)
        return sorted((it for it in scandir(home) if not is_placeholder(it)), key=lambda it: it.name)

    if stat(home).st_atime_ns == 0:
        _hide(home, main, "scandir", entries)
