#!/usr/bin/env bats
# foldtop --explain, on profiles whose arithmetic is known.
load helpers

# Prints `kind function share` for each finding in the folded text on standard input.
findings() {
    foldtop --explain --to tsv "$@" | awk -F'\t' 'NR > 1 { print $1, $2, $3 }'
}

@test "explain: a library call is put to the caller that makes most of it, with its line" {
    lines '# flamekit event=cpu-clock unit=ms' 'app;main;append_row:table.c:88;__memmove_avx_unaligned_erms 930' \
        'app;main;trim:table.c:9;std::string::erase;memmove 70' 'app;main;parse:in.c:4 250' >in
    findings in | gives 'library-call append_row 80.00' 'hot-function parse 20.00'
    foldtop --explain in >out
    holds '1. 80% (1 s) is in copying or filling memory, and 93% of that comes from append_row (table.c:88) or a function that it calls.' <out
    holds 'Other callers: trim 7%.' <out
    holds 'Its hottest lines: in.c:4 100%.' <out
}

@test "explain: what a library calls back is the program's own" {
    lines 'main;rank;qsort;msort_with_tmp;by_name;strcmp 600' 'main;rank;qsort;msort_with_tmp 300' \
        'main;rank;qsort;msort_with_tmp;by_name 100' | findings |
        gives 'library-call by_name 60.00' 'library-call rank 30.00' 'hot-function by_name 10.00'
}

@test "explain: no weight is in two findings, and the kernel's is told by how it was entered" {
    local call='entry_SYSCALL_64_after_hwframe;do_syscall_64'
    lines 'app;main;fill;memset 100' 'app;main;fill;memset;asm_exc_page_fault;handle_mm_fault;memset 250' \
        "app;main;log;write;$call;__x64_sys_write;copy_from_user;asm_exc_page_fault 300" \
        "app;main;log;write;$call 150" 'app;main;log;write 50' \
        "app;main;take;pthread_mutex_lock;__lll_lock_wait;$call;__x64_sys_futex 120" \
        'app;main;take;pthread_mutex_lock 30' >in
    findings in | gives 'system-call log 50.00' 'page-faults fill 25.00' 'lock-contention take 15.00' 'library-call fill 10.00'
    foldtop --explain --to json in | grep '"system-call"' | holds '"evidence":"The call is write.'
}

@test "explain: a lock that nobody waits for is not contended" {
    lines 'main;count;pthread_mutex_lock 900' 'main;count 100' | findings --limit 1 | gives 'library-call count 90.00'
}

@test "explain: a function that only has a library's name is the program's own" {
    lines 'app;main;app`select 900' 'app;main 100' | findings --limit 1 | gives 'hot-function select 90.00'
    lines 'main;memset_rows;__memset_avx2 900' | findings | gives 'library-call memset_rows 100.00'
    lines 'main;Pyramid::build 900' 'main;G1Affine::add 600' | findings |
        gives 'hot-function Pyramid::build 60.00' 'hot-function G1Affine::add 40.00'
    lines 'java.lang.String Shop.name;int java.util.HashMap.hash 900' | findings |
        gives 'library-call java.lang.String Shop.name 100.00'
    lines 'run (a.py:1);free (a.py:7) 900' | findings | gives 'hot-function free 100.00'
}

@test "explain: recursion, a spread helper, and code that is inlined in one place" {
    lines 'main;fib;fib;fib;fib;fib;fib;fib 900' 'main;fib;fib 100' | foldtop --explain | holds 'fib, which recurses: one recorded stack has it 7 times'
    { seq -f 'main;step%g;mix_[i] 40' 10 && seq -f 'main;step%g 60' 10; } | findings --limit 1 | gives 'spread mix 40.00'
    lines 'main;sum;mix_[i] 700' 'main;sum 300' | findings | gives 'hot-function sum 100.00'
}

@test "explain: a collector's and a compiler's work is the runtime's, whatever it calls" {
    lines 'runtime.goexit;runtime.gcBgMarkWorker;runtime.gcDrain;runtime.memmove 500' \
        'java;JavaThread::run;CompileBroker::compiler_thread_loop;PhaseCCP::analyze;malloc 400' 'main.work 100' | findings |
        gives 'runtime runtime.gcBgMarkWorker 50.00' 'runtime CompileBroker::compiler_thread_loop 40.00' 'hot-function main.work 10.00'
}

@test "explain: a flat profile gets no culprit" {
    { seq -f 'main;load;f%g 100' 6 && seq -f 'main;save;g%g 100' 2; } | findings | gives 'flat load 75.00'
    { seq -f 'main;f%g 100' 20 && lines 'main;g 400'; } | findings | gives 'hot-function g 16.67'
}

@test "explain: what cannot be trusted comes first only if it could change the rest" {
    lines 'app;main;[libz.so] 400' 'app;main;work 600' | findings | gives 'unknown-symbols libz.so 40.00' 'hot-function work 60.00'
    lines 'app;main;[libz.so] 60' 'app;main;work 940' | findings | gives 'hot-function work 94.00' 'unknown-symbols libz.so 6.00'
    lines 'app;[app];memcpy 1000' | findings | gives 'unknown-symbols app 100.00'
    lines 'app;_start;main;work 500' 'app;[unknown];work 500' | findings | gives 'broken-stacks  50.00' 'hot-function work 100.00'
    lines '# flamekit unit=samples' 'main;work 30' | findings | gives 'few-samples  0.00' 'hot-function work 100.00'
}

@test "explain: a few samples come last if the lead is beyond chance" {
    lines '# flamekit unit=samples' 'main;a 250' 'main;b 50' | findings |
        gives 'hot-function a 83.33' 'hot-function b 16.67' 'few-samples  0.00'
    lines '# flamekit unit=samples' 'main;a 160' 'main;b 140' | findings --limit 1 | gives 'few-samples  0.00'
}

@test "explain: stacks that break in libc keep their cause, and blame no command" {
    lines '# flamekit event=cpu-clock unit=us' 'app;main;work 100' 'app;_int_malloc 900' >in
    findings in | gives 'library-call _int_malloc 90.00' 'hot-function work 10.00' 'broken-stacks  90.00'
    foldtop --explain in | holds 'They break in libraries that have no frame pointers'
}

@test "explain: a thread whose start has no name is whole" {
    lines '# flamekit event=cpu-clock unit=us' 'app;_start;main;work 100' 'app;[libstdc++.so.6];run;work 900' |
        findings | gives 'hot-function work 100.00'
}

@test "explain: code with no names is placed by its nearest named caller" {
    lines 'xz;main;lzma_code;[liblzma.so];[liblzma.so] 900' | foldtop --explain | holds 'with names: lzma_code 100%.'
    lines 'java;call_stub;Shop.run;Interpreter 900' | foldtop --explain | holds 'no names for interpreted methods'
}

@test "explain: CPython's collector is found, and its interpreter gets the remedy" {
    local eval='python3;_start;Py_RunMain;_PyEval_EvalFrameDefault'
    lines "$eval;PyList_New;gc_alloc;gc_collect_generations;gc_collect_main;visit_decref 700" "$eval 300" >in
    findings in | gives 'runtime gc_collect_generations 70.00' 'library-call _PyEval_EvalFrameDefault 30.00'
    foldtop --explain in | holds py-spy
}

@test "explain: waits name the lock, sleep or I/O, and memory its allocator's caller" {
    lines '# flamekit event=off-cpu unit=us' 'app;main;back_off;usleep;__x64_sys_clock_nanosleep;schedule 700' \
        'app;main;look_up;pthread_mutex_lock;__x64_sys_futex;schedule 300' >in
    findings in | gives 'system-call back_off 70.00' 'lock-contention look_up 30.00'
    foldtop --explain in | holds 'is waiting in the system call clock_nanosleep (a sleep)'
    lines '# flamekit event=inuse_space unit=bytes' 'main;load;std::vector::push_back;operator new 3072' 'main;copy;strdup;malloc 1024' |
        foldtop --explain | holds '75% (3 KiB) was allocated by load.'
}

@test "explain: each next command runs as printed, with the same options and any name" {
    local file="-it's \$(a) b"
    lines "main;a'b\$(touch x)[0]é 900" 'main;idle 5000' >"./$file"
    foldtop --explain --ignore '^id(le)$' -- "$file" | sed -n 's/^   More: //p' >next
    bash -e next | grep -E '^100.00% +100.00% +main$'
    [ ! -e x ]
}

@test "explain: the order of the input breaks no tie" {
    lines 'main;b;work 500' 'main;c;work 500' 'main;a;work 500' >in
    foldtop --explain <in | holds 'Its callers: a 33%, b 33%, c 33%.'
    sort -r in | foldtop --explain | holds 'Its callers: a 33%, b 33%, c 33%.'
}

@test "explain: names stay text in Markdown and on a terminal" {
    lines $'main;<b>@all\e[2J 900' >in
    foldtop --explain --to markdown in | holds 'is in \<b\>\@all'
    foldtop --explain in >out
    lacks $'\e' out
    refuses 'leave out --by' foldtop --explain --by dso in
}
