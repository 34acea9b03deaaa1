#!/bin/bash
# The `runtool` of `builtin: llm`. It is compiled here, because it uses the compiler of the JDK that it runs on.
set -e
shopt -s nullglob

mkdir -p classes
libraries=(lib/*.jar .classpath-*)
classpath=$(IFS=: && echo "${libraries[*]/#/$PWD/}")
own=$PWD/classes:$classpath:$JAVA_HOME/lib/tools.jar
javac -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -nowarn -proc:none -d classes -cp "$own" src/*.java >&2
exec java -XX:TieredStopAtLevel=1 -Xmx1g -Xss16m -cp "$own" joust.llm.Main "$PWD/classes:$classpath"
