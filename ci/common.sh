# shellcheck shell=bash disable=SC2034
# Sourced by the scripts of this folder. Every test and check adds a line to one ledger, and the
# outermost script closes with its totals.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export OCLA_BUILD=${OCLA_BUILD:-$PWD/build}
work=$OCLA_BUILD/ci
jobs=$(nproc)
mkdir -p "$work"

# record passed|failed|skipped NAME [REASON]
record() {
    printf '%s\t%s\t%s\n' "$1" "$2" "${3:-}" >>"$OCLA_LEDGER"
}

# check NAME COMMAND...: one entry in the ledger. The status 77 means skipped, for the reason in the
# last line printed. Output is shown only on failure.
check() {
    local name=$1 output status=0
    shift
    output=$("$@" 2>&1) || status=$?
    case $status in
    0) record passed "$name" ;;
    77) record skipped "$name" "${output##*$'\n'}" ;;
    *) tail -n 200 <<<"$output" && record failed "$name" "exit status $status" ;;
    esac
}

# The project's files that match git's patterns, committed or not.
project_files() {
    git ls-files --cached --others --exclude-standard -- "$@"
}

summarise() {
    local status=$?
    ((status == 0)) || record failed "$0" "stopped with exit status $status"
    status=0
    awk -F '\t' '
        { total[$1]++ }
        $1 == "skipped" { skips[$3]++; example[$3] = $2 }
        $1 == "failed" { failures = failures "FAILED " $2 ": " $3 "\n" }
        END {
            for (why in skips)
                printf "skipped %d (such as %s): %s\n", skips[why], example[why], why
            printf "%s%d passed, %d failed, %d skipped\n", failures,
                total["passed"], total["failed"], total["skipped"]
            exit total["failed"] > 0
        }' "$OCLA_LEDGER" || status=1
    rm "$OCLA_LEDGER"
    exit $status
}

if [[ -z ${OCLA_LEDGER:-} ]]; then
    OCLA_LEDGER=$(mktemp)
    export OCLA_LEDGER
    trap summarise EXIT
fi
