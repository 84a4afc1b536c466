#!/usr/bin/env bats
# flame, foldtop and difffold on streams in any format, and the units that they show.
load helpers

DEMO=$ROOT/testdata/demo.perf INPUTS=$ROOT/testdata/released/inputs

# Runs a shell command in a terminal, and types Ctrl-C once it has made the file `ready`.
interrupts() {
    rm -f ready
    { until [ -e ready ]; do sleep 0.05; done && sleep 0.5 && printf '\3'; } |
        env --default-signal=INT timeout 60 script -qc "bash -c '$1'" /dev/null >shown || true
}

@test "streams: every format reads as it does from a named file" {
    cp "$INPUTS/app" .
    fold --to pprof "$DEMO" >demo.pb.gz
    gzip <"$DEMO" >demo.gz
    iconv -t UTF-16 "$DEMO" | zstd >wide.zst
    lines '@[sshd, read]: 5' '@[sh, write]: 7' >demo.map
    for file in "$DEMO" demo.* wide.zst "$ROOT"/testdata/{*.heap,counts/*.txt} "$INPUTS"/made.{data,pipe}; do
        fold --header --tag "$file" | foldtop --to json >expected
        tail -n 1 expected | gives ']}'
        foldtop --to json <"$file" | same_as cat expected
        foldtop --to json < <(cat "$file") | same_as cat expected
        foldtop --to json <(cat "$file") | same_as cat expected
    done
}

@test "streams: true units and sample counts, with no temporary copy" {
    export TMPDIR=/no/such/folder
    many() { for _ in {1..200}; do cat "$DEMO"; done; }
    many | foldtop | holds 'Total: 192 s (2,400 samples) of cpu-clock'
    many | gzip -1 | flame | titles | holds 'all (192,000,000,000 ns, 100%)'
    many | difffold --report <(cat "$DEMO") - | holds 'Before: 960 ms (12 samples). After: 192 s (2,400 samples).'
    { echo skipped && cat "$DEMO"; } >offset
    { read -r _ && foldtop --strict; } <offset | holds '960 ms (12 samples)'
}

@test "streams: warnings, failures and the input's name carry over" {
    gzip <"$DEMO" | head -c -20 >cut.gz
    says 'warning: standard input: ' foldtop < <(cat cut.gz)
    grep -c 'kept what came before' err | gives 1
    refuses 'the run is strict' flame --strict -o graph.svg < <(cat cut.gz)
    [ ! -e graph.svg ]
    mkfifo named
    timeout 60 cp cut.gz named 3>&- &
    says 'warning: named: ' foldtop named
}

@test "streams: a refusal does not wait for an endless or idle writer" {
    refuses 'standard input: not a profile that flamekit reads' timeout 60 flame < <(yes 'no profile')
    mkfifo idle
    exec 4<>idle
    # The writer must not hold the reading end, or it would wait for ever after a failure.
    { yes 'no profile' | head -c 17000000; } >idle 3>&- 4>&- &
    refuses 'idle: not a profile that flamekit reads' timeout 60 foldtop idle
    cat idle >/dev/null 3>&- 4>&- &
    exec 4>&-
}

@test "streams: a differential is one after other formats, and after a long preamble" {
    lines 'a 1 2' 'b 3 4' >d.folded
    refuses 'this is a differential' foldtop "$DEMO" d.folded
    refuses 'cannot be added to a differential' flame "$DEMO" d.folded
    refuses 'cannot be added to a differential' flame d.folded "$DEMO"
    flame --no-diff --minwidth 0 "$DEMO" d.folded | titles | holds 'a 1 (2 ns'
    { seq -f '# comment %g' 20000 && cat d.folded; } | flame | titles | holds 'a (2 counts, 33.33%; +16.67%)'
}

@test "streams: Ctrl-C on a stored recording never passes as complete" {
    export INPUTS
    # shellcheck disable=SC2016
    for stored in 'head -c 400 $INPUTS/made.data' 'cat $INPUTS/made.pipe'; do
        for program in fold flame; do
            interrupts "{ $stored; touch ready; sleep 30; } | $program --strict -o out"
            [ ! -e out ]
        done
    done
    holds 'the run is strict' <shown
    # shellcheck disable=SC2016
    interrupts '{ cat $INPUTS/made.pipe; touch ready; sleep 30; } | fold -q -o out'
    holds 'warning: standard input: interrupted' <shown
    fold "$INPUTS/made.pipe" | same_as cat out
}

@test "streams: Ctrl-C on a recorder still gives the graph" {
    [ -e "$BIN/stackrec" ] || skip "stackrec is not built; run make libperf"
    demo
    record true
    lines 'touch ready' 'exec ./demo 60' >app
    for recorder in 'stackrec -F 99 --' 'stackrec -F 9000 --' 'perf record -q -N -e cpu-clock -g -o -'; do
        rm -f cpu.svg
        interrupts "$recorder sh app | flame -o cpu.svg"
        titles <cpu.svg | holds find_median
    done
}

@test "units: a count of unknown unit is not called samples" {
    lines 'a 30' 'b 11' >before
    lines 'a 50' >after
    {
        foldtop before
        difffold --report before after
        flame --terminal before
        difffold before after | flame --terminal
        difffold --growth before after
    } >shown 2>&1
    run -1 grep samples shown
    holds 'Total: 41 counts.' <shown
    holds 'shrank by 11 counts' <shown
    foldtop --to json before | holds '"unit":"unknown"'
    flame before | titles | holds 'all (41 counts, 100%)'
    fold --samples --header "$DEMO" | foldtop >shown
    holds 'Total: 12 samples' <shown
    holds 'too few samples (12)' <shown
}

@test "units: --countname is checked against the header" {
    says 'in ns, but --countname calls them us; leave it out, or give --factor 0.001' flame --countname=us "$DEMO"
    for wrong in samples bytes Milliseconds; do refuses "calls them $wrong" flame --strict --countname $wrong "$DEMO"; done
    refuses 'give --factor 1e-06' flame --strict --countname=ms --factor 0.001 "$DEMO"
    for right in ns nanoseconds faults; do flame --strict --countname $right "$DEMO" | titles | holds "960,000,000 $right"; done
    flame --strict --countname=us --factor 0.001 "$DEMO" | titles | holds 'all (960,000 us'
    lines 'a 1' | flame --strict --countname=us | titles | holds 'all (1 us'
}
