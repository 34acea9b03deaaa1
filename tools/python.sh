#!/bin/bash
# The `runtool` of each built-in tool that is one Python script.
. ./runtool-protocol.sh

generate() {
    PYTHONHASHSEED=$seed python3 -P generate.py "$class" "$sources" "$budget" "$out"
}

serve
