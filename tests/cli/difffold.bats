#!/usr/bin/env bats
load helpers

@test "difffold: joins both sides, sorted" {
    difffold "$FOLDED"/diff-vanished.{before,after}.folded | gives 'main;old_path;scan 50 0' 'main;serve 50 50'
}

@test "difffold: -n rounds to three decimals and keeps rare stacks" {
    difffold -n <(lines 'a 1' 'b 2000000' 'c 999999') <(lines 'b 2') | gives 'a 0.001 0' 'b 1.333 2' 'c 0.667 0'
    difffold -n <(lines 'a 9223372036854775807' 'b 9223372036854775807') <(lines 'a 18446744073709551614') |
        gives 'a 9223372036854775807 18446744073709551614' 'b 9223372036854775807 0'
}

@test "difffold: -s merges addresses, and clusters with -n" {
    difffold -s "$FOLDED"/hex.{before,after}.folded | gives 'main;0x... 7 9'
    difffold -ns "$FOLDED"/hex.{before,after}.folded | gives 'main;0x... 9 9'
}

@test "difffold: notes profiles that share little" {
    says '100% of the weight' difffold "$FOLDED"/hex.{before,after}.folded
    difffold -q "$FOLDED"/hex.{before,after}.folded 2>&1 >/dev/null | wc -c | gives 0
}

@test "difffold: passes on the event and unit that both sides have" {
    fold --header "$SCRIPT/period.perf" >timed
    fold --header --samples "$SCRIPT/period.perf" >counted
    difffold timed timed | sed -n 1p | gives '# flamekit event=cpu-clock unit=ns noise=2.0202e+07'
    difffold timed "$SCRIPT/period.folded" | sed -n 1p | gives 'server;main;parse 20202020 20202020'
    refuses 'units ns and samples' difffold timed counted
}

@test "difffold: an empty side is a warning, and a missing one an error" {
    says 'no samples' difffold -n /dev/null - <<<'a 1'
    gives 'a 0 1' <out
    refuses 'two files' difffold /dev/null
}

@test "difffold: --report lists changed shares, and marks new and vanished functions" {
    lines 'main;a|b 50' 'main;gone 30' 'main;same 20' >before
    lines 'main;a|b 140' 'main;fresh_[k] 20' 'main;same 40' >after
    difffold --report --to tsv before after | tr '\t' , | gives \
        self_before_percent,self_after_percent,self_change,total_before_percent,total_after_percent,total_change,status,space,name \
        30.00,0.00,-30.00,30.00,0.00,-30.00,vanished,,gone '50.00,70.00,20.00,50.00,70.00,20.00,,,a|b' 0.00,10.00,10.00,0.00,10.00,10.00,new,k,fresh
    difffold --report --to markdown before after | holds '| 50.00% | 70.00% | +20.00 | 50.00% | 70.00% | +20.00 |  |  | a\|b |'
}

@test "difffold: --fail-over needs both the threshold and more than noise" {
    lines 'a 501' 'b 499' >before
    lines 'a 601' 'b 399' >after
    ends_with 1 '' difffold --fail-over 9.9 before after -o report
    holds regressed <report
    difffold --fail-over 10 before after | holds Passed
    difffold --fail-over 1 <(lines 'a 5000' 'b 6000') <(lines 'a 7000' 'b 4000') | holds 'noise explains it if the counts stand for 11 and 11 samples'
    ends_with 1 '' difffold --fail-over 1 <(lines 'a 500000001' 'b 600000000') <(lines 'a 700000001' 'b 400000000')
    holds 'fold with --header or --samples' <out
    difffold --fail-over 1 <(lines '# flamekit samples=20 total=1000' && cat before) after | holds Passed
}

@test "difffold: a cut or empty file cannot pass --fail-over" {
    lines 'a 501' 'b 499' >whole
    for size in 0 7 10; do
        head -c "$size" whole >part
        refuses 'part: ' difffold --fail-over 99 whole part
    done
    { echo '# flamekit total=1000' && cat whole; } >headed
    head -n 2 headed >part
    refuses 'part: the counts are 50.1%' difffold --fail-over 99 headed part
    difffold --fail-over 0 <(grep -v ^b headed) <(grep -v ^b headed) | holds Passed
}

@test "difffold: a report takes a side that was folded with other tags" {
    for tags in --samples --kernel --all; do
        fold "$tags" "$ROOT/testdata/demo.perf" >baseline
        fold --tag "${tags/--[ka]*/--all}" "$ROOT/testdata/demo.perf" >tagged
        for side in baseline tagged; do holds count_primes <$side; done
        difffold --report --to tsv baseline tagged | cut -f 9 | gives name
    done
}

@test "difffold: --growth" {
    says 'shrank by 3 counts' difffold --growth <(lines 'a 1' 'b 5' 'c 2') <(lines 'a 4' 'b 2' 'c 2' 'd 1')
    gives 'a 3' 'd 1' <out
}

@test "difffold: tags a recording's kernel frames, unless the other side has none to match" {
    local recording=$ROOT/testdata/released/inputs/demo.perf
    fold "$recording" >plain
    difffold "$recording" "$recording" | holds ';chacha_permute_[k] 120000000 120000000'
    difffold plain "$recording" | holds ';chacha_permute 120000000 120000000'
}

@test "difffold: its header tells of scaling and noise, and never appears for them" {
    lines '# flamekit unit=samples' 'a 100' >before
    lines '# flamekit unit=samples' 'a 50' >after
    difffold -n before after | gives '# flamekit unit=samples scale=0.5 noise=1.5' 'a 50 50'
    difffold before after | gives '# flamekit unit=samples noise=2 drift=0.8696' 'a 100 50'
    difffold -n <(lines 'a 100') <(lines 'a 50') | gives 'a 50 50'
}
