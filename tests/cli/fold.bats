#!/usr/bin/env bats
load helpers

@test "fold: each made input gives its folded file" {
    for input in "$SCRIPT"/*.perf; do
        fold --strict "$input" | diff - "${input%.perf}.folded"
    done
}

@test "fold: tags" {
    fold --kernel "$SCRIPT/tags.perf" | gives 'server;main;tick;__vdso_clock_gettime 1000' 'server;main;write;ksys_write_[k] 1000'
    fold --jit "$SCRIPT/tags.perf" | gives 'server;main;tick_[j];__vdso_clock_gettime 1000' 'server;main;write;ksys_write 1000'
    fold --all "$SCRIPT/inlined.perf" | gives 'server;main;lookup;hash_key_[i];mix_[i] 1000'
    fold --tag "$SCRIPT/srcline.perf" --srcline | gives 'server;main:main.c:9_[.];lookup:table.c:40_[.];mix:hash.h:12_[i] 1000'
}

@test "fold: roots" {
    fold --pid "$SCRIPT/comm-spaces.perf" | gives 'disk_io_worker-?;main;flush 1000'
    fold --tid "$SCRIPT/comm-spaces.perf" | gives 'disk_io_worker-?/4100;main;flush 1000'
    fold --no-comm "$SCRIPT/tracepoint-no-stack.perf" | gives '[unknown] 2'
    lines 'a;f 1' 'b;f 2' | fold --no-comm | gives 'f 3'
}

@test "fold: a flame chart goes thread by thread" {
    fold --flamechart --samples "$SCRIPT/two-threads.perf" |
        gives 'server;main;warm_up 1' 'server;main;serve 2' 'server;main;warm_up 1' 'io;main;poll 2'
}

@test "fold: time ranges include both ends" {
    fold --samples --time 1.002,1.003 "$SCRIPT/two-threads.perf" | gives 'io;main;poll 1' 'server;main;serve 1'
    fold --samples --time +0.005, "$SCRIPT/two-threads.perf" | gives 'server;main;warm_up 1'
    fold --samples --time ,+0 "$SCRIPT/two-threads.perf" | gives 'server;main;warm_up 1'
    says 'the first is at 1.000000' fold --time 5,6 "$SCRIPT/two-threads.perf"
    refuses 'ends before it starts' fold --time 6,5 "$SCRIPT/two-threads.perf"
    refuses 'needs timestamps' fold --time 1,2 "$FOLDED/crlf.folded"
}

@test "fold: events are listed, chosen and summed" {
    fold --list "$SCRIPT/multi-event.perf" | tr -s ' ' | gives ' samples total unit event' ' 1 1000 events cycles:u' ' 1 700 events instructions:u'
    says 'left out instructions:u' fold "$SCRIPT/multi-event.perf"
    fold --event cycles --event-filter instructions:u "$SCRIPT/multi-event.perf" | total | gives 1700
    refuses 'the input has cycles:u' fold --event faults "$SCRIPT/multi-event.perf"
}

@test "fold: headers add up, and units do not mix" {
    fold --header "$SCRIPT/period.perf" >a
    head -n 1 a | gives '# flamekit event=cpu-clock unit=ns samples=3 total=30303030'
    cat a a | fold --header | sed -n 1p | gives '# flamekit event=cpu-clock unit=ns samples=6 total=60606060'
    fold --header --samples "$SCRIPT/period.perf" >b
    refuses 'units ns and samples' fold a b
    lines '# flamekit colour=red unit=ns' 'a 1' | fold --header | gives '# flamekit unit=ns' 'a 1'
}

@test "fold: inputs of any format and wrapping are summed" {
    gzip <"$SCRIPT/crlf.perf" >a.gz
    zstd -q <"$SCRIPT/crlf.folded" >b
    cat a.gz a.gz | fold b - "$SCRIPT/crlf.perf" | gives 'server;main;parse 4000' 'server;main;reply 4000'
    iconv -t UTF-16 "$SCRIPT/crlf.perf" | zstd -q | fold | diff - "$SCRIPT/crlf.folded"
}

@test "fold: the system's options go to the system's fold" {
    for options in '-w 3' -w3 -sw3 '-b -3' --width=3 '--spaces --wid 3'; do
        # shellcheck disable=SC2086
        echo abcdef | fold $options | gives abc def
    done
    mkdir copy && cp "$BIN/stackfold" copy/fold
    echo abcdef | PATH=$PWD/copy:$PATH fold -w 3 | gives abc def
    fold -samples "$SCRIPT/period.perf" | total | gives 3
    refuses 'unknown option -w' stackfold -w 3
    refuses 'no fold but' env PATH="$BIN" fold -w 3
    refuses "the system's fold" fold <<<'Plain prose, in one long line.'
}

@test "fold: under the Perl tool's name it leaves names mangled" {
    ln -s "$BIN/stackfold" stackcollapse-perf.pl
    ./stackcollapse-perf.pl "$SCRIPT/rust.perf" | holds _RNvNtCs1234_4shop4cart5total
}

@test "fold: --format overrides the content" {
    refuses 'not folded text' fold --format folded "$SCRIPT/period.perf"
    refuses 'one of ' fold --format gif
}

@test "fold: no samples is a warning" {
    says 'no samples' fold </dev/null
    [ ! -s out ]
    refuses 'no samples' fold --strict <<<'# only a comment'
}

# bats test_tags=slow
@test "fold: a real recording keeps every sample, whatever fields are printed" {
    demo
    record -e cpu-clock -F 999 -g ./demo 1
    samples=$(perf script -F tid | wc -l)
    perf script | fold --strict --samples >expected
    total <expected | gives "$samples"
    holds 'main;count_primes' <expected
    for fields in +pid +misc -time -event -period -tid comm,ip,sym,dso; do
        perf script --header -F "$fields" | fold --strict --samples | diff - expected
    done
    for fields in ip ip,sym tid,ip,dso time comm,tid tid event period,time +insn; do
        perf script -F "$fields" | fold --strict --samples | total | gives "$samples"
        perf script -G -F "$fields" | fold --strict --samples | total | gives "$samples"
    done
    flame expected | titles | holds 'count_primes ('
}

@test "fold: filters" {
    lines 'app;main;run;run_[i];run;Map<int>::get_[k] 1' 'app;main;idle 2' 'app;main;run;Map<char>::get_[k] 4' >in
    fold --focus '^idle$' in | gives 'app;main;idle 2'
    fold --ignore 'get$' --ignore k in | gives 'app;main;idle 2'
    fold --hide '_\[k]' --hide '^(app|run)$' in | gives 'main 5' 'main;idle 2'
    fold --skip-after run --short --recursion in | gives 'app;main;idle 2' 'run;Map::get_[k] 5'
    fold --hide . in | gives '[unknown] 7'
    fold --header --focus reply "$SCRIPT/period.perf" | holds 'samples=1 total=10101010'
    fold --flamechart --samples --hide 'warm|serve$' "$SCRIPT/two-threads.perf" | gives 'server;main 4' 'io;main;poll 2'
    says 'no samples are left' fold --focus absent in
    refuses 'not an extended regular expression' fold --hide '(' in
}
