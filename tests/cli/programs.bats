#!/usr/bin/env bats
load helpers

# tries PROGRAM INPUT FLAG[=VALUE]...
# Each prefix of each flag, in four spellings, does what the flag does or is refused as ambiguous.
tries() {
    local program=$1 input=$2 flag name value prefix size unstable
    shift 2
    for flag in "$@"; do
        name=${flag%%=*} value=()
        unstable=
        [[ $name != random ]] || unstable='s/\(fill\|data-names\)="[^"]*"//'
        [[ $flag != *=* ]] || value=("${flag#*=}")
        "$program" "--$name" "${value[@]}" "$input" | sed "$unstable" >expected
        [ -s expected ]
        for ((size = 1; size <= ${#name}; size++)); do
            prefix=${name:0:size}
            if ((size < ${#name} && $(lines "$@" | grep -c "^$prefix") > 1)); then
                refuses ambiguous "$program" "--$prefix" "${value[@]}" "$input"
                continue
            fi
            "$program" "-$prefix" "${value[@]}" "$input" | sed "$unstable" | cmp - expected
            "$program" "$input" "--${prefix^^}${value[*]/#/=}" | sed "$unstable" | cmp - expected
        done
    done
}

# Without --inline, --context acts only on the calls that perf expanded.
with_inline() {
    stackfold --inline "$@"
}

# bats test_tags=slow
@test "options: every prefix of every flag of stackcollapse-perf.pl" {
    cat "$SCRIPT"/{tags,srcline,dso-deleted,multi-event}.perf >in
    # --inline and --context act only on a frame whose file is at hand and has inlined calls.
    cc -O2 -g -shared -fPIC "$ROOT/tests/programs/library.c" -o library.so
    read -r start size < <(nm -S library.so | awk '$4 == "local" { print $1, $2 }')
    for ((offset = 0; offset < 16#$size; offset++)); do
        printf 'app 1 200.000000: 1 cycles:\n\t%x local+0x%x (%s)\n\n' $((16#$start + offset)) "$offset" "$PWD/library.so"
    done >>in
    lines 'app 1 201.000000: 1 cycles:' $'\t7f00 compiled+0x1 (/tmp/perf-1.map)' $'\t1234 [unknown] (/absent/app)' >>in
    flags=(pid tid kernel jit all addrs srcline inline event-filter=instructions:u)
    # Each flag has an output of its own, so a prefix that is taken for another flag, or for none, shows.
    with_inline --context in | cksum >sums
    for flag in quiet "${flags[@]}"; do stackfold "--$flag" in | cksum; done >>sums
    sort sums | uniq -d | diff /dev/null -
    tries stackfold in "${flags[@]}"
    tries with_inline in context
}

# bats test_tags=slow
@test "options: every prefix of every flag of flamegraph.pl" {
    printf 'main\tclass=x\n' >attributes
    tries flame "$FOLDED/sort-split.folded" fonttype=Arial width=500 height=20 encoding=ISO-8859-1 fontsize=9 \
        fontwidth=2.5 minwidth=35% title=T subtitle=S nametype=N countname=C nameattr=attributes total=200 \
        factor=2 colors=io bgcolors=blue hash random cp reverse inverted flamechart negate notes=N help
}

@test "options: added flags are spelled in full, and mistakes are named" {
    refuses 'unknown option --sampl;' stackfold --sampl
    refuses '--width needs a value' flame --width
    refuses '--reverse takes no value' flame --reverse=1
    refuses "not 'wide'" flame --width wide
    refuses "not 'pink'" flame --colors pink
    flame --title -count "$FOLDED/crlf.folded" | holds '>-count<'
    cp "$FOLDED/crlf.folded" ./--all
    stackfold -- --all | total | gives 100
}

@test "every program has --help and --version" {
    for program in stackfold flame difffold foldtop; do
        "$program" --help | holds "usage: $program"
        "$program" --version | holds "$program (flamekit) "
    done
}

@test "unreadable input is named" {
    refuses 'cannot read absent: No such file' fold absent
    refuses 'cannot read .: Is a directory' flame .
}

@test "-o replaces a file only on success, and keeps its mode and links" {
    mkdir folder && echo old >folder/result && chmod 640 folder/result && ln -s folder/result link
    refuses 'no samples' flame -o link /dev/null
    gives old <folder/result
    fold --output link <<<'a 1'
    gives 'a 1' <folder/result
    stat -c %a folder/result | gives 640
    fold -o link link link
    gives 'a 2' <./link
    find folder -type f | gives folder/result
    refuses 'cannot write absent/x' fold -o absent/x link
}

@test "a failed write is exit 2, and a closed pipe is SIGPIPE" {
    seq -f 'main;f%g 1' 400000 >in
    refuses 'No space left' fold -o /dev/full in
    fold in | head -n 1 >/dev/null || echo "${PIPESTATUS[0]}" >status
    gives 141 <status
}

@test "names cannot drive a terminal" {
    in_terminal "fold $FOLDED/control-char.folded" | holds $'tint\xef\xbf\xbd[1m'
    says $'\xef\xbf\xbd[2J' fold < <(lines 'a 1 1.000000: e:' '' $'a 1 1.000000: \e[2J:')
}

@test "a long run shows progress on a terminal only" {
    seq -f 'main;f%g 1' 50000 >in
    slowly='{ cat in; sleep 1.2; cat in; }'
    in_terminal "$slowly | fold -o result" | holds 'reading standard input: '
    bash -c "$slowly" | fold -o result 2>err
    [ ! -s err ]
}

@test "a terminal on standard input is not waited for" {
    run -2 in_terminal flame
    holds 'no input' <<<"$output"
}

@test "flame, foldtop and difffold take fold's options" {
    cp "$SCRIPT/multi-event.perf" events.perf
    for options in '--event instructions:u' '--samples --no-comm' '--hide main --recursion'; do
        read -ra words <<<"$options"
        fold -q --header --tag "${words[@]}" events.perf >chosen
        foldtop -q --to tsv chosen | same_as foldtop -q --to tsv "${words[@]}" events.perf
        flame -q chosen | titles >frames
        flame -q "${words[@]}" events.perf | titles | same_as cat frames
        difffold -q chosen chosen | sed 's/_\[.\]//g' | same_as difffold -q "${words[@]}" events.perf events.perf
    done
    flame -q --event instructions:u events.perf | titles | cut -d ' ' -f 1,2 | gives 'all (700' 'server (700' 'main (700' 'reply (700'
    difffold -q --event instructions:u events.perf events.perf | tail -n 1 | gives 'server;main;reply 700 700'
    lines '@0.000000;a;b 1' '@1.000000;a;c 2' | foldtop --time 1, --no-comm --to tsv | cut -f 3,6 | gives $'self\tname' $'2\tc'
    lines 'a;b 1 2' 'a;c 3 4' | flame --ignore b | titles | holds 'all (4 counts'
    refuses 'no-such-folder' foldtop --symfs no-such-folder events.perf
    refuses 'not an extended regular expression' flame --focus '(' events.perf
}

@test "a pattern that matches nothing gets a note" {
    lines 'a;b 1' >profile
    for program in fold flame foldtop; do
        says "--ignore 'c' matches no name" "$program" --ignore c --hide b profile
        lacks --hide err
    done
    says "--hide 'f(int)' matches no name; write \\ before" difffold --hide 'f(int)' profile profile
    says "--skip-after 'c' is the name of no frame" fold --skip-after c profile
}
