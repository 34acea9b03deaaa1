#!/bin/bash
# The `runtool` of `builtin: evosuite`. EVOSUITE_OPTIONS adds to EvoSuite's command line.
. ./runtool-protocol.sh

# On one core, the optimising compiler takes more from the search than it gives.
export JAVA_TOOL_OPTIONS="${JAVA_TOOL_OPTIONS:-} -XX:TieredStopAtLevel=1"
read -r -a options <<<"${EVOSUITE_OPTIONS:-}"
add_parameters -D

run_evosuite() {
    # Half of the budget is for the search. Each later phase gets a limit, so that the whole keeps near the budget.
    # EvoSuite skips a phase that is shorter than its own 3 s limit on a test, and would then write no assertions.
    local search=$(((budget + 1) / 2))
    local phase=$((budget / 12 > 5 ? budget / 12 : 5))
    java -jar lib/evosuite.jar \
        -class "$class" -projectCP "$classpath" -seed "$seed" -mem 2500 \
        -Dtest_dir=temp/testcases -Dreport_dir=temp/data -Dshow_progress=false \
        -Dstopping_condition=MaxTime -Dsearch_budget=$search -Dglobal_timeout=$search \
        -Dinitialization_timeout=$((budget > 20 ? budget : 20)) -Dminimization_timeout=$phase \
        -Dassertion_timeout=$phase -Djunit_check_timeout=$phase -Dwrite_junit_timeout=$phase -Dextra_timeout=$((3 * phase)) \
        -Dassertion_strategy=ALL -Dcoverage=false \
        "${options[@]}"
}

# At its start, EvoSuite's client can lose a race with its master, and EvoSuite then ends at once without a test.
generate() {
    local started=$SECONDS
    run_evosuite || return
    if [ -z "$(ls -A "$out")" ] && ((SECONDS - started <= 5)); then
        echo "EvoSuite ended at once without a test, so it is started again."
        run_evosuite
    fi
}

serve
