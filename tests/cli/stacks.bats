#!/usr/bin/env bats
# Cut stacks, missing callers and JIT code, on real recordings.
# bats file_tags=slow
load helpers

# stitched MODE LEAST_ROOTED MOST_WRONG: in percent of the weight.
stitched() {
    needs_buffers 2048
    subject deep cc -O2 -g "$ROOT/tests/programs/deep.c"
    record -F 1500 -m 2048 --call-graph dwarf ./deep "$1"
    fold --stitch --no-inline perf.data >folded
    holds ';main;' <folded
    awk -v least="$2" -v most="$3" '{ total += $NF } /;main;/ { rooted += $NF }
        /first_caller.*second_work|second_caller.*first_work/ { wrong += $NF }
        END { print 100 * rooted / total, 100 * wrong / total; exit 100 * rooted < least * total || 100 * wrong > most * total }' folded
}

leaves() {
    sed -E 's/.*;//' | fold
}

# bats test_tags=alone
@test "stacks: --stitch roots recursion 30 kB deep under the right caller" {
    stitched sweep 90 2
    fold --stitch --no-inline --workers 1 perf.data | same_as cat folded
    says 'deeper than the 8192 bytes that perf copied' fold --no-inline perf.data
    grep -Eq ' [67][0-9]\.[0-9]% of the samples have stacks deeper.*--stitch.*dwarf,65528' err
    total <out | gives "$(total <folded)"
}

@test "stacks: --stitch does not guess between callers that change as often as samples come" {
    stitched flicker 10 6
}

@test "stacks: whole DWARF stacks get no note, and functions with no frame get one" {
    subject frameless cc -O2 -g -fomit-frame-pointer "$ROOT/examples/demo.c"
    record -F 1000 -g ./frameless 0.2
    says 'in functions that had no frame' fold --no-inline perf.data
    subject framed cc -O0 "$ROOT/tests/programs/deep.c"
    for stacks in fp dwarf; do
        record -F 500 --call-graph "$stacks" ./framed shallow
        says '' fold --no-inline perf.data
        run -1 grep -e 'no frame' -e deeper err
    done
}

# The share of each pair of a caller and a leaf that has no frame, in thousandths.
caller_shares() {
    fold -q --no-kernel "$@" perf.data | awk -F'[; ]' '/;top;/ && $(NF - 1) ~ /^(leaf|other_leaf|library_leaf|__strlen.*)$/ {
        pairs[$(NF - 2) ";" $(NF - 1)] += $NF; sum += $NF } END { for (pair in pairs) print pair, int(1000 * pairs[pair] / sum) }'
}

@test "stacks: with frame pointers a leaf stands under the caller that DWARF stacks show" {
    needs_buffers 1024
    flags=(-O2 -g -fno-omit-frame-pointer -momit-leaf-frame-pointer -fPIC "$ROOT/tests/programs/callers.c")
    cc "${flags[@]}" -DLIBRARY -shared -o libcallers.so
    cc "${flags[@]}" -L. -lcallers -Wl,-rpath,"$PWD" -o callers
    record -F 2000 -m 1024 --call-graph dwarf,1024 ./callers 1000
    caller_shares --no-inline >dwarf
    record -F 2000 -g ./callers 1000
    caller_shares --no-inline >pointers
    awk 'NR == FNR { known[$1]; next } !($1 in known) { print; wrong += $2 } END { exit wrong > 10 }' dwarf pointers
    holds 'works_then_forwards;other_leaf ' <pointers
    holds 'in_library;library_leaf ' <pointers
    fold -q --workers 1 --srcline perf.data | same_as fold -q --workers 4 --srcline perf.data
    fold -q --save-symbols saved perf.data >folded
    rm callers libcallers.so
    fold -q --symfs saved perf.data | same_as cat folded
}

@test "stacks: so it does in a static program, whose ifuncs have slots of their own" {
    flags=(-O2 -fno-omit-frame-pointer -momit-leaf-frame-pointer "$ROOT/tests/programs/callers.c")
    cc "${flags[@]}" -DLIBRARY -c -o library.o
    cc "${flags[@]}" library.o -static -o callers
    record -F 2000 -g ./callers 1000
    caller_shares >pointers
    holds 'choice;library_leaf ' <pointers
    holds 'in_library;__strlen' <pointers
    awk '/^main;/ || /^top;/ { wrong += $2 } END { exit wrong > 10 }' pointers
}

@test "stacks: recursion past the kernel's limit gets a note" {
    cat >recursion.c <<'END'
volatile long sink;
void down(int depth) { if (depth) down(depth - 1); else for (long i = 0; i < 100000000; i++) sink++; }
int main(void) { down(20000); }
END
    cc -O0 recursion.c -o recursion
    record -F 1000 -g ./recursion
    says "reach the limit of $(</proc/sys/kernel/perf_event_max_stack) frames" fold perf.data
    for inline in --inline --no-inline; do
        perf script "$inline" >text
        says 'and give perf script as high a --max-stack' fold text
    done
    record -F 1000 -e cpu-clock/call-graph=fp,max-stack=30/ ./recursion
    says 'reach the limit of 30 frames' fold perf.data
}

@test "stacks: a jitdump names what perf inject names, from a file and from a pipe" {
    cat >churn.js <<'END'
for (let round = 0; round < 40; round++) {
  const work = new Function(`return function work${round}(n) {
    let sum = 0;
    for (let i = 0; i < n; i++) sum += i % ${round + 2};
    return sum; }`)();
  for (let call = 0; call < 30; call++) work(1e5);
}
END
    record -k mono -F 2000 -g node --perf-prof churn.js
    HOME=$PWD perf inject --jit -i perf.data -o injected.data
    perf script --no-inline -i injected.data | fold --no-comm | leaves >theirs
    fold --no-inline --no-comm perf.data | leaves >ours
    agree 98 theirs ours
    holds work39 <ours
    perf record -q -k mono -F 2000 -g -o - node --perf-prof churn.js | fold --no-inline --jit | grep -c 'work39.*_\[j\] '
}

# bats test_tags=release
@test "stacks: memory does not grow with the forks of a build" {
    [[ $(ldd "$BIN/stackfold") != *lib[at]san* ]] || skip "a sanitizer owns the allocator and the address space"
    # shellcheck disable=SC2016 # The text is JavaScript.
    node -e '
        const { Recording, USER } = require(process.argv[1]);
        const recording = new Recording().comm(10, "make");
        for (let i = 0; i < 200; i++) recording.mmap(10, i * 0x1000, 0x1000, 0, `/lib/${i}`);
        for (let pid = 11; pid < 20011; pid++)
            recording.fork(pid, 10).mmap(pid, (pid % 200) * 0x1000, 0x1000, 0, "/bin/cc").sample(pid, [USER, 0]).exit(pid).add(68, 0);
        process.stdout.write(recording.pipe());' "$ROOT/tests/node/writers.js" >forks.data
    ulimit -v 100000
    fold -q --workers 1 forks.data | gives 'make;[0] 19900' 'make;[cc] 100'
}
