# shellcheck shell=bash
# The tool's side of the dialogue, for the built-in wrappers. Each defines `generate`, and then calls `serve`.
# shellcheck disable=SC2034 # The variables are for those functions.

# Adds each parameter of a sweep to the array `options`, as PREFIXname=value.
add_parameters() {
    local name variable
    for name in ${JOUST_PARAMS:-}; do
        variable=JOUST_PARAM_${name//[-.]/_}
        variable=${variable^^}
        options+=("$1$name=${!variable}")
    done
}

serve() {
    local greeting entries entry classes
    out=$PWD/temp/testcases
    seed=$JOUST_RUN
    read -r greeting
    [ "$greeting" = BENCHMARK ]
    read -r sources
    read -r classpath
    read -r entries
    for (( ; entries > 0; entries--)); do
        read -r entry
        [ "$entry" = "${classpath%%:*}" ] || classpath+=:$entry
    done
    read -r classes
    echo READY
    for (( ; classes > 0; classes--)); do
        read -r budget
        read -r class
        # Ending without READY is how a failure gets into the trial's record. What was written still counts.
        generate >&2 </dev/null || exit
        echo READY
    done
}
