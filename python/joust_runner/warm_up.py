"""Does once, for many runs, what each would do before it sees the suite or the subject."""

import gc
import os
import sys
from importlib import import_module

from .channel import Channel
from .copies import has_threads_or_timers
from .freezing import freeze
from .importer import SubjectFinder
from .wire import Start

#: What pytest imports only as it runs.
LATE_IMPORTS = "pdb", "faulthandler", "_pytest._argcomplete"


def warm_up(channel: Channel, finder: SubjectFinder) -> Start:
    """Returns in each copy, with the request for its run. `finder` is installed, and is taken out again."""
    from .pytest_setup import preload

    preload()
    for name in *LATE_IMPORTS, f"{__package__}.suite_run", f"{__package__}.collection":
        import_module(name)
    sys.meta_path.remove(finder)
    files = [str(getattr(module, "__file__", "")) for module in list(sys.modules.values())]
    if has_threads_or_timers() or any(file.startswith(f"{finder.root}/") for file in files):
        os._exit(1)
    gc.freeze()
    freeze(channel)
    # The subject's folder may now have another version.
    sys.path_importer_cache.clear()
    return channel.receive_start()
