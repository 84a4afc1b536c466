#!/usr/bin/env bats
# difffold --fail-total and --sort.
load helpers

# cpu FILE 'STACK MILLISECONDS'...: as if sampled ten times a millisecond.
cpu() {
    lines "${@:2}" | awk '{ sum += $2; text = text sprintf("%s %d000000\n", $1, $2) }
        END { printf "# flamekit event=cpu-clock:ppp unit=ns samples=%d total=%d000000\n%s", sum * 10, sum, text }' >"$1"
}

fails() {
    ends_with 1 '' difffold --fail-total 5 "$@"
    head -n 1 out | holds FAILED
}

passes() {
    says '' difffold --fail-total 5 "$@"
    head -n 1 out | holds Passed
    run -1 grep -i culprit out
}

# blames PATH...: those are the culprits of `before` and `after`, in that order.
blames() {
    fails before after
    sed -n 's/^Culprit .* on //p' out | gives "$@"
}

@test "fail-total: leads with the verdict, the change and the culprit, and has rows in true units" {
    cpu before 'main;parse 100' 'main;check;a 10' 'main;check;b 10'
    cpu after 'main;parse 100' 'main;check;a 40' 'main;check;b 40'
    fails --limit 2 before after
    gives 'FAILED: the total grew by 50.0%, which is over the limit of 5%.' \
        'Before: 120 ms (1,200 samples). After: 180 ms (1,800 samples). Change: +60.00 ms (+50.0%).' \
        "Culprit check grew by 60.00 ms (100% of the total's growth), on main;check" \
        'With one run a side, the spread between runs is unknown.' 'The 2 largest of 5 changes; --limit shows more.' '' \
        'Total before     after     change  Self before     after     change  Status   Function' \
        '    20.00 ms  80.00 ms  +60.00 ms      0.00 ms   0.00 ms    0.00 ms  culprit  check' \
        '    10.00 ms  40.00 ms  +30.00 ms     10.00 ms  40.00 ms  +30.00 ms           a' <out
    ends_with 1 FAILED difffold --fail-total 5 --to tsv --limit 1 before after
    cut -f7,9- out | tr '\t' , | gives status,name,total_before,total_after,total_growth,self_before,self_after,self_growth,unit,path \
        'culprit,check,20000000,80000000,60000000,0,0,0,ns,main;check'
    ends_with 1 '' difffold --fail-total 5 --to json before after
    node -p 'const r = JSON.parse(fs.readFileSync(0)); [r.failed, r.change_percent, r.functions[0].path].join()' <out | gives 'true,50,main;check'
    says '' difffold --fail-total 50 before after
    ends_with 1 '' difffold --fail-total 50 --fail-over 5 before after
    refuses 'which -n would hide' difffold -n --fail-total 5 before after
    refuses 'takes a percentage' difffold --fail-total much before after
}

@test "fail-total: two culprits are not taken for their caller, nor a caller for a shared leaf" {
    cpu before 'main;idle 500' 'main;serve;'{'a 50','b 50','c 400'}
    cpu after 'main;idle 500' 'main;serve;'{'a 150','b 200','c 400'}
    blames 'main;serve;b' 'main;serve;a'
    cpu before 'main;parse 200' 'main;check;'{a,b,c,d}';spin 10'
    cpu after 'main;parse 200' 'main;check;'{a,b,c,d}';spin 60'
    blames 'main;check'
}

@test "fail-total: finds a function with many callers, under recursion, and past a rename" {
    cpu before 'main;'{a,b,c,d}{' 100',';hash 10'}
    cpu after 'main;'{a,b,c,d}' 100' 'main;'{a,b,c}';hash 40' 'main;d;hash 50'
    blames 'main;d;hash'
    holds 'on several paths' <out
    cpu before 'v1;main;old 400' 'v1;main;walk;walk;leaf 50' 'v1;main;rest 100'
    cpu after 'v2;main;new 400' 'v2;main;walk;walk;walk;leaf 150' 'v2;main;rest 100'
    blames 'v2;main;walk;leaf'
}

@test "fail-total: even growth is blamed on the deepest function that has it all, if there is one" {
    cpu before 'app;main;'{a,b,c}' 100'
    cpu after 'app;main;'{a,b,c}' 200'
    blames 'app;main'
    fails --hide '^(app|main)$' before after
    holds 'No one function explains' <out
}

@test "fail-total: a wait is blamed on the caller of the kernel, and a long path keeps that caller" {
    for side in before:100 after:300; do
        cpu "${side%:*}" 'app;main;work 100' "app;main;a;b;c;d;e;f;read;$(printf '%s_[k];' g h i j k l)schedule_[k];[off-cpu] ${side#*:}"
    done
    blames 'app;main;...;b;c;d;e;f;read;...;schedule'
    sed -i '1s/.*/# flamekit event=wall unit=us/' before after
    blames 'app;main;a;b;c;d;e;f;read'
}

@test "fail-total: a name stays text in Markdown" {
    cpu before 'main;a 100'
    cpu after 'main;a 100' 'main;@team#1<b> 100'
    fails --to markdown before after
    holds 'Culprit \@team\#1\<b\> grew' <out
}

@test "fail-total: --focus guards one function, --ignore allows one, and neither may guard nothing" {
    cpu before 'main;'{'big 1000','small;leaf 20','old 20'}
    cpu after 'main;'{'big 1000','small;leaf 40','new 20'}
    passes before after
    fails --focus small before after
    passes --focus 'small|big' --ignore leaf before after
    fails --focus new before after
    holds 'grew from nothing' <out
    passes --focus new --rename old=new before after
    for check in --fail-total --fail-over; do
        refuses "'old' matches nothing in after" difffold "$check" 5 --focus old before after
        refuses "'typo' matches nothing on either side" difffold -q "$check" 5 --focus big --focus typo before after
        refuses 'leave nothing of after' difffold "$check" 5 --ignore 'big|small|new' before after
    done
}

@test "fail-total: few samples pass with a warning, but bytes and waits need no samples" {
    for header in 'event=cpu-clock:ppp unit=ns samples=2' 'event=off-cpu unit=us samples=2' 'event=wall unit=us' 'event=delay unit=ns' 'unit=bytes samples=2'; do
        lines "# flamekit $header total=2000" 'main;a 2000' >before
        lines "# flamekit ${header/=2/=3} total=3000" 'main;a 3000' >after
        if [[ $header == *cpu-clock* ]]; then
            passes before after
            holds 'with so few samples, only growth of over' <out
        else
            fails before after
        fi
    done
}

@test "fail-total: a constant cache has not changed, and --sort orders by amounts" {
    lines '# flamekit unit=bytes' "main;cache $((40 << 20))" "main;load;"{a,b}" $((10 << 20))" >before
    lines '# flamekit unit=bytes' "main;cache $((40 << 20))" "main;load;a $((20 << 20))" "main;load;b $((25 << 20))" >after
    fails before after
    grep cache out | xargs | gives '40.00 MiB 40.00 MiB 0.00 MiB 40.00 MiB 40.00 MiB 0.00 MiB cache'
    for order in 'self b a load main cache' 'children load main b a cache' 'culprit load b a main cache'; do
        difffold --sort "${order%% *}" --to tsv before after | cut -f9 | xargs | gives "name ${order#* }"
    done
    in_terminal 'difffold --report before after' | grep cache | holds '40.00 MiB  40.00 MiB'
    says '' difffold --report before after
    run -1 grep 'MiB.*cache' out
}

@test "fail-total: round counts with no header do not pass for a few samples" {
    for zeros in 00 000000 00000000; do
        fails <(lines "a 1$zeros") <(lines "a 2$zeros")
        holds 'the unit is unknown' <out
    done
    passes <(lines 'a 30' 'b 21') <(lines 'a 33' 'b 25')
    passes <(lines 'a 7500000' 'b 5250000') <(lines 'a 8250000' 'b 6250000')
}

@test "fail-total: totals of unlike things are refused" {
    cpu before 'main;a 100' 'main;b 101'
    refuses 'units ns and bytes' difffold --fail-total 5 before <(sed s/=ns/=bytes/ before)
    for event in delay cpu-clock:u cpu-clock+delay; do
        refuses "measures $event," difffold --fail-total 5 before <(sed "s/cpu-clock:ppp/$event/" before)
    done
    for event in cpu-clock task-clock:P cpu-clock/freq=99/; do
        passes before <(sed "s|cpu-clock:ppp|$event|" before)
    done
    refuses 'does not tell its unit' difffold --fail-total 5 before <(lines 'main;a 1000' 'main;b 1010')
    passes before <(sed 1d before)
}

@test "fail-total: a cut file passes neither check, even through stackfold" {
    lines 'app;a 501' 'app;b 499' >whole
    { echo '# flamekit total=1000' && cat whole; } >headed
    head -c -2 whole >part
    head -n 2 headed >short
    for check in --fail-{total,over}=99; do
        for option in --quiet --no-comm; do
            refuses 'part: the last line has no newline' difffold "$check" "$option" whole part
            refuses 'short: the counts are 50.1%' difffold "$check" "$option" headed short
            refuses 'no samples' difffold "$check" "$option" whole /dev/null
            says '' difffold "$check" "$option" headed <(head -c -1 headed)
        done
    done
}

# bats test_tags=slow
@test "fail-total: four real changes give fail, fail, pass, pass" {
    for change in UNCHANGED VALIDATIONS=6 ROUNDS=2 RENDER_COST=15 parse=decode; do
        cc -O0 -g "-D$change" "$ROOT/tests/programs/changes.c" -o app
        record -e cpu-clock -g --no-buildid --no-bpf-event ./app
        fold --header --tag perf.data >"${change%=*}"
    done
    fails --stable-names UNCHANGED VALIDATIONS
    sed -n 3p out | grep '^Culprit validate grew .*;main;handle;validate$'
    grep -A 1 '^Total before' out | grep 'culprit .* validate$'
    fails --stable-names UNCHANGED ROUNDS
    passes --stable-names UNCHANGED RENDER_COST
    passes --stable-names UNCHANGED parse
}

# bats test_tags=slow
@test "fail-total: with stable names, a comment in a Node script moves no function" {
    lines 'function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }' \
        'while (process.cpuUsage().user < 300000) fibonacci(20);' >a.js
    for side in before after; do
        record -e cpu-clock -F 2000 -g --no-buildid --no-bpf-event node --perf-basic-prof --no-logfile-per-isolate --logfile=/dev/null a.js
        fold --header --tag perf.data >$side
        rm -f "/tmp/perf-$(perf script -F pid | awk 'NR == 1 { print $1 }').map"
        sed -i '1i // A comment.' a.js
    done
    says 'try --stable-names' difffold before after
    says '' difffold --fail-total 50 --stable-names --focus fibonacci --to tsv before after
    grep fibonacci out | cut -f7,9 | gives $'\t'"JS:fibonacci $PWD/a.js"
}
