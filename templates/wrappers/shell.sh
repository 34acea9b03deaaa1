#!/bin/bash
# A wrapper for joust. It speaks the runtool protocol on stdin and stdout; all else goes to stderr.
set -eu

# Put your tool here. It writes JUnit sources for $class under temp/testcases, within $budget seconds.
# $classpath holds the class, $sources its source, and $JOUST_RUN is a seed.
generate() {
    echo "$class from $classpath and $sources, in $budget s"
    local name=${class//[.$]/_}Test
    sed "s/SmokeTest/$name/; s/CLASS_UNDER_TEST/$class/" SmokeTest.template >"temp/testcases/$name.java"
}

read -r _greeting
read -r sources
read -r classpath
read -r entries
for (( ; entries > 0; entries--)); do
    read -r entry
    classpath+=:$entry
done
read -r classes

# If your tests need a jar of yours, name it here: printf 'CLASSPATH\n1\nlib/runtime.jar\n'
echo READY

for (( ; classes > 0; classes--)); do
    read -r budget
    read -r class
    generate >&2 </dev/null
    echo READY
done
