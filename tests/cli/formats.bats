#!/usr/bin/env bats
load helpers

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
    fold --binary elsewhere last.heap | same_as cat expected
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
