#!/bin/bash
# Starts Wrapper.java. The time before its first READY costs no points.
set -eu
javac -d temp/data Wrapper.java >&2
exec java -cp temp/data Wrapper
