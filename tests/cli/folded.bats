#!/usr/bin/env bats
load helpers

@test "folded text: what people really have" {
    for name in crlf utf16 untidy; do
        fold --strict "$FOLDED/$name.folded" | gives 'main;parse 60' 'main;reply 40'
    done
    printf 'b 1\ra 2\rb 0.5' | fold --strict | gives 'a 2' 'b 1.5'
    lines $'\xef\xbb\xbfa;é𝄞 1' | iconv -f UTF-8 -t UTF-16BE | fold --strict | gives 'a;é𝄞 1'
    lines '#reaper 5' '#note' '# note 7' ' 3' 'a;b; 1' | fold --strict | gives '#reaper 5' '[unknown] 3' 'a;b 1'
}

@test "folded text: long and damaged UTF-16" {
    seq -f 'a;𝄞%06g 1' 30000 >long
    iconv -f UTF-8 -t UTF-16 long | fold --strict | cmp - long
    says 'the UTF-16 text is cut off or damaged' fold < <(printf '\xff\xfec\0 \0\x32\0\n\0\0\xd8b\0 \0\x31\0')
    gives 'c 2' <out
    printf 'b 1\ra 2\r' | iconv -t UTF-16 | fold --strict | gives 'a 2' 'b 1'
    says 'the UTF-16 text is cut off' fold < <(printf '\xfe\xff\0a\0 \0\x31\0\n\0')
    gives 'a 1' <out
}

@test "UTF-16 with no byte-order mark is refused" {
    for order in LE BE; do
        for text in "$FOLDED/crlf.folded" "$SCRIPT/rust.perf"; do
            iconv -f UTF-8 -t "UTF-16$order" "$text" >unmarked
            for program in fold flame foldtop; do refuses 'UTF-16 with no byte-order mark' "$program" unmarked; done
        done
    done
}

@test "folded text: as spreadsheets save it" {
    lines $'"a;f(""x"")"\t"12"' $'"a;b"\t1' '"a;g<int, long> 3"' '"main" 5' | fold --strict |
        gives '"main" 5' 'a;b 1' 'a;f("x") 12' 'a;g<int, long> 3'
    lines 'a 1' 'b 2' 'Total 4' | fold --strict | total | gives 7
    says 'line 2: counts with a point and three digits' fold < <(lines 'a 7' 'b 1.260')
    lines 'a 0.125' 'b 1.260' | fold 2>&1 | gives 'a 0.125' 'b 1.26'
    says 'line 2: more than a count follows the tab' fold < <(lines $'a\t7' $'b\t1 260')
    says 'line 1: more than a count follows the tab' flame < <(lines $'a\t2 000' $'b\t1 260')
    refuses 'line 1: the count follows a comma' fold < <(lines 'a;b,12' 'a;c,3')
    refuses 'line 1: the count is not a plain number' fold < <(lines $'a;b\t1,260' $'a;c\t12,345')
}

@test "folded text: a row that totals the others is left out, or refused if it may be a stack" {
    says 'line 3: left out 1 row with the total' fold --strict < <(lines $'a\t1' $'b\t2' $'Total\t3')
    gives 'a 1' 'b 2' <out
    lines $'a\t1' $'Subtotal\t1' $'b\t2' $'c\t2' $'Subtotal\t4' $'Grand total:\t5' | fold --strict | gives 'a 1' 'b 2' 'c 2'
    lines $'a\t1\t2' $'b\t2\t2' $'Total\t3\t4' | flame --strict | titles | holds 'all (4 '
    for program in fold flame foldtop; do
        refuses 'line 3: this row may be the total' $program < <(lines 'a 1' 'b 2' 'Total 3')
    done
    refuses 'line 3: this row may be the total' fold < <(lines $'a\t1' $'b\t2' $'sum\t3' $'z\t1')
    lines 'sum 3' 'a 1' 'b 2' >unsorted
    fold unsorted | gives '# flamekit' 'a 1' 'b 2' 'sum 3'
    fold unsorted | fold --strict | total | gives 6
    difffold unsorted unsorted | flame --strict | titles | holds 'all (6 '
    lines 'Alpha 5' 'Sum 5' >ours
    says 'note: ours: line 2: this row was counted as a stack' fold --strict ours
    cmp out ours
    difffold --fail-over 1 ours ours | holds Passed
    { echo '# flamekit unit=samples' && cat ours; } | fold --strict 2>&1 | cmp - ours
}

@test "perf script text: as editors save it" {
    for name in go-java-node no-callchain srcline tracepoint-mixed comm-spaces; do
        for edit in 's/\t/        /' 's/\t/  /' 's/ *$//' 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/^$/ /'; do
            sed "$edit" "$SCRIPT/$name.perf" | fold -q --strict | diff - "$SCRIPT/$name.folded"
        done
    done
    for name in go-java-node no-callchain tracepoint-mixed comm-digits; do
        sed '/^$/d' "$SCRIPT/$name.perf" | fold -q --strict | diff - "$SCRIPT/$name.folded"
    done
    # A lone sample with no blank line is just what a cut leaves.
    for name in srcline comm-spaces; do
        says 'no blank line ends the last sample' fold < <(sed '/^$/d' "$SCRIPT/$name.perf")
        diff out "$SCRIPT/$name.folded"
    done
}

@test "folded text: summed with other formats" {
    heap=$ROOT/testdata/symbolized.heap
    fold --header "$SCRIPT/period.perf" >timed
    fold --header timed "$SCRIPT/period.perf" | same_as fold --header timed timed
    fold timed "$SCRIPT/period.perf" | total | gives 60606060
    lines '# flamekit event=inuse_objects unit=objects' 'a 1' >objects
    refuses 'cannot mix the units' fold objects "$heap"
    fold --event inuse_objects objects "$heap" | holds 'a 1'
    refuses 'objects: its header says inuse_objects' fold --event inuse_space "$heap" objects
}

@test "folded text: sums are exact up to the limit" {
    fold "$FOLDED/large-counts.folded" | gives 'main;a 9007199254740995'
    lines 'a 0.1' 'a 0.2' | fold | gives 'a 0.3'
    refuses 'line 2: the counts add up to more than the limit of 2^64-1' fold < <(lines 'a 18446744073709551615' 'a 1')
    refuses '2^64-1' flame <<<'a 1e30'
}

@test "folded text: damage is reported once, and is fatal under --strict" {
    lines 'a 1' 'a;b' 'a 2' 'c -1' 'd 1' >in
    says 'in: line 2: no count at the end of the line; skipped 2 bad lines' fold -q in
    gives 'a 3' 'd 1' <out
    wc -l <err | gives 1
    refuses 'line 2' flame --strict in
    [ ! -s out ]
}

@test "folded text: a cut archive keeps its whole lines" {
    seq -f 'main;f%g 1000' 200000 >in
    for tool in gzip zstd; do
        "$tool" <in >whole
        head -c "$(($(wc -c <whole) * 3 / 4))" whole >part
        says "$tool data is cut off" fold part
        awk '{ print $2 }' out | uniq | gives 1000
    done
}

@test "folded text: other text is refused with the likely cause" {
    lines 'some words' 'and more' 'of them' >prose
    refuses 'no count at the end of the line' flame <prose
    refuses 'no count at the end of the line' difffold - "$FOLDED/crlf.folded" <prose
}

@test "folded text: nine lines in ten make a differential" {
    { seq -f 'f%g 1 2' 9 && echo 'g 5'; } >nine
    says 'nine: line 10: one count' flame nine
    titles <out | sed -n 1,2p | gives 'all (18 counts, 100%)' 'f1 (2 counts, 11.11%; +5.56%)'
    tail -n 9 nine | flame --strict | titles | holds 'f2 1 (2 counts'
    flame --no-diff nine | titles | holds 'f1 1 (2 counts'
    tail -n 3 nine | flame --diff | titles | holds 'f9 (2 counts, 50.00%; +25.00%)'
    refuses 'only flame' fold nine
    refuses 'only flame' difffold nine nine
    fold --no-diff nine | total | gives 23
}

# bats test_tags=slow
@test "limits: a line of 64 MiB and a stack of 100,000 frames" {
    { echo 'a 1' && head -c 70000000 /dev/zero | tr '\0' x; } >long
    refuses 'line 2: a line is longer than the limit of 64 MiB' flame long
    refuses '64 MiB' fold long
    seq 100000 | paste -sd';' | sed 's/$/ 1/' >deep
    fold deep | cmp - deep
    flame deep | grep -c '<title>' | gives 100001
    refuses '100,000 frames' flame < <(sed 's/^/x;/' deep)
    refuses '100,000 frames' fold < <(echo 'a 1 1.000000: e:' && yes $'\t10 f (/a)')
}

@test "folded: long lines that share their starts come out as they went in" {
    awk 'BEGIN {
        srand(1)
        for (line = 0; line < 3000; line++) {
            shared = rand() < 0.05 ? int(rand() * depth) : depth - int(rand() * 4)
            for (depth = shared < 0 ? 0 : shared; depth == 0 || (depth < 200 && rand() < 0.85); depth++)
                text[depth + 1] = (depth ? text[depth] ";" : line % 2 ? "_" : "") "a_function_with_a_long_name_" int(rand() * 3)
            print text[depth], 1
        }
    }' | LC_ALL=C sort -u >in
    fold in | same_as cat in
    fold --workers 3 in | same_as cat in
}
