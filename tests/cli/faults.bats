#!/usr/bin/env bats
# A full disk, a closed pipe, failed allocations, input that shrinks, and the limits under a memory cap.
# bats file_tags=slow,release
load helpers

RUNS=('stackfold in' 'stackfold --to pprof in' 'flame in' 'difffold in in' 'foldtop --to tsv in')

plain_build_only() {
    [[ $(ldd "$BIN/stackfold") != *lib[at]san* ]] || skip "a sanitizer owns the allocator and the address space"
}

faults() {
    plain_build_only
    subject faults.so cc -D_GNU_SOURCE -shared -fPIC "$ROOT/tests/programs/faults.c"
}

many_stacks() {
    seq -f 'main;f%g 1' 100000 >in
}

# starves COMMAND...: with each allocation failing in turn, the result is right or there is a message.
# Only regcomp, tep_parse_event and libdw may crash instead, as they do not check all of their own
# allocations. Even then the old file must stay.
starves() {
    local at status asker
    ulimit -c 0
    "$@" -q -o expected
    [ -s expected ]
    for ((at = 1; ; at += 1 + at / 200)); do
        status=0
        echo old >result
        FAIL_ALLOCATION=$at LD_PRELOAD=./faults.so "$@" --workers 1 -o result 2>err || status=$?
        [ -e failed ] || break
        asker=$(<failed) && rm failed
        echo "$* at allocation $at, by $asker: status $status, $(<err)" >attempt
        if ((status == 134 || status == 139)); then
            [[ $asker =~ ^(regcomp|tep_parse_event|libdw[.-].*)$ && $(<result) == old ]] || { cat attempt && false; }
        elif ((status)); then
            { ((status == 2)) && grep -q memory err && [[ $(<result) == old ]]; } || { cat attempt && false; }
        else
            cmp -s result expected || { cat attempt && false; }
        fi
    done
    ((at > 20)) || { echo "only $at allocations: status $status, $(<err)" && false; }
    [ -z "$(find . -name '.flamekit-*')" ]
}

@test "faults: a full disk leaves the old file" {
    many_stacks
    mkdir disk
    unshare -rm mount -t tmpfs none disk 2>/dev/null || skip "this user may not mount a small disk"
    for command in "${RUNS[@]}"; do
        refuses 'cannot write disk/result: No space left' unshare -rm bash -c "mount -t tmpfs -o size=64k none disk
            echo old >disk/result; $command -o disk/result; status=\$?; cat disk/* && ls -A disk; exit \$status"
        gives old result <out
    done
}

@test "faults: a limit on file size leaves the old file" {
    many_stacks
    echo old >result
    for command in "${RUNS[@]}"; do
        refuses 'cannot write result: File too large' bash -c "ulimit -f 20; $command -o result"
        gives old <result
    done
}

@test "faults: a closed pipe ends each program quietly" {
    many_stacks
    mkfifo pipe
    for command in "${RUNS[@]}"; do
        ends_with 141 '' bash -c "exec 4<>pipe >pipe 4<&-; trap '' PIPE; exec $command -q"
        [ ! -s err ]
    done
}

@test "faults: a signal leaves the old file, and no other" {
    mkdir folder && echo old >folder/result
    run -124 timeout -s INT 0.3 fold -o folder/result < <(sleep 1)
    cat folder/* | gives old
    find folder -type f | gives folder/result
}

@test "faults: failed allocations, in every reader of text" {
    faults
    gzip <"$SCRIPT/cpp-parens.perf" >in.gz && zstd -q <"$FOLDED/untidy.folded" >in.zst
    fold --to pprof in.gz -o in.pprof
    for input in in.gz in.zst in.pprof "$FOLDED/utf16.folded" "$SCRIPT/rust.perf" "$ROOT"/testdata/{symbolized.heap,counts/{bpftrace,dtrace}.txt}; do
        starves stackfold --ignore 'x+y' "$input"
    done
    starves stackfold --wakeup --to pprof "$ROOT/testdata/sched.perf"
}

@test "faults: failed allocations, in the other programs" {
    faults
    starves flame "$FOLDED/markup.folded"
    starves flame --terminal "$FOLDED/markup.folded"
    starves foldtop --callers 'pars.' "$FOLDED/crlf.folded"
    starves difffold -n "$FOLDED"/shift.*.folded
    starves difffold --report "$FOLDED"/shift.*.folded
}

@test "faults: failed allocations, with perf.data and symbols" {
    faults
    demo
    record -z -F 200 --call-graph dwarf --all-user ./demo 0.1
    # Without the C library's debug file, which is slow to unpack each time.
    mkdir -p "root$PWD" && cp demo "root$PWD"
    starves stackfold --symfs root --context perf.data
    for style in zlib zlib-gnu; do
        objcopy --compress-debug-sections="$style" demo "root$PWD/demo"
        fold -q --symfs root --context perf.data | holds demo.c:
        starves stackfold --symfs root --context perf.data
    done
}

@test "faults: failed allocations, with tracepoints" {
    faults
    needs_kernel syscalls:sys_enter_write
    record -e syscalls:sys_enter_write echo a
    starves stackfold --weight count perf.data
}

@test "faults: text that is shortened while it is read" {
    faults
    for command in 'fold in' 'flame in' 'foldtop in' "difffold in $FOLDED/crlf.folded"; do
        many_stacks
        echo old >result
        refuses 'shortened while it was being read' env SHORTEN=in LD_PRELOAD=./faults.so bash -c "$command --strict -o result"
        gives old <result
    done
}

@test "faults: a recording or a program that is shortened while it is read" {
    faults
    words
    record -F 5000 -g ./words 1
    cp perf.data short.data
    says 'cut off; kept the' env SHORTEN=short.data LD_PRELOAD=./faults.so fold short.data
    holds index_words <out
    echo old >result
    refuses 'was shortened' env SHORTEN=words LD_PRELOAD=./faults.so fold -o result perf.data
    gives old <result
    refuses 'was shortened' env SHORTEN_MAPPED=perf.data LD_PRELOAD=./faults.so fold -o result perf.data
    gives old <result
}

@test "faults: a recording that cannot be mapped is read" {
    faults
    words
    record -F 5000 --call-graph dwarf ./words 1
    NO_MAPPING=1 LD_PRELOAD=./faults.so fold perf.data | same_as fold perf.data
}

@test "limits: each is refused by name in 2 GB of memory" {
    plain_build_only
    ulimit -v 2000000
    for program in fold flame foldtop; do
        refuses '64 MiB' "$program" < <(echo 'a 1' && tr '\0' x </dev/zero)
        refuses '100,000 frames' "$program" < <(seq 3000000 | paste -sd';' | sed 's/$/ 1/')
        refuses '2^64-1' "$program" < <(yes 'a 9223372036854775807')
    done
    refuses '100,000 frames' fold < <(echo 'a 1 1.000000: e:' && yes $'\t10 f (/a)')
    # A sample type, and then strings without end.
    refuses '2 GiB' fold < <(printf '\n\2\10\1' && yes "2~$(printf '%0125d' 0)")
    { head -c 67108861 /dev/zero | tr '\0' x && echo ' 1'; } >longest
    fold longest | cmp - longest
    flame longest | grep -c '<title>' | gives 2
}
