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
    difffold timed timed | sed -n 1p | gives '# flamekit event=cpu-clock unit=ns'
    difffold timed "$SCRIPT/period.folded" | sed -n 1p | gives 'server;main;parse 20202020 20202020'
    refuses 'units ns and samples' difffold timed counted
}

@test "difffold: an empty side is a warning, and a missing one an error" {
    says 'no samples' difffold -n /dev/null - <<<'a 1'
    gives 'a 0 1' <out
    refuses 'two files' difffold /dev/null
}
