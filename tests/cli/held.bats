#!/usr/bin/env bats
# What a heap holds at one moment, as read from timed text with signed counts.
load helpers

log() {
    lines '# flamekit event=held unit=bytes kind=held' '@0.000000;app;main;parse 100' '@0.100000;app;main;render 10' '@0.200000;app;main;render -10' \
        '@0.400000;app;main;index 900' '@0.400000;app;main;index -900' '@0.500000;app;main;parse 40' '@0.600000;app;main;parse -30' '@1.000000;other;leak 7'
}

@test "held: the default is the peak, however short, and --at chooses another moment" {
    log | fold --header | gives '# flamekit event=held unit=bytes total=1000 at=peak time=0.400000' 'app;main;index 900' 'app;main;parse 100'
    log | fold --at end | gives 'app;main;parse 110' 'other;leak 7'
    log | fold --at +0.1 | gives 'app;main;parse 100' 'app;main;render 10'
    log | fold --header --at +0.45 | gives '# flamekit event=held unit=bytes total=100 at=+0.450000' 'app;main;parse 100'
    log | says 'took the heap at 1 s, where the log ends' fold --at +9
    refuses '--at takes peak, end' fold --at 3 </dev/null
}

@test "held: every program says which moment it shows, from the answer's header too" {
    log >in
    foldtop in | holds 'Total: 1,000 bytes held at the peak (0.4 s).'
    fold --header --at end in | flame | holds 'held at the end (1 s)'
    difffold --at end in in | gives '# flamekit event=held unit=bytes at=end time=1.000000' 'app;main;parse 110 110' 'other;leak 7 7'
    fold --header in | refuses '--at needs a heap over time' fold --at end
    refuses '--at needs a heap over time' flame --at peak "$ROOT/testdata/demo.perf" -o out.svg
}

@test "held: --time keeps what was allocated in the range, and a site's newest bytes are freed first" {
    log | fold --time +0.45,+0.55 --at end | gives 'app;main;parse 10'
    log | fold --time +0,+0.3 --at end | gives 'app;main;parse 100'
    log | fold --time +0,+0.3 | gives 'app;main;parse 100' 'app;main;render 10'
    log | says 'nothing is held at that moment' fold --strict --time +0.05,+0.45 --at end
}

@test "held: the peak is that of what grep or --comms leave, in any order of lines" {
    log | grep -v index | fold | gives 'app;main;parse 140'
    log | grep parse | fold | gives 'app;main;parse 140'
    log | grep -v index | sort -r | fold | gives 'app;main;parse 140'
    log | grep leak | fold --at peak | gives 'other;leak 7'
    log | fold --comms other | gives 'other;leak 7'
    log | grep -v 'render 10' | says 'left out 1 free of more than the stack held' fold --strict
    log | grep -v 'render 10' | fold --at end | gives 'app;main;parse 110' 'other;leak 7'
}

@test "held: a free that comes late in text with no header is refused, and never summed" {
    { seq -f '@%.6f;app;f 1' 200000 && echo '@200001.000000;app;f -5'; } >in
    refuses 'give --at peak' fold in
    fold --at peak in | gives 'app;f 200000'
}

@test "held: allocations are events of their own" {
    log | fold --event allocated | gives 'app;main;index 900' 'app;main;parse 140' 'app;main;render 10' 'other;leak 7'
    log | fold --event allocations --time +0,+0.45 | gives 'app;main;index 1' 'app;main;parse 1' 'app;main;render 1'
    log | fold --event allocated --timed | head -n 2 | gives '@0.000000;app;main;parse 100' '@0.100000;app;main;render 10'
    log | foldtop --event all --to tsv | grep -c 'self:held.*self:allocated.*self:allocations' | gives 1
    log | refuses 'has no samples' fold --samples
    log | refuses '--at is for what a heap holds' fold --event allocated --at end
}

@test "held: timed text reads back to the same answers, and slices keep the peak" {
    awk 'BEGIN { srand(1); print "# flamekit event=held unit=bytes kind=held"
        for (t = 0; t < 5000; t++) { s = int(rand() * 9); n = int(rand() * 99) + 1; if (rand() < 0.5 && held[s] >= n) n = -n
            held[s] += n; total += n; printf "@%.6f;a;f%d %d\n", t / 1000, s, n
            if (total > most) { most = total; for (i in held) peak[i] = held[i] } }
        for (i in peak) if (peak[i]) print "a;f" i, peak[i] >"peak" }' >in
    for how in --timed '--slice 100' '--slice 100000'; do
        # shellcheck disable=SC2086
        fold $how in >text
        fold text | same_as sort peak
        fold --at end text | same_as fold --at end in
    done
    (($(wc -l <text) <= 1 + 2 * 9))
    refuses 'leave out --at' fold --timed --at end in
    refuses 'give it alone' fold --timed in in
}
