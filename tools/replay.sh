#!/bin/bash
# The `runtool` of `builtin: replay`. JOUST_REPLAY is `each` if the tests have a folder for each subject.
. ./runtool-protocol.sh

generate() {
    local tests=tests
    [ "${JOUST_REPLAY:-}" != each ] || tests+=/$JOUST_SUBJECT
    cp -RL "$tests/." "$out"
}

serve
