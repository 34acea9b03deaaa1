"""Lists the modules under a folder with the complexity of their most complex function, as JSON. It runs none."""

import ast
import json
import sys
from pathlib import Path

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
    for file in sorted(root.rglob("*.py")):
        parts = [part for part in file.relative_to(root).with_suffix("").parts if part != "__init__"]
        try:
            tree = ast.parse(file.read_bytes())
        except (SyntaxError, ValueError):
            continue
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
        if parts and all(part.isidentifier() for part in parts):
            is_test = any(part in ("test", "tests", "conftest") or part.startswith("test_") for part in parts)
            is_public = not is_test and not any(part.startswith("_") for part in parts)
            most = max(map(complexity, functions), default=0)
            modules.append({"name": ".".join(parts), "is_public": is_public, "complexity": most})
    print(json.dumps(modules))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
