# A short round: the two built-in baselines on three bundled classes, each with a real fault.
# Paths are relative to this file.

rules: sbst2016      # or sbst2017, or a YAML file of weights
budgets: [10]        # seconds, or as in 1m; the competition's are [1m, 2m, 4m, 8m]
runs: 1              # the competition has 6

tools:
  - builtin: random
  - builtin: guided
  # - builtin: evosuite                    # needs JDK 8
  # - {name: mytool, path: tools/mytool}   # a folder that holds `runtool`

subjects:            # bundled ids (joust subjects list), subject files or JUGE lists
  - Lang-45
  - Lang-51
  - Math-5
