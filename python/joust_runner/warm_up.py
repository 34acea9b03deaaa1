"""Does once, for many runs, what each would do before it sees the suite or the subject."""

import gc
import os
import sys
from importlib import import_module
from types import ModuleType

from .channel import Channel
from .freezing import freeze, has_threads_or_timers
from .importer import SubjectFinder
from .wire import Start

#: What pytest and the runner import only as they run.
LATE_IMPORTS = "pdb", "faulthandler", "_pytest._argcomplete", f"{__package__}.suite_run", f"{__package__}.collection"


def modules_from(folder: str) -> list[str]:
    """Those that have been imported. It runs no code of theirs, as a lazy module's attribute would."""
    plain = {name: vars(module) for name, module in list(sys.modules.items()) if type(module) is ModuleType}
    return [name for name, members in plain.items() if str(members.get("__file__")).startswith(f"{folder}/")]


def warm_up(channel: Channel, finder: SubjectFinder, preloaded: list[str]) -> Start:
    """Returns in each copy, with the request for its run. `finder` is installed, and is taken out again."""
    from .pytest_setup import preload

    preload()
    for name in *LATE_IMPORTS, *preloaded:
        import_module(name)
    sys.meta_path.remove(finder)
    if has_threads_or_timers() or finder.has_found_any or modules_from(finder.root):
        os._exit(1)
    gc.freeze()
    freeze(channel)
    # The subject's folder may now have another version.
    sys.path_importer_cache.clear()
    return channel.receive_start()
