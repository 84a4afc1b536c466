# shellcheck shell=bash
# Loaded by every bats file. Each test runs in an empty folder, with the programs first on PATH.
bats_require_minimum_version 1.8.0

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
export ROOT BIN=${FLAMEKIT_BIN:-$ROOT/bin}
export SCRIPT=$ROOT/testdata/script FOLDED=$ROOT/testdata/folded
export SUBJECTS=${FLAMEKIT_SUBJECTS:-$BATS_RUN_TMPDIR}
export LC_ALL=C LSAN_OPTIONS=suppressions=$ROOT/tests/cli/leaks.supp:print_suppressions=0
PATH=$BIN:$PATH

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

lines() {
    printf '%s\n' "$@"
}

# gives LINE...: standard input is exactly these lines.
gives() {
    diff -u <(lines "$@") -
}

# same_as COMMAND...: the command succeeds and prints something, and standard input is exactly that.
# Unlike `diff <(a) <(b)`, `a | same_as b` fails when either side fails or both are empty.
same_as() {
    local reference
    reference=$(mktemp -p "$BATS_RUN_TMPDIR")
    "$@" </dev/null >"$reference" || { echo "status $? from: $*" && return 1; }
    [ -s "$reference" ] || { echo "no output from: $*" && return 1; }
    diff -au "$reference" - && rm "$reference"
}

# holds TEXT: standard input has the text somewhere.
holds() {
    local input
    input=$(tr -d '\0')
    [[ $input == *"$1"* ]] || { echo "expected \"$1\" in: ${input:0:2000}" && false; }
}

# lacks TEXT FILE: the file is not empty, and has the text nowhere.
lacks() {
    [ -s "$2" ]
    run -1 grep -F -- "$1" "$2"
}

# ends_with STATUS MESSAGE COMMAND...: leaves the output in `out` and the messages in `err`.
ends_with() {
    local status=0
    "${@:3}" >out 2>err || status=$?
    ((status == $1)) || { echo "status $status, not $1: $(<err)" && false; }
    holds "$2" <err
}

refuses() {
    ends_with 2 "$@"
    [ -s err ]
}

says() {
    ends_with 0 "$@"
}

# The titles of the SVG on standard input, which must be well-formed.
titles() {
    xmllint --huge --xpath '//*[@id="frames"]/*/*[local-name()="title"]/text()' -
}

# attribute NAME ATTRIBUTE: of the rect of the first frame with that name, which must exist.
attribute() {
    xmllint --xpath "string(//*[@id='frames']/*[starts-with(*[1], '$1 (')]/*[2]/@$2)" - | grep .
}

# The sum of the folded text on standard input, which must have a stack.
total() {
    awk '!/^# / { sum += $NF; stacks++ } END { if (!stacks) exit 1; printf "%.0f\n", sum }'
}

# Prints `name weight` for each function that has weight in the column of foldtop's TSV.
by_function() {
    foldtop -q --no-diff --to tsv | awk -F'\t' -v column="$1" 'NR > 1 && $column { print $6, $column }' | sort
}

# probe ARGUMENT...: tries perf record, without the steps that make it take a second.
probe() {
    perf record -q -N --no-buildid --no-bpf-event -o probe.data "$@" true 2>probe.txt
}

needs_perf() {
    probe -e cpu-clock -g || skip "perf may not record here: $(head -n 2 probe.txt | tr '\n' ' ')"
}

# Some users may sample the kernel and not see its symbols. perf's text then does not mark its frames.
needs_kernel_names() {
    if probe -e cpu-clock:k && ! grep -qv '^0* ' /proc/kallsyms; then
        skip "the kernel hides its symbols from this user"
    fi
}

# needs_buffers PAGES: for perf record -m. A user who is not root may lock only a few megabytes.
needs_buffers() {
    local kilobytes=$((($1 + 1) * $(getconf PAGESIZE) * $(getconf _NPROCESSORS_ONLN) / 1024))
    ((EUID == 0)) || [ "$(ulimit -l)" = unlimited ] || (($(ulimit -l) >= kilobytes)) ||
        skip "this user may not lock $kilobytes kB; raise ulimit -l"
}

# record ARGUMENT...: perf record into perf.data, or else a skip with the reason. Output goes to `printed`.
record() {
    needs_perf
    perf record -q -N -o perf.data "$@" >printed
}

# Runs a shell command with a terminal for all three streams.
in_terminal() {
    script -qec "$1" /dev/null </dev/null
}

# subject NAME COMPILER ARGUMENT...: builds ./NAME, or takes it from an earlier test of this run.
subject() {
    local built
    built=$SUBJECTS/$1-$(cksum <<<"$*" | cut -d ' ' -f 1)
    { flock 9 && { [ -e "$built" ] || "${@:2}" -o "$built"; }; } 9>"$built.lock"
    cp "$built" "$1"
}

demo() {
    subject demo cc -O2 -g -fno-omit-frame-pointer "$ROOT/examples/demo.c"
}

# The ./app of the manuals' examples: it waits a little, and then computes.
app() {
    demo
    needs_perf
    lines '#!/bin/sh' 'sleep 0.05 | cat' 'exec ./demo 0.3' >app && chmod +x app
}

words() {
    subject words g++ -O2 -g -fno-omit-frame-pointer -pthread "$ROOT/bench/words.cpp"
}

# agree PERCENT A B: the folded files have the same total, and that much of it on the same stacks.
agree() {
    difffold -q --no-diff "$2" "$3" | awk -v least="$1" '
        { a = $(NF - 1); b = $NF; A += a; B += b; same += a < b ? a : b }
        END { if (!A) exit 1; printf "totals %.0f and %.0f, %.2f%% alike\n", A, B, 100 * same / A; exit A != B || 100 * same / A < least }'
}

waits() {
    subject waits cc -O0 -g -pthread "$ROOT/tests/programs/waits.c"
}

# keeps_time FOLDED: the weight under each function in the file `printed` is its time there, within 5%.
# While the host of a virtual machine has its CPU, perf's clock takes no samples. So a function that
# found itself stalled for over 3% of its time may lack that much, and 2% more, but at most 15%.
# If longer stalls explain a greater lack, the run proves nothing, and the test is skipped.
keeps_time() {
    local name time stalled weight unjudged=''
    [ -s printed ]
    while read -r name time stalled; do
        weight=$(grep -F ";$name;" "$1" | total)
        echo "$name took $time, stalled for ${stalled:=0}, and weighs $weight"
        ((weight * 100 <= time * 105))
        ((weight * 100 >= time * 95 || (weight + stalled) * 100 >= time * 98))
        ((weight * 100 >= time * 85)) || unjudged="$name stood still for $((100 * stalled / time))% of its time"
    done <printed
    [ -z "$unjudged" ] || skip "the machine stalled too long to judge: $unjudged"
}

# Skips a test that needs to see the kernel, unless this user may.
needs_kernel() {
    needs_perf
    needs_kernel_names
    probe -e "${1:-cpu-clock}:k" || skip "perf may not record ${1:-the kernel} here"
}

as_nobody() {
    setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

phases() {
    subject phases cc -O0 -g "$ROOT/tests/programs/phases.c"
}

# event COMM TID TIME TEXT [FRAME]...: as perf script prints it, with the leaf first.
event() {
    printf '%s %5s [000] %s: %s\n' "${@:1:4}"
    (($# == 4)) || printf '\t            1000 %s+0x1 (/app)\n' "${@:5}"
    (($# == 4)) || echo
}
