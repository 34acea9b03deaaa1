"""Lists the modules under a folder with the complexity of their most complex function, as JSON. It runs none."""

import ast
import json
import sys
from pathlib import Path

from .modules import modules_under

DECISIONS = (ast.If, ast.IfExp, ast.For, ast.AsyncFor, ast.While, ast.ExceptHandler, ast.match_case)


def complexity(function: ast.AST) -> int:
    """McCabe's, with each further operand of `and` and `or` as a decision."""

    def decisions(node: ast.AST) -> int:
        if isinstance(node, ast.comprehension):
            return 1 + len(node.ifs)
        return len(node.values) - 1 if isinstance(node, ast.BoolOp) else isinstance(node, DECISIONS)

    return 1 + sum(map(decisions, ast.walk(function)))


def main(root: Path) -> None:
    modules = []
    for module in modules_under(root):
        if tree := module.parse():
            functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
            most = max(map(complexity, functions), default=0)
            modules.append({"name": module.name, "is_public": module.is_public, "complexity": most})
    print(json.dumps(modules))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
