#!/bin/sh
# Starts the script of this name in an agent that pip has installed. The agent sees none of the subject's packages, and
# the commands that it runs see none of its own.
start='import runpy, site, sys; site.addsitedir(sys.argv[1]); del sys.argv[:2]; runpy.run_path(sys.argv[0], run_name="__main__")'
exec /usr/bin/python3 -I -S -c "$start" "$JOUST_AGENT/packages" "$JOUST_AGENT/packages/bin/${0##*/}" "$@"
