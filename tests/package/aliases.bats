#!/usr/bin/env bats
# The .pl aliases, run directly and by perl.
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
    for runner in env perl; do
        $runner 'old names/stackcollapse-perf.pl' "$SCRIPT/rust.perf" | holds ';_RNv'
        lines 'a 1' | $runner 'old names/difffolded.pl' - <(lines 'a 2') | gives 'a 1 2'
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
