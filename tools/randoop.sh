#!/bin/bash
# The `runtool` of `builtin: randoop`, for Randoop 4. RANDOOP_OPTIONS adds to its command line.
. ./runtool-protocol.sh

generate() {
    local options package=()
    read -r -a options <<<"${RANDOOP_OPTIONS:-}"
    [[ $class != *.* ]] || package=("--junit-package-name=${class%.*}")
    # The time limit covers only the search, and writing the tests takes longer the more there are.
    # Randoop would also compile and run each of them, to drop the flaky ones: that takes more time than the search.
    java -XX:TieredStopAtLevel=1 -cp "$classpath:lib/randoop.jar" randoop.main.Main gentests \
        "--testclass=$class" "${package[@]}" "--junit-output-dir=$out" "--randomseed=$seed" \
        --time-limit=$((budget < 8 ? 1 : budget / 2 - 2)) --no-error-revealing-tests=true --progressdisplay=false \
        --usethreads=true "${options[@]}"
}

serve
