"""What modules offer to their users, by their sources."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

from .answers import Function
from .modules import origin
from .sources import bound_names, in_scope

#: With the name of its module.
FoundClass = tuple[str, ast.ClassDef]


def public(names: Iterable[str]) -> set[str]:
    return {name for name in names if not name.startswith("_")}


def members(owner: ast.ClassDef) -> set[str]:
    """Those that its methods store count too, since an attribute may become a property and back."""
    names = bound_names(owner.body)
    for method in [node for node in in_scope(owner.body) if isinstance(node, Function)]:
        for node in ast.walk(method):
            match node:
                case ast.Attribute(ast.Name("self"), name, ast.Store()):
                    names.add(name)
    return public(names)


class Namespace:
    """The top level of one module."""

    def __init__(self, file: Path, tree: ast.Module) -> None:
        self.is_package = file.stem == "__init__"
        self.classes: dict[str, ast.ClassDef] = {}
        #: The full name of what each imported name stands for.
        self.imports: dict[str, str] = {}
        self.starred: list[str] = []
        #: The texts in `__all__`, and whether they are all of it.
        self.listed: set[str] = set()
        is_literal: list[bool] = []
        body = [it for it in tree.body if not _is_for_scripts(it)]
        for node in in_scope(body):
            match node:
                case ast.ClassDef(name):
                    self.classes[name] = node
                case ast.Import(aliases):
                    for alias in aliases:
                        top = alias.name.partition(".")[0]
                        self.imports[alias.asname or top] = alias.name if alias.asname else top
                case ast.ImportFrom(names=[ast.alias("*")]):
                    self.starred.append(".".join(origin(file, node)))
                case ast.ImportFrom(module, aliases) if module != "__future__":
                    self.imports |= {it.asname or it.name: ".".join([*origin(file, node), it.name]) for it in aliases}
                case (
                    ast.Assign([ast.Name("__all__")], value)
                    | ast.AugAssign(ast.Name("__all__"), ast.Add(), value)
                    | ast.AnnAssign(ast.Name("__all__"), _, ast.expr() as value)
                    | ast.Call(ast.Attribute(ast.Name("__all__"), "extend" | "append"), [value])
                ):
                    items = value.elts if isinstance(value, ast.List | ast.Tuple) else [value]
                    self.listed |= {str(it.value) for it in items if isinstance(it, ast.Constant)}
                    is_literal += [all(isinstance(it, ast.Constant) for it in items)]
        self.is_listed = bool(is_literal) and all(is_literal)
        self.defined = bound_names(body, with_imports=False)


def _is_for_scripts(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), orelse=[]):
            return True
    return False


class PublicNames:
    def __init__(self, modules: dict[str, tuple[Path, ast.Module]]) -> None:
        self._spaces = {name: Namespace(file, tree) for name, (file, tree) in modules.items()}

    def declared(self, module: str) -> set[str]:
        own = {f"{it.name}.{member}" for it in self._classes(module) for member in members(it)}
        return self._top_level(module, set()) | own

    def inherited(self, module: str) -> set[str]:
        found = set()
        for heir in self._classes(module):
            given = {member for base in self._ancestors(module, heir) for member in members(base)}
            found |= {f"{heir.name}.{member}" for member in given - members(heir)}
        return found

    def _classes(self, module: str) -> list[ast.ClassDef]:
        names = self._top_level(module, set())
        return [node for name, node in self._spaces[module].classes.items() if name in names]

    def _top_level(self, module: str, seen: set[str]) -> set[str]:
        if module in seen or module not in self._spaces:
            return set()
        seen.add(module)
        space = self._spaces[module]
        if space.is_listed:
            return space.listed
        names = space.listed | public(space.defined)
        if space.is_package:
            names = names.union(public(space.imports), *(self._top_level(it, seen) for it in space.starred))
        return names

    def _ancestors(self, module: str, heir: ast.ClassDef) -> Iterator[ast.ClassDef]:
        rest, seen = [(module, heir)], {heir}
        while rest:
            home, node = rest.pop()
            for base in node.bases:
                name = ast.unparse(base.value if isinstance(base, ast.Subscript) else base)
                found = self._find(home, name, node, set())
                if found and found[1] not in seen:
                    seen.add(found[1])
                    rest.append(found)
                    yield found[1]

    def _find(self, module: str, name: str, heir: ast.ClassDef, seen: set[tuple[str, str]]) -> FoundClass | None:
        """Follows a dotted name through imports. A class may have the name of the one that it extends."""
        first, dot, rest = name.partition(".")
        if (module, first) in seen or module not in self._spaces:
            return None
        space, seen = self._spaces[module], seen | {(module, first)}
        if name in space.classes and space.classes[name] is not heir:
            return module, space.classes[name]
        if first in space.imports:
            parts = (space.imports[first] + dot + rest).split(".")
            places = [(".".join(parts[:at]), ".".join(parts[at:])) for at in range(len(parts) - 1, 0, -1)]
        else:
            places = [(starred, name) for starred in space.starred]
        return next(filter(None, (self._find(*place, heir, seen) for place in places)), None)
