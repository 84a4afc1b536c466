#!/usr/bin/env bats
# The .pl aliases, run directly and by perl.
# shellcheck disable=SC2016,SC2030,SC2031,SC2086
load ../cli/helpers

kit() {
    MAKEFLAGS='' make -s -C "$ROOT" "$@" PREFIX="$PWD/pre fix" ALIASDIR="$PWD/old names"
}

@test "aliases: they run both ways, replace the released links, and uninstall" {
    kit install
    mkdir 'old names'
    ln -sr 'pre fix/bin/flame' 'old names/flamegraph.pl'
    ln -sr 'pre fix/bin/stackfold' 'old names/stackcollapse-perf.pl'
    kit install-aliases
    kit install-aliases
    cmp "$ROOT/bin/flame" 'pre fix/bin/flame'
    ln -s 'old names/flamegraph.pl' linked.pl
    for runner in env perl 'perl -w' 'perl -W -Mstrict -Ilib -CSDA' 'env PATH=/usr/bin perl -T'; do
        $runner 'old names/stackcollapse-perf.pl' "$SCRIPT/rust.perf" | holds ';_RNv'
        lines 'a 1' | $runner 'old names/difffolded.pl' - <(lines 'a 2') 2>&1 | gives 'a 1 2'
        lines 'a 1' | $runner ./linked.pl --countname 'two words' | titles | holds 'a (1 two words'
        refuses 'no samples' $runner ./linked.pl </dev/null
    done
    kit uninstall
    [ -z "$(find 'pre fix' 'old names' ! -type d)" ]
}

@test "aliases: someone else's script stays" {
    mkdir 'old names'
    lines '#!/usr/bin/perl' 'print 1;' >'old names/flamegraph.pl'
    refuses "flamegraph.pl is not flamekit's and stays" kit install-aliases
    kit uninstall
    gives '#!/usr/bin/perl' 'print 1;' <'old names/flamegraph.pl'
}

@test "aliases: the other stackcollapse scripts keep their own spelling" {
    kit install-aliases
    PATH="$PWD/old names:$PATH"
    cp "$ROOT"/testdata/{counts,dumps}/* .
    stackcollapse-gdb.pl gdb.txt | gives 'main;steer;poll 1' 'start_thread;hoist;coil;??;read 1'
    stackcollapse-bpftrace.pl bpftrace-flush-left.txt |
        gives '0x7f3a10002000;main+80;fill_basket+9 7' 'main+55;walk_row+307;pick_apple+16 30' 'main+55;walk_row+307;pick_apple+24 2'
    stackcollapse-stap.pl systemtap.txt | gives 'boot_last;idle_round;rest_core 2404' 'system_call_fastpath;file_pull;reel_wind 37'
    lines ' 0x401000 : Rope::coil(int)+0x4/0x20 [/bin/ship]' $'\t3' | stackcollapse-stap.pl | gives 'Rope::coil(int) 3'
    lines '              a`A::f(int)+0x1' '              a`g(int)+0x2' '                4' | stackcollapse.pl | gives 'a`g(int);a`A::f 4'
    lines '' '' '' '              a`_Z4sortv+0x12' '              0x7f10' '              a`0x4010' '                4' |
        stackcollapse.pl | gives 'a`0x4010;0x7f10;a`_Z4sortv 4'
    lines 'a;b;b;c 7 1' 'a;a;b;c 7 2.5' | perl 'old names/stackcollapse-recursive.pl' | gives 'a;b;c 7 3.5'
    lines 'f;f_[i];f_[i] 1' | stackcollapse-recursive.pl | gives 'f;f_[i] 1'
}

@test "aliases: stackcollapse-jstack.pl keeps running threads, and takes its flags in every spelling" {
    kit install-aliases
    PATH="$PWD/old names:$PATH"
    sed '/^"carrier/,/^$/d; s/"till/"my till/' "$ROOT/testdata/dumps/jstack.txt" >in
    says '2 of 4 samples are of waiting threads, and are left out' stackcollapse-jstack.pl in
    gives 'my till;java.lang.Thread.run;com.shop.Till.add 2' <out
    stackcollapse-jstack.pl -s --INCLUDE-TI in | gives 'my till-'{7,8}';j.l.Thread.run;c.s.Till.add 1'
    for flag in --no-include-tname --noinclude-tname -no-include-tn; do
        stackcollapse-jstack.pl --shorten --nos "$flag" <in | gives 'java.lang.Thread.run;com.shop.Till.add 2'
    done
    refuses ambiguous stackcollapse-jstack.pl --include in
}
