"""Prints what a project declares that it needs, as JSON. It runs none of its code.

Arguments: the project's folder, and the folder of its unpacked wheel, if it has been built.
"""

import json
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from configparser import ConfigParser
from configparser import Error as IniError
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Any

from packaging.dependency_groups import resolve_dependency_groups
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from .plugin_project import requirement as poetry_requirement
from .settings import kept_options
from .toml_files import read_toml

FOR_TESTS, FOR_DEVELOPERS = ("test", "tests", "testing"), ("dev", "develop", "development")
LOCK_FILES = "uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"
#: Some old `setup.py` import `pkg_resources`, which is gone from setuptools 82.
USUAL_BUILD = ["setuptools<81", "wheel"]


class Project:
    def __init__(self, root: Path, built: Distribution | None) -> None:
        self._root, self._built = root, built
        self._toml = read_toml(root / "pyproject.toml") if (root / "pyproject.toml").is_file() else {}
        self._not_carried_over: list[str] = []

    def describe(self) -> dict[str, object]:
        to_build = self._toml.get("build-system", {}).get("requires", USUAL_BUILD)
        has_build = {"project", "build-system"} & self._toml.keys() or "poetry" in self._toml.get("tool", {})
        tox = self._tox()
        of_tox = [it for line in tox.get("deps", []) for it in self._line(line, self._root)]
        own = self._built.requires or [] if self._built else self._file(self._root / "requirements.txt")
        for_tests = self._named(FOR_TESTS) or of_tox or self._named(FOR_DEVELOPERS)
        return {
            "is_package": bool(has_build) or (self._root / "setup.py").is_file(),
            "to_build": list(self._plain(to_build)),
            "requirements": list(self._plain(own)),
            "for_tests": list(self._plain(for_tests)),
            "locked": self._locked(),
            "env": dict(self._variables(tox)),
            "not_carried_over": list(dict.fromkeys([*self._not_carried_over, *_options_of_commands(tox)])),
        }

    def _plain(self, lines: Iterable[str], extras: frozenset[str] = frozenset()) -> Iterator[str]:
        """Those that apply to this Python, with what the project asks of itself spelt out."""
        for line in lines:
            try:
                wanted = Requirement(line)
            except InvalidRequirement:
                wanted = None
            if wanted and wanted.marker and not any(wanted.marker.evaluate({"extra": it}) for it in ["", *extras]):
                continue
            if wanted is None or wanted.url:
                # An address may hold a password.
                name = wanted.name if wanted else re.sub(r"[?#].*", "", line).rstrip("/").rpartition("/")[2]
                self._not_carried_over.append(f"the requirement {name}, which is not from the package index")
            elif self._built and canonicalize_name(wanted.name) == canonicalize_name(self._built.name):
                if wanted.extras - extras:
                    yield from self._plain(self._built.requires or [], extras | wanted.extras)
            else:
                wanted.marker = None
                yield str(wanted)

    def _named(self, names: tuple[str, ...]) -> list[str]:
        """From the groups, the extras and the files of these names."""
        groups, poetry = self._toml.get("dependency-groups", {}), self._toml.get("tool", {}).get("poetry", {})
        found = list(resolve_dependency_groups(groups, *[name for name in names if name in groups]))
        for name in names:
            if self._built and name in self._built.metadata.get_all("Provides-Extra", []):
                found.append(f"{self._built.name}[{name}]")
            table = poetry.get("group", {}).get(name, {}).get("dependencies", poetry.get(f"{name}-dependencies", {}))
            found += [_of_poetry(project, entry) for project, entry in table.items()]
            for pattern in "requirements[-_]{}", "{}[-_]requirements", "requirements/{}", "{}/requirements":
                for file in sorted(self._root.glob(f"{pattern.format(name)}.txt")):
                    found += self._file(file)
        return found

    def _file(self, file: Path) -> list[str]:
        text = file.read_text(encoding="utf-8-sig") if file.is_file() else ""
        return [it for line in text.replace("\\\n", " ").splitlines() for it in self._line(line, file.parent)]

    def _line(self, line: str, folder: Path) -> list[str]:
        line = re.sub(r"(^|\s)#.*|\s--hash.*|^-e\s*", "", line.strip()).strip()
        if other := re.fullmatch(r"(?:-r|--requirement)[\s=]*(.+)", line):
            return self._file(folder / other[1])
        if own := re.fullmatch(r"\.(\[.*\])?", line):
            return [f"{self._built.name}{own[1] or ''}"] if self._built else []
        if line.startswith("-"):
            self._not_carried_over.append(f"pip's option {re.split('[ =]', line)[0]}")
        return [line] if line and not line.startswith("-") else []

    def _tox(self) -> dict[str, list[str]]:
        """The lines of its usual environment, without those for single ones, such as `py38: mock`."""
        own, ini = self._toml.get("tool", {}).get("tox", {}), ConfigParser(interpolation=None, strict=False)
        ini.read(self._root / "tox.ini", encoding="utf-8-sig")
        ini.read_string(own.get("legacy_tox_ini", ""))

        def lines(section: str, key: str) -> list[str]:
            text = ini.get(section, key, fallback="").replace("{toxinidir}/", "")
            text = re.sub(r"\{\[(.+?)\](\w+)\}", lambda it: "\n".join(lines(it[1], it[2])), text)
            return [it for it in map(str.strip, text.splitlines()) if it and not re.match(r"[\w{},!.-]+:\s", it)]

        tox = {key: lines("testenv", key) for key in ("deps", "setenv", "commands")}
        tox["setenv"] += lines("testenv", "set_env")
        tox["deps"] += [it for it in own.get("env_run_base", {}).get("deps", []) if isinstance(it, str)]
        tox["deps"] += [f".[{extra}]" for extra in lines("testenv", "extras")]
        return tox

    def _variables(self, tox: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
        for name, _, value in (line.partition("=") for line in tox["setenv"]):
            if "{" in value:
                self._not_carried_over.append(f"tox's variable {name.strip()}")
            elif value:
                yield name.strip(), value.strip()

    def _locked(self) -> list[str]:
        """A lock file for several Pythons may have several releases of a project."""
        releases: dict[str, list[Version]] = {}
        for lock in [read_toml(self._root / name) for name in LOCK_FILES if (self._root / name).is_file()][:1]:
            for package in lock.get("package", lock.get("packages", [])):
                if "version" in package:
                    releases.setdefault(package["name"], []).append(Version(package["version"]))
        return [f"{name}>={min(own).public},<={max(own).public}" for name, own in releases.items()]


def _of_poetry(project: str, entry: Any) -> str:
    try:
        return poetry_requirement(project, entry)
    except ValueError:
        return f"{project} @ file:///elsewhere"


def _options_of_commands(tox: dict[str, list[str]]) -> Iterator[str]:
    for found in filter(None, (re.search(r"\bpy\.?test\b(.*)", it) for it in tox["commands"])):
        options = kept_options(shlex.split(re.sub(r"\{.*?\}|\\$", "", found[1])))
        yield from (f"the option {it.partition('=')[0]} in tox's command" for it in options if re.match("-[^vqr]", it))


if __name__ == "__main__":
    try:
        print(json.dumps(Project(Path(sys.argv[1]), next(iter(distributions(path=sys.argv[2:])), None)).describe()))
    except (OSError, ValueError, IniError) as error:
        sys.exit(str(error))
