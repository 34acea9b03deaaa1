#!/bin/sh
# The `runtool` of the built-in baseline generator.
exec java -XX:TieredStopAtLevel=1 -Xmx1g -Djava.awt.headless=true -cp 'lib/*' joust.generator.Main SETTING
