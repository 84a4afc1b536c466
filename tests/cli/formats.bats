#!/usr/bin/env bats
load helpers

# Prints `name weight` for each function that has weight in the column of foldtop's TSV.
by_function() {
    foldtop -q --no-diff --to tsv | awk -F'\t' -v column="$1" 'NR > 1 && $column { print $6, $column }' | sort
}

dump_heap() {
    command -v jeprof >/dev/null || skip "jeprof is not installed"
    subject paths g++ -O2 -g "$ROOT/tests/programs/paths.cpp"
    MALLOC_CONF=prof:true,prof_accum:true,prof_final:true,lg_prof_sample:12,prof_prefix:x LD_PRELOAD=libjemalloc.so.2 ./paths 8 first.heap
    mv x.*.heap last.heap
}

# like_jeprof FUNCTION... <FOLDED: the bytes under each are those in the file `theirs`, within 0.1%.
# jeprof has further rows for inlined code, `NAME (inline)`, so these must be functions that are called.
like_jeprof() {
    by_function 4 >ours
    for name in "$@"; do
        awk -v name="$name" 'NR == FNR { if ($1 == name) ours = $2; next } $6 == name && NF == 6 { theirs = $4 }
            END { print name, ours, theirs; exit !(theirs > 0 && (ours - theirs) ^ 2 <= (theirs / 1000) ^ 2) }' ours theirs
    done
}

@test "jemalloc: bytes by function equal jeprof's, also between two dumps" {
    dump_heap
    jeprof --text --show_bytes paths last.heap >theirs
    fold --strict last.heap | like_jeprof main branch go_left go_right keep_table keep_text keep_block
    jeprof --text --show_bytes --alloc_space paths last.heap >theirs
    fold --event alloc_space last.heap | like_jeprof main keep_text
    jeprof --text --show_bytes --base first.heap paths last.heap >theirs
    difffold --growth first.heap last.heap | like_jeprof keep_block
    fold --all last.heap | holds ';keep_table;grow_table_[i]'
    fold --no-inline last.heap | holds ';keep_table '
}

@test "jemalloc: a dump from another machine, and the graph that flame picks" {
    dump_heap
    fold last.heap >expected
    mv paths elsewhere
    says 'paths (not found' fold last.heap
    fold --binary elsewhere last.heap | cmp - expected
    flame last.heap >svg
    holds ' bytes, 100%)' <svg
    attribute all fill <svg | holds 'rgb(0,'
}

@test "jemalloc: the symbolized form" {
    heap=$ROOT/testdata/symbolized.heap
    fold --all "$heap" | gives 'main 524320' 'main;db::Cursor::operator-- 1212696' 'main;db::Table::insert;db::Page::grow_[i] 6819088'
    fold --no-inline --event inuse_objects "$heap" | holds 'main;db::Table::insert 13254'
    grep -v 't\*: 13' "$heap" | fold | holds 6819088
    says prof_accum fold --event alloc_space "$heap"
}

go_profiles() {
    command -v go >/dev/null || skip "go is not installed"
    export GOCACHE=$BATS_RUN_TMPDIR/go-cache
    [ -e "$BATS_RUN_TMPDIR/profiles" ] || go build -o "$BATS_RUN_TMPDIR/profiles" "$ROOT/tests/programs/profiles.go"
    "$BATS_RUN_TMPDIR/profiles" 3
}

# go_top FILE UNIT COLUMN
go_top() {
    go tool pprof -top -nodefraction=0 -symbolize=none -unit="$2" "$1" |
        awk -v column="$3" '$2 ~ /%$/ && $5 ~ /%$/ && $column + 0 { sum[$6] += $column } END { for (name in sum) printf "%s %.0f\n", name, sum[name] }' | sort
}

@test "pprof: Go's six kinds equal go tool pprof -top" {
    go_profiles
    for kind in cpu:ns allocs:B heap:B mutex:ns block:ns goroutine:minimum; do
        file=${kind%:*}.pprof
        fold --strict "$file" >folded
        by_function 3 <folded | diff - <(go_top "$file" "${kind#*:}" 1)
        by_function 4 <folded | diff - <(go_top "$file" "${kind#*:}" 4)
    done
    fold --list cpu.pprof | awk '{ print $3, $4 }' | gives 'unit event' 'samples samples' 'ns cpu'
    fold --all heap.pprof | holds 'main.branch;main.keep_[i] '
}

@test "pprof: what is written reads back the same, and go tool pprof opens it" {
    go_profiles
    cat "$SCRIPT"/{go-java-node,tags,cpp-parens}.perf >in
    fold --tag --to pprof in -o out.pb.gz
    fold --header out.pb.gz | diff - <(fold --header --tag in)
    go_top out.pb.gz minimum 1 | holds 'ksys_write 1000'
    fold --to pprof "$FOLDED/markup.folded" | fold | diff - <(fold "$FOLDED/markup.folded")
    refuses 'whole counts' fold --to pprof <<<'a 0.5'
}

@test "bpftrace, BCC and DTrace" {
    cd "$ROOT/testdata/counts"
    fold --strict --kernel bpftrace.txt | gives 'cat;main;asm_exc_page_fault_[k] 3' \
        'db_worker;[unknown];shop::load;read;entry_SYSCALL_64_after_hwframe_[k];vfs_read_[k] 12' 'idle 7'
    lines '@start[12]: 998877' '' '@us[' '    y+4' '    main+3' ']: 2' | fold | gives 'main;y 2'
    lines '' '      f+0x7' '      0xfefe1234' '        3' | fold --strict | gives '[unknown];f 3'
    fold --event @bytes bpftrace.txt | gives 'tcp_sendmsg 4096'
    fold --strict --header --pid --kernel offcputime.txt | gives '# flamekit event=off-cpu unit=us total=600025' \
        'my_app-9036;main;nanosleep;-;do_nanosleep_[k];schedule_[k] 600000' 'sshd-12;[Missed User Stack];schedule 25'
    # shellcheck disable=SC2016
    fold --strict dtrace.txt | gives 'mysqld;mysqld`sort;libc.so.1`memcpy 4' 'unix`thread_start;unix`mach_cpu_idle 19199'
}

@test "the folded output of offcputime and offwaketime" {
    flame --color=io --countname=us <<<'app;main;-;schedule 2500' | titles | holds 'schedule (2,500 us, 100.00%)'
    flame --color=chain <<<'app;main;-;schedule;--;try_to_wake_up;-;main;waker 9' >svg
    for name in schedule try_to_wake_up waker; do attribute "$name" fill <svg; done | awk -F'[(,)]' '{ print $3 == $4 }' | gives 0 1 1
}
