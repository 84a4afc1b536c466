#!/usr/bin/env bats
load helpers

profile() {
    lines 'app;main_[.];f_[.];f_[.] 400' 'app;main_[.];g_[.];f_[i] 300' 'app;main_[.];g_[.];read_[k];f_[i] 200' 'app;main_[.];g_[.] 101'
}

@test "foldtop: recursion counts once, and inlined copies join their function in its space" {
    profile | foldtop --to tsv | tr '\t' , | gives self_percent,children_percent,self,children,space,name \
        69.93,69.93,700,700,.,f 19.98,19.98,200,200,k,f 10.09,60.04,101,601,.,g \
        0.00,100.00,0,1001,,app 0.00,100.00,0,1001,.,main 0.00,19.98,0,200,k,read
}

@test "foldtop: text, sorted and limited" {
    profile | foldtop --sort children --limit 3 | gives 'Total: 1,001 counts; 19.98% kernel, 80.02% user.' \
        'The top 3 of 6 functions; --limit shows more.' '' '  Self  Children       Function' \
        ' 0.00%   100.00%       app' ' 0.00%   100.00%  [.]  main' '69.93%    69.93%  [.]  f'
    seq -f 'f%g 99' 40 | foldtop | grep -c % | gives 30
}

@test "foldtop: callers and callees" {
    profile | foldtop --to tsv --callers '^f$' | cut -f3,4,6 | tr '\t' , | sed 1d | gives 400,400,f 300,300,g 200,200,read 0,400,main
    profile | foldtop --to tsv --callees '^g$' | cut -f3,4,6 | tr '\t' , | sed 1d | gives 300,300,f 0,200,read
}

@test "foldtop: names stay text" {
    lines $'a"\\\e|<b>\t*c 1' >in
    foldtop --to json in | node -p 'JSON.parse(fs.readFileSync(0)).functions[0].name' | gives $'a"\\\e|<b>\t*c'
    foldtop --to markdown in | holds $'a"\\\\\xef\xbf\xbd\\|\\<b\\>\xef\xbf\xbd\\*c |'
}

@test "foldtop: says when a profile cannot be trusted" {
    foldtop "$SCRIPT/period.folded" | holds 'as few as 3 measurements'
    lines 'a;b;[libz.so] 500' 'a;b;c 501' | foldtop | holds '50% of the weight is in unknown functions'
    lines 'a;[unknown];b 500' 'a;b;c 501' | foldtop | holds '-fno-omit-frame-pointer'
    lines 'python3;[unknown];_PyEval_EvalFrameDefault 500' 'python3;b;c 501' | foldtop >python
    holds 'python -X perf_jit' <python
    lacks frame-pointer python
    seq -f 'app;f%g 99' 20 | foldtop | holds '100% of the stacks look broken'
    refuses 'no samples' foldtop </dev/null
}

@test "one step: a program reads any profile itself" {
    cp "$SCRIPT/period.perf" './-a; b'
    foldtop -- '-a; b' | holds 'Total: 30.3 ms (3 samples) of cpu-clock; 0.00% kernel'
    flame --flamechart -- '-a; b' | titles | holds 'all (30,303,030 ns, 100%)'
    difffold -- '-a; b' '-a; b' | holds 'server;main;reply 10101010 10101010'
    says 'left out instructions' flame "$SCRIPT/multi-event.perf"
    printf 'PERFILE2\0\0' >cut.data
    refuses 'is cut off' foldtop cut.data
    refuses 'is cut off' foldtop <cut.data
    [ "$(wc -l <err)" = 1 ]
}

@test "foldtop: JSON holds only valid UTF-8, and no raw control character" {
    lines $'a\x01\x7f\xc2\x9b\xff中 1' >in
    foldtop --to json in | holds '"name":"a\u0001\u007f\u009b�中"}'
}
