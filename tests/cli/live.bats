#!/usr/bin/env bats
# fold on real recordings, against perf's own reading of them.
# bats file_tags=slow
load helpers

# like_perf PERCENT [FOLD OPTION]...
like_perf() {
    perf script --no-inline --max-stack 10000 2>/dev/null | fold "${@:2}" >theirs
    fold --as-recorded --no-inline "${@:2}" perf.data >ours
    agree "$1" theirs ours
}

@test "live: frame pointers" {
    needs_kernel_names
    words
    record -F 5000 -g ./words 2
    like_perf 99.5
    like_perf 99.5 --samples --all --no-comm
    fold --workers 1 perf.data | same_as fold --workers 4 perf.data
    in_terminal 'fold --as-recorded --no-inline --samples --all --no-comm -o bare' >/dev/null
    cmp bare ours
}

@test "live: DWARF stacks" {
    needs_buffers 4096
    words
    record -F 1000 -m 4096 --call-graph dwarf ./words 2
    fold --no-inline --samples perf.data >ours
    perf script --no-inline 2>/dev/null | fold --samples >theirs
    # perf gives up in some epilogues. A stack that it cut short must be the top of one of ours.
    awk -F';' 'NR == FNR { whole = whole $0 "\n"; next }
        /^words;(_start|clone3?|__clone3?);/ { print; next }
        { sub(/^words/, ""); count = $NF; sub(/.* /, "", count); sub(/ [0-9]+$/, "")
          cut += index(whole, $0 " ") ? count : 0 } END { print cut + 0 >"shortened" }' ours theirs >complete
    total <ours | gives "$(total <theirs)"
    same=$(difffold -q complete ours | awk '{ sum += $NF < $(NF - 1) ? $NF : $(NF - 1) } END { print sum }')
    (((same + $(<shortened)) * 100 >= $(total <ours) * 99))
    agree 98 theirs ours
    fold --all perf.data | holds ';index_words;std::map<'
}

@test "live: Node" {
    record -F 2000 -g node --perf-basic-prof --no-logfile-per-isolate --logfile=/dev/null -e '
        function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
        for (const end = Date.now() + 1000; Date.now() < end; ) fibonacci(20);'
    like_perf 99 --jit
    grep -q 'fibonacci.*_\[j\]' ours
    rm -f "/tmp/perf-$(perf script -F pid | awk 'NR == 1 { print $1 }').map"
}

@test "live: Java" {
    command -v java >/dev/null || skip "java is not installed"
    record -F 500 -g java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer \
        -XX:CompileCommand=dontinline,Spin::crunch "$ROOT/tests/programs/Spin.java"
    fold --jit perf.data | holds 'long Spin.crunch_[j] '
    like_perf 95
    rm -f "/tmp/perf-$(perf script -F pid | awk 'NR == 1 { print $1 }').map"
}

@test "live: compressed, threaded, grouped, and with no call stacks" {
    demo
    for options in '-g -z' '-g --threads' '-g --threads -z' '-g --buildid-mmap' '-g -e {cpu-clock,page-faults}:S' '-e page-faults -c 1'; do
        rm -rf perf.data
        # shellcheck disable=SC2086
        record $options ./demo 0.3
        like_perf 97
    done
}

@test "live: a pipe" {
    demo
    needs_perf
    perf record -q -g -o - ./demo 0.3 2>/dev/null | tee piped | fold --as-recorded --no-inline >ours
    perf script --no-inline -i - <piped | fold >theirs
    agree 99 theirs ours
}

@test "live: tracepoints" {
    needs_kernel sched:sched_switch
    record -e sched:sched_switch,syscalls:sys_enter_write -g sh -c 'sleep 0.01; echo a; echo b'
    like_perf 100 --event syscalls:sys_enter_write
    perf record -q -e syscalls:sys_enter_write -o - sh -c 'echo a >/dev/null' | fold --list | holds syscalls:sys_enter_write
}

@test "live: inlines from frame pointers, and from text of PIE and fixed programs" {
    needs_kernel_names
    for kind in -pie -no-pie; do
        cc -O2 -g -fno-omit-frame-pointer "$kind" "$ROOT/examples/demo.c" -o demo
        record --no-buildid -g ./demo 0.3 # Or perf would have no names in the vDSO.
        fold --as-recorded --all --context perf.data >direct
        grep -q ';count_primes:demo.c:[0-9]*;is_prime:demo.c:[0-9]*_\[i\] ' direct
        perf script --no-inline | fold --all --inline --context >text
        agree 99 direct text
        perf script -G --no-inline | fold -q --inline | holds 'demo;count_primes;is_prime '
    done
    record --call-graph dwarf -F 500 ./demo 0.3
    perf script --inline | fold --inline >text
    holds 'is_prime ' <text
    run -1 grep 'is_prime;.*is_prime' text
}

@test "live: a local function has one name, inlined or not" {
    g++ -O2 -g "$ROOT/tests/programs/copies.cpp" -o copies
    record -g ./copies
    fold --all perf.data >folded
    for name in 'spin<' operator; do
        sed 's/ [0-9]*$//' folded | tr ';' '\n' | grep -F "$name" | sort -u >found
        wc -l <found | gives 2
        sed 's/_\[i\]//' found | sort -u | wc -l | gives 1
    done
}

@test "live: a rebuilt program gives no names, with or without a build id" {
    for options in --buildid-all --no-buildid; do
        demo
        record "$options" -g ./demo 0.2
        sleep 1
        mkdir -p recorded && mv demo recorded/
        cc -O1 "$ROOT/examples/demo.c" -o demo
        says 'demo (rebuilt, in' fold perf.data
        holds ';[demo]' <out
        run -1 grep -w -e merge -e count_primes out
        fold --binary recorded/demo perf.data | holds count_primes
    done
}

@test "live: a killed perf leaves a recording that can be read" {
    demo
    needs_perf
    ends_with 137 '' perf record -q -N -F 5000 -m 4 -g -o perf.data sh -c "./demo 0.5; kill -KILL \$PPID"
    says 'perf did not finish this recording' fold perf.data
    holds 'main;count_primes' <out
}

@test "live: foldtop agrees with perf report" {
    words
    record -F 5000 -g ./words 1
    fold --as-recorded --tag --no-inline perf.data | foldtop --to tsv >ours
    perf report --children --no-inline --sort sym -g none --stdio -t $'\t' -w 0,0,2000 2>/dev/null >theirs
    # Names that perf has on several rows, such as overloads, are one function here.
    awk -F'\t' 'NR == FNR { self["[" $5 "] " $6] = $1; children["[" $5 "] " $6] = $2; next }
        !/^#/ && NF >= 3 { sub(/ +$/, "", $3); rows[$3]++; own[$3] = $2 + 0; all[$3] = $1 + 0 }
        END { for (name in rows) if (rows[name] == 1 && name in self && name !~ /@plt/) {
                  compared++
                  if ((own[name] - self[name]) ^ 2 > 0.0025 || (all[name] - children[name]) ^ 2 > 0.0025) { print name; wrong++ } }
              exit wrong || compared < 50 }' ours theirs
}

@test "live: --fail-over finds the function that was slowed down" {
    demo
    record -F 2000 -g ./demo 1
    mv perf.data before.data
    sed 's/count_primes(NUMBERS /count_primes(2 * NUMBERS /' "$ROOT/examples/demo.c" >slower.c
    cc -O2 -g -fno-omit-frame-pointer slower.c -o slower
    record -F 2000 -g ./slower 1
    ends_with 1 '' difffold --fail-over 5 before.data perf.data
    grep -q 'regressed .*is_prime$' out
}
