#!/bin/bash
# The `runtool` of a tool that is given as a command line.
. ./runtool-protocol.sh

PATH+=:$PWD

generate() {
    COMMAND
}

serve
