#!/bin/bash
# The `runtool` of `builtin: randoop`, for Randoop 4. RANDOOP_OPTIONS adds to its command line.
. ./runtool-protocol.sh

generate() {
    local options package=()
    read -r -a options <<<"${RANDOOP_OPTIONS:-}"
    add_parameters --
    [[ $class != *.* ]] || package=("--junit-package-name=${class%.*}")
    # Its time limit covers only the search. Starting comes on top, and so does running the tests once more.
    java -XX:TieredStopAtLevel=1 -cp "$classpath:lib/randoop.jar" randoop.main.Main gentests \
        "--testclass=$class" "${package[@]}" "--junit-output-dir=$out" "--randomseed=$seed" \
        --time-limit=$((budget < 5 ? 1 : budget * 4 / 5 - 3)) --no-error-revealing-tests=true --progressdisplay=false \
        --usethreads=true "${options[@]}"
}

serve
