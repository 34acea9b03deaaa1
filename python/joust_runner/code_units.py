"""The part of a module that must be compiled again for a mutant: mostly one function, and else all of it."""

import ast
from types import CodeType

from .deltas import Delta, delta_of, has_same_shape, nested

FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef


def compiled(source: bytes | ast.Module) -> CodeType:
    return compile(source, "<module>", "exec", dont_inherit=True)


def imports_of(node: ast.AST) -> list[ast.stmt]:
    """Those in the module's own scope. The compiler calls an imported name's attributes in another way."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [node]
    inner = [] if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.expr)) else ast.iter_child_nodes(node)
    return [found for child in inner for found in imports_of(child)]


class WholeModule:
    def __init__(self, code: CodeType, encoding: str) -> None:
        self.code, self._encoding = code, encoding

    def compile(self, text: str) -> CodeType:
        return compiled(text.encode(self._encoding))

    def delta(self, mutant: CodeType) -> Delta:
        return delta_of(self.code, mutant)


class Function:
    """One that lies in no other. Its text has whole lines, without its decorators."""

    def __init__(self, text: str, first_line: int, classes: list[str], imports: list[ast.stmt]) -> None:
        """`classes` are around it, the innermost first."""
        self._first_line, self._classes, self._imports = first_line, classes, imports
        self._decorators: list[ast.expr] = []
        self._path: list[int] = []
        self._text = text

    def locate(self, module: CodeType, decorator_line: int | None) -> bool:
        """Finds it in the module's code. False unless compiling it alone gives that very code."""
        if decorator_line is not None:
            self._decorators = [ast.Name("_", ast.Load(), lineno=decorator_line, end_lineno=decorator_line)]
        self.code, found = self.compile(self._text), module
        while found != self.code:
            starts = [(it.co_firstlineno, place) for place, it in enumerate(nested(found)) if self._may_hold(it)]
            if not starts:
                return False
            self._path.append(max(starts)[1])
            found = nested(found)[self._path[-1]]
        return has_same_shape(found, self.code) and delta_of(found, self.code) is None

    def _may_hold(self, code: CodeType) -> bool:
        return code.co_firstlineno <= self.code.co_firstlineno and code.co_name in (*self._classes, self.code.co_name)

    def compile(self, text: str) -> CodeType:
        is_indented = next(line for line in text.split("\n") if line.strip() and line.strip()[0] != "#")[0].isspace()
        lines_above = "\n" * (self._first_line - 1 - is_indented) + "if 1:\n" * is_indented
        (statement,) = ast.parse(lines_above + text).body
        function = statement.body[0] if isinstance(statement, ast.If) else statement
        assert isinstance(function, FUNCTIONS)
        function.decorator_list, statement = self._decorators, function
        for name in self._classes:
            (outer,) = ast.parse(f"class {name}: pass").body
            vars(outer).update(body=[statement])
            statement = outer
        code = compiled(ast.fix_missing_locations(ast.Module([*self._imports, statement], [])))
        # What else is nested there belongs to default values, and comes first.
        for _ in range(len(self._classes) + 1):
            code = nested(code)[-1]
        return code

    def delta(self, mutant: CodeType) -> Delta:
        delta = delta_of(self.code, mutant)
        for place in reversed(self._path):
            delta = None, {place: delta}
        return delta
