#!/bin/bash
# The `runtool` of each built-in tool that is one Python script.
. ./runtool-protocol.sh

generate() {
    PYTHONSAFEPATH=1 PYTHONHASHSEED=$seed python3 generate.py "$class" "$sources" "$budget" "$out"
}

serve
