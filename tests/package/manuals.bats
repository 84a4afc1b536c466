#!/usr/bin/env bats
# The option tables, --help, the man pages, docs/ and the completions say the same.
load ../cli/helpers

programs() {
    echo stackfold flame difffold foldtop
    [ ! -e "$BIN/stackrec" ] || echo stackrec
}

spellings() {
    grep -oE '(^| )--?[A-Za-z][a-z-]*' | tr -d ' ' | sort
}

@test "manuals: --help and the man page list just the options that exist" {
    for program in $(programs); do
        "$program" --list-options | awk -F'\t' '{ print "--" $1 } $2 { print "-" $2 }' | sort >known
        "$program" --help | grep '^  -' | cut -c 1-25 | spellings | diff known -
        sed -n '/^\.SH OPTIONS/,/^\.SH/{/^\.TP/{n;s/\\f.//g;s/\\-/-/g;p}}' "$ROOT/man/$program.1" | spellings | diff known -
        MANWIDTH=500 man --warnings -l "$ROOT/man/$program.1" >page 2>warnings
        diff /dev/null warnings
        for choice in $("$program" --list-options | cut -f 4); do grep -qwe "$choice" page; done
        for option in $(<known); do grep -qE -e "(\`| )$option\b" "$ROOT"/docs/*.md || { echo "$option" && false; }; done
    done
}

@test "manuals: --help has a line of 80 columns for each option, under headings, and ends with two examples" {
    for program in $(programs); do
        "$program" --help >help
        (($(wc -L <help) <= 80))
        grep -c '^  -' help | gives "$("$program" --list-options | wc -l)"
        sed -n 4p help | grep -x '[A-Z].*:'
        tail -n 3 help | head -n 1 | gives Examples:
        tail -n 2 help | grep -c -w "$program" | gives 2
    done
}

@test "manuals: the examples run" {
    [ -e "$BIN/stackrec" ] || skip "stackrec is not built; run make libperf"
    needs_kernel
    app
    sed -n '/^\.EX/,/^\.EE/{/^\./d;s/\\-/-/g;s/\\(aq/'"'"'/g;p}' "$ROOT"/man/*.1 >commands
    HOME=$PWD bash -exo pipefail commands >printed
    holds is_prime <printed
    titles <off.svg | holds nanosleep
}

@test "completions: they are as completions/update writes them" {
    [ -e "$BIN/stackrec" ] || skip "stackrec is not built; run make libperf"
    cp -r "$ROOT/completions" fresh
    fresh/update "$BIN"
    diff -r "$ROOT/completions" fresh
}

CASES=(
    'flame --colors ja|flame --colors java'
    'flame --color=pur|flame --color=purple'
    'flame --bgcolors ye|flame --bgcolors yellow'
    'flame --termi|flame --terminal'
    'flame eve|flame events.perf'
    'stackfold --format jem|stackfold --format jemalloc'
    'stackfold events.perf --event ins|stackfold events.perf --event instructions:u'
    'fold events.perf --event instructions:|fold events.perf --event instructions:u'
    'stackfold --symfs sy|stackfold --symfs symbols/'
    'difffold --to mar|difffold --to markdown'
    'foldtop --sort chi|foldtop --sort children'
    'stackrec -e pa|stackrec -e page-faults'
    'stackrec -- foldt|stackrec -- foldtop'
    'stackrec -- foldtop eve|stackrec -- foldtop events.perf'
)

# Installs, and makes the files that the cases name.
prepare() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
    [ -e "$BIN/stackrec" ] || skip "stackrec is not built; run make libperf"
    make -s -C "$ROOT" install-aliases PREFIX="$PWD/kit"
    PATH=$PWD/kit/bin:$PATH
    cp "$SCRIPT/multi-event.perf" events.perf && mkdir symbols && touch symbol-file
}

# types_tab SHELL SETUP: types each case and a tab at the shell's prompt, and has it echo the result.
types_tab() {
    local case
    {
        echo "$2"
        for case in "${CASES[@]}"; do printf '%s\t\1echo >>completed \n' "${case%|*}"; done
        echo exit
    } | HOME=$PWD TERM=xterm timeout 120 script -qec "$1" /dev/null >screen
    sed 's|symbols$|&/|' completed | gives "${CASES[@]#*|}"
}

@test "completions: bash" {
    prepare bash
    types_tab 'bash --norc -i' '. kit/share/bash-completion/completions/flame'
}

@test "completions: zsh" {
    prepare zsh
    # shellcheck disable=SC2016
    types_tab 'zsh -f -i' 'bindkey -e; fpath=($PWD/kit/share/zsh/site-functions $fpath); autoload compinit; compinit -uD'
}

@test "completions: fish" {
    prepare fish
    for case in "${CASES[@]}"; do
        HOME=$PWD XDG_DATA_DIRS=$PWD/kit/share fish -c "complete -C '${case%|*}'" | cut -f 1 | head -n 1 | gives "${case##* }"
    done
}
