#!/bin/bash
# The `runtool` of `builtin: pynguin`.
. ./runtool-protocol.sh

# Starting takes it a few seconds. Of the rest, the search gets 60%, and the mutants that choose its assertions 15%.
generate() {
    local rest=$((budget > 5 ? budget - 4 : 1)) options=()
    add_parameters --
    PYNGUIN_DANGER_AWARE=1 PYTHONSAFEPATH=1 PYTHONHASHSEED=$seed python3 -m pynguin --project-path "$sources" --module-name "$class" \
        --output-path "$out" --report-dir temp/data --seed "$seed" --no-rich \
        --maximum-search-time $(((rest * 60 + 99) / 100)) --maximum-mutation-time $(((rest * 15 + 99) / 100)) "${options[@]}"
}

serve
