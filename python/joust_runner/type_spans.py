"""Where a module names types. A change there is no mutant, since it changes no behaviour."""

import ast
import builtins
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
#: A line, and a column in bytes of UTF-8.
Place = tuple[int, int]


def type_spans(tree: ast.Module) -> list[tuple[Place, Place]]:
    """The start and the end of each annotation, alias and parameter of a type."""
    classes = {node.name for node in tree.body if isinstance(node, ast.ClassDef)}
    classes |= {name for name, value in vars(builtins).items() if isinstance(value, type)}
    imported = [it.asname or it.name for it in ast.walk(tree) if isinstance(it, ast.alias)]
    classes |= {name for name in imported if _is_named_as_class(name)}
    nodes = [*(part for node in ast.walk(tree) for part in _declared(node)), *_unions(tree, classes)]
    return [((it.lineno, it.col_offset), (it.end_lineno or 0, it.end_col_offset or 0)) for it in nodes]


def _declared(node: ast.AST) -> Iterator[ast.expr]:
    yield from filter(None, [getattr(node, "annotation", None), getattr(node, "returns", None)])
    yield from getattr(node, "type_params", ())
    is_marked_alias = isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation).endswith("TypeAlias")
    if is_marked_alias or type(node).__name__ == "TypeAlias":
        yield from filter(None, [getattr(node, "value")])


def _unions(scope: ast.AST, classes: set[str]) -> Iterator[ast.expr]:
    """Outside functions, as in `Number = int | float`, which is an alias that nothing marks."""
    waiting = [scope]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.BinOp) and any(_is_type(member, classes) for member in _members(node)):
            yield node
        elif not isinstance(node, Function):
            waiting += ast.iter_child_nodes(node)


def _members(node: ast.expr) -> Iterator[ast.expr]:
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        yield node.right
        node = node.left
    yield node


def _is_type(node: ast.expr, classes: set[str]) -> bool:
    match node:
        case ast.Constant(None):
            return True
        case ast.Name(name):
            return name in classes
        # `os.PathLike` is a class, and `Align.Left` a member of an enum.
        case ast.Attribute(ast.Name(owner), name):
            return owner.islower() and _is_named_as_class(name)
        # So is `Colour["RED"]`.
        case ast.Subscript(generic, index):
            is_built_in = isinstance(generic, ast.Name) and isinstance(vars(builtins).get(generic.id), type)
            arguments = index.elts if isinstance(index, ast.Tuple) else [index]
            return is_built_in or _is_type(generic, classes) and any(_is_type(it, classes) for it in arguments)
    return False


def _is_named_as_class(name: str) -> bool:
    return name[0].isupper() and not name.isupper() and "_" not in name
