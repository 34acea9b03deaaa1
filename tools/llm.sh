#!/bin/bash
# The `runtool` of `builtin: llm`. joust's own program talks to the model, and the language's checker tries each answer.
set -e
. ./runtool-protocol.sh
# shellcheck source=llm-python.sh
. ./checker.sh

generate() {
    set_checker
    "$JOUST_PROGRAM" llm-tool "$class" "$budget" "$out" -- "${checker[@]}"
}

serve
