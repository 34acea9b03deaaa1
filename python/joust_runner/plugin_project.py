"""Prints what a plug-in of the 2024 competition depends on, from its pyproject.toml. It runs none of its code."""

import re
import sys
from pathlib import Path
from typing import Any

from .toml_files import read_toml

GROUP = "python_tool_competition_2024.test_generators"
#: These come from elsewhere.
PROVIDED = re.compile(r"(python|python[-_.]tool[-_.]competition[-_.]2024)(?![\w.-])", re.IGNORECASE)


def versions(constraint: str) -> str:
    """One of Poetry's constraints, as pip takes it."""
    constraint = constraint.strip()
    bare = constraint.lstrip("^~ ")
    if constraint in ("*", "") or "|" in constraint:
        return ""
    if constraint[0].isdigit():
        return f"=={constraint}"
    if constraint[0] not in "^~" or constraint.startswith("~="):
        return constraint
    numbers = [int(number) for number in re.findall(r"(?:^|\.)(\d+)", bare)[:3]]
    significant = next((place for place, number in enumerate(numbers) if number), len(numbers) - 1)
    last = significant if constraint[0] == "^" else min(1, len(numbers) - 1)
    return f">={bare},<{'.'.join(map(str, [*numbers[:last], numbers[last] + 1]))}"


def requirement(name: str, entry: Any) -> str:
    table = entry if isinstance(entry, dict) else {"version": entry}
    if not isinstance(table.get("version"), str):
        raise ValueError(f"{name} has no single version on the package index; give it one")
    extras = f"[{','.join(table['extras'])}]" if table.get("extras") else ""
    return name + extras + ",".join(filter(None, map(versions, table["version"].split(","))))


def requirements(project: dict[str, Any]) -> list[str]:
    standard, poetry = project.get("project", {}), project.get("tool", {}).get("poetry", {})
    if len((standard.get("entry-points", {}) | poetry.get("plugins", {})).get(GROUP, {})) != 1:
        raise ValueError(f"it must have exactly one entry point in the group {GROUP}")
    of_poetry = {name: entry for name, entry in poetry.get("dependencies", {}).items() if not PROVIDED.match(name)}
    of_standard = [text for text in standard.get("dependencies", []) if not PROVIDED.match(text)]
    return of_standard + [requirement(name, entry) for name, entry in of_poetry.items()]


if __name__ == "__main__":
    file = Path(sys.argv[1], "pyproject.toml")
    try:
        for line in requirements(read_toml(file)):
            print(line)
    except (OSError, ValueError) as error:
        sys.exit(f"{file}: {error}")
