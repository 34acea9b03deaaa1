"""Finds pytest's settings, and leaves out the options that would repeat, reorder, spread or measure tests."""

import shlex
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from _pytest.config.findpaths import load_config_dict_from_file

#: In pytest's order.
FILES = "pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"
#: By what they do, and how many values they take.
DROPPED = {
    "repeat": {1: "--reruns --reruns-delay --only-rerun --rerun-except --count --repeat-scope --flake-runs --retries",
               0: "--flake-finder --force-flaky --looponfail -f"},
    "reorder": {1: "--random-order-bucket --random-order-seed --randomly-seed",
                0: "--random-order --reverse --randomly-dont-reset-seed --randomly-dont-reorganize --ff --failed-first "
                   "--nf --new-first --lf --last-failed --sw --stepwise --sw-skip --stepwise-skip --testmon"},
    "spread": {1: "-n --numprocesses --maxprocesses --dist --tx --max-worker-restart --splits --group --workers",
               0: "--forked --boxed"},
    "measure": {1: "--cov-report --cov-config --cov-fail-under --cov-context --cov-precision",
                0: "--cov-branch --cov-append --cov-reset --no-cov --no-cov-on-fail"},
}


class Settings(NamedTuple):
    file: Path | None
    values: dict[str, object]

    def words(self, key: str, default: str = "") -> list[str]:
        value = self.values.get(key, default)
        return list(map(str, value)) if isinstance(value, list) else shlex.split(str(value))


def find_settings(folders: Iterable[Path]) -> Settings:
    for file in [folder / name for folder in folders for name in FILES if (folder / name).is_file()]:
        try:
            values = load_config_dict_from_file(file)
        except Exception:
            # pytest says what is wrong with it.
            return Settings(file, {})
        if values is not None:
            return Settings(file, {key: getattr(value, "value", value) for key, value in values.items()})
    return Settings(None, {})


def kept_options(options: list[str]) -> list[str]:
    if not options:
        return []
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--cov", nargs="?")
    for by_count in DROPPED.values():
        parser.add_argument(*by_count[1].split())
        parser.add_argument(*by_count[0].split(), action="store_true")
    return parser.parse_known_args(options)[1]
