#!/bin/bash
# A wrapper for joust. It speaks the runtool protocol on stdin and stdout; all else goes to stderr.
set -eu

# Put your tool here. It writes pytest files for $module under temp/testcases, within $budget seconds.
# python3 can import the module, $sources holds its source, and $JOUST_RUN is a seed.
generate() {
    echo "$module from $sources, in $budget s"
    sed "s/MODULE_UNDER_TEST/$module/" test_smoke.template >"temp/testcases/test_${module//./_}.py"
}

read -r _greeting
read -r sources
read -r _root
read -r entries
for (( ; entries > 0; entries--)); do
    read -r _entry
done
read -r modules
echo READY
for (( ; modules > 0; modules--)); do
    read -r budget
    read -r module
    generate >&2 </dev/null
    echo READY
done
