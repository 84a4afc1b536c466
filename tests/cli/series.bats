#!/usr/bin/env bats
load helpers

# dump BYTES ALL_BYTES [VDSO]: a dump in which the function f holds those.
dump() {
    lines '--- symbol' '0x10 f' '---' '--- heap' heap_v2/0 "  t*: 1: $1 [1: $2]" '@ 0x10' "  t*: 1: $1 [1: $2]"
    [ -z "${3-}" ] || lines MAPPED_LIBRARIES: "${3}000-${3}fff r-xp 00000000 00:00 0 [vdso]"
}

three_dumps() {
    dump 100 100 >x.7.1.i1.heap
    dump 900 1000 >x.7.2.i2.heap
    dump 300 1200 | gzip >x.7.10.f.heap.gz
}

@test "series: dumps are one heap, in the order of their numbers" {
    three_dumps
    fold --strict x.* | gives 'f 900'
    fold --strict --at end x.* | gives 'f 300'
    fold --header x.* | holds snapshot=2
    fold --event alloc_space x.* | gives 'f 1200'
    fold --timed x.* | grep -v '^#' | gives '@0.000000;f 100' '@1.000000;f 800' '@9.000000;f -600'
    foldtop x.* | holds 'at the peak (snapshot 2)'
    foldtop --event inuse_space,alloc_space --to tsv x.* | holds $'\t1200\t'
    flame x.* | titles | holds 'all (900 bytes'
    flame --timeline x.* | titles | holds 'all (900 bytes'
    fold --list x.* | holds ' 1200  bytes'
    refuses 'not in seconds' fold --at +1 x.*
}

@test "series: one dump has a peak and an end, and two can be compared" {
    three_dumps
    for at in peak end; do fold --at $at x.7.1.* | gives 'f 100'; done
    refuses 'one snapshot' fold --at +1 x.7.1.*
    difffold x.7.2.* x.7.1.* | holds 'f 900 100'
}

@test "series: dumps in a pipe or with other names are not added up" {
    three_dumps
    zcat -f x.* >joined
    says 'as one heap' fold <joined
    gives 'f 900' <out
    says 'in the order given' fold --at end <joined
    { dump 500 500 | head -c -5 && dump 700 700; } | fold | gives 'f 700'
    dump 950 2000 >late
    fold late x.* | gives 'f 950'
    refuses 'all in one pipe' fold - x.* <late
    refuses 'all in one pipe' foldtop <(cat late) <(cat late)
}

@test "series: processes are added up, each at its own moment" {
    three_dumps
    dump 50 50 >x.8.0.i0.heap
    dump 20 70 >x.8.1.i1.heap
    says '2 processes' fold x.*
    gives 'f 950' <out
    fold --at end x.* | gives 'f 320'
    refuses 'second process' fold --timed x.*
    dump 1 1 >nameless
    refuses 'does not tell of which' fold nameless x.*
    { dump 5 5 7a && dump 30 30 7b && dump 7 12 7a; } | fold | gives 'f 37'
}

@test "series: jemalloc's own dumps" {
    command -v jeprof >/dev/null || skip "jemalloc is not installed"
    subject burst cc -O1 -g "$ROOT/tests/programs/burst.c"
    MALLOC_CONF=prof:true,prof_final:true,lg_prof_sample:0,lg_prof_interval:22,prof_prefix:x LD_PRELOAD=libjemalloc.so.2 ./burst 20 3
    for file in x.*; do fold -q "$file" | total; done | sort -n | tail -n 1 >highest
    (($(<highest) > 50000000))
    fold x.* | total | same_as cat highest
    cat x.* | fold | same_as fold x.*
    fold --at end x.* | same_as fold x.*.f.heap
}

@test "series: Go's heap profiles, in the order of their times" {
    command -v go >/dev/null || skip "go is not installed"
    cat >main.go <<'GO'
package main

import ("os"; "runtime"; "runtime/pprof")

var kept []byte

//go:noinline
func hold(size int) { kept = make([]byte, size) }

func main() {
	runtime.MemProfileRate = 1
	for i, size := range []int{1 << 20, 32 << 20, 8 << 20} {
		hold(size)
		runtime.GC()
		file, _ := os.Create("cba"[i:i+1] + ".pprof")
		pprof.WriteHeapProfile(file)
	}
}
GO
    go run main.go
    fold ./*.pprof | holds "main.hold $((32 << 20))"
    fold --at end ./*.pprof | holds "main.hold $((8 << 20))"
    fold --event alloc_space ./*.pprof | holds "main.hold $((41 << 20))"
    fold --at end c.pprof | holds "main.hold $((1 << 20))"
    refuses 'one snapshot' fold --label bytes ./*.pprof
}
