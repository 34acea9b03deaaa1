# A short round in Python: Pynguin against Hypothesis's ghostwriter, on three bundled modules, each with a real fault.
# Paths are relative to this file.

budgets: [30]        # seconds, or as in 1m
runs: 1
# python: "3.12"     # or the path of one; by default, python3

tools:
  - builtin: pynguin
  - builtin: ghostwriter
  # - {name: mytool, path: tools/mytool, requirements: [libcst]}   # a folder that holds `runtool`

subjects:            # bundled ids (joust subjects list python), or subject files
  - humanize-filesize
  - humanize-yottabyte
  - boltons-dictutils
