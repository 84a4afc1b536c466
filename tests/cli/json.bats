#!/usr/bin/env bats
# V8's and speedscope's profiles. tests/node/v8.test.js has those that Node itself writes.
load helpers

JSON=$ROOT/testdata/json

# changed FILE CODE: the file after the JavaScript has changed `p`.
changed() {
    node -e "const p = JSON.parse(fs.readFileSync(0)); $2; console.log(JSON.stringify(p))" <"$JSON/$1" >changed.json
}

# repeat COUNT TEXT
repeat() {
    head -n "$1" < <(yes "$2") | tr -d '\n'
}

# The sanitizers reserve more address space than any cap allows.
capped() {
    (if (ulimit -v 900000 && fold --version) &>/dev/null; then ulimit -v 900000; fi && "$@")
}

@test "v8: a sample lasts until the next, time never goes back, and idle is left out" {
    says 'left out 1 idle sample, 31.2% of the time' fold --header "$JSON/app.cpuprofile"
    gives '# flamekit event=v8-cpu unit=us samples=9 total=6600' 'v8;(anonymous <node>/timers.js:5:1) 400' \
        'v8;(garbage collector) 500' 'v8;main;(anonymous app.js:20:31) 0' 'v8;main;(anonymous app.js:20:5) 2000' \
        'v8;main;now 700' 'v8;main;parse 3000' <out
    fold -q --timed "$JSON/app.cpuprofile" | fold | same_as tail -n +2 out
    fold -q --time +0.001,+0.0035 "$JSON/app.cpuprofile" | gives 'v8;main;(anonymous app.js:20:5) 2000' 'v8;main;parse 2000'
}

@test "v8: files and lines" {
    fold -q --srcline --focus parse "$JSON/app.cpuprofile" |
        gives 'v8;main:app.js:1;parse:app.js:11 2000' 'v8;main:app.js:1;parse:app.js:13 1000'
    foldtop -q --by line --to tsv "$JSON/app.cpuprofile" | holds 'app.js:13'
    foldtop -q --by file --to tsv "$JSON/app.cpuprofile" | holds 'timers.js'
    fold -q --stable-names --focus 'anonymous app' "$JSON/app.cpuprofile" | gives 'v8;main;(anonymous app.js) 2000'
    fold -q --stable-names --srcline --focus 'anonymous app' "$JSON/app.cpuprofile" |
        gives 'v8;main:app.js;(anonymous app.js):app.js 2000'
    changed app.cpuprofile 'p.nodes[6].callFrame = { ...p.nodes[5].callFrame, url: "/other/app.js" }'
    fold -q --focus 'app.js' changed.json |
        gives 'v8;main;(anonymous /other/app.js:20:5) 0' 'v8;main;(anonymous /srv/my app/app.js:20:5) 2000'
}

@test "v8: --colors js tells JavaScript from built-ins and V8's own work" {
    flame -q --colors js "$JSON/app.cpuprofile" >js.svg
    strongest() { attribute "$1" fill <js.svg | node -p 'const t = String(fs.readFileSync(0)), [r, g, b] = t[0] == "#" ? t.match(/\w\w/g).map((x) => parseInt(x, 16)) : t.match(/\d+/g).map(Number); r > g ? "red" : b > g * 0.85 ? "aqua" : "green"'; }
    { strongest parse && strongest now && strongest '(garbage collector)'; } | gives green aqua red
}

@test "v8: the other layouts" {
    fold --srcline "$JSON/legacy.cpuprofile" | gives 'v8;main:app.js:1 1500' 'v8;main:app.js:1;parse:app.js:10 2000'
    fold --header "$JSON/app.heapprofile" | gives '# flamekit event=v8-heap unit=bytes total=4160' 'v8;main 64' 'v8;main;parse 4096'
    refuses 'leave out --samples' fold --samples "$JSON/app.heapprofile"
    changed legacy.cpuprofile 'delete p.samples; delete p.timestamps'
    fold changed.json | gives 'v8;main 2000' 'v8;main;parse 4000'
    refuses '--timed needs timestamps' fold --timed changed.json
    changed app.cpuprofile 'for (const n of p.nodes) { for (const c of n.children ?? []) p.nodes[c - 1].parent = n.id; delete n.children; }'
    fold -q changed.json | same_as fold -q "$JSON/app.cpuprofile"
    echo "{\"profile\": $(<"$JSON/app.cpuprofile")}" | fold -q | same_as fold -q "$JSON/app.cpuprofile"
}

@test "v8: damage is told" {
    changed app.cpuprofile 'p.samples[0] = 77'
    says 'skipped 1 sample of nodes' fold changed.json
    changed app.cpuprofile 'p.timeDeltas.pop()'
    says '10 samples but 9 times' fold changed.json
    changed app.cpuprofile 'p.nodes[4].children = [1]'
    refuses 'its own caller' fold changed.json
    changed app.cpuprofile 'p.nodes[1].children = [5]'
    refuses 'two parents' fold changed.json
    changed app.cpuprofile 'p.nodes[1].id = 3'
    refuses 'the same id' fold changed.json
    changed app.cpuprofile 'p.timeDeltas[2] = 1e300'
    refuses 'out of range' fold changed.json
    changed app.cpuprofile 'p.nodes[3].hitCount = []'
    refuses 'wrong type' fold changed.json
    cat "$JSON/app.cpuprofile"{,} | says 'more text follows' fold
    head -c -20 "$JSON/app.cpuprofile" | says 'cut off; kept what came before' fold
}

@test "speedscope: times are added in the finest unit, and never to bytes" {
    says 'left out space' fold --header "$JSON/threads.speedscope.json"
    gives '# flamekit event=time unit=ms total=44.0025' 'one;main;parse 30' 'one;main;reply 0.0025' 'two;main 1.5' \
        'two;main;reply 2.5' 'two;parse 10' <out
    fold --event space --srcline "$JSON/threads.speedscope.json" | gives 'heap;main:app.py:3 64'
    fold -q --timed --comms two "$JSON/threads.speedscope.json" |
        gives '@0.002000;two;main 1' '@0.003000;two;main;reply 2.5' '@0.005500;two;main 0.5' '@0.020000;two;parse 10'
    fold -q --time +0.025,+0.2 --header "$JSON/threads.speedscope.json" | holds 'two;parse 5000'
    changed threads.speedscope.json 'p.profiles = [{ unit: "seconds", samples: Array(1000).fill([0]), weights: Array(1000).fill(3e-7) }]'
    fold changed.json | gives 'main 300000'
}

@test "speedscope: damage is told" {
    changed threads.speedscope.json 'p.profiles[0].weights.pop()'
    says 'unequal numbers' fold changed.json
    changed threads.speedscope.json 'p.profiles[0].weights[0] = -1'
    says '1 sample skipped' fold changed.json
    changed threads.speedscope.json 'p.profiles[0].samples[0][0] = 9'
    says '1 sample skipped' fold changed.json
    changed threads.speedscope.json 'p.profiles[1].events.pop()'
    says 'never close' fold changed.json
    changed threads.speedscope.json 'p.profiles[1].events[2].at = 1'
    says 'out of order' fold changed.json
}

@test "speedscope: what fold writes reads back" {
    for input in "$ROOT/testdata/demo.perf" "$JSON/legacy.cpuprofile" "$JSON/app.heapprofile" "$FOLDED/chart.folded"; do
        fold --all --to speedscope "$input" | fold | same_as fold --all "$input"
    done
    lines 'a "b";f(int);\ 18446744073709551614' 'x 0.25' >odd.folded
    fold --to speedscope odd.folded | fold | cmp - odd.folded
    fold --to speedscope <(echo "v8;main;parse 1") "$JSON/legacy.cpuprofile" | fold | gives 'v8;main 1500' 'v8;main;parse 2001'
    lines '# flamekit unit=ms' '@0.050000;b 1' '@0.000000;a 2' '@0.002000;a;c 3' | fold --to speedscope | fold --timed |
        gives '@0.000000;a 2' '@0.002000;a;c 3' '@0.050000;b 1'
    says 'no samples' fold --to speedscope /dev/null
    node -p 'JSON.parse(fs.readFileSync(0)).profiles.length' <out | gives 1
}

@test "json: other JSON is refused by name" {
    echo '{"snapshot":{"meta":{"node_fields":["type"]}},"nodes":[1,2],"samples":[]}' | refuses 'a V8 heap snapshot' fold
    echo '{"nodes":[{"id":1}],"profiles":[{"name":"a"}],"samples":[1]}' | refuses 'looks like JSON' fold
}

# bats test_tags=slow,release
@test "json: what passes a limit is refused under a memory cap" {
    start='{"nodes":[{"id":1,"callFrame":{}}]'
    refuses 'nested deeper' capped fold < <(echo "$start,\"a\":" && yes '[')
    refuses 'limit of 16 MiB' capped fold < <(printf %s "$start,\"a\":\"" && yes , | tr -d '\n')
    refuses '50 million' capped fold < <(echo "$start,\"samples\":[" && yes 1, | tr -d '\n')
    refuses '10 million nodes' capped fold < <(echo "${start%]}" && yes ',{}')
    refuses '100,000 frames' capped fold < <(echo '{"profiles":[{"samples":[[' && yes 0,)
    echo "$start" >large.json && truncate -s 3G large.json
    refuses 'limit of 2 GiB' capped fold large.json
    { echo '{"head":' && repeat 90000 '{"callFrame":{},"selfSize":1,"children":[' && repeat 90000 ']}' && echo '}'; } >deep.json
    refuses '500 million frames' capped fold deep.json
    sed 's/1,"children":\[{/0,"children":[{/g' deep.json | capped fold | tr ';' '\n' | wc -l | gives 90001
}

# evented NAMES EVENT...: a speedscope file. An event is `Oa0`: its type, its frame and its time.
evented() {
    node -e 'const [names, ...all] = process.argv.slice(1), frames = names.split(" ").map((name) => ({ name }));
        const events = all.map((e) => ({ type: e[0], frame: e.charCodeAt(1) - 97, at: Number(e.slice(2)) }));
        console.log(JSON.stringify({ shared: { frames }, profiles: [{ unit: "milliseconds", events }] }))' "$@"
}

@test "speedscope: the events of one instant may come in any order" {
    for swapped in 'Cb3 Cc3 Od3' 'Cb3 Od3 Cc3' 'Od3 Cc3 Cb3' 'Cc3 Od3 Cb3' 'Cc3 Cb3 Cb3 Ob3 Od3'; do
        read -ra events <<<"$swapped"
        evented 'a b c d' Oa0 Ob0 Oc1 "${events[@]}" Ca7 Cd7 | fold --strict | gives 'a;b 1' 'a;b;c 2' 'a;d 4'
    done
    evented 'a b c' Oa0 Ob0 Ca1 Cb1 Oc1 Oa1 Cc3 Ca3 | fold --strict | gives 'a;b 1' 'c;a 2'
    evented 'a b' Oa0 Ob1 Ca2 Cb3 | says 'closing the wrong frame' fold
}

@test "speedscope: .NET's leaves are their callers' own time" {
    evented 'parse CPU_TIME UNMANAGED_CODE_TIME' Oa0 Ob0 Cb3 Oc3 Cc4 Ca4 >dotnet.json
    fold dotnet.json | gives 'parse 4'
    refuses 'leave out --samples' fold --samples dotnet.json
    fold --label code dotnet.json | gives 'code=managed;parse 3' 'code=unmanaged;parse 1'
    fold --timed --label code=unmanaged dotnet.json | gives '@0.003000;parse 1'
}

@test "speedscope: a profile with no known unit is not left out in silence" {
    for edit in 'p.profiles[0].unit = "ticks"' 'p.profiles[1].unit = "none"' 'delete p.profiles[1].unit'; do
        changed threads.speedscope.json "$edit"
        refuses '1 profile with no known unit' fold --strict changed.json
        fold --strict --event space changed.json | gives 'heap;main 64'
    done
    says 'left out space' fold --timed "$JSON/threads.speedscope.json"
}

@test "speedscope: a chart of many calls under a deep stack" {
    node -e 'const n = 3000, events = [], add = (type, frame, at) => events.push({ type, frame, at });
        for (let i = 0; i < n; i++) add("O", 0, 0);
        for (let i = 0; i < n; i++) add("O", 1 + i % 2, 3 * i), add("C", 1 + i % 2, 3 * i + 1 + i % 2);
        for (let i = 0; i < n; i++) add("C", 0, 3 * n);
        console.log(JSON.stringify({ shared: { frames: ["a", "b", "c"].map((name) => ({ name })) }, profiles: [{ unit: "milliseconds", events }] }))' >deep.json
    fold --flamechart deep.json >chart
    fold --recursion chart | gives 'a 4500' 'a;b 1500' 'a;c 3000'
    awk -F';' '{ print NF, $NF }' chart | sed -n 1,4p | gives '3001 b 1' '3000 a 2' '3001 c 2' '3000 a 1'
    flame --flamechart deep.json | holds 'class="lane"'
}

# functions NAME:SCRIPT:LINE:COLUMN...: a profile in which they have 1, 2, ... samples.
functions() {
    node -e 'const nodes = process.argv.slice(1).map((text, i) => {
            const [functionName, url, line, column] = text.split(":");
            return { id: i + 1, hitCount: i + 1, callFrame: { functionName, url, lineNumber: line - 1, columnNumber: column - 1 } };
        });
        console.log(JSON.stringify({ nodes }))' "$@"
}

@test "v8: functions of one name get as much of their place as tells them apart" {
    functions run:/a.js:2:5 run:/a.js:9:5 run:/b.js:1:1 run:/a.js:9:30 run::0:0 only:/a.js:20:1 only:/a.js:20:1 | fold --no-comm |
        gives 'only 13' 'run 5' 'run a.js:2 1' 'run a.js:9:30 4' 'run a.js:9:5 2' 'run b.js 3'
    functions run:/a.js:2:5 run:/a.js:9:5 moved:/a.js:20:1 >before
    functions run:/a.js:2:5 moved:/a.js:25:1 >after
    by_function 3 <before | gives 'moved 3' 'run a.js:2 1' 'run a.js:9 2'
    fold --no-comm after | gives 'moved 2' 'run 1'
    difffold -q --no-comm before after | tail -n +2 | gives 'moved 3 2' 'run a.js:2 1 1' 'run a.js:9 2 0'
    difffold -q --no-comm --all after before | tail -n +2 | gives 'moved_[j] 2 3' 'run a.js:2_[j] 1 1' 'run a.js:9_[j] 0 2'
    fold --no-comm --srcline after after | gives 'moved:a.js:25 4' 'run:a.js:2 2'
}

@test "v8: a heap profile's samples count even if its tree lacks their nodes" {
    changed app.heapprofile 'p.samples.push({ size: 500, nodeId: 4, ordinal: 2 })'
    says 'while it wrote the profile' fold --strict changed.json
    gives 'v8;[unknown] 500' 'v8;main 64' 'v8;main;parse 4096' <out
    changed app.heapprofile 'p.samples.push({ size: 500, nodeId: 77, ordinal: 2 })'
    refuses 'lacks the node of 1 sample' fold --strict changed.json
    fold changed.json | total | gives 4660
}
