"""`builtin: ghostwriter`: Hypothesis writes a property test for each public function. It runs none of them."""

import sys
from importlib import import_module
from pathlib import Path

from hypothesis.extra import ghostwriter

module, _, _, out = sys.argv[1:]
Path(out, f"test_{module.replace('.', '_')}.py").write_text(ghostwriter.magic(import_module(module)), encoding="utf-8")
