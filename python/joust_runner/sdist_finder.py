"""Runs pip, and stops it where it would run the code of a source distribution.

Arguments: a folder that then gets those sources, and pip's own arguments. The release of pip is pinned.
"""

import runpy
import shutil
import sys
from importlib import import_module
from typing import Any


def main(folder: str) -> None:
    def hand_over(distribution: Any, *_: object, **__: object) -> None:
        shutil.copytree(distribution.req.unpacked_source_directory, folder, symlinks=True)
        print(distribution.req.link.filename, flush=True)
        sys.exit(1)

    kind = import_module("pip._internal.distributions.sdist").SourceDistribution
    assert hasattr(kind, "prepare_distribution_metadata")
    kind.prepare_distribution_metadata = hand_over
    runpy.run_module("pip", run_name="__main__")


if __name__ == "__main__":
    main(sys.argv.pop(1))
