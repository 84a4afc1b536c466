#!/usr/bin/env bats
# What the picture as written says of its input, and which end of a reversed graph is the running one.
load helpers

text() {
    xmllint --huge --xpath "string(//*[@id='$1'])" - | grep .
}

fill() {
    grep -F "<title>$1 (" | grep -o 'fill="[^"]*"'
}

@test "flame: the headings come from the header, unless there is a --title" {
    lines 'a 1' | flame | text title | gives 'Flame Graph'
    lines '# flamekit event=cycles command=perf%20record%20a%3Bb%25<%zz date=2024-01-31T23:59:59Z duration=2.54' 'a 1' >in
    flame in | text title | gives 'Flame Graph: cycles'
    flame in | text origin | gives 'perf record a;b%<%zz, 2024-01-31 23:59:59 UTC, 2.5 s'
    flame --title T in | text title | gives T
    flame --title T in >titled
    flame in in >summed
    for graph in titled summed; do lacks 'id="origin"' $graph; done
}

@test "fold: only --describe passes the origin on, and only for one input" {
    lines '# flamekit unit=ns command=a%20b duration=0.25' 'a 1' >in
    fold --header --describe in | sed -n 1p | gives '# flamekit unit=ns command=a%20b duration=0.25'
    fold --header in | sed -n 1p | gives '# flamekit unit=ns'
    fold --header --describe in <(lines 'b 1') | sed -n 1p | gives '# flamekit unit=ns'
    refuses 'give --header too' fold --describe in
}

@test "flame: --reverse keeps the own change and the wakers with their functions" {
    lines 'main;grew 10 40' 'main;same 60 60' >in
    flame --reverse in | titles | grep -E '^(grew|main \(40)' | gives 'grew (40 counts, 40.00%; +30.00%)' 'main (40 counts, 40.00%; 0.00%)'
    flame in >upright
    flame --reverse in | fill grew | gives "$(fill grew <upright)"
    lines 'waits;sleep;--;wake;waker 1' >in
    flame --colors chain in >upright
    for name in waits sleep wake waker; do
        flame --colors chain --reverse in | fill $name | gives "$(fill $name <upright)"
    done
}
