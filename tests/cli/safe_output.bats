#!/usr/bin/env bats
# Output must not destroy an input, nor act on the spreadsheet or terminal that shows it.
load helpers

DEMO=$ROOT/testdata/demo.perf

@test "output: no program replaces a recording that it reads, by any name" {
    cp "$DEMO" own && ln -s own soft && ln own hard
    for program in fold flame foldtop "difffold $DEMO"; do
        read -ra command <<<"$program"
        for name in own soft hard; do refuses "$name is also an input" "${command[@]}" own -o $name; done
        # shellcheck disable=SC2094
        refuses 'own is also an input' "${command[@]}" - -o own <own
    done
    cmp "$DEMO" own
    run -1 compgen -G '.[a-z]*'
}

@test "output: side inputs and the files of a directory are inputs too" {
    lines 'main	href=x' >side
    refuses 'side is also an input' flame --nameattr side "$DEMO" -o side
    refuses 'side is also an input' fold --kallsyms side "$DEMO" -o side
    cp "$BIN/flame" program
    refuses 'program is also an input' fold --binary program "$DEMO" -o program
    record --threads -e cpu-clock -g true
    cp -r perf.data kept
    for program in fold flame; do
        for file in data data.0; do refuses "$file is also an input" $program perf.data -o perf.data/$file; done
    done
    diff -r kept perf.data
}

@test "output: only folded text may replace folded text" {
    lines 'b 1' 'a 2' 'b 3' >own
    for program in flame foldtop 'fold --list' 'fold --to pprof' 'difffold '{--report,--growth,-n}' own'; do
        read -ra command <<<"$program"
        refuses 'own is also an input' "${command[@]}" own -o own
    done
    fold own -o own
    gives 'a 2' 'b 4' <own
    difffold <(lines 'a 1') own -o own
    gives 'a 1 2' 'b 0 4' <own
}

@test "output: folded text is not replaced by text that lacks its times, its header or some lines" {
    lines '@0.000000;b 1' '@0.500000;a 2' >timed
    lines '# flamekit unit=ms total=1' 'a 1' >headed
    lines '# flamekit unit=ms total=1 duration=2' 'a 1' >described
    lines 'a;b 1' 'a;c x' 'a;d 2' >damaged
    cat timed headed described damaged >kept
    for program in fold 'fold --flamechart' 'fold --header' 'difffold timed'; do
        read -ra command <<<"$program"
        refuses 'would destroy its times' "${command[@]}" timed -o timed
    done
    refuses 'would destroy its header' fold headed -o headed
    refuses 'would destroy its description' fold --header described -o described
    refuses 'would destroy it;' fold damaged -o damaged
    fold --timed timed -o timed
    fold --header headed -o headed
    fold --header --describe described -o described
    cat timed headed described damaged | cmp - kept
}

@test "output: a loop of links is an error" {
    ln -s one two && ln -s two one
    refuses 'cannot write one: Too many levels' fold "$DEMO" -o one
    [ -L one ]
    [ -L two ]
}

@test "output: TSV cells are inert, and JSON keeps exact names" {
    lines '=1+1 7' '-[NSView draw] 6' '+x 5' '@y 4' 'r;"open 3' "'z 2" 'a=b 1' >names
    foldtop --to tsv names | cut -f 6 | gives name "'=1+1" "'-[NSView draw]" "'+x" "'@y" "'\"open" "''z" a=b r
    foldtop --to json names | holds '"name":"=1+1"'
    difffold --report --to tsv <(lines '-a 1' 'b 1') <(lines 'b 1') | cut -f 3,9 | gives $'self_change\tname' $'-50.00\t\'-a' $'50.00\tb'
}

@test "output: invisible controls reach no terminal" {
    local marks=$'\xe2\x80\xae\xe2\x81\xa6\xe2\x80\x8f\xd8\x9c\xe2\x80\xa8\xf3\xa0\x80\x81'
    lines "# flamekit event=e$marks unit=u$marks" "left${marks}right 1" >marked
    echo "x$marks" >name
    # shellcheck disable=SC2016
    for command in fold 'fold --header' 'fold --list' 'fold "$(cat name)"' flame 'flame --terminal' 'difffold marked' \
        'foldtop --to '{text,tsv,json,markdown}; do
        in_terminal "$command marked" >shown || true
        [ -s shown ]
        run -1 grep -aE $'\xe2\x80[\xae\x8f\xa8]|\xe2\x81\xa6|\xd8\x9c|\xf3\xa0' shown
    done
    foldtop --to json marked | holds '"left\u202e\u2066\u200f\u061c\u2028\udb40\udc01right"'
    fold marked | gives "left${marks}right 1"
}

@test "output: --encoding takes only encodings that exist and include ASCII" {
    for name in nan UTF-16 UTF-7 IBM037; do refuses '--encoding takes' flame --encoding $name "$DEMO"; done
    for name in utf-8 US-ASCII ISO-8859-1 windows-1252; do flame --encoding $name "$DEMO" | titles | holds count_primes; done
}
