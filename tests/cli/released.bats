#!/usr/bin/env bats
# The compatibility promises of docs/reference.md, against what the first release wrote.
load helpers

RELEASED=$ROOT/testdata/released

# The steps that CHANGELOG.md asks of a script: it names the word for counts of no known unit.
setup_file() {
    UPGRADED=$BATS_FILE_TMPDIR/bin
    export UPGRADED
    mkdir "$UPGRADED"
    ln -s "$BIN"/* "$UPGRADED"
    rm "$UPGRADED/flame"
    printf '#!/bin/sh\nexec "%s/flame" --default-countname samples "$@"\n' "$BIN" >"$UPGRADED/flame"
    chmod +x "$UPGRADED/flame"
}

# What CHANGELOG.md lists as changed in a differential: its shades, its header's new keys, and the kernel tags of recordings.
# So are the amounts of --terminal.
without_changes() {
    sed -E -e '/^\$ flame .*(diff|normalised)\.folded/,/^\[exit/ { /rgb\(255,255,255\)/! { s/rgb\(255,[0-9,]+\)/warm/; s/rgb\([0-9,]+,255\)/blue/ } }' \
        -e 's/^Flame Graph: 1,000,000,000 ns$/Flame Graph: 1 s/; s/^Flame Graph: 1,500,000,000 ns$/Flame Graph: 1.5 s/; s/had 500,000,000 ns/had 500 ms/' \
        -e '/^# flamekit/ s/ (scale|noise|drift)=[^ ]+//g' -e '/^\$ difffold demo/,/^\[exit/ s/_\[k\]//g'
}

replays() {
    without_changes <"$RELEASED/transcripts/$1.txt" >expected
    "$ROOT/tests/replay" "$UPGRADED" "$RELEASED/transcripts/$1.txt" | without_changes | diff -u -F '^\$ ' expected -
}

# Prints a line for each fact in a table of options: that one exists, its letter, whether it takes a value, each choice.
option_facts() {
    awk -F'\t' '{ print $1, ($3 ? "takes a value" : "takes no value") } $2 { print $1, "is -" $2 }
        { for (i = split($4, choices, " "); i > 0; i--) print $1, "may be", choices[i] }' | sort
}

keeps_options() {
    "$1" --list-options | option_facts >now
    option_facts <"$RELEASED/options/$1.tsv" | comm -23 - now | diff /dev/null -
    # The parser is asked too. With --version last, a program reads its options and does no work.
    local name value choices arguments=()
    while IFS='|' read -r name _ value choices; do
        case $value in
        '') arguments=("--$name") ;;
        A,B) arguments=("--$name" '1,2') ;;
        *) choices=${choices:-10} && arguments=("--$name" "${choices%% *}") ;;
        esac
        "$1" "${arguments[@]}" --version >/dev/null
    done < <(tr '\t' '|' <"$RELEASED/options/$1.tsv")
    run "$1" --no-such-option --version
    ((status == 2 || status == 125))
    holds --no-such-option <<<"$output"
}

@test "released: stackfold gives the same output and status" {
    replays stackfold
}

@test "released: flame gives the same frames and status" {
    replays flame
}

@test "released: difffold gives the same output and status" {
    replays difffold
}

@test "released: foldtop gives the same output and status" {
    replays foldtop
}

@test "released: every option is still accepted" {
    for program in stackfold flame difffold foldtop; do keeps_options "$program"; done
}

@test "released: stackrec keeps its options and its own status" {
    [ -e "$BIN/stackrec" ] || skip "stackrec is not built; run make libperf"
    keeps_options stackrec
    ends_with 125 '' stackrec
}
