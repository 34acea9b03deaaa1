"""One file of a suite, from which salvage drops what keeps it from being imported."""

import ast
import builtins
import re
from typing import TypedDict

from .answers import Function, cut, drop_unparsed, first_line, functions
from .damaged_text import DEFINITION, compile_alone, compiles, masked, names_of_tests, whole_part
from .sources import bound_names, last_name, names_bound_by, parse, split_lines

#: In characters.
MAX_WHAT = 80


class Step(TypedDict):
    """As `SalvageStep` in Rust."""

    file: str
    action: str
    what: str
    reason: str


class Draft:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text, self.original = path, text, (path, text)
        self.steps: list[Step] = []
        self.is_given_up = False
        #: What dropped statements bound, and why they went. A fixture is `(name)`, and a method `.name`.
        self._lost: dict[str, str] = {}

    def note(self, action: str, what: str, reason: str = "") -> None:
        self.steps.append(Step(file=self.path, action=action, what=what, reason=reason))

    def give_up(self, reason: str) -> None:
        (self.path, self.text), self.steps, self.is_given_up = self.original, [], True
        self.note("gave_up", "", reason)

    def drop_what_does_not_parse(self) -> None:
        lines = split_lines(self.text)
        for part in drop_unparsed(lines, compile_alone, whole_part):
            self._note_drop(part.text, _seems_to_bind(part.text), f"line {part.line}: {part.message}")
        self.text = "".join(lines)
        self._check()

    def drop_at(self, line: int, column: int, imported: str | None, reason: str) -> None:
        """Drops the statement that has raised, or only the name that it could not import."""
        node = _statement_at(self._tree().body, (line, column))
        reason = f"line {line}: {reason}"
        if node is None:
            return self.give_up(reason)
        aliases = node.names if isinstance(node, ast.Import | ast.ImportFrom) else []
        failed = [alias for alias in aliases if alias.name == imported]
        if failed and len(failed) < len(aliases):
            aliases[:], kept = failed, [alias for alias in aliases if alias not in failed]
            self._note_drop(ast.unparse(node), bound_names([node]), reason)
            aliases[:] = kept
            self._replace(node, ast.unparse(node))
        else:
            self._drop(node, reason)
        self._check()

    def drop_function(self, name: str, reason: str) -> None:
        """The name has its classes, as in `TestA.test_b`."""
        node = dict(functions(self._tree())).get(name)
        if node is None:
            return self.give_up(reason)
        self._drop(node, reason)
        self._check()

    def drop_tests_of_lost_names(self) -> None:
        tree = self._tree()
        bound = bound_names(tree.body)
        there = bound | {form % it.name for _, it in functions(tree) for form in ("(%s)", ".%s")}
        lost = {name: reason for name, reason in self._lost.items() if name not in there}
        for _, node in functions(tree):
            wanted = _wanted_by(node) if node.name.startswith("test") and lost else set()
            missing = {name: name for name in wanted & lost.keys()}
            if "*" in lost:
                unbound = {name for name in wanted - bound - set(dir(builtins)) if name.isidentifier()}
                missing = {name: "*" for name in unbound if not name.startswith("__")} | missing
            if missing:
                name = min(missing)
                self._drop(node, f"it uses {name.strip('(.)')}, which was dropped; {lost[missing[name]]}")
        self._check()

    def _tree(self) -> ast.Module:
        return parse(self.text) or ast.Module([], [])

    def _drop(self, node: ast.stmt, reason: str) -> None:
        lines = split_lines(self.text)
        before, after = _around(lines, node)
        if before.strip() or after.partition("#")[0].strip():
            self._note_drop(ast.unparse(node), bound_names([node]), reason)
            return self._replace(node, "pass")
        self._note_drop("".join(lines[first_line(node) - 1 : node.end_lineno]), bound_names([node]), reason)
        # After a lone carriage return, a line feed would make no line of its own.
        cut(lines, node, filler="\r" if lines[0].endswith("\r") else "\n")
        self.text = "".join(lines)

    def _replace(self, node: ast.stmt, code: str) -> None:
        lines, last = split_lines(self.text), node.end_lineno or node.lineno
        before, after = _around(lines, node)
        lines[node.lineno - 1 : last] = [before + code + after] + ["\n"] * (last - node.lineno)
        self.text = "".join(lines)

    def _note_drop(self, text: str, names: set[str], reason: str) -> None:
        lines = split_lines(text)
        heads = [at for at, line in enumerate(masked(lines)) if line.strip()] or [0]
        head = lines[heads[0]].strip() if lines else ""
        found = DEFINITION.search(text) if re.match(r"@|(async|def|class)\b", head) else None
        if found and found[1] == "def":
            self.note("dropped_method", found[2], reason)
            names = {f".{found[2]}"} if found[0][0].isspace() else {found[2]}
            names |= {f"({found[2]})"} if "fixture" in text[: found.start()] else set()
        else:
            self.note("dropped_other", f"class {found[2]}" if found else head[:MAX_WHAT], reason)
            names = {found[2]} if found else names
        self._lost = dict.fromkeys(names, reason) | self._lost

    def _check(self) -> None:
        """A file must not lose its last test: it would then escape the penalty for one that cannot be collected."""
        drops = [step for step in self.steps if step["action"].startswith("dropped")]
        # An import that was dropped is most likely the real cause.
        cause = next((it["reason"] for it in sorted(drops, key=lambda it: it["action"] != "dropped_other")), "")
        if not compiles(self.text):
            self.give_up(cause)
        elif drops and names_of_tests(self.original[1]) and not _has_test(self.text):
            self.give_up(f"no test would be left; {cause}")


def _has_test(text: str) -> bool:
    nodes = (node for node in ast.walk(parse(text) or ast.Pass()) if isinstance(node, Function))
    return any(it.name.startswith("test") and "fixture" not in map(last_name, it.decorator_list) for it in nodes)


def _around(lines: list[str], node: ast.stmt) -> tuple[str, str]:
    """What shares its first line, and its last. The tree counts columns in bytes."""
    first, last = lines[node.lineno - 1].encode(), lines[(node.end_lineno or node.lineno) - 1].encode()
    return first[: node.col_offset].decode(), last[node.end_col_offset :].decode()


def _statement_at(body: list[ast.stmt], place: tuple[int, int]) -> ast.stmt | None:
    """Of the module, or of a class in it."""
    for node in body:
        if (first_line(node), node.col_offset) <= place <= (node.end_lineno or 0, node.end_col_offset or 0):
            return isinstance(node, ast.ClassDef) and _statement_at(node.body, place) or node
    return None


def _seems_to_bind(text: str) -> set[str]:
    """Of an import or an assignment that cannot be parsed."""
    code = "\n".join(masked(split_lines(text)))
    found = re.match(r"(?s)(?:from\s+\S+\s+)?import\b(.*)|([\w, ]+)(?::[^=\n]*)?=", code)
    return set(re.findall(r"\w+|\*", found[1] or found[2] or "")) if found else set()


def _wanted_by(test: Function) -> set[str]:
    """The global names, the fixtures and the methods that it needs, in the forms of `Draft._lost`."""
    nodes = list(ast.walk(test))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own = parameters | {name for node in nodes for name in names_bound_by(node)}
    own |= {it.name for it in nodes if isinstance(it, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and it.name}
    wanted = {node.id for node in nodes if isinstance(node, ast.Name)} - own
    methods = {it.attr for it in nodes if isinstance(it, ast.Attribute) and last_name(it.value) == "self"}
    return wanted | {f"({it.arg})" for it in test.args.args + test.args.kwonlyargs} | {f".{it}" for it in methods}
