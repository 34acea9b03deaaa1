"""Keeps what tests patch away from the runner, which shares their interpreter."""

import sys
from types import ModuleType

#: The runner needs these as they are at each moment.
LIVE = {"sys", "builtins"}


def isolate_runner() -> None:
    """Comes after the runner's last import, and before the suite's first.

    pyfakefs and freezegun patch each module that `sys.modules` lists, so the runner's leave it. `mock.patch` replaces a
    member of a module, so the runner gets copies of those of the standard library.
    """
    for name in [name for name in sys.modules if name.partition(".")[0] == __package__]:
        _use_copies(sys.modules.pop(name), depth=2)


def _use_copies(owner: ModuleType, depth: int) -> None:
    """A depth of two reaches `os.path`."""
    for name, value in list(vars(owner).items()):
        if isinstance(value, ModuleType) and value.__name__ in sys.stdlib_module_names and value.__name__ not in LIVE:
            copy = vars(owner)[name] = ModuleType(value.__name__)
            vars(copy).update(vars(value))
            if depth > 1:
                _use_copies(copy, depth - 1)
