# The classes, budgets, runs and rules of the Java tool competition of SBST 2016. Its subjects are bugs of Defects4J.
# docs/real-faults.md says how to import them into examples/defects4j. EvoSuite needs JDK 8.
# See what it costs first: joust run examples/sbst2016.yaml --dry-run

rules: sbst2016
budgets: [1m, 2m, 4m, 8m]
runs: 6
jdk: 8

tools:
  - builtin: evosuite
  - builtin: guided
  # - {name: mytool, path: tools/mytool}

subjects:
  - defects4j/Chart-1.yaml
  - defects4j/Chart-2.yaml
  - defects4j/Chart-3.yaml
  - defects4j/Chart-4.yaml
  - defects4j/Chart-6.yaml
  - defects4j/Chart-7.yaml
  - defects4j/Chart-9.yaml
  - defects4j/Chart-11.yaml
  - defects4j/Chart-12.yaml
  - defects4j/Chart-16.yaml
  - defects4j/Chart-17.yaml
  - defects4j/Chart-20.yaml
  - defects4j/Chart-23.yaml
  - defects4j/Chart-24.yaml
  - defects4j/Chart-25.yaml
  - defects4j/Chart-26.yaml
  - defects4j/Closure-14.yaml
  - defects4j/Closure-16.yaml
  - defects4j/Closure-20.yaml
  - defects4j/Closure-46.yaml
  - defects4j/Closure-68.yaml
  - defects4j/Closure-74.yaml
  - defects4j/Closure-98.yaml
  - defects4j/Closure-99.yaml
  - defects4j/Closure-100.yaml
  - defects4j/Closure-124.yaml
  - defects4j/Closure-130.yaml
  - defects4j/Closure-132.yaml
  - defects4j/Lang-28.yaml
  - defects4j/Lang-33.yaml
  - defects4j/Lang-36.yaml
  - defects4j/Lang-37.yaml
  - defects4j/Lang-41.yaml
  - defects4j/Lang-43.yaml
  - defects4j/Lang-47.yaml
  - defects4j/Lang-50.yaml
  - defects4j/Lang-57.yaml
  - defects4j/Lang-58.yaml
  - defects4j/Lang-59.yaml
  - defects4j/Lang-60.yaml
  - defects4j/Lang-63.yaml
  - defects4j/Lang-65.yaml
  - defects4j/Math-2.yaml
  - defects4j/Math-7.yaml
  - defects4j/Math-18.yaml
  - defects4j/Math-20.yaml
  - defects4j/Math-21.yaml
  - defects4j/Math-39.yaml
  - defects4j/Math-44.yaml
  - defects4j/Math-52.yaml
  - defects4j/Math-56.yaml
  - defects4j/Math-64.yaml
  - defects4j/Math-67.yaml
  - defects4j/Math-88.yaml
  - defects4j/Math-91.yaml
  - defects4j/Math-93.yaml
  - defects4j/Math-103.yaml
  - defects4j/Math-106.yaml
  - defects4j/Time-3.yaml
  - defects4j/Time-4.yaml
  - defects4j/Time-5.yaml
  - defects4j/Time-7.yaml
  - defects4j/Time-8.yaml
  - defects4j/Time-10.yaml
  - defects4j/Time-11.yaml
  - defects4j/Time-13.yaml
  - defects4j/Time-20.yaml
  - defects4j/Time-23.yaml
