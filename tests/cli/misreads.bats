#!/usr/bin/env bats
# Input that could pass for something else is read rightly, or is refused by name.
load helpers

# seems WHAT FORMAT: the text that printf makes of FORMAT is refused as WHAT.
seems() {
    # shellcheck disable=SC2059
    printf -- "$2" >input
    refuses "looks like $1" fold input
    refuses '' flame input
    refuses '' foldtop input
}

@test "misreads: other tools' profiles are refused by name" {
    seems 'a gperftools' 'heap profile: 1: 8 [1: 8] @ heap\nMAPPED_LIBRARIES:\n1-2 rw-p 0 00:00 0\n3-4 rw-p 0 00:00 0\n'
    seems 'legacy pprof' 'threadcreate profile: total 0\n'
    seems 'legacy pprof' '--- contention:\ncycles/second = 1000\nsampling period = 1\n'
    refuses 'not a profile' fold < <(lines 'X ./app' 's 4 main' 't 1 0' 'a 1770 1' '+ 0' '+ 0' '- 0')
    lines 'v 10400 3' 'main;f 2' | fold | total | gives 5
    seems 'a GHC' '\tMon Mar 4 Time and Allocation Profiling Report (Final)\n\n CAF Main <x>                    239 0\n'
    seems 'a callgrind' 'version: 1\nevents: Ir\nfn=main\n16 20\n17 4\n18 9\n19 2\n'
    seems 'a Python cProfile' '\373)\3\332\4a.pyi\1\0\0\0'
    seems 'a Python cProfile' '{(\3\0\0\0s\4\0\0\0a.py'
    seems "a report of Python's" '  3 function calls in 0.1 seconds\n\n   ncalls  tottime  percall  cumtime\n'
    seems "V8's tick log" 'v8-version,6,0,287,53,0\ntick,0x10,5,0\n'
    seems 'a call graph of FreeBSD' '@ cycles [7 samples]\n\n100.0%%  [7]  main @ /bin/app\n'
    seems 'a call tree copied' 'Weight\tSelf Weight\tSymbol Names\n4 s  100.0%%\t0 s\t start\n'
    seems 'a call tree of Visual' 'Level,Function Name,Number of Calls,\n0,"app.exe",0,\n'
    seems 'a report of VTune' 'Function Stack,CPU Time:Self,Module\nTotal,0.0,[Unknown]\n'
    seems 'an Android' '*version\n3\nclock=dual\n*threads\n1\tmain\n'
    seems "a profile of Ruby's" '{"version":1.2,"mode":"wall","samples":5,"gc_samples":0,"frames":{}}'
    seems 'a DHAT' '{"dhatFileVersion":2}'
    seems "the output of \`perf report" '# Overhead  Command  Symbol\n    60.00%%  app  [.] main\n'
    seems 'a page of stackvis' '<!DOCTYPE html>\n<!-- by "stackvis share" -->\n'
}

@test "misreads: files that are no profiles are refused by name" {
    seems JSON '{"nodes": [],\n "startTime": 5\n}\n'
    seems JSON "{\"a\":\"$(printf '%0100000d' 0)\"}"
    lacks ClickHouse err
    refuses 'FORMAT TSVRaw' fold <<<'{"meta": [{"name": "line", "type": "String"}], "data": []}'
    seems 'an SVG' '<?xml version="1.0"?>\n<svg></svg>\n'
    seems 'XML or HTML' '<!DOCTYPE html>\n<html></html>\n'
    seems CSV 'stack,count\nmain;f,5\n'
    seems CSV 'Profile of Monday\r\n\r\nstack;count\r\n"main;f";5\r\n"main;g(a, b)";7\r\n'
    seems 'a zip' 'PK\3\4\0\0'
    seems 'xz' '\3757zXZ\0\0'
    seems 'plain prose' 'Some words on a page,\nand then some more.\n'
    refuses 'an ELF program' fold "$BIN/flame"
    tar -cf input.tar -C "$FOLDED" chart.folded
    refuses 'a tar archive' fold input.tar
}

@test "misreads: only wrapped lines are blamed on the system's fold" {
    printf 'main;%0300d;x 5\n' 1 2 | tr 0 a | command -p fold >wrapped
    refuses "the system's fold has wrapped" fold wrapped
    refuses 'not a profile' fold < <(lines 'x=1' 'y=2')
    run -1 grep -q wrap err
}

@test "misreads: a ClickHouse export that is not raw gets the advice" {
    local dump
    for dump in 'heap_v2/524288\n  t*: 1: 8 [0: 0]\n' '"--- symbol"' '{"line":"heap_v2\/1"}' \
        '"heap_v2/524288"' 'main;f 1\nmain;g 2' 'main;f\t1\nmain;g\t2\n'; do
        refuses 'FORMAT TSVRaw' fold <<<"$dump"
    done
}

@test "misreads: every line that is written reads back as its stack" {
    lines 'r;# 1' 'r;# x;a 2' 'r;# x;a;"b" 3' $'r;\xef\xbb\xbfy 4' $'r;"q"\tz 5' 'r;"p" 6' 'r;#c 7' \
        'r;# flamekit unit=ns 8' >rooted
    fold --hide '^r$' rooted >exposed
    gives $'"# flamekit unit=ns"\t8' $'"# x;a"\t2' $'"# x;a;""b"""\t3' '#c 7' < <(grep '^"# \|^#' exposed)
    fold --strict exposed | total | gives 36
    fold --strict exposed | cmp - exposed
    difffold --strict exposed exposed | flame --strict | titles | holds '# x (5 counts'
    fold < <(lines '# x 5' '"# x, y 6"' 'a 1') | gives 'a 1'
}

@test "misreads: a last line with no newline is a warning only if the header's total is not met" {
    says 'may lack digits' fold --strict < <(printf 'a 10\nb 2')
    refuses 'may be cut off' fold --strict < <(printf '# flamekit total=30\na 10\nb 2')
    printf '# flamekit total=30\na 10\nb 20' >whole
    flame --strict whole whole | titles | holds 'b (40 '
}

@test "misreads: a heap dump's sums are exact or refused" {
    local half='t*: 1: 9223372036854775808 [0: 0]'
    refuses 'limit of 2^64-1' fold < <(lines heap_v2/0 "$half" '@ 0x10' "$half" '@ 0x10' "$half")
    refuses 'limit of 2^64-1' fold < <(lines heap_v2/0 "$half" '@ 0x10' "t0${half:2}" "t1${half:2}")
    refuses 'limit of 2^64-1' fold < <(lines heap_v2/99999999999 "$half" '@ 0x10' 't*: 99999999999999: 99999999999999 [0: 0]')
    # Unsampled one by one, these are 1051 and 4172. Their sum would give less.
    lines heap_v2/1024 't*: 2: 4150 [0: 0]' '@ 0x10' 't*: 1: 54 [0: 0]' '@ 0x10' 't*: 1: 4096 [0: 0]' >dump
    fold dump | total | gives 5223
    says 'line 2' fold < <(lines '' '$ cat dump' | cat - dump)
    total <out | gives 5223
}

@test "misreads: a heap dump's memory follows its distinct stacks" {
    (ulimit -v 100000 && fold --version >/dev/null 2>&1) || skip "a sanitizer owns the allocator and the address space"
    awk 'BEGIN {
        print "heap_v2/0\n  t*: 3000000: 24000000 [0: 0]"
        for (i = 0; i < 3000000; i++) print "@ 0x1010 0x1020\n  t*: 1: 8 [0: 0]"
        print "MAPPED_LIBRARIES:\n1000-2000 r-xp 00000000 08:01 12 /absent/app"
    }' | (ulimit -v 100000 && fold --workers 1) | gives '[app];[app] 24000000'
}

@test "misreads: the format does not depend on where the look at the start ends" {
    local width
    for width in {1..40}; do
        awk -v width="$width" 'BEGIN {
            printf "#%" width "s\n", ""
            for (i = 0; i < 2000; i++) print "a 1 1.000000: e:\n\t10 f (/a)\n\t20 g (/a)\n"
        }' | fold --strict | gives 'a;g;f 2000'
    done
}
