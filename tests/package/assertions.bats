#!/usr/bin/env bats
# The helpers that judge output fail when they should, and tests/assertions refuses the forms that cannot.
# shellcheck disable=SC2016
load ../cli/helpers

@test "assertions: same_as fails on a difference, on a failed command and on no output" {
    echo a | same_as echo a
    run -1 same_as echo a <<<b
    run -1 same_as echo a </dev/null
    run -1 same_as sh -c 'echo a; exit 2' <<<a
    run -1 same_as true </dev/null
}

@test "assertions: nothing has no total, and an absent frame no attribute" {
    run -1 total <<<'# flamekit unit=ns'
    flame <<<'a 1' >svg
    run -1 attribute b fill <svg
}

# judged WEIGHT STALLED: prints what keeps_time makes of a function that took 1,000 microseconds.
judged() {
    echo "work 1000 $2" >printed
    echo "app;work;spin $1" >folded
    bash -ec "$(declare -f keeps_time total); skip() { echo skipped; exit; }; keeps_time folded; echo passed" | tail -n 1 || echo failed
}

@test "assertions: stalls excuse missing time only up to 15%" {
    for verdict in '950 0 passed' '940 0 failed' '1060 500 failed' '860 130 passed' '860 100 failed' '500 490 skipped' '500 200 failed'; do
        read -r weight stalled expected <<<"$verdict"
        judged "$weight" "$stalled" | tail -n 1 | gives "$expected"
    done
}

@test "assertions: the forms that pass when both sides fail are refused" {
    for line in 'diff @(a) @(b)' 'a | cmp - @(b)' '[ "%(a)" = "%(b)" ]' '! grep a out' 'run ! grep a out'; do
        echo "    $line" | tr '@%' '<$' >test.bats
        ends_with 1 'test.bats:1: ' "$ROOT/tests/assertions" test.bats
    done
    lines 'a | same_as b' 'fold --no-diff <(a)' '[ ! -s err ]' '# ! a' >test.bats
    "$ROOT/tests/assertions" test.bats
}
