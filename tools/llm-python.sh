# shellcheck shell=bash disable=SC2034,SC2154 # The variables are those of llm.sh.
# The checker of `builtin: llm` for Python.
set_checker() {
    checker=(env PYTHONSAFEPATH=1 PYTHONHASHSEED="$seed" PYTHONPATH="$PYTHONPATH:$PWD" python3 generate.py "$class" "$sources" "$classpath")
}
