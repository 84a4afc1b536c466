#!/usr/bin/env bats
# One profile for every program: its values, their units, and the options that all of them share.
load helpers

# sample EVENT PERIOD FUNCTION
sample() {
    printf 'app 7 1.000000: %s %s:\n\t10 %s (/app)\n\t20 main (/app)\n\n' "$2" "$1" "$3"
}

two_events() {
    sample cpu-clock:pppH 3000000 parse
    sample page-faults 200 render
    sample cpu-clock:pppH 1000000 render
    sample page-faults 40 render
}

# speedscope UNIT WEIGHTS: one sample in `parse` and one in `render` for each pair of weights.
speedscope() {
    local samples
    samples=$(tr -cd , <<<"$2," | sed 's/,,/[0],[1],/g; s/,$//')
    printf '{"shared": {"frames": [{"name": "parse"}, {"name": "render"}]}, "profiles": [{"type": "sampled",
        "unit": "%s", "samples": [%s], "weights": [%s]}]}\n' "$1" "$samples" "$2"
}

@test "values: a chosen event keeps its unit in every output" {
    two_events >in
    fold --event cpu-clock --to pprof in | fold --header | sed -n 1p |
        gives '# flamekit event=cpu-clock:pppH unit=ns samples=2 total=4000000'
    fold --event cpu-clock --to speedscope in | holds '"unit":"nanoseconds"'
    flame --event page-faults in | titles | holds 'all (240 events, 100%)'
}

@test "values: foldtop has columns for each event, in the order asked for" {
    two_events >in
    foldtop -q --event page-faults,cpu-clock --to tsv in | cut -f 1,3,5,7,10 | tr '\t' ' ' | gives \
        'self_percent:page-faults self:page-faults self_percent:cpu-clock:pppH self:cpu-clock:pppH name' \
        '100.00 240 25.00 1000000 render' '0.00 0 0.00 0 app' '0.00 0 0.00 0 main' '0.00 0 75.00 3000000 parse'
    foldtop --event all in >out
    holds 'Total: 4 ms (2 samples) of cpu-clock;' <out
    holds 'Total: 240 events (2 samples) of page-faults;' <out
    holds 'cpu-clock: Self  Children  page-faults: Self  Children' <out
}

@test "values: the events of several inputs meet by name" {
    two_events >both
    sample page-faults 5 parse >faults
    fold --header --event cpu-clock both >clock.folded
    foldtop -q --event all --to json faults both clock.folded >out
    holds '"total:page-faults":245,' <out
    holds '"total:cpu-clock:pppH":8000000,' <out
    foldtop -q --event cpu-clock,page-faults --to json faults clock.folded | holds '"total:page-faults":5,'
    refuses 'make it with fold --header' foldtop --event page-faults,cpu-clock both <(lines 'a 1')
}

@test "values: pprof holds them all, and each reads back by itself" {
    two_events | fold --event all --to pprof >all.pb.gz
    fold -q all.pb.gz | gives 'app;main;parse 3000000' 'app;main;render 1000000'
    fold --event page-faults all.pb.gz | gives 'app;main;render 240'
    two_events | fold --samples --event all --to pprof | fold --header --event page-faults |
        gives '# flamekit event=page-faults unit=samples total=2' 'app;main;render 2'
}

@test "values: what holds one value refuses several, and lists the choices" {
    two_events >in
    refuses 'folded text holds one value; give --event one of cpu-clock (2 samples), page-faults (2 samples)' fold --event all in
    refuses 'holds one value' fold --event cpu-clock,page-faults in
    refuses 'holds one value' fold --event all --to speedscope in
    refuses 'holds one value' difffold --event all in in
    refuses 'holds one value' foldtop --event all --annotate main in
    refuses 'give one kind' foldtop --event all --event page-faults in
    refuses 'twice' foldtop --event cpu-clock,cpu-clock:pppH in
    refuses "no samples of the event 'cycles'" foldtop --event cpu-clock,cycles in
    sample page-faults 5 parse | fold --event all | gives 'app;main;parse 5'
}

@test "values: a comma between slashes is part of an event's name" {
    { two_events && sample cpu/event=0x3c,umask=0/ 9 spin; } | fold --event cpu/event=0x3c,umask=0/ | gives 'app;main;spin 9'
}

@test "values: the twins of a hybrid CPU are one value, unless they are listed" {
    { sample cpu_core/cycles/ 7 f && sample cpu_atom/cycles/ 2 f; } >in
    foldtop -q --event all --to json in | holds '"total":9,'
    foldtop -q --event cpu_atom/cycles/,cpu_core/cycles/ --to json in | holds '"total:cpu_atom/cycles/":2,'
}

@test "values: an event that fits loosely gives way to one that fits exactly" {
    { sample cycles:u 1 early && sample cycles 2 late; } | fold --event cycles | gives 'app;main;late 2'
}

@test "units: different ones are never added" {
    two_events >in
    refuses 'keep the events apart with --event A,B' fold --event cpu-clock --event page-faults in
    refuses 'cannot add' fold --event inuse_space --event inuse_objects "$ROOT/testdata/released/inputs/symbolized.heap"
    refuses 'unknown unit' flame in "$ROOT/testdata/released/inputs/bpftrace.txt"
    fold --samples --event cpu-clock --event page-faults in | gives 'app;main;parse 1' 'app;main;render 3'
}

@test "units: an unknown one is counts, but for flamegraph.pl" {
    lines 'a 5' >in
    flame in | titles | holds 'all (5 counts, 100%)'
    fold --to pprof in | fold --header | gives '# flamekit total=5' 'a 5'
    fold --to pprof in | gunzip >raw
    lacks samples raw
    ln -s "$BIN/flame" flamegraph.pl
    ./flamegraph.pl in | titles | holds 'all (5 samples, 100%)'
    lines '# flamekit unit=ns' 'a 5' | flame --default-countname samples | titles | holds 'all (5 ns, 100%)'
}

@test "units: seconds go to pprof as nanoseconds, and no tiny weight moves to another stack" {
    speedscope seconds 0.18,0.06 | fold --to pprof | fold --header |
        gives '# flamekit event=time unit=ns total=240000000' 'parse 180000000' 'render 60000000'
    speedscope seconds 3e-7,1e-7,3e-7,1e-7 | fold --header | gives '# flamekit event=time unit=ns total=800' 'parse 600' 'render 200'
    speedscope none 4e-7,4e-7,4e-7,0 | fold | gives 'parse 0.000001' 'render 0'
}

@test "units: waits are still waits after speedscope" {
    local event
    for event in wall off-cpu; do
        lines "# flamekit event=$event unit=us" 'app;run 30' | fold --to speedscope | fold --header |
            gives "# flamekit event=$event unit=us total=30" 'app;run 30'
    done
    lines '# flamekit event=wall unit=us' 'app;[off-cpu] 9' | fold --to speedscope | sed 's/"name":"wall",//' |
        fold --header | holds 'event=wall unit=us'
}

@test "people see an event without its modifiers, but for a limit to one space" {
    two_events >in
    flame -q in | holds '>Flame Graph: cpu-clock<'
    says 'kept the event cpu-clock and left out page-faults' fold in
    sample cycles:pppu 1 f | foldtop | holds ' of cycles:u;'
    { sample cycles:p 1 f && sample cycles:pp 1 f; } >twins
    says 'kept the event cycles:p and left out cycles:pp' fold twins
}

@test "one vocabulary: --list, --format and --sort" {
    two_events >in
    lines 'a 1' 'b;c 2' 'b 1' >text
    local program word
    for program in fold flame foldtop difffold; do
        "$program" --list in | awk '{ print $2, $4 }' | gives 'total event' '4000000 cpu-clock:pppH' '240 page-faults'
        refuses 'not perf script text' "$program" --format perf-script text text
    done
    for word in total children weight; do
        flame --sort "$word" text | titles | cut -d ' ' -f 1 | gives all b c a
        foldtop -q --sort "$word" --to tsv text | cut -f 6 | gives name b c a
        difffold -q --sort "$word" --to tsv <(lines 'z 1') text | cut -f 9 | gives name b c a z
    done
    foldtop -q --sort name --to tsv text | cut -f 6 | gives name a b c
    difffold -q --sort name --to tsv <(lines 'z 1') text | cut -f 9 | gives name a b c z
}

@test "a differential takes the options that select and name" {
    lines 'app;f;sys_[k] 1 2' 'db;f 3 4' 'app 5 6' >in
    flame --no-kernel in | titles | gives 'all (12 counts, 100%)' 'app (8 counts, 66.67%; +8.33%)' \
        'f (2 counts, 16.67%; +8.33%)' 'db (4 counts, 33.33%; 0.00%)' 'f (4 counts, 33.33%; +8.33%)'
    flame --comms '^app$' --no-comm in | titles | gives 'all (8 counts, 100%)' '[unknown] (6 counts, 75.00%; +12.50%)' \
        'f (2 counts, 25.00%; 0.00%)' 'sys (2 counts, 25.00%; +12.50%)'
}

@test "each program reads a recording alone, starts no process, and keeps to --workers" {
    command -v strace >/dev/null || skip "strace is not installed"
    local program data=$ROOT/testdata/released/inputs/made.data
    for program in flame foldtop difffold; do
        cp "$BIN/$program" alone
        # LeakSanitizer cannot run under a tracer.
        ASAN_OPTIONS=detect_leaks=0 strace -f -o calls -e trace=process ./alone -q --workers 1 "$data" "$data" >out
        [ -s out ]
        grep -cE 'execve|fork|clone' calls | gives 1
    done
}
