#!/bin/bash
# The `runtool` of `builtin: developers`. joust has laid the subject's tests over this folder.
. ./runtool-protocol.sh

generate() {
    [ ! -d suite ] || cp -R suite/. "$out"
}

if [ -f classpath ]; then
    echo CLASSPATH
    wc -l <classpath
    cat classpath
fi
serve
