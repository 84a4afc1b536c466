# shellcheck shell=bash
# What the tests of thread dumps share.
export DUMPS=$ROOT/testdata/dumps

# hold COMMAND...: starts a program that says `ready` and lasts until `release`. Sets $pid.
hold() {
    rm -f held.in && mkfifo held.in
    "$@" <held.in >held.out 3>&- &
    pid=$!
    exec 8>held.in
    until grep -qs ready held.out; do kill -0 "$pid" && sleep 0.05 || return; done
}

release() {
    exec 8>&-
    wait "$pid"
}

needs_gdb() {
    command -v gdb >/dev/null || skip "gdb is not installed"
    export DEBUGINFOD_URLS=
}

needs_jdk() {
    command -v jstack >/dev/null || skip "the JDK is not installed"
}

resting() {
    subject resting cc -O0 -g -pthread "$ROOT/tests/programs/resting.c"
}

# reads_everywhere FILE TOTAL: each program takes it for a dump, by name, from a pipe and with CRLF.
reads_everywhere() {
    stackfold --strict "$1" >whole.folded
    total <whole.folded | gives "$2"
    sed 's/$/\r/' "$1" | stackfold --strict | cmp - whole.folded
    flame --strict "$1" | titles | holds "all ($2 samples"
    gzip <"$1" | foldtop --strict | holds "Total: $2 samples"
    difffold --strict "$1" whole.folded | awk '$NF != $(NF - 1) { exit 1 } { n += $NF } END { print n }' | gives "$2"
}

# recipe HEADING: runs that block of docs/recipes.md on the held program. Output goes to `printed`.
recipe() {
    sed -n "/^### $1\$/,/^\`\`\`\$/p" "$ROOT/docs/recipes.md" | sed '1,/^```bash/d; $d' >commands
    pid=$pid HOME=$PWD bash -exo pipefail commands >printed
}
