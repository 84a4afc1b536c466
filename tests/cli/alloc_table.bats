#!/usr/bin/env bats
# Tables of allocations and frees.
load helpers

sample() {
    cat "$ROOT/testdata/allocations.tsv"
}

# table ROW...: each is `TIME SIZE PTR SYMBOLS`.
table() {
    lines 'event_time_microseconds size ptr symbols' "$@" | tr ' ' '\t'
}

is_the_sample() {
    fold --strict --header | gives '# flamekit event=held unit=bytes total=74096 at=peak time=0.400000' 'main;index 70000' 'main;parse 4096'
}

@test "table: a free belongs to the stack that allocated its pointer, in any order of rows" {
    sample | is_the_sample
    sample | fold --at end | gives 'main;cache 64' 'main;parse 4096'
    sample | fold --at +0.15 | gives 'main;parse 4096' 'main;render 512'
    sample | fold --event allocated --time +0.05,+0.45 | gives 'main;index 70000' 'main;render 512'
    sample | fold --timed | grep -v index | fold | gives 'main;parse 4096' 'main;render 512'
    sample | TZ=EST5 fold --time 11:56:00.3,11:56:01 --at end | gives 'main;cache 64'
    table "1 10 16 ['old']" "2000000 5 32 ['old']" '3000000 -10 16 []' | fold --time +1,+9 --at end | gives 'old 5'
}

@test "table: unknown pointers, double frees and missing frees are counted, and make nothing negative" {
    table '1 -9 48 []' "2 10 16 ['a']" "3 7 32 ['a']" '4 -10 16 []' '5 -10 16 []' "6 3 32 ['b']" "7 8 0 ['c']" >in
    fold --strict --at end in | gives 'b 3'
    says 'left out 2 frees of a block that was not held' fold in
    says '1 allocation reused a pointer' fold in
    says 'left out 1 row whose size or ptr is 0' fold in
}

@test "table: the events of one pointer in one microsecond take turns" {
    table "1 10 16 ['a']" "2 20 16 ['b']" '2 -10 16 []' | fold --at end | gives 'b 20'
    table '2 -10 16 []' "2 10 16 ['a']" "1 1 32 ['b']" | fold --at end | gives 'b 1'
    table "1 1 32 ['b']" '2 -10 16 []' "2 10 16 ['a']" | fold --at end | gives 'a 10' 'b 1'
}

@test "table: a block is temporary if it is freed before its own thread allocates again" {
    table "1 1 16 ['a'] 7" "2 1 32 ['b'] 8" "3 1 48 ['c'] 8" '4 -1 16 [] 7' '5 -1 32 [] 8' '6 -1 48 [] 8' | sed '1s/$/\tthread_id/' >in
    fold --event temporary in | gives 'a 1' 'c 1'
    cut -f 1-4 in | fold --event temporary | gives 'c 1'
}

@test "table: times, pointers and names in each of their spellings" {
    table "2025-09-04T11:56:00Z 1 0x10 ['a']" "2025-09-04T13:56:01.5+02:00 2 17 ['b']" '1756986962000000 -1 16 []' '1756986963.000000 -2 0X11 []' |
        fold --timed | grep -v '^#' | gives '@0.000000;a 1' '@1.500000;b 2' '@2.000000;a -1' '@3.000000;b -2'
    table "1 1 10 ['a']" "2 2 A ['b']" '3 -2 a []' | fold --at end | gives 'a 1'
    table "1 1 16 ['f<\\'x\\',\\\\>','','g[1]']" | fold | gives "g[1];[unknown];f<x,\\> 1"
    lines '"ptr","size","symbols","event_time_microseconds"' "16,1,\"['say\"\"x,y','main']\",1" | fold | gives 'main;sayx,y 1'
    table '1 5 16 []' | says '1 of 1 allocations have no symbols' fold
}

@test "table: as ClickHouse and spreadsheets save it" {
    sample | awk -F '\t' -v OFS='\t' '{ print $4, "[x", $3, $1, $2 }' | is_the_sample
    for separator in ',' ';' '|'; do
        sample | tr '\t' "$separator" | is_the_sample
        sample | sed "s/\\t/\"$separator\"/g; s/.*/\"&\"\\r/" | is_the_sample
    done
    { lines 'Allocations, 4 September' '' && sample | sed '1s/.*/\U&/; 3s/^/\t\t\t\n\n/'; } | is_the_sample
    sample | sed '1a DateTime64(6)\tInt64\tUInt64\tArray(LowCardinality(String))' | is_the_sample
    { sample | head -n 3 && sample | sed 2,3d; } | is_the_sample
    lines 'size;ptr;symbols;f 3' | fold | gives 'size;ptr;symbols;f 3'
}

@test "table: what cannot be read is named" {
    sample | cut -f 1,2,4 | refuses 'has no column ptr' fold
    sample | cut -f 2- | refuses 'has no column event_time_microseconds' fold
    sample | sed '1s/$/\tsize/' | refuses 'two columns named size' fold
    sample | sed 1d | refuses 'TSVWithNames' fold
    sample | sed 1d | refuses 'TSVWithNames' fold --format alloc-table
    table "1 1 1.399E+14 ['a']" | refuses "line 2: cannot read '1.399E+14' as ptr" fold
    table "1 4.096 16 ['a']" | refuses "cannot read '4.096' as size" fold
    table '1 1 16 a' | refuses 'symbols is not a whole array' fold
    sample | head -c -4 | says 'line 7' fold
    table "1 1 16 ['a'] MemorySample" "1 1 32 ['a'] JemallocSample" | sed '1s/$/\ttrace_type/' | says 'differ in trace_type' fold
}

@test "table: a log too long to sort in memory gives what a plain replay gives" {
    awk -v OFS='\t' 'BEGIN {
        srand(1)
        print "event_time_microseconds", "size", "ptr", "symbols"
        for (time = 1; time <= 600000; time++) {
            ptr = 16 + 16 * int(rand() * 5000)
            if (ptr in size) {
                rows[time] = time OFS (-size[ptr]) OFS ptr OFS "[]"
                held[site[ptr]] -= size[ptr]
                delete size[ptr]
            } else {
                held[site[ptr] = time % 7] += size[ptr] = 1 + time % 99
                rows[time] = time OFS size[ptr] OFS ptr OFS "[\047f" site[ptr] "\047]"
            }
        }
        for (i = 0; i < 600000; i++) print rows[1 + i * 7919 % 600000]
        for (i = 0; i < 7; i++) print "f" i " " held[i] >"expected"
    }' >in
    fold --at end in 2>err | same_as cat expected
    [ ! -s err ]
    TMPDIR=missing refuses 'set TMPDIR' fold in
}
