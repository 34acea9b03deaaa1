# The classes, budgets, runs and rules of the Java tool competition of SBST 2022. It needs JDK 8.
# See what it costs first: joust run examples/sbst2022.yaml --dry-run

rules: sbst2017
budgets: [30s, 2m]
runs: 10

tools:
  - builtin: evosuite
  - builtin: guided
  # - {name: mytool, path: tools/mytool}

subjects: [sbst2022]
