#!/usr/bin/env bats
# heaptrack's logs: a made one for each rule, and real ones against heaptrack_print.
load helpers

LOG=$BATS_TEST_DIRNAME/../../testdata/made.heaptrack
PEAK=('main;[libz.so] 2000' 'main;parse;grow 107')

burst() {
    subject burst cc -O1 -g "$ROOT/tests/programs/burst.c"
}

# track NAME ARGUMENT...: writes NAME.zst. With no display, heaptrack cannot open its window.
track() {
    command -v heaptrack >/dev/null || skip "heaptrack is not installed"
    env -u DISPLAY -u WAYLAND_DISPLAY heaptrack -o "$@" >tracked 2>&1 || [ -s "$1.zst" ]
}

# Sums folded text by its last frame, without the file that heaptrack_print adds.
by_leaf() {
    awk '{ count = $NF; sub(/( \([^ ]*\))?;? [0-9]+$/, ""); sub(/.*;/, ""); sub(/^(0x|\[).*/, "unnamed"); sum[$0] += count }
        END { for (name in sum) if (sum[name]) printf "%s %.0f\n", name, sum[name] }' | sort
}

printed() {
    heaptrack_print "$2" --disable-builtin-suppressions --flamegraph-cost-type "$1" -F printed.folded >/dev/null
    by_leaf <printed.folded
}

@test "heaptrack: the peak, the leaks and the sums, packed or not" {
    fold --strict --header "$LOG" | gives '# flamekit event=held unit=bytes total=2107 at=peak time=0.020000' "${PEAK[@]}"
    gzip <"$LOG" | fold --strict | gives "${PEAK[@]}"
    zstd <"$LOG" | fold --strict --workers 1 | gives "${PEAK[@]}"
    sed 's/$/\r/' "$LOG" | fold --strict | gives "${PEAK[@]}"
    fold --at end "$LOG" | gives 'main;parse;grow 7'
    fold --at +0.015 "$LOG" | gives 'main;parse;grow 100'
    fold --event allocated "$LOG" | gives 'main;[libz.so] 3000' 'main;parse;grow 107'
    fold --event allocations "$LOG" | gives 'main;[libz.so] 3' 'main;parse;grow 2'
    fold --event temporary "$LOG" | gives 'main;[libz.so] 2'
    fold --timed "$LOG" | fold | gives "${PEAK[@]}"
}

@test "heaptrack: --time tells a stack's blocks apart by their sizes" {
    fold --time +0.015,+1 --at end "$LOG" | gives 'main;parse;grow 7'
    says 'nothing is held' fold --time +0,+0.015 --at end "$LOG"
}

@test "heaptrack: inlined calls, lines, libraries and addresses" {
    fold --at end --no-inline "$LOG" | gives 'main;parse 7'
    fold --at end --srcline "$LOG" | gives 'main:app.c:9;parse:app.c:30;grow:app.c:20 7'
    fold --addrs "$LOG" | holds '7f8020'
    foldtop --by dso "$LOG" | holds libz.so
    sed 's/^a 7 3/a 7 0/' "$LOG" | fold --at end | gives '[unknown] 7'
}

@test "heaptrack: older versions are read, and a newer one is refused" {
    for version in '10100 2' '10000 1' 10200; do
        sed -E "1s/.*/v $version/; s/^s [0-9a-f]+ /s /" "$LOG" | fold --strict | gives "${PEAK[@]}"
    done
    lines 'X ./app' 's /opt/app' 's main' 's parse' 'i 10 1 2' 't 1 0' 'i 20 1 3' 't 2 1' \
        '+ 64 1 a0' '+ 8 2 b0' '- a0' '- a0' '- f0' '+ 1 2 a0' 'c a' >oldest
    fold oldest | gives 'main 100' 'main;parse 8'
    sed '1i v 10000' oldest | says 'left out 2 frees' fold --at end
    gives 'main;parse 9' <out
    sed '1s/3$/4/' "$LOG" | refuses 'has file version 4' fold
    sed 1d "$LOG" | refuses 'lacks its first line' fold --format heaptrack
    cat "$LOG" "$LOG" | refuses 'line 45: a second heaptrack log' fold
}

@test "heaptrack: bad numbers and double frees are counted" {
    sed 's/^- 0/&\n&/' "$LOG" | says 'left out 1 free of a block that was not held' fold --at end
    gives 'main;parse;grow 7' <out
    sed 's/^+ 0/&\n+ 9\n- 100000000\n+ 10000000000000000\n+ x\n+\n? 1\nc ffffffffffffffff/' "$LOG" | says 'line 22: an allocation or a free is of a size that is not listed; skipped 7 bad lines' fold
    gives "${PEAK[@]}" <out
    sed 's/^a 64 3/a 64 9/' "$LOG" | says 'skipped 3 bad lines' fold
    gives 'main;[libz.so] 2000' 'main;parse;grow 7' <out
    sed 's/^t 2 1/t 2 2/' "$LOG" | says 'its address or caller is not listed' fold
    gives '[unknown] 107' 'main;[libz.so] 2000' <out
    sed 's/^i 401200 1 2/i 401200 1 ff/' "$LOG" | says 'a string that is not listed' fold --at end
    gives '[unknown];parse;grow 7' <out
    sed 's/^s 4 main/s 5 main/' "$LOG" | says 'not of the size that it gives' fold --at end
    gives '[app];parse;grow 7' <out
}

@test "heaptrack: an attached run and a program's own suppressions are noted" {
    sed '3a A' "$LOG" | says 'attached to a running process' fold --strict
    gives "${PEAK[@]}" <out
    sed '3a S leak:grow' "$LOG" | says 'suppressions of leaks are not applied' fold --strict --at end
    gives 'main;parse;grow 7' <out
}

@test "heaptrack: the peak and the leaks equal heaptrack_print's, by function" {
    burst
    track log ./burst 40 2000
    fold --strict log.zst | by_leaf | same_as printed peak log.zst
    fold log.zst | by_leaf | grep -v unnamed | gives 'burst 67108864' 'leak 86016'
    fold --at end log.zst | by_leaf | same_as printed leaked log.zst
    fold --at end log.zst | by_leaf | holds 'leak 163840'
    fold --event allocations log.zst | by_leaf | same_as printed allocations log.zst
    fold --event temporary log.zst | by_leaf | gives 'burst 1' 'churn 80000'
    zstd -dc log.zst | fold --workers 1 | same_as fold log.zst
}

@test "heaptrack: the lines of an argument are not records" {
    burst
    track log ./burst 2 1 $'an argument\ns = of\na few lines'
    fold --strict --at end log.zst | by_leaf | holds 'leak 8192'
}

@test "heaptrack: a killed process gives what its log holds, with a warning" {
    lines '#include <signal.h>' '#include <stdlib.h>' 'int main(void) { for (int i = 0; i < 9999; i++) if (!malloc(10)) return 1; raise(SIGKILL); }' >killed.c
    cc -O0 killed.c -o killed
    track log ./killed
    says 'the log ends early' fold --at end log.zst
    by_leaf <out | holds "main $(($(zstd -dc log.zst | grep -c '^+ 1$') * 10))"
    by_leaf <out | same_as printed leaked log.zst
}

@test "heaptrack: a raw log is refused with a command that makes it readable" {
    burst
    track log --raw ./burst 2
    refuses 'this is a raw heaptrack log' fold log.raw.zst
    # shellcheck disable=SC2016
    sed -E 's/.*`(zstd[^`]*)`.*/\1/; s/FILE/log.raw.zst/' err | sh
    fold --at end OUTPUT | by_leaf | holds 'leak 8192'
}
