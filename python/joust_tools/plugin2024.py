"""`builtin: plugin2024`: calls the plug-in in the folder `plugin`, as the Python competition of 2024 did."""

import sys
from importlib.machinery import PathFinder
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any

from python_tool_competition_2024.config import get_config
from python_tool_competition_2024.generators import FileInfo
from rich.console import Console

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

GROUP = "python_tool_competition_2024.test_generators"


def load_generator(plugin: Path) -> tuple[str, Any]:
    project = tomllib.loads((plugin / "pyproject.toml").read_text(encoding="utf-8-sig"))
    poetry = project.get("tool", {}).get("poetry", {})
    tables = project.get("project", {}).get("entry-points", {}) | poetry.get("plugins", {})
    name, target = next(iter(tables[GROUP].items()))
    sys.path += [str(plugin), str(plugin / "src")]
    return name, EntryPoint(name, target, GROUP).load()()


def main(module: str, sources: Path, out: Path) -> None:
    name, generator = load_generator(Path("plugin").resolve())
    *packages, _ = module.split(".")
    found = PathFinder.find_spec(module, [str(sources.joinpath(*packages))])
    assert found is not None and found.origin is not None
    results = Path("temp/data").resolve()
    config = get_config(name, sources, results, Console(stderr=True), show_commands=True, show_failures=True)
    result = generator.build_test(FileInfo(absolute_path=Path(found.origin), module_name=module, config=config))
    if hasattr(result, "body"):
        (out / f"test_{module.replace('.', '_')}.py").write_text(result.body, encoding="utf-8")
    else:
        print(f"error: {result.reason.name}:", *result.error_lines, sep="\n", file=sys.stderr)


main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[4]))
