#!/usr/bin/env bats
# --stable-names and --rename.
# shellcheck disable=SC2016
load helpers

# becomes OLD NEW...: each OLD, as a frame below the root, has the stable name NEW.
becomes() {
    while (($#)); do
        fold --stable-names <<<"app;$1;leaf 1" | gives "app;$2;leaf 1"
        shift 2
    done
}

@test "names: --stable-names drops tiers, lines and generated numbers, and keeps tags" {
    becomes 'JS:*handle /a.js:2:16_[j]' 'JS:handle /a.js_[j]' 'LazyCompile:~handle /a.js:3' 'JS:handle /a.js' \
        'JS:^ node:fs:1:1' 'JS: node:fs' 'Eval:~ /a.js:1:1' 'Eval: /a.js' 'JS:add-3-liftoff' JS:add-3 \
        'run (a.py:12)' 'run (a.py)' 'main:a.c:12_[i]' 'main:a.c_[i]' 'a/B.run_[1]' 'a/B.run_[j]' \
        'void A$$Lambda$12/0x00007f98a405d450.run_[j]' 'void A$$Lambda.run_[j]' 'A$$Lambda$3/1831932724.run' 'A$$Lambda.run' \
        'A$$Lambda.0x000078010.run' 'A$$Lambda.run' 'A$$Lambda$12' 'A$$Lambda' 'A.lambda$main$0' 'A.lambda$main' \
        'jdk.proxy2.$Proxy12.get' 'jdk.proxy.$Proxy.get' 'A$$EnhancerBySpringCGLIB$$1a2b3c4d.get' 'A$$EnhancerBySpringCGLIB$.get' \
        'LambdaForm$MH/0x00007f98a40e0800.invoke' 'LambdaForm$MH.invoke'
}

@test "names: --stable-names drops clones, versions and addresses" {
    becomes 'f.isra.0_[k]' 'f_[k]' f.constprop.1.part.2.cold f 'A::f [clone .cold]' A::f 'libz.so.1`f.cold:a.c:3' 'libz.so.1`f:a.c' \
        'read@@GLIBC_2.2.5_[.]' 'read_[.]' cfree@GLIBC_2.2.5 cfree stub_0x7f12ab stub_0x... f+0x1c f '[libz.so.1 <4a10>]' '[libz.so.1]' \
        '[perf-123.map]' '[perf.map]' a::f::h0123456789abcdef a::f pool-7 pool
}

@test "names: --stable-names keeps apart what is different" {
    for name in sha256 sha512 crc_32 sha-256 '[libz.so.1]' '[libfoo-2.so]' memcpy@plt idct_10x10 'mask<0x10>' 'a.Cache.cold' \
        'Outer$1.run' main.run.func1 '?f@@YAXH@Z' 'RegExp:a:1' 'JS::Call' 'host=db:5432' 'f::{lambda#2}' worker_1; do
        becomes "$name" "$name"
    done
    lines 'node;JS:* /a.js:1:1 1' 'node;JS:~ /b.js:1:1 2' 'node;JS:^ /b.js:2:1 3' | fold --stable-names | gives 'node;JS: /a.js 1' 'node;JS: /b.js 5'
}

@test "names: --stable-names merges numbered threads, and no programs" {
    lines {pool-1-thread-{3,12},GC_Thread#0,Worker7,python3.11,sha256sum,'step_1_[.]'}';f 1' 'step_2 1' | fold --stable-names |
        gives 'GC_Thread;f 1' 'Worker;f 1' 'pool-thread;f 2' 'python3.11;f 1' 'sha256sum;f 1' 'step_1_[.];f 1' 'step_2 1'
}

@test "names: --rename replaces as sed does" {
    for rule in 'a=X' '^a=X' 'a*=-' '(a)(b)?=\2\1\1' 'b$=\\x' 'a|c=<\0>'; do
        for name in aab cabab xyz; do
            fold -q --rename "$rule" <<<"$name 1" | gives "$(sed -E "s=$rule=g" <<<"$name") 1"
        done
    done
}

@test "names: --rename keeps tags, splits at the last =, runs in order, and drops empty frames" {
    fold --rename 'k$=z' --rename 'operator==eq' --rename '^eq$=same' --rename '^gone$=' <<<'gone_[k];fork_[k];operator= 1' |
        gives 'forz_[k];same 1'
    says "--rename 'b' matches no name" fold --rename b=c <<<'a 1'
    refuses 'takes REGEX=TEXT' fold --rename a /dev/null
    refuses 'not an extended regular expression' fold --rename '(=a' /dev/null
    refuses 'no group \2' fold --rename '(a)=\2' /dev/null
    refuses 'for a backslash' fold --rename "a=b\\" /dev/null
    refuses semicolon fold --rename 'a=b;c' /dev/null
}

@test "names: --rename takes the longest match, whatever the order of the alternatives" {
    fold --rename 'get|get_all=X' --rename '(a|ab)(c|bcd)?=<\1>' <<<'get_all;abcd;abd 1' | gives 'X;<a>;<ab>d 1'
}

@test "names: a pattern that blows up is refused, also when no single name is at fault" {
    printf 'main;%scbc 1\n' "$(printf 'a%.0s' {1..100})" >one
    seq -f 'aaaaaaaaaaaaaaaabc%g 1' 100000 >many
    refuses 'is too large' timeout 20 fold --focus '((a{200}){200}){200}' one
    refuses "--focus '^(a*)*\\1\\1b' takes too much work" timeout 20 fold --focus '^(a*)*\1\1b' one
    refuses 'takes too much work' timeout 20 fold --rename '(a*)*\1\1=x' one
    head -1 many | fold -q --hide '^(a*)*\1\1c' | gives 'aaaaaaaaaaaaaaaabc1 1'
    for option in --hide --comms; do
        refuses 'takes too much work' timeout 20 fold "$option" '^(a*)*\1\1c' many
    done
}

@test "names: every program renames before it selects" {
    lines 'app;old.isra.0 3' 'app;other 1' >in
    options=(--stable-names --rename '^old$=new' --focus '^new$')
    difffold "${options[@]}" in in | gives 'app;new 3 3'
    flame "${options[@]}" in | titles | holds 'new (3 counts, 100'
    foldtop "${options[@]}" --to tsv in | grep -c 'new$\|other$' | gives 1
    says "--ignore 'old' matches no name" fold "${options[@]}" --ignore old in
}
