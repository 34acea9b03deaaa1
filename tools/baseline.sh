#!/bin/sh
# The `runtool` of the built-in baseline generator.
[ -z "${JOUST_PARAM_TESTS:-}" ] || export JOUST_TESTS="$JOUST_PARAM_TESTS"
exec java -XX:TieredStopAtLevel=1 -Xmx1g -Djava.awt.headless=true -cp 'lib/*' joust.generator.Main SETTING
