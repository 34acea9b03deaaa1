# A round as the 2016 competition ran it, on twelve bundled subjects. It needs JDK 8, for EvoSuite.
# See what it costs first: joust run examples/full.yaml --dry-run

rules: sbst2016
budgets: [1m, 2m, 4m, 8m]
runs: 6
jdk: 8

tools:
  - builtin: evosuite
  - builtin: guided
  - builtin: random

subjects:
  - Lang-41
  - Lang-45
  - Lang-47
  - Lang-49
  - Lang-51
  - Lang-57
  - Math-5
  - Math-27
  - Codec-17
  - Time-8
  - Codec-Soundex
  - Cli-Option
