# shellcheck shell=bash
# For the tests of how files are found. HOME is an empty folder, so no cache is the user's.

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    mkdir home
    export HOME=$PWD/home
    unset XDG_CACHE_HOME PERF_BUILDID_DIR PERF_CONFIG "${!DEBUGINFOD_@}"
    started=()
}

# Ends the processes whose ids a test has put in `started`.
teardown() {
    ((${#started[@]} == 0)) || { kill -KILL "${started[@]}" && wait "${started[@]}"; } 2>/dev/null || true
}

# named NAME PATH [COMPILER OPTION]...: a program whose functions start with NAME.
named() {
    mkdir -p "$(dirname "$2")"
    cc -O1 -g -fno-omit-frame-pointer -DNAME="$1" "$ROOT/tests/programs/named.c" -o "$2" "${@:3}"
}

# quick_record ARGUMENT...: records stacks into perf.data, and fills perf's cache unless -N is given.
quick_record() {
    needs_perf
    perf record -q --no-bpf-event -e cpu-clock -F 2000 -g -o perf.data "$@" >printed
}

id_of() {
    readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# Waits until the command succeeds, for at most twenty seconds.
eventually() {
    for _ in {1..400}; do
        "$@" && return
        sleep 0.05
    done
    false
}

# save [FOLD OPTION]...: folds perf.data into `before`, and saves its symbols in `saved`.
save() {
    fold --save-symbols saved "$@" perf.data >before 2>before.err
}

# replays [FOLD OPTION]...: with no caches, the moved folder gives the same output and notes.
replays() {
    rm -rf home moved && mkdir home && cp -r saved moved
    fold --symfs moved "$@" perf.data 2>after.err | same_as cat before
    diff before.err after.err
}
