#!/bin/bash
# The `runtool` of `builtin: replay`, if some subject has a sample for each run. Those are in samples/SUBJECT/RUN.
. ./runtool-protocol.sh

generate() {
    local tests=tests/$JOUST_SUBJECT
    [ ! -d "samples/$JOUST_SUBJECT" ] || tests=samples/$JOUST_SUBJECT/$JOUST_RUN
    if [ -d "$tests" ]; then
        cp -RL "$tests/." "$out"
    else
        echo "error: there is no sample $JOUST_SUBJECT/$JOUST_RUN"
    fi
}

serve
