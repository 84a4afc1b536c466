#!/usr/bin/env bats
# difffold on folders of runs, and --explain. tests/node/runs.test.js has the rates of error.
load helpers

# runs FOLDER PARSE SPEED...: a run for each speed, in percent. Of its 1,000 ms, parse has 100 unless given more.
runs() {
    local speed number=0
    mkdir -p "$1"
    for speed in "${@:3}"; do
        number=$((number + 1))
        lines '# flamekit event=cpu-clock unit=ms' "main;load;parse $(($2 * speed / 100))" "main;load;read $((3 * speed))" \
            "main;draw $((4 * speed))" "main;save $((2 * speed))" >"$1/$number.folded"
    done
}

findings() {
    difffold -q --explain --to tsv "$@" | awk -F'\t' 'NR > 1 { print $1, $2, $3 }'
}

@test "runs: folded output is the mean run, whatever their number" {
    runs before 100 90 100 110 100 100
    runs after 200 100 100 120 120
    difffold before after/ | gives '# flamekit event=cpu-clock unit=ms runs=5,4 drift=1.1' 'main;draw 400 440' 'main;load;parse 100 220' 'main;load;read 300 330' 'main;save 200 220'
}

@test "runs: the interval is Welch's" {
    runs before 100 90 100 110
    runs after 100 180 200 220
    # Both sides vary by a tenth, and Student's t is 2.776 at 4 degrees: 2 * exp(2.776 * 0.1 * sqrt(2 / 3)) is 2.509.
    difffold --report before after | holds 'Verdict: slower. The total changed by +100.0% (95% interval: +59.4% to +150.9%).'
}

@test "runs: of the three outcomes only slower exits 1" {
    runs steady 100 99 100 101 100 100
    runs noisy 100 80 95 110 125 140
    runs slow 450 99 100 101 100 100
    run -1 difffold --fail-total 5 steady slow
    holds 'FAILED: slower. The total changed by +35.0%' <<<"$output"
    holds 'Culprit parse grew by 349.80 ms a run' <<<"$output"
    difffold --fail-total 5 steady steady | holds 'Passed: not slower.'
    difffold --fail-total 5 slow steady | holds 'Passed: not slower.'
    difffold --fail-total 5 steady noisy | grep -E '^Passed: too noisy to tell.* About [0-9]+ runs a side would tell'
    difffold --fail-total 40 steady slow | holds 'Passed: not slower.'
}

@test "runs: a wild run is named and does not decide" {
    runs steady 100 99 100 101 100 100
    runs wild 100 99 100 101 100 400
    runs slow 100 119 120 121 120 120
    difffold --fail-total 5 steady wild >out
    holds 'Passed: not slower.' <out
    holds 'wild/5.folded is 4.00 times the other runs' <out
    run -1 difffold --fail-total 5 wild slow
}

@test "runs: a function is found against the rest, on a machine that was slower for all of one side" {
    runs before 100 80 90 100 110 120
    runs after 150 100 110 120 130 140
    findings before after | gives 'grew parse 5.00'
    difffold --sort culprit --to tsv before after | awk -F'\t' '$7 ~ /changed/ { print $9 }' | gives parse load
    run -1 difffold --fail-over 2 before after
    runs even 100 160 180 200 220 240
    findings before even | gives 'even  100.00'
    findings before before | gives 'unchanged  0.00'
}

@test "runs: filters apply to each run" {
    runs before 100 99 100 101
    runs after 200 99 100 101
    run -1 difffold --fail-total 50 --focus '^parse$' before after
    difffold --fail-total 5 --ignore '^parse$' before after | holds 'not slower'
}

@test "runs: what is not a run is left out or refused" {
    runs before 100 99 100 101
    runs after 100 99 100 101
    touch after/.DS_Store
    lines 'main;stale 99999' >after/1.folded.old
    says 'left out 1 backup' difffold --fail-total 5 before after
    mkdir empty
    refuses 'empty: this folder has no runs' difffold before empty
    lines '# flamekit event=alloc unit=bytes' 'main 5' >after/4
    refuses 'after/4: ' difffold before after
    lines 'main 5' >after/4
    refuses 'after/4: this run is in an unknown unit, but the first is in ms' difffold before after
    : >after/4
    refuses 'after/4: this run has no samples' difffold before after
}

@test "runs: --list sums the events of all runs" {
    runs before 100 100 100
    runs after 100 200
    lines 'main;stale 99999' >after/1.folded.old
    difffold -q --list before after | awk 'NR > 1 { print $2, $3, $4 }' | gives '4000 ms cpu-clock'
    difffold --list before/1.folded | same_as fold --list before/1.folded
    mkdir empty
    refuses 'empty: this folder has no runs' difffold --list before empty
}

@test "runs: one run a side has no spread, and one against several borrows theirs" {
    runs one 100 100
    runs several 100 99 100 101
    difffold --report one one | holds 'the spread between runs is unknown'
    difffold --fail-total 5 one/1.folded several | holds 'one/1.folded is one run'
}

@test "explain: tells what is new, gone, grown and shrunk from what only moved" {
    lines '# flamekit unit=ms' 'main;a;keep 300' 'main;b;keep2 300' 'main;c;old_name 100' 'main;d;helper 80' 'main;d 20' \
        'main;e;dropped 120' 'main;e 10' 'main;f;parse 40' 'main;f;lex 30' >before
    lines '# flamekit unit=ms' 'main;a;keep 300' 'main;b;keep2 300' 'main;c;new_name 100' 'main;d 100' \
        'main;e 10' 'main;f;parse 240' 'main;f;lex 30' 'main;a;check 150' >after
    findings before after | gives 'grew parse 20.00' 'new check 15.00' 'gone dropped 12.00' 'moved old_name 10.00' 'moved helper 8.00'
    findings after before | gives 'shrank parse 16.26' 'gone check 12.20' 'new dropped 9.76' 'moved new_name 8.13' 'moved helper 6.50'
    difffold --explain before after >out
    holds 'parse grew by 200 ms (20.0% of the baseline'"'"'s total), under f.' <out
    holds 'helper (80 ms) only moved into d, as when it is inlined.' <out
    sed -n 's/^   More: //p' out | bash -e | holds 'Change: +200 ms'
}

@test "explain: what kept its weight while most of the program halved has not grown" {
    { lines '# flamekit unit=ms' 'main;same 100' && seq -f 'main;part;f%g 200' 8; } >before
    { lines '# flamekit unit=ms' 'main;same 100' && seq -f 'main;part;f%g 100' 8; } >after
    difffold --explain before after >out
    lacks 'same grew' out
    holds 'part shrank by 800 ms' <out
}

@test "runs: nothing against nothing is not slower" {
    runs before 100 99 100 101
    difffold -q --report --focus absent before before 2>/dev/null | holds 'Verdict: not slower.'
}

@test "explain: a small wrapper that is gone has not moved just because other code grew as much" {
    lines '# flamekit unit=ms' 'main;a 450' 'main;b 450' 'main;load;read 100' >before
    lines '# flamekit unit=ms' 'main;a 550' 'main;b 450' >after
    findings before after | cut -d ' ' -f 1,2 | gives 'grew a' 'gone read'
}
