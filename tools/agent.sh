#!/bin/bash
# The `runtool` of a coding agent, whose own commands are in agent.sh.
. ./runtool-protocol.sh

generate() {
    local status=0 seconds=$((budget > 2 ? budget - 2 : 1))
    # Its settings, caches and history go to a home that is not kept. Codex refuses one under /tmp.
    HOME=$(mktemp --directory --tmpdir=/dev/shm) timeout --kill-after=0.5 "$seconds" bash -e agent.sh || status=$?
    find . \( -name __pycache__ -o -name .pytest_cache -o -name .hypothesis \) -prune -exec rm -rf {} +
    case $status in
    124 | 137) echo "joust: the agent was stopped at its deadline" ;;
    *) return "$status" ;;
    esac
}

serve
