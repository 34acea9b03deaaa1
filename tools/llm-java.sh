# shellcheck shell=bash disable=SC2034,SC2154 # The variables are those of llm.sh.
# The checker of `builtin: llm` for Java. It is compiled here, because it uses the compiler of the JDK that it runs on.
shopt -s nullglob
mkdir -p classes
libraries=(classes lib/*.jar .classpath-*)
for_tests=$(IFS=: && echo "${libraries[*]/#/$PWD/}")
own=$for_tests:$JAVA_HOME/lib/tools.jar
javac -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -nowarn -proc:none -d classes -cp "$own" src/*.java >&2

set_checker() {
    checker=(java -XX:TieredStopAtLevel=1 -Xmx1g -Xss16m -cp "$own" joust.llm.Main "$class" "$sources" "$classpath:$for_tests")
}
