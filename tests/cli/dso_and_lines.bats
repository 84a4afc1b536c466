#!/usr/bin/env bats
# shellcheck disable=SC2016
load helpers

# sample WEIGHT FRAME...: as perf script prints it, with the leaf first.
sample() {
    printf 'app 7 1.000000: %s cpu-clock:\n' "$1"
    printf '\t%b\n' "${@:2}"
    echo
}

# The self weight, the inclusive weight and the name of each row.
rows() {
    foldtop -q --to tsv "$@" | sed 1d | cut -f3,4,6 | tr '\t' ,
}

libraries() {
    sample 64 '10 f+0x1 (/a/libx.so)' '20 main+0x1 (/bin/app)'
    sample 32 '10 f+0x1 (/b/libx.so)' '20 main+0x1 (/bin/app)'
    sample 16 'ffffffffc0000010 play+0x1 (/lib/modules/6.1/snd-pcm.ko.xz)' 'ffffffff81000010 sys+0x1 ([kernel.kallsyms])'
    sample 8 '30 JS:*run /a.js:2:16+0x1 (/tmp/perf-7.map)'
    sample 4 '40 [unknown] ([vdso])'
    sample 2 '50 inner+0x1 (inlined)' '50 outer+0x1 (/bin/app)'
    sample 1 '60 alias+0x1 (inlined)' '20 main+0x1 (/bin/app)'
}

@test "dso and lines: --dso names libraries as perf does, and inlined calls by their holder" {
    libraries | fold --dso | gives 'app;[JIT] tid 7`JS:*run /a.js:2:16 8' \
        'app;[kernel.kallsyms]`sys;[snd_pcm]`play 16' 'app;[vdso]`[[vdso]] 4' 'app;app`main;alias 1' \
        'app;app`main;libx.so`f 96' 'app;app`outer;app`inner 2'
    lines '@[' '    7f01 read+4 (/lib/libc.so.6)' ']: 3' | fold --dso | gives 'libc.so.6`read 3'
}

@test "dso and lines: --by dso, from a recording and from folded text" {
    libraries | rows --by dso | gives 64,64,a/libx.so 32,32,b/libx.so '16,16,[snd_pcm]' '8,8,[JIT] tid 7' \
        '4,4,[vdso]' 2,99,app '1,1,[unknown]' '0,16,[kernel.kallsyms]'
    libraries | fold --dso | rows --by dso --limit 2 | gives 96,96,libx.so '16,16,[snd_pcm]'
    lines 'app 3' 'app;a`f 1' | rows --by dso | gives '3,3,[no frames]' 1,1,a
}

@test "dso and lines: filters match functions, whatever the rows are" {
    libraries | rows --by dso --focus '^f$' --hide libx | gives 64,64,a/libx.so 32,32,b/libx.so 0,96,app
    libraries | rows --by dso --callers '^f$' | gives 96,96,app
    libraries | rows --by comm --skip-after main | gives 127,127,app
    { sample 2 '10 f<int>+0x1 (/a)' && sample 1 '10 f<long>+0x1 (/b)'; } | rows --by dso --short | gives 2,2,a 1,1,b
}

@test "dso and lines: files and lines, with namesakes apart" {
    lines 'app;main:m.c:3;a`f:u.c:7 4' 'app;main:m.c:3;b`g:u.c:7 2' 'app;main:m.c:4;JS:*h a.js:2:16 1' >in
    rows --by line in | gives '4,4,u.c:7 (a)' '2,2,u.c:7 (b)' '1,1,JS:h a.js:2:16 [no line]' 0,6,m.c:3 0,1,m.c:4
    lines 'f:/x/a/u.c:1 4' 'g:/x/b/u.c:1 2' 'h:/x/b/../a/u.c:2 1' | rows --by file | gives 5,5,a/u.c 2,2,b/u.c
    rows --by line "$SCRIPT/srcline.perf" | gives 1000,1000,hash.h:12 0,1000,main.c:9 0,1000,table.c:40
}

@test "dso and lines: a missing fact names the flag that adds it" {
    lines 'main_[.];JS:*f a.js:2:16_[j] 1' >in
    refuses 'fold --dso' foldtop --by dso in
    refuses 'fold --srcline' foldtop --by line in
    refuses 'fold --srcline' foldtop --annotate f in
    refuses --no-comm foldtop --by comm in
    refuses 'no such folder' foldtop --annotate f --source absent in
}

@test "dso and lines: libraries and units show on a terminal, and scripts keep their columns" {
    sample 2500000 '10 f+0x1 (/a/libx.so)' >in
    in_terminal 'foldtop in' | tr -s ' ' | holds '100.00% 100.00% 2.5 ms 2.5 ms libx.so [.] f'
    foldtop in | holds '100.00%   100.00%  [.]  f'
    foldtop --units in | tr -s ' ' | holds '100.00% 2.5 ms 2.5 ms [.] f'
    in_terminal 'foldtop -q --units --to tsv in' | tr -d '\r' | same_as foldtop --to tsv in
    lines '# flamekit unit=bytes' 'f 41943040' | foldtop --units | holds '40 MiB  f'
}

@test "dso and lines: waits are found under libraries and lines" {
    lines 'app;app`main:m.c:1;app`load:m.c:9;libc.so.6`read:read.c:2;k`entry_SYSCALL_64;k`schedule 5' |
        foldtop | holds 'app`main:m.c:1 > app`load:m.c:9 > libc.so.6`read:read.c:2'
}

@test "annotate: hot lines with their context, and source that stays text" {
    { seq 2 && printf '\tx\e[2J\r\n' && seq 4 30; } >a.c
    lines 'f:a.c:3 700' 'f:a.c:20;g:a.c:9_[i] 200' 'f:a.c:20;f:a.c:20;h 99' 'f:a.c:12 1' >in
    foldtop --annotate '^f$' in | sed 1,2d | tr -s ' ' | gives 'f, a.c: 90.10% self, 100.00% with children' \
        ' Self Children Line' ' 1 1' ' 2 2' $' 70.00% 70.00% 3 x\xef\xbf\xbd[2J' ' 4 4' ' 5 5' ' ...' \
        ' 18 18' ' 19 19' ' 20.00% 29.90% 20 20' ' 21 21' ' 22 22'
    rows --annotate '^g$' in | gives 200,200,a.c:9
    foldtop --annotate '^h$' in | holds 'h has no lines'
    says 'matches no name' foldtop --annotate absent in
}

@test "annotate: a source that is missing, short, newer or no regular file" {
    lines 'f:a.c:3 1' >in
    foldtop --annotate f in | holds 'cannot find a.c; give its folder with --source'
    mkfifo a.c
    timeout 20 foldtop --annotate f in | holds '100.00%  a.c:3'
    mkdir -p src/deep && seq 2 >src/deep/a.c
    foldtop --annotate f --source src in | holds 'src/deep/a.c has no line 3'
    seq 3 >src/deep/a.c && touch -d yesterday in
    foldtop --annotate f --source src in | holds 'newer than the build'
}

@test "annotate: a namesake is not taken for the source" {
    mkdir a b && lines 'void f() {}' >a/u.c && lines 'void g() {}' >b/u.c
    lines 'f:/gone/a/u.c:1 2' 'g:/gone/b/u.c:1 1' | foldtop -q --annotate . --source a --to tsv | cut -f6- |
        tr '\t' , | gives name,function,source 'a/u.c:1,f,void f() {}' b/u.c:1,g,
    lines 'f:u.c:1 2' 'g:u.c:1 1' | foldtop -q --annotate . --source . --to tsv | cut -f8 |
        gives source 'void f() {}' 'void g() {}'
}

# share WORD: the self share of the lines of the listing on standard input that have the word.
share() {
    awk -v word="$1" 'index($0, word) && $1 ~ /%$/ { sum += $1 } END { printf "%.0f\n", sum }'
}

# loops FLAG...: builds and records it in a folder beside that of its source.
loops() {
    mkdir src build && cp "$ROOT/tests/programs/loops.c" src
    (cd build && cc -O1 -g -fno-omit-frame-pointer "$@" ../src/loops.c -o loops)
    record -e cpu-clock:u --call-graph dwarf,1024 -F 2000 build/loops
}

# bats test_tags=slow
@test "annotate: a real split shows on its lines, and a caller at its call" {
    loops
    foldtop --annotate '^split$' perf.data >listing
    (($(share heavy <listing) >= 84 && $(share light <listing) >= 5))
    foldtop --annotate '^main$' perf.data | grep -E ' (9[0-9]|100)\.[0-9]+% .*/\* call'
    perf script --inline | fold -q --context | grep -o 'split:loops.c:[0-9]*;mix:[^ ]*' | sort -u |
        gives 'split:loops.c:10;mix:loops.c:3' 'split:loops.c:8;mix:loops.c:3'
}

# bats test_tags=slow
@test "annotate: a relative compile directory" {
    loops "-fdebug-prefix-map=$PWD/build=."
    foldtop --annotate '^split$' perf.data >listing
    (($(share heavy <listing) >= 84))
}

# bats test_tags=slow
@test "dso and lines: --by dso agrees with perf report" {
    words
    record -e cpu-clock -g ./words 1
    perf report --stdio --sort dso --no-children -g none | awk '!/^#/ && NF { print $2, $1 + 0 }' | sort >theirs
    foldtop -q --by dso --to tsv perf.data | awk 'NR > 1 && $3 { print $NF, $1 }' | sort >ours
    join -a1 -a2 ours theirs | awk '{ print } ($2 - $3) ^ 2 > 0.05 ^ 2 { bad = 1 } END { exit bad || NR < 3 }'
    # A filter makes foldtop name every frame, where it otherwise keeps only outlines of the stacks.
    for flag in -q --no-kernel; do
        rows --by dso "$flag" --focus . perf.data | same_as rows --by dso "$flag" perf.data
    done
}

@test "foldtop renames as fold does, with libraries too" {
    for options in '--stable-names' '--rename ^main$='; do
        read -ra words <<<"$options"
        sed 's/^demo /pool-7 /' "$ROOT/testdata/demo.perf" >text
        fold --tag --header "${words[@]}" text | foldtop -q --to tsv | same_as foldtop -q --to tsv "${words[@]}" text
        foldtop -q --to tsv --by dso text | cut -f 3,6 >libraries
        cut -f 2 libraries | gives name demo '[kernel.kallsyms]' libc.so.6
        foldtop -q --to tsv --by dso "${words[@]}" text | cut -f 3,6 | same_as cat libraries
    done
    foldtop -q --to tsv --stable-names text | cut -f 6 | grep -x pool
}

@test "filters find a function that has a library and a line" {
    lines 'app;a.so`main:m.c:3;a.so`get:g.c:7_[.] 1' 'app;a.so`main:m.c:4;a.so`forget:g.c:9 2' >placed
    fold --focus '^get$' placed | total | gives 1
    fold --skip-after main --hide '^get$' placed | gives 'a.so`main:m.c:3 1' 'a.so`main:m.c:4;a.so`forget:g.c:9 2'
    flame --colors dso --ignore '^count_primes$' "$ROOT/testdata/demo.perf" | titles | holds 'all (700,000,000 ns'
    lines 'app;rest:r.c:2;usleep:usleep.c:5;[off-cpu] 9' | foldtop --stable-names | holds 'app > rest:r.c > usleep:usleep.c'
}

# bats test_tags=slow
@test "annotate: --asm has the instructions of objdump and the weights of perf annotate" {
    for flag in -pie -no-pie; do
        rm -rf src build
        loops "$flag"
        foldtop -q --annotate '^split$' --asm --to tsv perf.data | sed 1d >rows
        objdump --no-show-raw-insn --disassemble=split build/loops | awk '/^ +[0-9a-f]+:/ { print $1 }' | tr -d : |
            same_as cut -f2 rows
        perf annotate --stdio --show-total-period -s split -i perf.data |
            awk '$1 > 0 && $2 == ":" && $3 ~ /^[0-9a-f]+:$/ { print $3 $1 }' |
            same_as awk -F'\t' '$3 { print $2 ":" $3 }' rows
    done
}

@test "--inline: a line that comes again is read by its place in the stack" {
    cat >host.c <<'END'
volatile int sink;
__attribute__((noinline)) void callee(void) { sink = 1; }
__attribute__((always_inline)) static inline void before(void) { callee(); }
__attribute__((always_inline)) static inline void after(void) { __asm__ volatile("nop"); }
__attribute__((noinline)) void host(void) { before(); after(); }
int main(void) { host(); }
END
    cc -O1 -g -no-pie host.c -o host
    local address line stack
    address=$(objdump --disassemble=host host | awk '$NF == "nop" { print substr($1, 1, length($1) - 1); exit }')
    line="$address host ($PWD/host)"
    for _ in 1 2 3 4 5; do
        for stack in "$address printed (inlined)\n\t$line" "$line" "10 callee (/gone)\n\t$line" \
            "ffffffff81000000 irq ([kernel.kallsyms])\n\t$line"; do
            printf 'a 1 1.000000: cycles: \n\t%b\n\n' "$stack"
        done
    done >tabs.txt
    expand tabs.txt >spaces.txt
    for text in tabs.txt spaces.txt; do
        fold -q --inline "$text" |
            gives 'a;host;after 5' 'a;host;after;irq 5' 'a;host;before;callee 5' 'a;host;printed 5'
    done
}
