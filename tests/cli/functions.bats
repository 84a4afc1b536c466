#!/usr/bin/env bats
# What a table takes for one function, and the advice that it gives.
load helpers

own() {
    foldtop -q --to tsv "$@" | awk -F'\t' 'NR > 1 && $3 > 0 { print $3, $6 }'
}

@test "functions: the tiers and tags of a JIT function are one row" {
    lines 'java;run_[j];parse_[0] 1' 'java;run_[j];parse_[1] 2' 'java;run_[j];parse_[j] 4' 'java;run_[1];parse_[i] 8' \
        'java;parse 16' 'java;run_[j];render_[j] 30' >java
    own java | gives '31 parse' '30 render'
    own --callers '^parse$' java | gives '16 java' '15 run'
    lines 'node;JS:~parse a.js:1:2 1' 'node;JS:^parse a.js:1:2 2' 'node;JS:+parse a.js:1:2 4' "node;JS:*'parse a.js:1:2 8" \
        'node;LazyCompile:*parse a.js:1:2 16' 'node;JS:*parse a.js:9:2 30' >node
    own node | gives '31 JS:parse a.js:1:2' '30 JS:parse a.js:9:2'
    own --focus '^JS:parse a.js:1:' node | gives '31 JS:parse a.js:1:2'
    own --focus '^JS:\^' node | gives '2 JS:parse a.js:1:2'
    lines 'a;f-liftoff 1' 'a;f-turbofan 2' 'a;lib`G()[QuickJitted] 4' 'a;lib`G()[OptimizedTier1] 8' | own | gives '12 lib`G()' '3 f'
    fold node | grep -c '' | gives 6
}

@test "functions: a comparison takes a change of tier for no change" {
    lines 'node;JS:~parse a.js:1:2 600' 'node;render_[0] 400' >before
    lines 'node;JS:*parse a.js:1:2 600' 'node;render_[j] 400' >after
    difffold -q --report --to tsv before after | grep -c '' | gives 1
}

@test "functions: the lines in the names of py-spy and rbspy count as lines" {
    lines '<module> (app.py:30);dedupe (app.py:9) 5' '<module> (app.py:30);dedupe (app.py:10) 3' '<module> (app.py:31);load (lib (old)/io.py:4) 1' >py
    own --by line py | gives '5 app.py:9' '3 app.py:10' '1 io.py:4'
    own --by file py | gives '8 app.py' '1 io.py'
    foldtop -q --annotate '^dedupe$' --to tsv py | cut -f 3,6 | tail -n +2 | gives $'5\tapp.py:9' $'3\tapp.py:10'
    flame py | holds '>dedupe (app.py:9)<'
    lines '<main> - app.rb:3;block in run - app.rb:7 2' | own --by line | gives '2 app.rb:7'
    lines 'thread (0x12);connect (db:5432) 1' | refuses 'needs source lines' foldtop --by line
}

@test "functions: --srcline tells apart those that have a file but no line" {
    cat >in.json <<'END'
{"$schema":"https://www.speedscope.app/file-format-schema.json",
 "shared":{"frames":[{"name":"run","file":"a.py"},{"name":"run","file":"b.py"}]},
 "profiles":[{"type":"sampled","name":"p","unit":"none","startValue":0,"endValue":3,"samples":[[0],[1]],"weights":[2,1]}]}
END
    fold --srcline --no-comm in.json | gives 'run:a.py:0 2' 'run:b.py:0 1'
    own --by file in.json | gives '2 a.py' '1 b.py'
}

@test "advice: few samples matter only where they were drawn" {
    for exact in 'lock unit=ns' 'park unit=ns' 'delay unit=ns' 'contentions unit=events' 'malloc unit=bytes'; do
        lines "# flamekit event=$exact samples=1 total=900" 'a;b 900' | foldtop >out
        holds Total: <out
        lacks 'too few' out
    done
    for drawn in 'cpu-clock unit=ns' 'alloc unit=bytes'; do
        lines "# flamekit event=$drawn samples=1 total=900" 'a;b 900' | foldtop | holds 'too few samples (1)'
    done
}

@test "advice: a pattern that matches nothing gets the nearest functions" {
    lines 'a;main;__memmove_avx_unaligned_erms 1' 'a;main;__memcmp_avx2 1' 'a;main;Parser::parseRow 1' 'a;main;malloc 1' >in
    says "'^memcpy\$' matches no name; the nearest: __memmove_avx_unaligned_erms" foldtop --callers '^memcpy$' in
    says 'the nearest: Parser::parseRow' fold --hide '^parse_row$' in
    says 'the nearest: malloc' flame --ignore mallco in
    refuses 'the nearest: malloc' difffold --fail-over 1 --focus '^Malloc$' in in
    fold --hide '^compress$' in 2>&1 >/dev/null | gives "fold: note: --hide '^compress\$' matches no name"
}
