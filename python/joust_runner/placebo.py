"""Gives modules other code, constants, text and line numbers, with the same members and behaviour. It runs none.

Arguments: the files to replace.

Libraries such as numba compile a function's bytecode, so the new code uses only numbers, texts and their operators.
"""

import ast
import io
import py_compile
import sys
import tokenize
import warnings
from pathlib import Path

#: What is read as it is written: an annotation and its target, a pattern, and the parameters of a type.
UNTOUCHED_FIELDS = {"annotation", "target", "returns", "pattern", "type_params"}
#: Python has one object for each of these, so `is` cannot tell one that is computed.
SHARED_INTEGERS = range(-5, 257)


def idle_expression() -> ast.expr:
    """No release of Python compiles it away."""
    return ast.Compare(ast.Constant(7301), [ast.Lt()], [ast.Constant(7302)])


def verbatim(text: str) -> ast.expr:
    """`ast.unparse` writes a name as it is."""
    return ast.Name(f"({text})", ast.Load())


def computed(node: ast.expr) -> ast.expr:
    """A number or a text becomes an expression that gives it, and that the compiler does not fold back."""
    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool) and number < 1e100:
            return verbatim(f"-({-number!r} if True else {-number!r})")
        case ast.Constant(str() as text) if len(text) > 1:
            start, end = text[: len(text) // 2], text[len(text) // 2 :]
            return verbatim(f"{start!r} + ({end!r} if True else {end!r})")
    return node


class Rewriter(ast.NodeTransformer):
    def __init__(self, text: str) -> None:
        self._lines = [f"{line}\n".encode() for line in text.split("\n")]

    def generic_visit(self, node: ast.AST) -> ast.AST:
        untouched = {name: vars(node).pop(name) for name in UNTOUCHED_FIELDS & vars(node).keys()}
        super().generic_visit(node)
        vars(node).update(untouched)
        return node

    def visit_TypeAlias(self, node: ast.AST) -> ast.AST:
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return verbatim(node.id) if isinstance(node.ctx, ast.Load) else node

    def visit_JoinedStr(self, node: ast.expr) -> ast.expr:
        """Before 3.12, `ast.unparse` finds no quotes for some."""
        lines = self._lines[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        return verbatim(b"".join(lines)[node.col_offset :].decode())

    visit_TemplateStr = visit_JoinedStr

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if not any(isinstance(operator, ast.Is | ast.IsNot) for operator in node.ops):
            node.left, *node.comparators = map(computed, [node.left, *node.comparators])
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        """A compiler may treat a constant power in its own way, and a joined text would be another object."""
        self.generic_visit(node)
        if not isinstance(node.op, ast.Pow):
            node.left, node.right = (it if _is_text(it) else computed(it) for it in (node.left, node.right))
        return node

    def visit_Return(self, node: ast.Return) -> ast.stmt:
        self.generic_visit(node)
        if isinstance(node.value, ast.Constant) and node.value.value in SHARED_INTEGERS:
            node.value = computed(node.value)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.stmt:
        self.generic_visit(node)
        has_docstring = ast.get_docstring(node, clean=False) is not None
        node.body.insert(has_docstring, ast.Expr(idle_expression()))
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        self.generic_visit(node)
        node.body = ast.Subscript(ast.Tuple([idle_expression(), node.body], ast.Load()), ast.Constant(1), ast.Load())
        return node


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def spread(text: str) -> str:
    """Puts a space before each token that does not begin its line, so that no piece of the old text is left."""
    lines, places, depth = text.split("\n"), [], 0
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        (row, column), kind = token.start, tokenize.tok_name[token.type]
        # Before 3.12, a name with a combining mark is several tokens.
        is_within_name = ("_" + token.line[max(column - 1, 0) : column + 1]).isidentifier()
        if depth == 0 and token.string.strip() and lines[row - 1][:column].strip() and not is_within_name:
            places.append((row - 1, column))
        # From 3.12, the parts of an f-string are tokens too.
        depth += kind.endswith("STRING_START") - kind.endswith("STRING_END")
    for row, column in reversed(places):
        lines[row] = f"{lines[row][:column]} {lines[row][column:]}"
    return "\n".join(lines)


def placebo(text: str) -> str:
    """Each of its lines comes after the last of the original. It is to be saved as UTF-8."""
    tree = Rewriter(text).visit(ast.parse(text))
    tree.body.append(ast.Expr(idle_expression()))
    shebang = text.partition("\n")[0] if text.startswith("#!") else ""
    return shebang + "\n" * (text.count("\n") + 2) + spread(ast.unparse(tree)) + "\n"


def main(files: list[Path]) -> None:
    warnings.simplefilter("ignore")
    # A long chain of operators is a deep tree.
    sys.setrecursionlimit(50_000)
    for file in files:
        with tokenize.open(file) as stream:
            text = placebo(stream.read())
        # It is a link to the fixed version's file.
        file.unlink()
        file.write_text(text, encoding="utf-8")
        py_compile.compile(str(file), doraise=True, invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH)


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
